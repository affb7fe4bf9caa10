//! Where the cells of a sheet came from, and errors that say so.

use anyhow::{Error, anyhow};
use secateur_table::{Place, quoted};

use super::sheet::Sheet;

/// Where the rows of a [`Sheet`] came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub source: String,
    /// The position in the source of each row, unless they are all in their order.
    pub kept: Option<Vec<usize>>,
    /// The line of each row of a file.
    pub places: Vec<Place>,
}

impl Origin {
    pub fn position(&self, row: usize) -> usize {
        self.kept.as_ref().map_or(row, |kept| kept[row])
    }

    /// Files count their lines from 1, and arrays their rows from 0.
    pub fn place(&self, row: usize) -> Place {
        let position = self.position(row);
        self.places.get(position).copied().unwrap_or(Place::Row(position))
    }
}

impl Sheet<'_> {
    /// An error about the whole source.
    pub fn error(&self, message: impl AsRef<str>) -> Error {
        anyhow!("{}: {}", self.origin.source, message.as_ref())
    }

    /// An error about one column.
    pub fn column_error(&self, column: usize, message: impl AsRef<str>) -> Error {
        anyhow!("{}{}: {}", self.origin.source, self.mention(column), message.as_ref())
    }

    /// An error about one cell.
    pub fn cell_error(&self, row: usize, column: usize, message: impl AsRef<str>) -> Error {
        let (source, place) = (&self.origin.source, self.origin.place(row));
        anyhow!("{source}, {place}{}: {}", self.mention(column), message.as_ref())
    }

    /// The error for a cell that must not be missing.
    pub fn missing(&self, row: usize, column: usize) -> Error {
        self.column_error(column, format!("the value in {} is missing", self.origin.place(row)))
    }

    /// The words for a column in an error, unless it is all that the source holds.
    fn mention(&self, column: usize) -> String {
        match self.names.get(column) {
            Some(name) if *name != self.origin.source => format!(", column {}", quoted(name)),
            _ => String::new(),
        }
    }
}
