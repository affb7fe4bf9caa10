//! Gathers cells and decides each column's type once all of them are in.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::{Options, Source};
use crate::number::{self, Notation};
use crate::table::find_name;
use crate::{Column, Error, Labels, Place, Table, Values, limits, quoted};

/// How the cells of a column are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// As numbers where they are numbers.
    Infer,
    Text,
    Skip,
}

/// The cells of one column, in one block of rows or in all.
#[derive(Clone, Debug)]
pub(super) struct Cells {
    mode: Mode,
    /// A number for each row up to the last that holds one, NaN where there is none.
    numbers: Vec<f64>,
    /// A level for each row up to the last that holds text.
    codes: Vec<u32>,
    levels: IndexSet<String>,
}

impl Cells {
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            numbers: Vec::new(),
            codes: Vec::new(),
            levels: IndexSet::new(),
        }
    }

    /// Sets a row from its trimmed spelling. Rows come in order; one that is left out is missing.
    #[inline]
    pub fn set(&mut self, row: usize, cell: &str, notation: Notation) {
        if self.mode == Mode::Infer
            && let Some(number) = notation.parse(cell)
        {
            self.set_number(row, number);
        } else if !number::is_missing(cell) {
            self.set_text(row, cell);
        }
    }

    #[inline]
    pub fn set_number(&mut self, row: usize, number: f64) {
        match self.mode {
            Mode::Infer => {
                self.numbers.resize(row, f64::NAN);
                self.numbers.push(number);
            }
            Mode::Text if !number.is_nan() => self.set_text(row, &number.to_string()),
            Mode::Text | Mode::Skip => {}
        }
    }

    pub fn set_text(&mut self, row: usize, text: &str) {
        if self.mode != Mode::Skip {
            let known = self.levels.get_index_of(text);
            let code = known.unwrap_or_else(|| self.levels.insert_full(text.to_owned()).0);
            self.codes.resize(row, Labels::MISSING);
            self.codes.push(code as u32);
        }
    }

    /// Moves in a block whose first row is `start`, of a table of about `expected` rows.
    pub fn append(&mut self, start: usize, block: &mut Self, expected: usize) {
        if !block.numbers.is_empty() {
            if self.numbers.is_empty() {
                self.numbers.reserve(expected);
            }
            self.numbers.resize(start, f64::NAN);
            self.numbers.append(&mut block.numbers);
        }
        if !block.codes.is_empty() {
            let renumbered: Vec<_> = block
                .levels
                .drain(..)
                .map(|level| self.levels.insert_full(level).0)
                .collect();
            let code = |old: u32| renumbered.get(old as usize).map_or(old, |&new| new as u32);
            self.codes.resize(start, Labels::MISSING);
            self.codes.extend(block.codes.drain(..).map(code));
        }
    }

    /// The first text cell, if the column is mostly numbers all the same.
    fn stray(&self) -> Option<(usize, &str)> {
        let row = self
            .codes
            .iter()
            .position(|&code| code != Labels::MISSING)?;
        let numeric: Vec<_> = self
            .levels
            .iter()
            .map(|l| number::looks_like_number(l))
            .collect();
        let texts = self
            .codes
            .iter()
            .filter_map(|&code| numeric.get(code as usize));
        let lead = self.numbers.iter().filter(|x| !x.is_nan()).count() as i64
            + texts
                .map(|&numeric| if numeric { 1 } else { -1 })
                .sum::<i64>();
        (self.mode == Mode::Infer && lead > 0)
            .then(|| (row, &*self.levels[self.codes[row] as usize]))
    }

    /// Whether this is a text column of which some cells were taken for numbers.
    fn lost_spellings(&self) -> bool {
        !self.numbers.is_empty() && !self.codes.is_empty() && self.stray().is_none()
    }

    fn finish(mut self, rows: usize) -> Values {
        if self.mode == Mode::Infer && self.codes.is_empty() {
            self.numbers.resize(rows, f64::NAN);
            return Values::Numbers(self.numbers);
        }
        if let Some((row, cell)) = self.stray() {
            return Values::Mixed {
                row,
                cell: cell.to_owned(),
            };
        }
        self.codes.resize(rows, Labels::MISSING);
        Values::Text(Labels::new(self.levels.into_iter().collect(), self.codes))
    }
}

