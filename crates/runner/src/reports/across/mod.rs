//! Methods compared by a table of scores, whose rows are data sets or the folds of one data set.
//! Studies and `compare` share this.

mod bayes;
mod duel;
mod effects;
mod pairs;
mod ranks;
mod unit;

use anyhow::Result;
use secateur_stats::{Differences, Scale};

pub use bayes::Chances;
pub use duel::{Duel, Standing};
pub use pairs::{Pair, Pairs};
pub use ranks::Ranks;
pub use unit::{ScoreKind, ScoreUnit};

use super::wording::count;

/// A score for each method in each row.
#[derive(Clone, Debug)]
pub struct ScoreTable {
    pub row_names: Vec<String>,
    /// The columns' names.
    pub methods: Vec<String>,
    pub rows: Vec<Vec<f64>>,
    pub unit: ScoreUnit,
    pub evidence: Evidence,
}

/// What the rows of a [`ScoreTable`] are, which decides the tests.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// Data sets, which are independent.
    Datasets,
    /// Splits of one data set, with this ratio of test rows to training rows. Fresh draws have 0.
    Folds { test_to_train: f64 },
}

impl ScoreTable {
    /// The column of this name.
    pub fn find(&self, method: &str) -> Option<usize> {
        self.methods.iter().position(|known| known == method)
    }

    /// The table with only these columns.
    pub fn select(&self, methods: &[usize]) -> Self {
        let cut = |row: &Vec<f64>| methods.iter().map(|&method| row[method]).collect();
        Self {
            row_names: self.row_names.clone(),
            methods: methods.iter().map(|&method| self.methods[method].clone()).collect(),
            rows: self.rows.iter().map(cut).collect(),
            ..*self
        }
    }

    /// Whether every score has a logarithm.
    pub fn is_positive(&self) -> bool {
        self.rows.iter().flatten().all(|&score| score > 0.0)
    }

    pub fn column(&self, method: usize) -> Vec<f64> {
        self.rows.iter().map(|row| row[method]).collect()
    }

    /// The first column less the second.
    pub fn differences(&self, first: usize, second: usize) -> Result<Differences> {
        Ok(Differences::new(&self.column(first), &self.column(second), self.unit.scale)?)
    }

    /// `24 data sets`, `10 folds`.
    pub fn counted_rows(&self) -> String {
        count(self.rows.len(), self.row_noun())
    }

    pub fn row_noun(&self) -> &'static str {
        if self.evidence == Evidence::Datasets { "data set" } else { "fold" }
    }

    /// What a [`Duel`]'s effect is, for a caption.
    pub fn effect_meaning(&self) -> String {
        let rows = self.row_noun();
        match (self.unit.scale, self.unit.kind) {
            (Scale::Log, _) => format!("the geometric mean over the {rows}s"),
            (Scale::Raw, ScoreKind::ErrorRate) => {
                format!("the mean over the {rows}s, in percentage points")
            }
            (Scale::Raw, _) => format!("the mean difference over the {rows}s"),
        }
    }
}
