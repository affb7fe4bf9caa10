//! Gathers the cells of a column.

use std::borrow::Cow;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::mode::Mode;

use crate::missing::is_missing;
use crate::number::Notation;
use crate::text::composed;
use crate::{Labels, TimeKind, time};

/// From here on, a float does not hold every whole number.
const WIDE: f64 = (1_u64 << 53) as f64;

/// A cell of a format that types its cells.
pub(super) enum Cell<'a> {
    Missing,
    Number(f64),
    Whole(i128),
    Text(Cow<'a, str>),
    Time(TimeKind, f64),
    /// Why the cell has no value that could be used.
    Faulty(&'static str),
}

impl Cell<'_> {
    pub fn truth(truth: bool) -> Self {
        Self::Text(if truth { "True" } else { "False" }.into())
    }

    /// A time of `count` units, each of so many nanoseconds.
    pub fn time(kind: TimeKind, count: impl Into<i128>, unit: i64) -> Self {
        Self::Time(kind, time::seconds(count.into() * i128::from(unit)))
    }
}

/// A type in which binary formats store numbers.
pub(super) trait Number: Copy {
    const IS_SINGLE: bool = false;

    fn float(self) -> f64;

    fn cell<'a>(self) -> Cell<'a> {
        Cell::Number(self.float())
    }

    fn is_wide(self) -> bool {
        false
    }
}

impl Number for f64 {
    fn float(self) -> f64 {
        self
    }
}

impl Number for f32 {
    const IS_SINGLE: bool = true;

    fn float(self) -> f64 {
        self.into()
    }
}

macro_rules! whole_numbers {
    ($($whole:ty),+) => {$(
        impl Number for $whole {
            fn float(self) -> f64 {
                self as f64
            }

            fn cell<'a>(self) -> Cell<'a> {
                Cell::Whole(self.into())
            }

            fn is_wide(self) -> bool {
                self.float().abs() >= WIDE
            }
        }
    )+};
}

whole_numbers!(i8, i16, i32, i64, u8, u16, u32, u64);

/// The cells of one column, in one block of rows or in all.
///
/// Rows are set in increasing order, and one that is left out is missing.
pub(super) struct Cells {
    pub mode: Mode,
    /// A number for each row up to the last that holds one, NaN where there is none.
    pub numbers: Vec<f64>,
    /// A level for each row up to the last that holds text.
    pub codes: Vec<u32>,
    pub levels: IndexSet<String, RandomState>,
    /// Whether the numbers were stored with 32 bits.
    pub is_single: bool,
    /// What the numbers count, if they are seconds.
    pub time: Option<TimeKind>,
    /// The rows and the digits of whole numbers that a float may have rounded.
    pub wide: Vec<(usize, String)>,
    /// The words that were taken for missing in a column that was asked for as text.
    pub assumed_missing: Vec<String>,
    /// The first row that has no usable value, and why.
    pub fault: Option<(usize, &'static str)>,
}

impl Cells {
    pub fn new(mode: Mode, expected_rows: usize) -> Self {
        Self {
            mode,
            numbers: Vec::with_capacity(if mode == Mode::Infer { expected_rows } else { 0 }),
            codes: Vec::new(),
            levels: IndexSet::default(),
            is_single: false,
            time: None,
            wide: Vec::new(),
            assumed_missing: Vec::new(),
            fault: None,
        }
    }

    pub fn is_wanted(&self) -> bool {
        self.mode != Mode::Skip
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.codes.is_empty()
    }

    /// The level of a row, if it holds text.
    pub fn code(&self, row: usize) -> Option<usize> {
        self.codes.get(row).filter(|&&code| code != Labels::MISSING).map(|&code| code as usize)
    }

    /// How many rows hold each level.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        (0..self.codes.len()).filter_map(|row| self.code(row)).for_each(|code| counts[code] += 1);
        counts
    }

    /// Sets a row from its trimmed spelling. Only if it `is_bare` is a word such as `NA` missing at
    /// once; otherwise that depends on the rest of the column.
    #[inline]
    pub fn set(&mut self, row: usize, cell: &str, notation: Notation, is_bare: bool) {
        if !self.is_wanted() {
            return;
        }
        if self.mode == Mode::Infer
            && let Some(number) = notation.parse(cell)
        {
            if number.abs() >= WIDE {
                self.keep_digits(row, cell);
            }
            self.push_number(row, number);
        } else if is_bare && is_missing(cell) {
            self.assume_missing(cell);
        } else {
            self.set_text(row, cell);
        }
    }

