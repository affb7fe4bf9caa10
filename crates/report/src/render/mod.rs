//! One module a format. Each escapes the text for itself.

mod csv;
mod html;
mod latex;
mod latex_escape;
mod latex_fit;
mod markdown;
mod text;

use crate::Document;

/// Leads to the file of a table that a document does not show.
const ELSEWHERE: &str = "This table is in";

impl Document {
    /// Words in the first line of every document's file, which tell it from one that someone wrote.
    pub const STAMP: &str = "Made by Secateur, which overwrites this file.";
}

/// The text with a space for each line break and other control character.
pub(crate) fn one_line(text: &str) -> String {
    let is_control = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(is_control, " ")
}

/// A relative path as a link's target.
fn url(path: &str) -> String {
    let encode = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-_./".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}
