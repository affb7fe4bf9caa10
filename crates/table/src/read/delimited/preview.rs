//! The first rows of a text file, as one syntax would read them.

use std::collections::HashSet;

use super::blocks::Block;
use super::comments::{self, LineKind};
use super::{Syntax, quotes};
use crate::number::looks_like_number;
use crate::read::Source;
use crate::read::layout::{self, Sample};
use crate::{Error, Quotes, Reading};

pub(super) struct Preview<'a> {
    pub sample: Sample<'a>,
    /// For each row of the sample, which cells are quoted, up to the last that is.
    pub quoted: Vec<Vec<bool>>,
    /// How many rows have text after a closing quote.
    pub strays: usize,
    syntax: Syntax,
}

impl<'a> Preview<'a> {
    pub fn new(
        source: &Source,
        block: &Block,
        syntax: Syntax,
        reading: &'a Reading,
    ) -> Result<Self, Error> {
        let mut preview =
            Self { sample: Sample::new(reading), quoted: Vec::new(), strays: 0, syntax };
        let mut comment = None;
        block.for_each_record(source, syntax, |record| {
            let cells = || record.cells().map(str::to_owned).collect::<Vec<_>>();
            if preview.sample.is_full() {
                return Ok(());
            } else if comments::classify(&record, reading, None) == LineKind::Comment {
                let may_be_header = reading.header_line.is_none_or(|line| line == record.line);
                if preview.sample.rows.is_empty() && may_be_header && !reading.no_header {
                    comment = Some((record.line, cells()));
                }
            } else if preview.sample.push(record.line, cells()) {
                let mut quoted = Vec::new();
                let is_sound = syntax.quotes == Quotes::None
                    || quotes::mark(record.raw, syntax.byte(), &mut quoted);
                preview.strays += usize::from(!is_sound);
                preview.quoted.push(quoted);
            }
            Ok(())
        })?;
        if let (Some((line, names)), [first, rest @ ..]) = (comment, &preview.sample.rows[..]) {
            let names = comments::uncommented(names, first.len());
            if reading.header_line.is_some()
                || (names.len() == first.len() && layout::is_data(first, rest))
            {
                preview.sample.set_header(line, names);
                preview.quoted.insert(0, Vec::new());
            }
        }
        Ok(preview)
    }

    /// Gives the header a cell for the row names, if it lacks one.
    pub fn name_row_names(&mut self, is_known: bool) {
        let header = self.sample.titles();
        let found = [0, header].into_iter().find(|&at| self.tops_row_names(at, is_known));
        if let Some(at) = found {
            self.sample.rows[at].insert(0, String::new());
        }
    }

    /// Whether the rows below `at` start as those of R's `write.table` do: with one cell more, which
    /// is a name in quotes or, between spaces or tabs, the number of the row.
    pub fn tops_row_names(&self, at: usize, is_known: bool) -> bool {
        let Some([header, body @ ..]) = self.sample.rows.get(at..) else {
            return false;
        };
        let is_title = header.len() == 1
            && body.split_first().is_some_and(|(first, rest)| layout::names_numbers(first, rest));
        if body.is_empty() || is_title || body.iter().any(|row| row.len() != header.len() + 1) {
            return false;
        }
        let quoted = &self.quoted[at + 1..];
        let mut seen = HashSet::new();
        let are_named = body
            .iter()
            .zip(quoted)
            .all(|(row, quoted)| quoted.first() == Some(&true) && seen.insert(&row[0]));
        let quotes_everything = body.iter().zip(quoted).all(|(row, quoted)| {
            quoted.len() == row.len()
                && !quoted.contains(&false)
                && row[1..].iter().any(|cell| looks_like_number(cell))
        });
        let names_a_counter = ["id", "index", "no", "nr", "row", "#"]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(&header[0]));
        let are_numbered = self.syntax.byte().is_ascii_whitespace()
            && !names_a_counter
            && count_rows(body.iter().map(|row| &*row[0]));
        let fills_last = body.iter().any(|row| !row[header.len()].is_empty());
        is_known || (fills_last && ((are_named && !quotes_everything) || are_numbered))
    }
}

/// Whether two or more cells count up from 0 or 1.
pub(super) fn count_rows<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let counts_from =
        |first: usize| cells.clone().zip(first..).all(|(cell, row)| cell.parse() == Ok(row));
    cells.clone().nth(1).is_some() && (counts_from(0) || counts_from(1))
}
