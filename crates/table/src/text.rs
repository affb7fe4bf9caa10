//! When two spellings are the same text, and when they only look it.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The text with each accented letter in one piece, whichever way it was typed.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// What is left of a text without its case, its letters' width and a full stop.
pub(crate) fn outline(text: &str) -> String {
    text.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}
