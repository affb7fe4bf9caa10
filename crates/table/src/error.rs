//! Errors that say where in a file to look.

use std::fmt;
use std::path::{Path, PathBuf};

/// A position in a file, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line of a text file.
    Line(usize),
    /// A row of a spreadsheet or of a binary file.
    Row(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The line or row, if one is at fault.
    pub place: Option<Place>,
    /// The name of the column, if one is at fault.
    pub column: Option<String>,
    /// What is wrong, and what to do about it.
    pub message: String,
}

impl Error {
    /// An error about a whole file.
    pub fn new(path: &Path, message: impl ToString) -> Self {
        Self { path: path.to_owned(), place: None, column: None, message: message.to_string() }
    }

    pub(crate) fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub(crate) fn in_column(self, name: &str) -> Self {
        Self { column: Some(name.to_owned()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if let Some(place) = self.place {
            write!(f, ", {place}")?;
        }
        if let Some(column) = &self.column {
            write!(f, ", column {}", quoted(column))?;
        }
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for Error {}

/// A user's text, fit for a message: in quotes, cut short, and with control characters escaped.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}", format!("{}…", &text[..end])),
        None => format!("{text:?}"),
    }
}

/// The first few of `names`, quoted, and how many more there are.
pub fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let first: Vec<_> = names.by_ref().take(12).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// Says that none of the `known` columns has this name, and suggests the nearest.
pub fn no_column<'a>(name: &str, known: impl Iterator<Item = &'a String> + Clone) -> String {
    let hint = match secateur_core::hint::nearest(name, known.clone()) {
        Some(nearest) => format!("did you mean {}?", quoted(nearest)),
        None => format!("the columns are {}", listed(known)),
    };
    format!("there is no column {}; {hint}", quoted(name))
}
