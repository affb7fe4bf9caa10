//! Tells a text file's separator from its first lines.

use std::io::Read;

use super::Syntax;
use super::blocks::Block;
use super::preview::{Preview, count_rows};
use crate::missing::is_missing;
use crate::number::looks_like_number;
use crate::read::Source;
use crate::read::layout::SAMPLE_ROWS;
use crate::{Error, Quotes, Reading, Separator};

/// In the order in which they win a tie, since commas also turn up inside numbers.
const SEPARATORS: [u8; 4] = *b"\t;,|";
const SAMPLE_BYTES: u64 = 1 << 18;

/// The separator that makes the most regular table of the first lines.
pub(super) fn find(source: &Source, quotes: Quotes, reading: &Reading) -> Result<Separator, Error> {
    let mut start = first_lines(source, reading)?;
    let syntax = |separator| Syntax { separator, quotes };
    syntax(Separator::Spaces).double_quotes(&mut start.bytes);
    let preview = |separator| Preview::new(source, &start, syntax(separator), reading);

    // One column of numbers with decimal commas is not two columns.
    let unsplit = preview(Separator::Byte(b';'))?;
    let is_number =
        |row: &Vec<String>| matches!(&row[..], [c] if looks_like_number(c) || is_missing(c));
    if let [header, body @ ..] = &unsplit.sample.rows[..]
        && matches!(&header[..], [name] if !name.contains(['\t', ',', '|']))
        && !(header[0].contains(' ') && looks_like_number(&header[0]))
        && unsplit.strays == 0
        && !reading.row_names
        && !body.is_empty()
        && body.iter().all(is_number)
    {
        if count_rows(body.iter().map(|row| row[0].split_once(' ').map_or("", |(first, _)| first)))
        {
            return Err(source.error(
                "a cell such as \"1 234\" is one number, or a row's number and its value; set \
                 --separator ';' for the first, or --separator space for the second",
            ));
        }
        return Ok(Separator::Byte(b';'));
    }

    let mut best = (0, b',', false);
    for separator in SEPARATORS {
        let preview = preview(Separator::Byte(separator))?;
        let regular = regular_rows(preview.sample.table()).saturating_sub(preview.strays);
        if regular > best.0 {
            best = (regular, separator, regular == preview.sample.rows.len());
        }
    }
    // Spaces turn up anywhere, so they separate only where nothing else does, and in every row.
    let (regular, rival, is_whole) = best;
    let is_squeezed = *syntax(Separator::Spaces).squeezed(&start.bytes) == *start.bytes;
    for separator in [Separator::Spaces, Separator::Byte(b' ')].into_iter().skip(is_squeezed.into())
    {
        let preview = preview(separator)?;
        let cells = || preview.sample.rows.iter().flatten();
        // The rival must then be a decimal comma.
        let is_no_rival = || {
            rival == b','
                && cells().all(|cell| {
                    !cell.contains(',') || looks_like_number(cell) || cell.contains(' ')
                })
        };
        if !is_whole && (regular == 0 || is_no_rival()) && is_grid(&preview, reading) {
            return Ok(separator);
        }
    }
    if regular == 0
        && unsplit.sample.table().iter().take(3).all(|row| row[0].contains("  "))
        && unsplit.sample.rows.len() > 1
    {
        return Err(source.error(
            "the columns seem to be aligned with spaces, but the rows have different numbers of \
             cells; save the table as CSV, or set --separator",
        ));
    }
    Ok(Separator::Byte(rival))
}

fn first_lines(source: &Source, reading: &Reading) -> Result<Block, Error> {
    let mut bytes = Vec::new();
    let read = source.text()?.take(SAMPLE_BYTES).read_to_end(&mut bytes);
    if read.map_err(|error| source.unreadable(error))? as u64 == SAMPLE_BYTES {
        // The cut may have split a row, or in a very long one a character.
        let line_end = memchr::memrchr2(b'\n', b'\r', &bytes);
        bytes.truncate(line_end.or_else(|| bytes.iter().rposition(u8::is_ascii)).unwrap_or(0));
    }
    let skipped = reading.data_line.or(reading.header_line).unwrap_or(0);
    let mut ends = memchr::memchr_iter(b'\n', &bytes).filter(|at| bytes.get(at + 1) != Some(&b'#'));
    let end = ends.nth(skipped.saturating_add(SAMPLE_ROWS));
    bytes.truncate(end.unwrap_or(bytes.len()));
    Ok(Block { bytes, first_line: 1, lines: 0 })
}

/// How many rows are about as wide as the first, if that has more than one cell.
fn regular_rows(table: &[Vec<String>]) -> usize {
    let width = table.first().map_or(0, Vec::len);
    table.iter().filter(|row| width.min(row.len()) > 1 && row.len().abs_diff(width) <= 1).count()
}

/// Whether all rows have the same two or more cells, but for a header that lacks one.
fn is_grid(preview: &Preview, reading: &Reading) -> bool {
    let [header, body @ ..] = &preview.sample.rows[..] else {
        return false;
    };
    let width = body.first().unwrap_or(header).len();
    let is_short =
        header.len() + 1 == width && (width > 2 || preview.tops_row_names(0, reading.row_names));
    width > 1
        && preview.strays == 0
        && (header.len() == width || is_short)
        && body.iter().all(|row| row.len() == width)
}
