//! Gathers the cells of a column, and decides its type once all of them are in.

use std::borrow::Cow;

use indexmap::IndexSet;

use crate::number::{self, Notation};
use crate::text::composed;
use crate::{Labels, Values};

/// A cell of a format that types its cells.
pub(super) enum Cell<'a> {
    Missing,
    Number(f64),
    Whole(i128),
    Text(Cow<'a, str>),
}

impl Cell<'_> {
    pub fn whole<T: Into<i128>>(whole: T) -> Self {
        Self::Whole(whole.into())
    }

    pub fn truth(truth: bool) -> Self {
        Self::Text(if truth { "True" } else { "False" }.into())
    }
}

/// How the cells of a column are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// As numbers where they are numbers.
    Infer,
    Text,
    /// As text, because the file says so.
    Declared,
    Skip,
}

impl Mode {
    /// The mode of a column in a format that declares which are text.
    pub fn or_text(self, is_text: bool) -> Self {
        if self != Self::Skip && is_text { Self::Declared } else { self }
    }
}

/// The cells of one column, in one block of rows or in all.
///
/// Rows are set in increasing order, and one that is left out is missing.
pub(super) struct Cells {
    mode: Mode,
    /// A number for each row up to the last that holds one, NaN where there is none.
    numbers: Vec<f64>,
    /// A level for each row up to the last that holds text.
    codes: Vec<u32>,
    levels: IndexSet<String>,
}

impl Cells {
    pub fn new(mode: Mode, expected_rows: usize) -> Self {
        let mut cells =
            Self { mode, numbers: Vec::new(), codes: Vec::new(), levels: IndexSet::new() };
        cells.reserve(expected_rows);
        cells
    }

    pub fn reserve(&mut self, rows: usize) {
        if self.mode == Mode::Infer {
            self.numbers.reserve_exact(rows);
        }
    }

    pub fn is_wanted(&self) -> bool {
        self.mode != Mode::Skip
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.codes.is_empty()
    }

    /// Sets a row from its trimmed spelling.
    #[inline]
    pub fn set(&mut self, row: usize, cell: &str, notation: Notation) {
        if self.mode == Mode::Infer
            && let Some(number) = notation.parse(cell)
        {
            self.push_number(row, number);
        } else {
            self.set_label(row, cell);
        }
    }

    #[inline]
    pub fn set_cell(&mut self, row: usize, cell: Cell) {
        match cell {
            Cell::Missing => {}
            Cell::Number(number) => self.set_number(row, number),
            Cell::Whole(whole) => self.set_whole(row, whole),
            Cell::Text(text) => self.set_label(row, text.trim()),
        }
    }

    #[inline]
    pub fn set_number(&mut self, row: usize, number: f64) {
        match self.mode {
            Mode::Infer => self.push_number(row, number),
            Mode::Text | Mode::Declared => self.set_label(row, &number.to_string()),
            Mode::Skip => {}
        }
    }

    /// Sets a whole number, which as text keeps digits that a float would lose.
    fn set_whole(&mut self, row: usize, whole: i128) {
        match self.mode {
            Mode::Text | Mode::Declared => self.set_text(row, &whole.to_string()),
            Mode::Infer | Mode::Skip => self.set_number(row, whole as f64),
        }
    }

    /// Sets text, unless it marks a missing value.
    pub fn set_label(&mut self, row: usize, label: &str) {
        if self.is_wanted() && !number::is_missing(label) {
            self.set_text(row, label);
        }
    }

    pub fn set_text(&mut self, row: usize, text: &str) {
        if self.is_wanted() {
            let text = composed(text);
            let known = self.levels.get_index_of(&*text);
            let code = known.unwrap_or_else(|| self.levels.insert_full(text.into_owned()).0);
            self.codes.resize(row, Labels::MISSING);
            self.codes.push(code as u32);
        }
    }

    #[inline]
    fn push_number(&mut self, row: usize, number: f64) {
        if self.numbers.len() != row {
            self.numbers.resize(row, f64::NAN);
        }
        self.numbers.push(number);
    }

    /// Moves in a block whose first row is `start`.
    pub fn append(&mut self, start: usize, block: Self) {
        if !block.numbers.is_empty() {
            self.numbers.resize(start, f64::NAN);
            self.numbers.extend(block.numbers);
        }
        if !block.codes.is_empty() {
            let renumbered: Vec<_> =
                block.levels.into_iter().map(|level| self.levels.insert_full(level).0).collect();
            let code = |old: u32| renumbered.get(old as usize).map_or(old, |&new| new as u32);
            self.codes.resize(start, Labels::MISSING);
            self.codes.extend(block.codes.into_iter().map(code));
        }
    }

    /// The first text cell, if the column is mostly numbers all the same.
    fn stray(&self) -> Option<(usize, &str)> {
        let row = self.codes.iter().position(|&code| code != Labels::MISSING)?;
        let numbers = self.numbers.iter().filter(|x| !x.is_nan()).count();
        let codes = self.codes.iter().filter(|&&code| code != Labels::MISSING);
        let is_stray = self.mode == Mode::Infer
            && number::are_mostly_numbers(numbers, &self.levels, codes.map(|&code| code as usize));
        is_stray.then(|| (row, self.levels[self.codes[row] as usize].as_str()))
    }

    /// Whether this is a text column of which some cells were taken for numbers.
    pub fn lost_spellings(&self) -> bool {
        !self.numbers.is_empty() && !self.codes.is_empty() && self.stray().is_none()
    }

    pub fn finish(mut self, rows: usize) -> Values {
        if self.mode == Mode::Infer && self.codes.is_empty() {
            self.numbers.resize(rows, f64::NAN);
            return Values::Numbers(self.numbers);
        }
        if let Some((row, cell)) = self.stray() {
            return Values::Mixed { row, cell: cell.to_owned() };
        }
        self.codes.resize(rows, Labels::MISSING);
        let mut labels = Labels::new(self.levels.into_iter().collect(), self.codes);
        labels.is_declared = self.mode == Mode::Declared;
        Values::Text(labels)
    }
}
