//! The one way in for every format.

mod arff;
mod arrow;
mod builder;
mod cells;
mod columnar;
mod contain;
mod delimited;
mod folder;
#[cfg(feature = "frame")]
mod frame;
mod ipc;
mod layout;
mod memory;
mod mode;
mod npy;
mod parquet;
mod source;
mod summary;
mod typing;
mod unsupported;
mod xlsx;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, Options, Reading, Table};
pub use contain::is_decoding;
pub use folder::parts;
pub use memory::Data;
use source::Source;
pub use summary::is_summary_label;

/// Enough of a file to tell its format.
const START_BYTES: u64 = 4096;
const PARQUET: &[u8] = b"PAR1\x15";

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Delimited,
    Arff,
    Workbook,
    Parquet,
    Arrow { is_stream: bool },
    Npy,
}

impl Table {
    /// Reads a CSV, TSV, ARFF, Parquet, Arrow, xlsx or npy file, perhaps compressed with gzip, or
    /// a folder of Parquet parts. The first bytes tell which.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_with(path, &Options::default())
    }

    /// As [`read`](Self::read), with options.
    pub fn read_with(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.is_dir() {
            return Ok(
                folder::read(path, options)?.noting_unused(&options.reading, Format::Parquet)
            );
        }
        read(&Source::open(path, &options.reading)?, options)
    }

    /// Reads the contents of a file called `name`.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: &Options) -> Result<Self, Error> {
        read(&Source::in_memory(name.as_ref(), bytes).prepared(&options.reading)?, options)
    }

    /// An option that the format has no use for is no error, since it may serve a second file.
    fn noting_unused(mut self, reading: &Reading, format: Format) -> Self {
        use Format::{Arff, Delimited, Workbook};
        let options: [(_, _, &[Format]); 10] = [
            ("no-header", reading.no_header, &[Delimited, Workbook]),
            ("header-line", reading.header_line.is_some(), &[Delimited, Workbook]),
            ("data-line", reading.data_line.is_some(), &[Delimited, Workbook]),
            ("row-names", reading.row_names, &[Delimited]),
            ("separator", reading.separator.is_some(), &[Delimited]),
            ("quotes", reading.quotes.is_some(), &[Delimited]),
            ("comment", reading.comment.is_some(), &[Delimited]),
            ("encoding", reading.encoding.is_some(), &[Delimited, Arff]),
            ("sheet", reading.sheet.is_some(), &[Workbook]),
            ("decimal", reading.decimal.is_some(), &[Delimited, Workbook]),
        ];
        for (name, ..) in
            options.iter().filter(|(_, is_set, formats)| *is_set && !formats.contains(&format))
        {
            self.notes.push(format!("--{name} has no effect on {}", self.path.display()));
        }
        self
    }
}

fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let format = format_of(source)?;
    let read_columns = |open: &dyn Fn() -> _| {
        let columnar: columnar::Columnar = contain::panics(source, open)?;
        columnar.read(source, options)
    };
    let table = match format {
        Format::Delimited => delimited::read(source, options),
        Format::Arff => arff::read(source, options),
        Format::Workbook => contain::panics(source, || xlsx::read(source, options)),
        Format::Npy => contain::panics(source, || npy::read(source, options)),
        Format::Parquet => read_columns(&|| parquet::open(source, options)),
        Format::Arrow { is_stream } => read_columns(&|| ipc::open(source, is_stream, options)),
    };
    Ok(table?.noting_unused(&options.reading, format))
}

fn format_of(source: &Source) -> Result<Format, Error> {
    let start = source.start(START_BYTES)?;
    let signatures: [(&[u8], _); 5] = [
        (PARQUET, Format::Parquet),
        (b"ARROW1\0\0", Format::Arrow { is_stream: false }),
        (b"\xff\xff\xff\xff", Format::Arrow { is_stream: true }),
        (b"PK\x03\x04", Format::Workbook),
        (b"\x93NUMPY", Format::Npy),
    ];
    if let Some(&(_, format)) = signatures.iter().find(|(bytes, _)| start.starts_with(bytes)) {
        Ok(format)
    } else if let Some(problem) = unsupported::refusal(&start) {
        Err(source.error(problem))
    } else if has_extension(source.path(), "parquet") {
        Ok(Format::Parquet)
    } else if has_extension(source.path(), "arff") || arff::declares_relation(source) {
        Ok(Format::Arff)
    } else {
        Ok(Format::Delimited)
    }
}

fn is_parquet(path: &Path) -> bool {
    let mut start = [0; PARQUET.len()];
    has_extension(path, "parquet")
        || File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok_and(|()| start == PARQUET)
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted))
}
