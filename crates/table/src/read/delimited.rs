//! CSV and TSV as spreadsheets, R and pandas save them.

use std::io::Read;

use rayon::prelude::*;

use super::blocks::{Block, Blocks, Record};
use super::builder::{Header, Mode, Rows};
use super::{Options, Source, layout};
use crate::number::Notation;
use crate::{Error, Place, Table};

/// In the order in which they win a tie: commas also turn up inside numbers, and spaces anywhere.
const SEPARATORS: [u8; 5] = *b"\t;,| ";

pub(super) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let sample = Sample::best(source)?;
    let (separator, at) = (sample.separator, sample.header);
    let header_line = sample.lines[at];
    let mut names = sample.rows[at].clone();
    layout::check_header(&names, sample.rows.get(at + 1))
        .map_err(|problem| source.line_error(header_line, problem))?;
    if sample.lacks_name_for_row_names() {
        names.insert(0, String::new());
    }
    let named = names
        .iter()
        .rposition(|name| !name.is_empty())
        .map_or(0, |last| last + 1);
    let notation = find_notation(source, separator, header_line)?;
    let keep_empty_rows = options.keep_empty_rows;
    let dialect = Dialect {
        source,
        separator,
        header_line,
        named,
        notation,
        keep_empty_rows,
    };
    let notes = Vec::from_iter(layout::title_note(
        &sample.rows[..at],
        Place::Line(header_line),
    ));
    Header {
        notation,
        notes,
        ..Header::new(names, Place::Line)
    }
    .build(source, options, |modes| dialect.read_rows(modes))
}

/// The first rows that are not empty, as one separator splits them.
struct Sample {
    separator: u8,
    rows: Vec<Vec<String>>,
    lines: Vec<usize>,
    header: usize,
}

impl Sample {
    /// The sample of the separator that makes the most regular table.
    fn best(source: &Source) -> Result<Self, Error> {
        let mut start = Vec::new();
        let read = source.text()?.take(1 << 18).read_to_end(&mut start);
        read.map_err(|error| source.unreadable(error))?;
        let start = Block {
            bytes: start,
            first_line: 1,
        };
        let mut best = (0, b',');
        for separator in SEPARATORS {
            let regular = Self::new(source, &start, separator)?.regular_rows();
            if regular > best.0 && (separator != b' ' || best.0 == 0) {
                best = (regular, separator);
            }
        }
        let first = Blocks::new(source, best.1)?.next().transpose()?;
        let sample = first
            .map(|block| Self::new(source, &block, best.1))
            .transpose()?;
        sample
            .filter(|sample| !sample.rows.is_empty())
            .ok_or_else(|| source.error("the file is empty"))
    }

    fn new(source: &Source, block: &Block, separator: u8) -> Result<Self, Error> {
        let (mut rows, mut lines) = (Vec::new(), Vec::new());
        block.for_each_record(source, separator, |record| {
            if rows.len() < layout::SAMPLE_ROWS && record.cells().any(|cell| !cell.is_empty()) {
                rows.push(record.cells().map(str::to_owned).collect());
                lines.push(record.line);
            }
            Ok(())
        })?;
        Ok(Self {
            separator,
            header: layout::find_header(&rows),
            rows,
            lines,
        })
    }

    /// How many rows are as wide as the header, if that has more than one cell.
    fn regular_rows(&self) -> usize {
        let Some(header) = self.rows.get(self.header).filter(|header| header.len() > 1) else {
            return 0;
        };
        let fits = |row: &&Vec<String>| row.len() > 1 && row.len().abs_diff(header.len()) <= 1;
        self.rows[self.header..].iter().filter(fits).count()
    }

    /// Whether every row has one cell more than the header, as R's `write.table` leaves them.
    fn lacks_name_for_row_names(&self) -> bool {
        let (header, body) = (&self.rows[self.header], &self.rows[self.header + 1..]);
        let mut row_names = std::collections::HashSet::new();
        body.iter()
            .all(|row| row.len() == header.len() + 1 && row_names.insert(&row[0]))
            && body.iter().any(|row| !row[header.len()].is_empty())
    }
}

