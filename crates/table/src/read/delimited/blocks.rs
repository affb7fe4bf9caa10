//! Cuts delimited text into blocks of whole rows, so that threads can parse them apart.

use std::io::Read;

use csv::{ByteRecord, ReaderBuilder};
use memchr::{memchr, memchr_iter, memchr2};

use super::Syntax;
use super::quotes::ADVICE;
use crate::read::Source;
use crate::{Error, Quotes, limits};

const BLOCK_BYTES: usize = 1 << 20;

/// Whole rows of text.
#[derive(Default)]
pub(super) struct Block {
    pub bytes: Vec<u8>,
    pub first_line: usize,
    pub lines: usize,
}

/// The blocks of a file, in order.
pub(super) struct Blocks<'a> {
    source: &'a Source<'a>,
    text: Box<dyn Read + Send + 'a>,
    syntax: Syntax,
    rest: Vec<u8>,
    line: usize,
}

impl<'a> Blocks<'a> {
    pub fn new(source: &'a Source, syntax: Syntax) -> Result<Self, Error> {
        Ok(Self { source, text: Box::new(source.text()?), syntax, rest: Vec::new(), line: 1 })
    }

    fn next_block(&mut self) -> Result<Option<Block>, Error> {
        let mut bytes = std::mem::take(&mut self.rest);
        let end = loop {
            let wanted = BLOCK_BYTES.max(bytes.len());
            let known = bytes.len();
            bytes.reserve(wanted);
            let read = self.text.by_ref().take(wanted as u64).read_to_end(&mut bytes);
            let is_last = read.map_err(|error| self.source.unreadable(error))? < wanted;
            self.syntax.double_quotes(&mut bytes[known.saturating_sub(1)..]);
            let (end, open_quote) = last_row_end(&bytes, self.syntax);
            let is_too_long = end == 0 && bytes.len() > limits::ROW_BYTES;
            match open_quote {
                Some(quote) if is_last || is_too_long => {
                    let line = self.line + line_breaks(&bytes[..quote]);
                    return Err(self
                        .source
                        .line_error(line, format!("a quote opens and is never closed; {ADVICE}")));
                }
                _ if is_too_long => return Err(self.source.row_too_long(self.line)),
                _ if is_last => break bytes.len(),
                _ if end > 0 => break end,
                _ => {}
            }
        };
        self.rest = bytes.split_off(end);
        let (first_line, lines) = (self.line, line_breaks(&bytes));
        self.line += lines;
        Ok((end > 0).then_some(Block { bytes, first_line, lines }))
    }
}

impl Iterator for Blocks<'_> {
    type Item = Result<Block, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_block().transpose()
    }
}

/// Where the last whole row ends (0 if none does), and where a quote is left open.
fn last_row_end(bytes: &[u8], syntax: Syntax) -> (usize, Option<usize>) {
    // A final carriage return may be the first half of a line break.
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    let row_end =
        |from, to| (from..to).rfind(|&at| matches!(bytes[at], b'\n' | b'\r')).map(|at| at + 1);
    let (mut end, mut outside, mut open) = (0, 0, None);
    for quote in memchr_iter(b'"', bytes).take_while(|_| syntax.quotes != Quotes::None) {
        if open.take().is_some() {
            outside = quote + 1;
        } else if quote == outside || syntax.ends_cell(bytes[quote - 1]) {
            // It starts a cell or is the second of a doubled quote. Any other is plain text.
            end = row_end(outside, quote).unwrap_or(end);
            open = Some(quote);
        }
    }
    if open.is_none() {
        end = row_end(outside, bytes.len()).unwrap_or(end);
    }
    // Empty lines go with the row below them, whose `gap` counts them.
    let Some(last) = bytes[..end].iter().rposition(|byte| !b"\r\n".contains(byte)) else {
        return (0, open);
    };
    (last + if bytes[last + 1..].starts_with(b"\r\n") { 3 } else { 2 }, open)
}

/// Counts LF, CRLF and lone CR.
fn line_breaks(bytes: &[u8]) -> usize {
    if let b"\n" | b"\r\n" = bytes {
        return 1;
    }
    let lone_returns = memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    memchr_iter(b'\n', bytes).count() + lone_returns.count()
}

/// One row of a [`Block`].
pub(super) struct Record<'a> {
    pub line: usize,
    /// The empty lines just above it.
    pub gap: usize,
    /// The row as it is written, without its line break.
    pub raw: &'a [u8],
    text: &'a str,
    cells: &'a ByteRecord,
}

impl<'a> Record<'a> {
    /// The cells as they stand between their quotes.
    pub fn padded_cells(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.cells.iter()
    }

    /// The cells, without padding.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let (text, mut start) = (self.text, 0);
        self.cells.iter().map(move |cell| {
            let range = start..start + cell.len();
            start = range.end;
            unpadded(text.get(range).unwrap_or_default())
        })
    }
}

#[inline]
fn unpadded(cell: &str) -> &str {
    if let [first, .., last] | [first @ last] = cell.as_bytes()
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return cell;
    }
    // Padding in front hides a cell's quotes from the parser.
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}

impl Block {
    /// Calls `visit` with each row that is not an empty line.
    pub fn for_each_record(
        &self,
        source: &Source,
        syntax: Syntax,
        mut visit: impl FnMut(Record) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let bytes = &*syntax.squeezed(&self.bytes);
        if let Some(at) = memchr(0, bytes) {
            let problem = "a zero byte shows that this is not UTF-8 text; if it is UTF-16, set --encoding utf-16le";
            return Err(source.line_error(self.first_line + line_breaks(&bytes[..at]), problem));
        }
        let mut reader = ReaderBuilder::new()
            .delimiter(syntax.byte())
            .quoting(syntax.quotes != Quotes::None)
            .has_headers(false)
            .flexible(true)
            .from_reader(bytes);
        let mut cells = ByteRecord::new();
        let mut line = self.first_line;
        loop {
            // The parser's own line count is off after CRLF and after empty lines.
            let after_last = reader.position().byte() as usize;
            if !reader.read_byte_record(&mut cells).map_err(|e| source.line_error(line, e))? {
                return Ok(());
            }
            let breaks = bytes[after_last..].iter().take_while(|b| b"\r\n".contains(b)).count();
            let start = after_last + breaks;
            let above = line_breaks(&bytes[after_last.saturating_sub(1)..start]);
            line += above;
            let text = str::from_utf8(cells.as_slice()).map_err(|_| source.not_utf8(line))?;
            let raw = &bytes[start..reader.position().byte() as usize];
            let raw = raw.strip_suffix(b"\n").unwrap_or(raw);
            let raw = raw.strip_suffix(b"\r").unwrap_or(raw);
            visit(Record {
                line,
                gap: above - usize::from(after_last > 0),
                raw,
                text,
                cells: &cells,
            })?;
            if memchr2(b'\n', b'\r', raw).is_some() {
                line += line_breaks(raw);
            }
        }
    }
}
