//! The bytes of a file, which a reader may go through more than once.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Place, limits};

pub(super) trait Input: Read + Seek + Send {}
impl<T: Read + Seek + Send> Input for T {}

/// A file on disk, or the contents of one that cannot be read twice, such as a pipe.
pub(super) struct Source<'a> {
    path: &'a Path,
    contents: Option<Vec<u8>>,
    pub size: u64,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path) -> Result<Self, Error> {
        let metadata = fs::metadata(path).map_err(|error| unreadable(path, error))?;
        if metadata.is_file() {
            return Ok(Self { path, contents: None, size: metadata.len() });
        }
        Ok(Self::in_memory(path, fs::read(path).map_err(|error| unreadable(path, error))?))
    }

    pub fn in_memory(path: &'a Path, contents: Vec<u8>) -> Self {
        Self { path, size: contents.len() as u64, contents: Some(contents) }
    }

    pub fn path(&self) -> &Path {
        self.path
    }

    /// The bytes, from the start.
    pub fn bytes(&self) -> Result<Box<dyn Input + '_>, Error> {
        Ok(match &self.contents {
            Some(contents) => Box::new(Cursor::new(contents)),
            None => Box::new(File::open(self.path).map_err(|error| self.unreadable(error))?),
        })
    }

    /// The text from the start, as UTF-8 that has yet to be validated.
    pub fn text(&self) -> Result<impl Read + Send + '_, Error> {
        Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.bytes()?))
    }

    pub fn error(&self, message: impl ToString) -> Error {
        Error::new(self.path, message)
    }

    pub fn line_error(&self, line: usize, message: impl ToString) -> Error {
        self.error(message).at(Place::Line(line))
    }

    pub fn not_utf8(&self, line: usize) -> Error {
        self.line_error(
            line,
            "the text is not UTF-8; save the file as UTF-8 (\"CSV UTF-8\" in Excel)",
        )
    }

    pub fn row_too_long(&self, line: usize) -> Error {
        self.line_error(
            line,
            format!("the row is past the limit of {} MiB", limits::ROW_BYTES >> 20),
        )
    }

    pub fn unreadable(&self, error: io::Error) -> Error {
        unreadable(self.path, error)
    }
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    Error::new(path, format!("cannot read the file: {error}"))
}