/// The notation that most cells show, in the first block where any does.
fn find_notation(source: &Source, separator: u8, header_line: usize) -> Result<Notation, Error> {
    for block in Blocks::new(source, separator)? {
        let block = block?;
        if separator == b',' && !block.bytes.contains(&b'"') && block.bytes.contains(&b'.') {
            return Ok(Notation::POINT);
        }
        let mut lead_of_commas = 0_i64;
        block.for_each_record(source, separator, |record| {
            let marked = record.cells().filter(|cell| cell.contains(['.', ',']));
            for notation in marked.filter_map(Notation::shown_by) {
                if record.line > header_line {
                    lead_of_commas += if notation.decimal_comma { 1 } else { -1 };
                }
            }
            Ok(())
        })?;
        if lead_of_commas != 0 {
            return Ok(Notation {
                decimal_comma: lead_of_commas > 0,
                proved: true,
            });
        }
    }
    Ok(Notation {
        decimal_comma: separator == b';',
        proved: false,
    })
}

/// All that is needed to parse a block by itself.
struct Dialect<'a> {
    source: &'a Source<'a>,
    separator: u8,
    header_line: usize,
    /// The cells up to the last that has a name; a row must have them all.
    named: usize,
    notation: Notation,
    keep_empty_rows: bool,
}

impl Dialect<'_> {
    fn read_rows(&self, modes: &[Mode]) -> Result<Rows, Error> {
        let mut blocks = Blocks::new(self.source, self.separator)?;
        let batch_size = 4 * rayon::current_num_threads();
        let mut next_batch = || {
            blocks
                .by_ref()
                .take(batch_size)
                .collect::<Result<Vec<_>, _>>()
        };
        let mut all = Rows::new(modes);
        let mut batch = next_batch()?;
        while !batch.is_empty() {
            let parse_batch = || {
                batch
                    .par_iter()
                    .map(|block| self.parse(block, modes))
                    .collect()
            };
            let (next, parts): (_, Vec<_>) = rayon::join(&mut next_batch, parse_batch);
            for (part, block) in parts.into_iter().zip(&batch) {
                let mut part: Rows = part?;
                let start = all.positions.len();
                let blocks_in_file = self.source.size as f64 / block.bytes.len() as f64;
                let expected = (1.05 * blocks_in_file * part.positions.len() as f64) as usize;
                all.positions.append(&mut part.positions);
                all.check_size(self.source)?;
                for (column, cells) in all.columns.iter_mut().zip(&mut part.columns) {
                    column.append(
                        start,
                        cells,
                        expected.min(crate::limits::CELLS / modes.len()),
                    );
                }
            }
            batch = next?;
        }
        Ok(all)
    }

    fn parse(&self, block: &Block, modes: &[Mode]) -> Result<Rows, Error> {
        let mut rows = Rows::new(modes);
        block.for_each_record(self.source, self.separator, |record| {
            if record.line <= self.header_line {
                return Ok(());
            }
            if self.keep_empty_rows && modes.len() == 1 {
                // With one column, an empty line is the only way to write an empty row.
                rows.positions.extend(record.line - record.gap..record.line);
            }
            if record.cells().all(str::is_empty) {
                if self.keep_empty_rows && record.cells().len() >= self.named {
                    rows.positions.push(record.line);
                }
                return Ok(());
            }
            self.check_width(&record, modes.len())?;
            let row = rows.positions.len();
            rows.positions.push(record.line);
            for (column, cell) in rows.columns.iter_mut().zip(record.cells()) {
                column.set(row, cell, self.notation);
            }
            Ok(())
        })?;
        Ok(rows)
    }

    fn check_width(&self, record: &Record, width: usize) -> Result<(), Error> {
        let cells = record.cells().len();
        let advice = if cells < self.named {
            "complete the row or delete it"
        } else if cells > width && record.cells().skip(width).any(|cell| !cell.is_empty()) {
            "put quotes around a cell that holds the separator"
        } else {
            return Ok(());
        };
        let message = format!(
            "the header on line {} has {width} cells separated by {:?}, but this row has {cells}; \
             {advice}",
            self.header_line,
            char::from(self.separator)
        );
        Err(self.source.line_error(record.line, message))
    }
}
