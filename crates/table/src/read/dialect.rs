//! Tells a text file's separator, header and decimal mark from its contents.

use std::collections::HashSet;
use std::io::Read;

use super::Source;
use super::blocks::{Block, Blocks};
use super::builder::Header;
use super::layout::{SAMPLE_ROWS, Sample};
use crate::number::{Notation, is_missing, looks_like_number};
use crate::{Error, Place};

/// In the order in which they win a tie, since commas also turn up inside numbers.
const SEPARATORS: [u8; 4] = *b"\t;,|";
const SAMPLE_BYTES: u64 = 1 << 18;

/// All that is needed to parse a block by itself.
pub(super) struct Dialect {
    pub separator: u8,
    pub header_line: usize,
    /// The cells up to the last that has a name; a row must have them all.
    pub named: usize,
    pub notation: Notation,
}

impl Dialect {
    pub fn find(source: &Source) -> Result<(Self, Header), Error> {
        let separator = find_separator(source)?;
        let first = Blocks::new(source, separator)?.next().transpose()?.unwrap_or_default();
        let sample = sample(source, &first, separator)?;
        let (mut header, header_line) = sample.header(source, Place::Line)?;
        if lacks_name_for_row_names(sample.table()) {
            header.names.insert(0, String::new());
        }
        header.notation = find_notation(source, separator, header_line)?;
        let named = header.names.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1);
        Ok((Self { separator, header_line, named, notation: header.notation }, header))
    }
}

fn sample(source: &Source, block: &Block, separator: u8) -> Result<Sample, Error> {
    let mut sample = Sample::default();
    block.for_each_record(source, separator, |record| {
        if !sample.is_full() {
            sample.push(record.line, record.cells().map(str::to_owned).collect());
        }
        Ok(())
    })?;
    Ok(sample)
}

/// The separator that makes the most regular table of the first lines.
fn find_separator(source: &Source) -> Result<u8, Error> {
    let mut bytes = Vec::new();
    let read = source.text()?.take(SAMPLE_BYTES).read_to_end(&mut bytes);
    if read.map_err(|error| source.unreadable(error))? as u64 == SAMPLE_BYTES {
        // The cut may have split a character.
        bytes.truncate(bytes.iter().rposition(u8::is_ascii).unwrap_or(0));
    }
    let end = memchr::memchr_iter(b'\n', &bytes).nth(SAMPLE_ROWS);
    bytes.truncate(end.unwrap_or(bytes.len()));
    let start = Block { bytes, first_line: 1, lines: 0 };

    // One column of numbers with decimal commas is not two columns.
    let unsplit = sample(source, &start, b';')?.rows;
    let is_number =
        |row: &Vec<String>| matches!(&row[..], [c] if looks_like_number(c) || is_missing(c));
    if let [header, body @ ..] = &unsplit[..]
        && matches!(&header[..], [name] if !name.contains(['\t', ',', '|']))
        && body.iter().all(is_number)
    {
        return Ok(b';');
    }
    let mut best = (0, b',');
    for separator in SEPARATORS {
        let regular = regular_rows(sample(source, &start, separator)?.table());
        if regular > best.0 {
            best = (regular, separator);
        }
    }
    // Spaces turn up anywhere, so they separate only where nothing else does, and in every row.
    if best.0 == 0 {
        let rows = sample(source, &start, b' ')?.rows;
        if regular_rows(&rows) == rows.len() {
            return Ok(b' ');
        }
    }
    Ok(best.1)
}

/// How many rows are about as wide as the first, if that has more than one cell.
fn regular_rows(table: &[Vec<String>]) -> usize {
    let width = table.first().map_or(0, Vec::len);
    table.iter().filter(|row| width.min(row.len()) > 1 && row.len().abs_diff(width) <= 1).count()
}

/// Whether every row starts with a name of its own and has one cell more than the header, as R's
/// `write.table` leaves them.
fn lacks_name_for_row_names(table: &[Vec<String>]) -> bool {
    let [header, body @ ..] = table else {
        return false;
    };
    // Measurements that an unquoted decimal comma has split in two are not row names.
    let is_name = |name: &str| !looks_like_number(name) || name.parse::<u64>().is_ok();
    let mut seen = HashSet::new();
    body.iter().all(|row| row.len() == header.len() + 1 && is_name(&row[0]) && seen.insert(&row[0]))
        && body.iter().any(|row| !row[header.len()].is_empty())
}

/// The notation that most cells show, in the first block where any does.
fn find_notation(source: &Source, separator: u8, header_line: usize) -> Result<Notation, Error> {
    for block in Blocks::new(source, separator)? {
        let block = block?;
        if separator == b',' && !block.bytes.contains(&b'"') {
            if block.bytes.contains(&b'.') {
                return Ok(Notation::POINT);
            }
            continue;
        }
        let mut votes = 0;
        block.for_each_record(source, separator, |record| {
            if record.line > header_line {
                votes += record.cells().map(Notation::vote).sum::<i64>();
            }
            Ok(())
        })?;
        if let Some(notation) = Notation::elected(votes) {
            return Ok(notation);
        }
    }
    Ok(Notation { decimal_comma: separator == b';', proved: false })
}
