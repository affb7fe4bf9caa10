//! Tells a text file's header and decimal mark from its contents.

use super::blocks::Blocks;
use super::comments::{self, LineKind};
use super::preview::Preview;
use super::{Syntax, separator};
use crate::number::{Notation, looks_like_number};
use crate::read::Source;
use crate::read::builder::Header;
use crate::read::layout::Sample;
use crate::{Error, Place, Quotes, Reading};

/// All that is needed to parse a block by itself.
pub(super) struct Dialect {
    pub syntax: Syntax,
    /// The line of the header, or of the first row if there is none.
    pub header_line: usize,
    /// No line above this holds data.
    pub first_line: usize,
    /// The cells up to the last that has a name; a row must have them all.
    pub named: usize,
    pub notation: Notation,
}

impl Dialect {
    /// Also gives the header and the first rows.
    pub fn find<'a>(
        source: &Source,
        quotes: Quotes,
        reading: &'a Reading,
    ) -> Result<(Self, Header, Sample<'a>), Error> {
        let separator = match reading.separator {
            Some(separator) => separator,
            None => separator::find(source, quotes, reading)?,
        };
        let syntax = Syntax { separator, quotes };
        let first = Blocks::new(source, syntax)?.next().transpose()?.unwrap_or_default();
        let mut preview = Preview::new(source, &first, syntax, reading)?;
        if !reading.no_header {
            preview.name_row_names(reading.row_names);
        }
        let (mut header, first_line) = preview.sample.header(source, Place::Line)?;
        if reading.no_header && reading.row_names {
            header.names.rotate_right(1);
            header.names[0].clear();
        }
        let titles = preview.sample.titles();
        header.quotes_text = preview.quoted[titles].iter().filter(|&&is_quoted| is_quoted).count()
            + 1
            >= header.names.len().max(2);
        let named = header.names.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1);
        let header_line = preview.sample.position(titles);
        let mut dialect =
            Self { syntax, header_line, first_line, named, notation: Notation::PLAIN };
        dialect.notation = match reading.decimal {
            Some(mark) => mark.into(),
            None => dialect.find_notation(source, reading)?,
        };
        header.notation = dialect.notation;
        Ok((dialect, header, preview.sample))
    }

    /// The notation that most cells show, in the first block where any does.
    fn find_notation(&self, source: &Source, reading: &Reading) -> Result<Notation, Error> {
        let separator = self.syntax.byte();
        // For each column, whether it has a number with a point, and one without.
        let mut forms = vec![[false; 2]; self.named];
        for block in Blocks::new(source, self.syntax)? {
            let block = block?;
            let has_point = block.bytes.contains(&b'.');
            let has_comma = match separator {
                b',' => quotes_a_comma(&block.bytes),
                _ => block.bytes.contains(&b','),
            };
            if separator == b',' && has_point && !block.bytes.contains(&b'"') {
                return Ok(Notation::POINT);
            } else if !has_point && !has_comma {
                continue;
            }
            let mut votes = 0;
            block.for_each_record(source, self.syntax, |record| {
                if record.line >= self.first_line
                    && comments::classify(&record, reading, None) == LineKind::Row
                {
                    for (cell, forms) in record.cells().zip(&mut forms) {
                        votes += Notation::vote(cell);
                        let form = &mut forms[usize::from(cell.contains('.'))];
                        *form = *form || looks_like_number(cell);
                    }
                }
                Ok(())
            })?;
            if let Some(notation) = Notation::elected(votes) {
                return Ok(notation);
            }
        }
        // No cell has only one reading. A point is then the usual mark, but not between semicolons,
        // nor where 1.155 stands beside 937.
        let is_open = (separator == b';' && self.named > 1)
            || (separator != b',' && forms.contains(&[true; 2]));
        Ok(if is_open { Notation::UNKNOWN } else { Notation::PLAIN })
    }
}

/// Whether a comma and a digit stand between quotes.
fn quotes_a_comma(bytes: &[u8]) -> bool {
    let mut quotes = memchr::memchr_iter(b'"', bytes);
    std::iter::from_fn(|| Some(&bytes[quotes.next()?..quotes.next()?]))
        .any(|cell| cell.windows(2).any(|pair| pair[0] == b',' && pair[1].is_ascii_digit()))
}
