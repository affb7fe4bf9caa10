//! CSV and TSV as spreadsheets, R and pandas save them, parsed on all threads.

use rayon::prelude::*;

use super::blocks::{Block, Blocks, Record};
use super::builder::Rows;
use super::cells::Mode;
use super::dialect::Dialect;
use super::{Options, Source};
use crate::{Error, Table, limits};

/// The most blocks that are parsed at once, which bounds the text in memory.
const MAX_BATCH: usize = 32;

pub(super) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let (dialect, header) = Dialect::find(source)?;
    header.build(source, options, |modes| {
        Parser { source, dialect: &dialect, modes, keep_empty_rows: options.keep_empty_rows }
            .read_rows()
    })
}

struct Parser<'a> {
    source: &'a Source<'a>,
    dialect: &'a Dialect,
    modes: &'a [Mode],
    keep_empty_rows: bool,
}

impl Parser<'_> {
    /// While one batch of blocks is parsed, the last is gathered and the next is read.
    fn read_rows(&self) -> Result<Rows, Error> {
        let mut blocks = Blocks::new(self.source, self.dialect.separator)?;
        let batch_size = MAX_BATCH.min(4 * rayon::current_num_threads());
        let mut next_batch = || blocks.by_ref().take(batch_size).collect::<Result<Vec<_>, _>>();
        let mut batch = next_batch()?;
        let mut all = Rows::new(self.modes, self.expected_rows(&batch));
        let mut parsed = Vec::new();
        while !batch.is_empty() || !parsed.is_empty() {
            let gather_and_read = || {
                for part in parsed {
                    all.append(part?, self.source)?;
                }
                next_batch()
            };
            let parse = || batch.par_iter().map(|block| self.parse(block)).collect();
            let (next, parts) = rayon::join(gather_and_read, parse);
            (batch, parsed) = (next?, parts);
        }
        Ok(all)
    }

    /// A little more than the file would hold if it went on like `blocks`.
    fn expected_rows(&self, blocks: &[Block]) -> usize {
        let bytes: usize = blocks.iter().map(|block| block.bytes.len()).sum();
        let rows: usize = blocks.iter().map(|block| self.most_rows(block)).sum();
        let expected = 1.05 * rows as f64 * self.source.size as f64 / bytes as f64;
        (expected as usize).min(limits::ROWS).min(limits::CELLS / self.modes.len())
    }

    fn most_rows(&self, block: &Block) -> usize {
        block.lines.min(block.bytes.len() / self.modes.len()) + 1
    }

    fn parse(&self, block: &Block) -> Result<Rows, Error> {
        let Dialect { separator, header_line, named, notation } = *self.dialect;
        let mut rows = Rows::new(self.modes, self.most_rows(block));
        block.for_each_record(self.source, separator, |record| {
            if record.line <= header_line {
                return Ok(());
            }
            if self.keep_empty_rows && self.modes.len() == 1 {
                // With one column, an empty line is how a spreadsheet writes an empty cell.
                rows.positions.extend(record.line - record.gap..record.line);
            }
            if record.cells().all(str::is_empty) {
                if self.keep_empty_rows && record.cells().len() >= named {
                    rows.positions.push(record.line);
                }
                return Ok(());
            }
            self.check_width(&record)?;
            let row = rows.positions.len();
            rows.positions.push(record.line);
            for (column, cell) in rows.columns.iter_mut().zip(record.cells()) {
                column.set(row, cell, notation);
            }
            Ok(())
        })?;
        Ok(rows)
    }

    fn check_width(&self, record: &Record) -> Result<(), Error> {
        let (cells, width) = (record.cells().len(), self.modes.len());
        let advice = if cells < self.dialect.named {
            "complete the row or delete it"
        } else if cells > width && record.cells().skip(width).any(|cell| !cell.is_empty()) {
            "put quotes around a cell that holds the separator"
        } else {
            return Ok(());
        };
        let message = format!(
            "the header on line {} has {width} cells separated by {:?}, but this row has {cells}; \
             {advice}",
            self.dialect.header_line,
            char::from(self.dialect.separator)
        );
        Err(self.source.line_error(record.line, message))
    }
}