/// The rows of one block or of a whole file.
#[derive(Clone, Debug)]
pub(super) struct Rows {
    pub columns: Vec<Cells>,
    /// The line or row number of each row.
    pub positions: Vec<usize>,
}

impl Rows {
    pub fn new(modes: &[Mode]) -> Self {
        Self {
            columns: modes.iter().map(|&mode| Cells::new(mode)).collect(),
            positions: Vec::new(),
        }
    }

    pub fn check_size(&self, source: &Source) -> Result<(), Error> {
        limits::check_size(self.positions.len(), self.columns.len()).map_err(|e| source.error(e))
    }
}

/// What is known of a table before its rows are read.
pub(super) struct Header {
    /// Trimmed names, of which some may be empty.
    pub names: Vec<String>,
    pub place: fn(usize) -> Place,
    pub notation: Notation,
    pub notes: Vec<String>,
}

impl Header {
    pub fn new(names: Vec<String>, place: fn(usize) -> Place) -> Self {
        Self {
            names,
            place,
            notation: Notation::PLAIN,
            notes: Vec::new(),
        }
    }

    /// Builds the table from `read_rows`, which runs a second time if a column turns out to be
    /// text after some of its cells were taken for numbers.
    pub fn build(
        self,
        source: &Source,
        options: &Options,
        mut read_rows: impl FnMut(&[Mode]) -> Result<Rows, Error>,
    ) -> Result<Table, Error> {
        limits::check_size(0, self.names.len()).map_err(|limit| source.error(limit))?;
        let mut modes = self.modes(options);
        let mut rows = read_rows(&modes)?;
        let lost: Vec<_> = (0..modes.len())
            .filter(|&c| rows.columns[c].lost_spellings())
            .collect();
        if !lost.is_empty() {
            drop(rows);
            lost.into_iter()
                .for_each(|column| modes[column] = Mode::Text);
            rows = read_rows(&modes)?;
        }
        self.finish(source, rows)
    }

    fn modes(&self, options: &Options) -> Vec<Mode> {
        let find = |name: &String| find_name(self.names.iter().map(String::as_str), name);
        let mut modes = vec![Mode::Infer; self.names.len()];
        options
            .text
            .iter()
            .filter_map(find)
            .for_each(|column| modes[column] = Mode::Text);
        if let Some(only) = &options.only {
            // By name and not by position, so that a repeated name is still noticed.
            let wanted: HashSet<_> = only
                .iter()
                .filter_map(find)
                .map(|c| &self.names[c])
                .collect();
            for (mode, name) in modes.iter_mut().zip(&self.names) {
                if !wanted.contains(name) {
                    *mode = Mode::Skip;
                }
            }
        }
        modes
    }

    fn finish(self, source: &Source, rows: Rows) -> Result<Table, Error> {
        let mut table = Table {
            path: source.path().to_owned(),
            columns: Vec::new(),
            row_names: None,
            positions: rows.positions,
            place: self.place,
            notation: self.notation,
            notes: self.notes,
        };
        let mut seen = HashSet::new();
        let mut is_first = true;
        for (number, (name, cells)) in (1..).zip(self.names.iter().zip(rows.columns)) {
            let is_empty = cells.numbers.is_empty() && cells.codes.is_empty();
            if cells.mode == Mode::Skip || (name.is_empty() && is_empty) {
                continue;
            }
            let column = Column {
                name: name.clone(),
                values: cells.finish(table.rows()),
            };
            if names_rows(name) && (is_first || !name.is_empty()) {
                table.row_names.get_or_insert(column);
            } else if name.is_empty() {
                table
                    .notes
                    .push(format!("column {number} has no name and is left out"));
            } else if seen.insert(name) {
                table.columns.push(column);
            } else {
                let message = format!("two columns are named {}; rename one", quoted(name));
                return Err(source.error(message));
            }
            is_first = false;
        }
        Ok(table)
    }
}

/// Whether R or pandas gives this header to row names, at once or after reading them back.
fn names_rows(name: &str) -> bool {
    matches!(
        name,
        "" | "...1" | "Unnamed: 0" | "Unnamed: 0.1" | "__index_level_0__"
    )
}
