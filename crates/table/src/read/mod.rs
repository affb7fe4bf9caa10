//! The one way in for every format.

mod arff;
mod arff_tokens;
mod arrow;
mod blocks;
mod builder;
mod cells;
mod columnar;
mod contain;
mod delimited;
mod dialect;
#[cfg(feature = "frame")]
mod frame;
mod ipc;
mod layout;
mod npy;
mod parquet;
mod source;
mod xlsx;

use std::io::Read;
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

impl Table {
    /// Reads a CSV, TSV, ARFF, Parquet, Arrow, xlsx or npy file. Its first bytes tell which.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_with(path, &Options::default())
    }

    /// As [`read`](Self::read), with options.
    pub fn read_with(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        read(&Source::open(path.as_ref())?, options)
    }

    /// Reads the contents of a file called `name`.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: &Options) -> Result<Self, Error> {
        read(&Source::in_memory(name.as_ref(), bytes), options)
    }
}

fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let mut start = Vec::new();
    let read = source.bytes()?.take(8).read_to_end(&mut start);
    read.map_err(|error| source.unreadable(error))?;
    let read_parquet = || contain::panics(source, || parquet::open(source))?.read(source, options);
    match start.as_slice() {
        [b'P', b'A', b'R', b'1', 0x15, ..] => read_parquet(),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, 0] => {
            contain::panics(source, || ipc::open_file(source))?.read(source, options)
        }
        [0xff, 0xff, 0xff, 0xff, ..] => {
            contain::panics(source, || ipc::open_stream(source))?.read(source, options)
        }
        [b'P', b'K', 3, 4, ..] => contain::panics(source, || xlsx::read(source, options)),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => {
            contain::panics(source, || npy::read(source, options))
        }
        [0x1f, 0x8b, ..] => Err(source.error("the file is compressed with gzip; unpack it first")),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Err(source.error(
            "this is an old or password-protected Excel file; save it as plain xlsx or as CSV",
        )),
        _ if has_extension(source, "parquet") => read_parquet(),
        _ if has_extension(source, "arff") || arff::declares_relation(source) => {
            arff::read(source, options)
        }
        _ => delimited::read(source, options),
    }
}

fn has_extension(source: &Source, wanted: &str) -> bool {
    source.path().extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted))
}
