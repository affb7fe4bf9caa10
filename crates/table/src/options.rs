//! What the user and the caller know about a file before it is read.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What a caller wants of a file. Names match as in [`Table::find`](crate::Table::find), and
/// those that the file lacks are passed over. The empty name means the row names.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What the user says about the file.
    pub reading: Reading,
    /// Columns to read as text whatever they hold, so that `01` stays `01`.
    pub text: Vec<String>,
    /// A column of classes or of quantities. It is read as [`text`](Self::text), unless its numbers
    /// have no spelling to keep or are plainly no classes.
    pub target: Option<String>,
    /// The only columns to read, if not all.
    pub only: Option<Vec<String>>,
    /// Whether a row of empty cells is a row of missing values and not a gap to skip.
    pub keep_empty_rows: bool,
    /// Tells the labels of summary rows that the caller leaves out by itself. A doubtful row with
    /// such a label is kept, and not refused.
    pub known_summaries: Option<fn(&str) -> bool>,
    /// Whether typed times are the bare counts that the file stores. Models of format 1 learned
    /// from those.
    pub unitless_times: bool,
}

/// Settles what a file leaves open. Messages name each field as the program's option, so
/// `header_line` is `--header-line`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// Whether the file lacks a header. Its columns are then `0`, `1`, ...
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_header: bool,
    /// The line of the header, or its row in a sheet.
    pub header_line: Option<usize>,
    /// The line of the first row of data.
    pub data_line: Option<usize>,
    /// Whether each row starts with a name, for which the header has no cell.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub row_names: bool,
    /// What stands between cells.
    pub separator: Option<Separator>,
    /// How a cell is quoted.
    pub quotes: Option<Quotes>,
    /// What a comment line starts with; empty if there are none.
    pub comment: Option<String>,
    /// The text encoding, by its name on the web, such as `windows-1252`.
    pub encoding: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The words and numbers that mark a missing cell, quoted or not.
    pub missing: Option<Vec<String>>,
    /// The decimal mark. The other mark then groups thousands.
    pub decimal: Option<Decimal>,
    /// How to read a date such as `01/02/2024`.
    pub date_order: Option<DateOrder>,
    /// What to do with rows that may hold totals or means.
    pub summary_rows: Option<SummaryRows>,
}

impl Reading {
    /// The key of each field in a config.
    pub const KEYS: [&str; 13] = [
        "no_header",
        "header_line",
        "data_line",
        "row_names",
        "separator",
        "quotes",
        "comment",
        "encoding",
        "sheet",
        "missing",
        "decimal",
        "date_order",
        "summary_rows",
    ];

    /// Whether it settles nothing.
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// What stands between the cells of a text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Separator {
    /// One ASCII character. Written as itself, or as `tab` or `space`.
    Byte(u8),
    /// Any run of spaces and tabs, as in aligned columns. Written `spaces`.
    Spaces,
}

impl FromStr for Separator {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(Self::Byte(b'\t')),
            b"space" => Ok(Self::Byte(b' ')),
            b"spaces" => Ok(Self::Spaces),
            &[byte] if !b"\"\r\n".contains(&byte) => Ok(Self::Byte(byte)),
            _ => Err("a separator is one character, or tab, space or spaces".into()),
        }
    }
}

impl TryFrom<String> for Separator {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Separator> for String {
    fn from(separator: Separator) -> Self {
        match separator {
            Separator::Byte(byte) => char::from(byte).into(),
            Separator::Spaces => "spaces".into(),
        }
    }
}

/// How the cells of a text file are quoted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quotes {
    /// A quote inside quotes is written twice, and a quoted cell may hold any lines.
    Double,
    /// A quote inside quotes follows a backslash, as in R's `write.table`.
    Backslash,
    /// Quotes are plain text.
    None,
}

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// The order of day, month and year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// `31/12/24`
    Dmy,
    /// `12/31/24`
    Mdy,
    /// `24/12/31`
    Ymd,
}

/// What to do with rows that may hold totals or means of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SummaryRows {
    /// Every row is data.
    Keep,
    /// The doubtful rows are left out too.
    Drop,
}
