//! The one way in for every format.

mod arff;
mod blocks;
mod builder;
mod delimited;
mod layout;
mod source;

use std::path::Path;

use crate::{Error, Table};
use source::Source;

/// What a caller knows about a file before reading it. Names match as in [`Table::find`], and
/// those that the file lacks are passed over.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Columns to read as text whatever they hold, so that `01` stays `01`.
    pub text: Vec<String>,
    /// The only columns to read, if not all.
    pub only: Option<Vec<String>>,
    /// Whether a row of empty cells is a row of missing values and not a gap to skip.
    pub keep_empty_rows: bool,
}

/// A kind of file that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CSV or TSV.
    Delimited,
    /// Weka's ARFF.
    Arff,
}

impl Table {
    /// Reads a file of any [`Format`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_with(path, &Options::default())
    }

    /// Reads a file of any [`Format`], with options.
    pub fn read_with(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        read(&Source::open(path.as_ref())?, options)
    }

    /// Reads the contents of a file called `name`.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: &Options) -> Result<Self, Error> {
        read(&Source::in_memory(name.as_ref(), bytes), options)
    }
}

fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let is_arff = source
        .path()
        .extension()
        .is_some_and(|e| e.eq_ignore_ascii_case("arff"));
    if is_arff {
        arff::read(source, options)
    } else {
        delimited::read(source, options)
    }
}
