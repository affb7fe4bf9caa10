//! The bytes of a file, which a reader may go through more than once.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::{Error, Place, Reading, limits, quoted};

pub(super) trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

/// A file on disk, or the contents of one that cannot be read twice, such as a pipe.
pub(super) struct Source<'a> {
    path: &'a Path,
    contents: Option<Vec<u8>>,
    /// The encoding of text, unless it is UTF-8.
    encoding: Option<&'static Encoding>,
    pub size: u64,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path, reading: &Reading) -> Result<Self, Error> {
        let metadata = fs::metadata(path).map_err(|error| unreadable(path, error))?;
        if metadata.is_file() {
            return Self { path, contents: None, encoding: None, size: metadata.len() }
                .prepared(reading);
        }
        Self::in_memory(path, fs::read(path).map_err(|error| unreadable(path, error))?)
            .prepared(reading)
    }

    pub fn in_memory(path: &'a Path, contents: Vec<u8>) -> Self {
        Self { path, size: contents.len() as u64, contents: Some(contents), encoding: None }
    }

    /// The source unpacked if it is gzip, and with the user's encoding.
    pub fn prepared(mut self, reading: &Reading) -> Result<Self, Error> {
        if self.start(2)? == [0x1f, 0x8b] {
            let mut contents = Vec::new();
            let read = MultiGzDecoder::new(self.bytes()?)
                .take(limits::UNPACKED_BYTES)
                .read_to_end(&mut contents);
            let read = read
                .map_err(|error| self.error(format!("cannot unpack the file as gzip: {error}")))?;
            if read as u64 == limits::UNPACKED_BYTES {
                let limit = limits::UNPACKED_BYTES >> 30;
                return Err(self
                    .error(format!("the file is past the limit of {limit} GiB; unpack it first")));
            }
            self = Self::in_memory(self.path, contents);
        }
        if let Some(label) = &reading.encoding {
            // Python's names are `latin-1` and `utf_8`.
            let spellings = [label.clone(), label.replace('_', "-"), label.replace(['-', '_'], "")];
            let known = spellings
                .iter()
                .find_map(|name| Encoding::for_label_no_replacement(name.as_bytes()));
            let encoding = known.ok_or_else(|| {
                self.error(format!(
                    "--encoding knows no {}; it takes names such as windows-1252, shift_jis, gbk and utf-16le",
                    quoted(label)
                ))
            })?;
            self.encoding = Some(encoding).filter(|&encoding| encoding != UTF_8);
        }
        Ok(self)
    }

    /// Up to so many of the first bytes.
    pub fn start(&self, bytes: u64) -> Result<Vec<u8>, Error> {
        let mut start = Vec::new();
        let read = self.bytes()?.take(bytes).read_to_end(&mut start);
        read.map(|_| start).map_err(|error| self.unreadable(error))
    }

    pub fn path(&self) -> &Path {
        self.path
    }

    /// The bytes, from the start.
    pub fn bytes(&self) -> Result<Box<dyn ReadSeek + '_>, Error> {
        Ok(match &self.contents {
            Some(contents) => Box::new(Cursor::new(contents)),
            None => Box::new(File::open(self.path).map_err(|error| self.unreadable(error))?),
        })
    }

    /// The text from the start, as UTF-8 that has yet to be validated.
    pub fn text(&self) -> Result<impl Read + Send + '_, Error> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(self.encoding).bom_override(true).utf8_passthru(true).strip_bom(true);
        Ok(decoder.build(self.bytes()?))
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
            "the text is not UTF-8; set --encoding (Excel's plain CSV is often windows-1252), or \
             save the file as UTF-8",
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
