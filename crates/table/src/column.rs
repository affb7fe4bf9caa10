//! A named column of numbers or of labels.

use std::borrow::Cow;
use std::collections::HashMap;
use std::{array, mem};

use indexmap::IndexSet;
use secateur_core::pick;

use crate::TimeKind;
use crate::text::outline;

/// A named column.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// The header, without padding.
    pub name: String,
    /// The cells.
    pub values: Values,
    /// Whether pandas stored it as the index of its frame. It then names rows, and is an input
    /// or a member only on request.
    pub is_index: bool,
    /// The numbers as labels, if some are whole and too long for a float.
    pub(crate) exact: Option<Labels>,
}

impl Column {
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            values: Values::Numbers(Vec::new()),
            is_index: false,
            exact: None,
        }
    }

    /// The cells as labels, unless they are [`Values::Mixed`].
    pub fn labels(&self) -> Option<Cow<'_, Labels>> {
        Some(match (&self.values, &self.exact) {
            (Values::Text(labels), _) | (_, Some(labels)) => Cow::Borrowed(labels),
            (Values::Times(kind, seconds), _) => {
                let spell = |&seconds: &f64| (!seconds.is_nan()).then(|| kind.spell(seconds));
                Cow::Owned(Labels::of_cells(seconds.iter().map(spell)))
            }
            (Values::Numbers(numbers), _) => Cow::Owned(Labels::from_numbers(numbers)),
            (Values::Mixed { .. }, _) => return None,
        })
    }
}

/// The cells of a column, typed from the whole file.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers; a missing cell is NaN.
    Numbers(Vec<f64>),
    /// Text, or numbers that were asked for as text.
    Text(Labels),
    /// Dates or durations in seconds, whatever unit the file has; a missing cell is NaN.
    Times(TimeKind, Vec<f64>),
    /// Mostly numbers or times, but not all. Using the column is an error; ignoring it is not.
    Mixed {
        /// The first row that holds something else.
        row: usize,
        /// What is wrong with it, and what to do.
        problem: String,
    },
}

/// Text cells, each stored as the index of its level.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels {
    levels: Vec<String>,
    codes: Vec<u32>,
    /// Whether the file itself says that these are not numbers.
    pub(crate) is_declared: bool,
    /// Words such as `NA` that were taken for missing, though they might be levels.
    pub(crate) assumed_missing: Vec<String>,
}

impl Labels {
    pub(crate) const MISSING: u32 = u32::MAX;

    /// Keeps the levels that `codes` use. They must be [`sorted`](Self::sorted) before a caller
    /// sees them.
    pub(crate) fn unsorted(levels: Vec<String>, codes: Vec<u32>) -> Self {
        let all = Self { levels, codes, ..Self::default() };
        let counts = all.counts();
        let used = (0..counts.len()).filter(|&code| counts[code] > 0).collect();
        all.renumbered(used)
    }

    /// Sorts the levels, so that the order of rows has no say.
    pub(crate) fn sorted(self) -> Self {
        // The first bytes settle most comparisons without a look at the text itself.
        let start = |level: &str| {
            u64::from_be_bytes(array::from_fn(|at| *level.as_bytes().get(at).unwrap_or(&0)))
        };
        let mut keys: Vec<_> = (self.levels.iter().enumerate())
            .map(|(code, level)| {
                (level.parse().unwrap_or(f64::INFINITY), (start(level), level), code)
            })
            .collect();
        keys.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        let order = keys.into_iter().map(|(_, _, code)| code).collect();
        self.renumbered(order)
    }

    /// With the levels of these codes alone, in this order.
    fn renumbered(mut self, order: Vec<usize>) -> Self {
        let mut new_codes = vec![Self::MISSING; self.levels.len()];
        order.iter().zip(0..).for_each(|(&old, new)| new_codes[old] = new);
        for code in self.codes.iter_mut().filter(|code| **code != Self::MISSING) {
            *code = new_codes[*code as usize];
        }
        self.levels = order.into_iter().map(|old| mem::take(&mut self.levels[old])).collect();
        self
    }

    pub(crate) fn of_cells(cells: impl Iterator<Item = Option<String>>) -> Self {
        let mut levels = IndexSet::new();
        let codes =
            cells.map(|cell| cell.map_or(Self::MISSING, |cell| levels.insert_full(cell).0 as u32));
        let codes = codes.collect();
        Self::unsorted(levels.into_iter().collect(), codes).sorted()
    }

    /// One level for each distinct number; NaN is missing.
    pub fn from_numbers(numbers: &[f64]) -> Self {
        let mut levels = Vec::new();
        let mut known = HashMap::new();
        let mut code_of = |number: f64| {
            *known.entry(number.to_bits()).or_insert_with(|| {
                levels.push(number.to_string());
                levels.len() as u32 - 1
            })
        };
        // Adding zero turns -0 into 0.
        let code = |&x: &f64| {
            if x.is_nan() { Self::MISSING } else { code_of(x + 0.0) }
        };
        let codes = numbers.iter().map(code).collect();
        Self::unsorted(levels, codes).sorted()
    }

    /// The distinct cells: numbers first, by value, and then text, by code point.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// The index in [`levels`](Self::levels) of a row's cell, or `None` if it is missing.
    pub fn code(&self, row: usize) -> Option<usize> {
        let code = self.codes[row];
        (code != Self::MISSING).then_some(code as usize)
    }

    /// The [`code`](Self::code) of every row.
    pub fn codes(&self) -> impl ExactSizeIterator<Item = Option<usize>> + '_ {
        (0..self.codes.len()).map(|row| self.code(row))
    }

    /// How many rows hold each level.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        self.codes().flatten().for_each(|code| counts[code] += 1);
        counts
    }

    /// A row's cell, or `None` if it is missing.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.code(row).map(|code| self.levels[code].as_str())
    }

    /// Two levels that may be one, since they differ only by case, width or a full stop.
    pub fn lookalikes(&self) -> Option<[&str; 2]> {
        let mut seen = HashMap::new();
        self.levels
            .iter()
            .find_map(|level| Some([seen.insert(outline(level), level.as_str())?, level]))
    }

    /// The given rows, with only the levels that they hold.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            is_declared: self.is_declared,
            assumed_missing: self.assumed_missing.clone(),
            ..Self::unsorted(self.levels.clone(), pick(&self.codes, rows))
        }
    }
}

impl Values {
    /// Whether the cell of a row is missing.
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) | Self::Times(_, numbers) => numbers[row].is_nan(),
            Self::Text(labels) => labels.code(row).is_none(),
            Self::Mixed { .. } => false,
        }
    }

    /// How many cells are missing.
    pub fn missing(&self) -> usize {
        match self {
            Self::Numbers(numbers) | Self::Times(_, numbers) => {
                numbers.iter().filter(|x| x.is_nan()).count()
            }
            Self::Text(labels) => labels.codes().filter(Option::is_none).count(),
            Self::Mixed { .. } => 0,
        }
    }
}
