//! CSV and TSV as spreadsheets, R and pandas save them, parsed on all threads.

mod blocks;
mod comments;
mod dialect;
mod preview;
mod quotes;
mod separator;
mod syntax;

use rayon::prelude::*;

use super::Source;
use super::builder::RawTable;
use super::mode::Mode;
use crate::{Error, Options, Quotes, Separator, Table, limits};
use blocks::{Block, Blocks, Record};
use comments::LineKind;
use dialect::Dialect;
use syntax::Syntax;

/// The most blocks that are parsed at once, which bounds the text in memory.
const MAX_BATCH: usize = 32;

pub(super) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let read = |quotes| {
        let (dialect, header, sample) = Dialect::find(source, quotes, &options.reading)?;
        header.build(source, options, |modes| {
            Parser { source, dialect: &dialect, modes: &sample.settled(modes), options }.read_rows()
        })
    };
    match options.reading.quotes {
        Some(quotes) => read(quotes),
        // R escapes a quote with a backslash, which breaks the usual rules.
        None => read(Quotes::Double).or_else(|error| match has_escaped_quote(source) {
            true => read(Quotes::Backslash).map_err(|_| error),
            false => Err(error),
        }),
    }
}

fn has_escaped_quote(source: &Source) -> bool {
    let lines =
        Blocks::new(source, Syntax { separator: Separator::Byte(b','), quotes: Quotes::None });
    let mut blocks = lines.into_iter().flatten().map_while(Result::ok);
    blocks.any(|block| memchr::memmem::find(&block.bytes, b"\\\"").is_some())
}

struct Parser<'a> {
    source: &'a Source<'a>,
    dialect: &'a Dialect,
    modes: &'a [Mode],
    options: &'a Options,
}

impl Parser<'_> {
    /// While one batch of blocks is parsed, the last is gathered and the next is read.
    fn read_rows(&self) -> Result<RawTable, Error> {
        let mut blocks = Blocks::new(self.source, self.dialect.syntax)?;
        let batch_size = MAX_BATCH.min(4 * rayon::current_num_threads());
        let mut next_batch = || blocks.by_ref().take(batch_size).collect::<Result<Vec<_>, _>>();
        let mut batch = next_batch()?;
        let mut all = RawTable::new(self.modes, self.expected_rows(&batch));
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

    fn parse(&self, block: &Block) -> Result<RawTable, Error> {
        let Dialect { syntax, first_line, named, notation, .. } = *self.dialect;
        let Options { reading, keep_empty_rows, .. } = self.options;
        let mut rows = RawTable::new(self.modes, self.most_rows(block));
        let has_quotes = syntax.quotes != Quotes::None && block.bytes.contains(&b'"');
        let mut quoted = Vec::new();
        block.for_each_record(self.source, syntax, |record| {
            if record.line < first_line || self.is_comment(&record)? {
                return Ok(());
            }
            if *keep_empty_rows && self.modes.len() == 1 {
                // With one column, an empty line is how a spreadsheet writes an empty cell.
                rows.positions.extend((record.line - record.gap).max(first_line)..record.line);
            }
            if record.cells().all(str::is_empty) {
                if *keep_empty_rows && record.cells().len() >= named {
                    rows.positions.push(record.line);
                }
                return Ok(());
            }
            if has_quotes {
                self.check_quotes(&record, &mut quoted)?;
            }
            self.check_width(&record)?;
            let row = rows.positions.len();
            rows.positions.push(record.line);
            for (index, (column, cell)) in rows.columns.iter_mut().zip(record.cells()).enumerate() {
                let is_bare = reading.missing.is_none() && quoted.get(index) != Some(&true);
                column.set(row, cell, notation, is_bare);
            }
            Ok(())
        })?;
        Ok(rows)
    }

    fn is_comment(&self, record: &Record) -> Result<bool, Error> {
        match comments::classify(record, &self.options.reading, Some(self.modes.len())) {
            LineKind::Either => Err(self.source.line_error(
                record.line,
                "this line may be a comment or a row; set --comment '#' to skip such lines, or \
                 --comment '' to read them",
            )),
            line => Ok(line == LineKind::Comment),
        }
    }

    fn check_quotes(&self, record: &Record, quoted: &mut Vec<bool>) -> Result<(), Error> {
        let separator = self.dialect.syntax.byte();
        let problem = if !quotes::mark(record.raw, separator, quoted) {
            format!("text follows a closing quote; {}", quotes::ADVICE)
        } else if self.options.reading.quotes.is_none() && quotes::hides_rows(record, separator) {
            "a quote opens here and closes on a later line, around what look like rows; set \
             --quotes none if they are, or --quotes double if they are one cell"
                .into()
        } else {
            return Ok(());
        };
        Err(self.source.line_error(record.line, problem))
    }

    fn check_width(&self, record: &Record) -> Result<(), Error> {
        let (cells, width) = (record.cells().len(), self.modes.len());
        let is_long = cells > width && record.cells().skip(width).any(|cell| !cell.is_empty());
        let advice = if cells >= self.dialect.named && !is_long {
            return Ok(());
        } else if record.raw.contains(&b'\n') {
            &format!("a quote in it closes on a later line: {}", quotes::ADVICE)
        } else if !is_long {
            "complete the row or delete it"
        } else if cells == width + 1 {
            "add the name that the header lacks, put quotes around a cell that holds the \
             separator, or set --row-names if each row starts with its name"
        } else {
            "put quotes around a cell that holds the separator, or set --separator"
        };
        let message = format!(
            "the {} on line {} has {width} cells separated by {:?}, but this row has {cells}; {advice}",
            if self.options.reading.no_header { "first row" } else { "header" },
            self.dialect.header_line,
            char::from(self.dialect.syntax.byte())
        );
        Err(self.source.line_error(record.line, message))
    }
}
