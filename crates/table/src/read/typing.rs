//! Decides what a column holds, once all of its cells are in.

use super::cells::Cells;
use super::mode::Mode;
use crate::missing::is_missing_number;
use crate::number::{self, Notation, looks_like_number};
use crate::text::composed;
use crate::time::{self, Times};
use crate::{Column, DateOrder, Labels, Values};

impl Cells {
    /// Makes missing cells of the user's words. A number among them matches however it is spelt.
    pub fn blank_words(&mut self, words: &[String], notation: Notation) {
        let words: Vec<_> = words.iter().map(|word| composed(word.trim())).collect();
        let value = |word: &str| notation.parse(word).or_else(|| Notation::PLAIN.parse(word));
        let stored = |x: f64| if self.is_single { f64::from(x as f32) } else { x };
        let values: Vec<_> =
            words.iter().filter_map(|word| value(word)).flat_map(|x| [x, stored(x)]).collect();
        let is_listed = |number: f64| values.contains(&number);
        self.blank(|level| {
            words.iter().any(|word| word == level) || notation.parse(level).is_some_and(is_listed)
        });
        if self.time.is_none() {
            self.numbers.iter_mut().filter(|x| is_listed(**x)).for_each(|x| *x = f64::NAN);
        }
    }

    /// The levels that some row holds, each with its count, but for those such as `NA`.
    fn words(&self) -> impl Iterator<Item = (&str, usize)> {
        let levels = self.levels.iter().map(String::as_str).zip(self.counts());
        levels.filter(|&(level, count)| count > 0 && !is_missing_number(level))
    }

    /// Whether the numbers that were parsed, if any, are what the column is about.
    pub fn are_numbers(&self) -> bool {
        self.mode == Mode::Infer
            && (self.words().next().is_none() || number::prevail(&self.numbers, self.words()))
    }

    /// Whether this is a text column of which some cells were taken for numbers.
    pub fn lost_spellings(&self) -> bool {
        self.numbers.iter().any(|x| !x.is_nan()) && !self.are_numbers()
    }

    pub fn finish(mut self, name: &str, rows: usize, order: Option<DateOrder>) -> Column {
        let mut column = Column::new(name);
        if let Some((row, problem)) = self.fault {
            column.values = Values::Mixed { row, problem: problem.into() };
        } else if self.are_numbers() {
            self.blank(is_missing_number);
            let stray = (0..self.codes.len()).find_map(|row| Some((row, self.code(row)?)));
            self.numbers.resize(rows, f64::NAN);
            column.exact = (stray.is_none() && !self.wide.is_empty()).then(|| self.exact());
            column.values = match (stray, self.time) {
                (Some((row, code)), _) => {
                    Values::Mixed { row, problem: number::complaint(&self.levels[code]) }
                }
                (None, Some(kind)) => Values::Times(kind, self.numbers),
                (None, None) => Values::Numbers(self.numbers),
            };
        } else {
            column.values = self.into_text(rows, order);
        }
        column
    }

    /// The numbers as labels, with all the digits that the file gave.
    fn exact(&self) -> Labels {
        let mut wide = self.wide.iter().peekable();
        Labels::of_cells(self.numbers.iter().enumerate().map(|(row, number)| {
            let digits = wide.next_if(|(at, _)| *at == row).map(|(_, digits)| digits.clone());
            (!number.is_nan()).then(|| digits.unwrap_or_else(|| (number + 0.0).to_string()))
        }))
    }

    fn into_text(mut self, rows: usize, order: Option<DateOrder>) -> Values {
        let is_value = |(level, _)| looks_like_number(level) || time::parse(level, None).is_some();
        if self.mode == Mode::Text
            && self.levels.iter().any(|level| is_missing_number(level))
            && self.words().next().is_some()
            && self.words().all(is_value)
        {
            self.blank(is_missing_number);
        }
        self.codes.resize(rows, Labels::MISSING);
        let mut labels = Labels::unsorted(self.levels.into_iter().collect(), self.codes);
        labels.is_declared = matches!(self.mode, Mode::Strings | Mode::Levels);
        // A file that has the word in quotes as well tells the two apart.
        self.assumed_missing.retain(|word| !labels.levels().contains(word));
        labels.assumed_missing = self.assumed_missing;
        if matches!(self.mode, Mode::Text | Mode::Levels) {
            return Values::Text(labels.sorted());
        }
        match Times::of(&labels, order) {
            Times::All(kind, seconds) => Values::Times(kind, seconds),
            Times::Unclear(row, problem) => Values::Mixed { row, problem },
            Times::No => Values::Text(labels.sorted()),
        }
    }
}
