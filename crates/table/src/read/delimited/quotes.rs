//! Which cells of a row are quoted, and whether its quotes mean what the parser takes them to.

use memchr::{memchr2, memrchr};

use super::blocks::Record;
use crate::missing::is_missing;
use crate::number::looks_like_number;

pub(super) const ADVICE: &str = "correct it, or set --quotes none if quotes are plain text";

/// Marks the cells up to the last that is quoted. `false` if text follows a closing quote.
pub(super) fn mark(raw: &[u8], separator: u8, quoted: &mut Vec<bool>) -> bool {
    quoted.clear();
    let Some(last) = memrchr(b'"', raw) else {
        return true;
    };
    // Cells are too short to gain from `memchr`.
    let next = |byte, from| (from..raw.len()).find(|&at| raw[at] == byte);
    let mut start = 0;
    while start <= last {
        let mut after = start;
        // A doubled quote closes the cell and opens it again.
        while raw.get(after) == Some(&b'"') {
            after = next(b'"', after + 1).map_or(raw.len(), |at| at + 1);
        }
        let end = next(separator, after).unwrap_or(raw.len());
        let rest = raw[after..end].trim_ascii();
        if after > start && !rest.is_empty() {
            return false;
        }
        quoted.push(after > start || rest.starts_with(b"\""));
        start = end + 1;
    }
    true
}

/// Whether a quoted cell has swallowed line breaks between what would be whole rows without it.
pub(super) fn hides_rows(record: &Record, separator: u8) -> bool {
    if memchr2(b'\n', b'\r', record.raw).is_none() {
        return false;
    }
    let cells: Vec<_> = record.cells().collect();
    let is_padded = record.padded_cells().any(|cell| cell.starts_with(b" "));
    record.padded_cells().enumerate().any(|(index, cell)| {
        let cell = String::from_utf8_lossy(cell).replace("\r\n", "\n");
        let lines: Vec<_> = cell.split(['\n', '\r']).collect();
        let [first, inner @ .., last] = &lines[..] else {
            return false;
        };
        // The pieces of a line fill these columns, with numbers where this row has numbers.
        let fills = |line: &str, columns: &[&str]| {
            let pieces = || line.split(char::from(separator)).map(str::trim);
            let fits = |(piece, cell): (&str, &&str)| {
                !looks_like_number(cell) || looks_like_number(piece) || is_missing(piece)
            };
            let is_prose = !is_padded && line.contains(&format!("{} ", char::from(separator)));
            !is_prose && pieces().count() == columns.len() && pieces().zip(columns).all(fits)
        };
        fills(first, &cells[index..])
            && fills(last, &cells[..=index])
            && inner.iter().all(|line| line.is_empty() || fills(line, &cells))
    })
}