    #[cold]
    fn keep_digits(&mut self, row: usize, cell: &str) {
        if cell.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) {
            self.wide.push((row, cell.to_owned()));
        }
    }

    pub fn assume_missing(&mut self, word: &str) {
        if self.mode == Mode::Text && !self.assumed_missing.iter().any(|known| known == word) {
            self.assumed_missing.push(word.to_owned());
        }
    }

    #[inline]
    pub fn set_cell(&mut self, row: usize, cell: Cell) {
        match (cell, self.mode) {
            (Cell::Missing, _) | (_, Mode::Skip) => {}
            (Cell::Number(number), Mode::Infer) => self.push_number(row, number),
            (Cell::Number(number), _) if number.is_nan() => {}
            (Cell::Number(number), _) => self.set_text(row, &number.to_string()),
            (Cell::Whole(whole), Mode::Infer) => {
                if whole.unsigned_abs() >= WIDE as u128 {
                    self.keep_digits(row, &whole.to_string());
                }
                self.push_number(row, whole as f64);
            }
            (Cell::Whole(whole), _) => self.set_text(row, &whole.to_string()),
            (Cell::Time(kind, seconds), Mode::Infer) => {
                self.time = Some(kind);
                self.push_number(row, seconds);
            }
            (Cell::Time(kind, seconds), _) => self.set_text(row, &kind.spell(seconds)),

            (Cell::Text(text), _) => self.set_text(row, text.trim()),
            (Cell::Faulty(problem), _) => self.fault = self.fault.or(Some((row, problem))),
        }
    }

    /// Sets the rows from `start` on.
    pub fn set_numbers<N: Number>(
        &mut self,
        start: usize,
        numbers: impl Iterator<Item = N> + Clone,
    ) {
        self.is_single |= N::IS_SINGLE;
        if self.mode == Mode::Infer && !numbers.clone().any(N::is_wide) {
            self.numbers.resize(start, f64::NAN);
            self.numbers.extend(numbers.map(N::float));
        } else if self.is_wanted() {
            (start..).zip(numbers).for_each(|(row, number)| self.set_cell(row, number.cell()));
        }
    }

    /// Sets a row from its trimmed text. An empty one is missing.
    pub fn set_text(&mut self, row: usize, text: &str) {
        if self.is_wanted() && !text.is_empty() {
            let known = self.levels.get_index_of(text);
            let code = known.unwrap_or_else(|| self.levels.insert_full(composed(text).into()).0);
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

    /// Moves in a block of text whose first row is `start`.
    pub fn append(&mut self, start: usize, block: Self) {
        if !block.numbers.is_empty() {
            self.set_numbers(start, block.numbers.iter().copied());
        }
        if !block.codes.is_empty() {
            let renumbered: Vec<_> =
                block.levels.into_iter().map(|level| self.levels.insert_full(level).0).collect();
            let code = |old: u32| renumbered.get(old as usize).map_or(old, |&new| new as u32);
            self.codes.resize(start, Labels::MISSING);
            self.codes.extend(block.codes.into_iter().map(code));
        }
        self.wide.extend(block.wide.into_iter().map(|(row, digits)| (start + row, digits)));
        block.assumed_missing.iter().for_each(|word| self.assume_missing(word));
    }

    /// Makes missing cells of the levels for which `is_blank` holds.
    pub fn blank(&mut self, is_blank: impl Fn(&str) -> bool) {
        let blanks: Vec<_> = self.levels.iter().map(|level| is_blank(level)).collect();
        for code in self.codes.iter_mut().filter(|code| blanks.get(**code as usize) == Some(&true))
        {
            *code = Labels::MISSING;
        }
    }

    /// Removes the given rows, which are sorted.
    pub fn remove(&mut self, rows: &[usize]) {
        remove(&mut self.numbers, rows);
        remove(&mut self.codes, rows);
        let moved = |row: usize| rows.binary_search(&row).err().map(|above| row - above);
        self.wide.retain_mut(|(row, _)| moved(*row).map(|to| *row = to).is_some());
        self.fault = self.fault.and_then(|(row, problem)| Some((moved(row)?, problem)));
    }
}

/// Removes the items at sorted `positions`, of which some may lie past the end.
pub(super) fn remove<T>(items: &mut Vec<T>, positions: &[usize]) {
    let (mut index, mut positions) = (0.., positions.iter().peekable());
    items.retain(|_| {
        let index = index.next();
        positions.next_if(|&&position| Some(position) == index).is_none()
    });
}
