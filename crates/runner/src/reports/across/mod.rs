//! Methods compared across data sets, from one score for each. Studies and `compare` share this.

mod pairs;
mod ranks;

use std::cmp::Ordering;

use anyhow::Result;
use secateur_report::{Cell, number};
use secateur_stats::{Differences, Scale};

pub use pairs::{Pair, Pairs};
pub use ranks::Ranks;

use super::LEVEL;
use super::wording::points;

/// A score for each method on each data set.
#[derive(Clone, Debug)]
pub struct ScoreTable {
    /// The rows' names.
    pub datasets: Vec<String>,
    /// The columns' names.
    pub methods: Vec<String>,
    /// The scores, row by row.
    pub rows: Vec<Vec<f64>>,
    /// How two scores are compared.
    pub scale: Scale,
    /// What the scores are.
    pub kind: ScoreKind,
}

/// What a score measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScoreKind {
    /// Anything of which less is better.
    Loss,
    /// A share misclassified, whose differences are shown in percentage points.
    ErrorRate,
    /// Anything of which more is better.
    Gain,
}

/// How the first of two methods fares in a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is significantly better.
    Better,
    /// It is significantly worse.
    Worse,
    /// The test cannot tell them apart.
    Undecided,
}

impl Standing {
    pub fn of(p: f64, is_ahead: bool) -> Self {
        match (p < LEVEL, is_ahead) {
            (true, true) => Self::Better,
            (true, false) => Self::Worse,
            (false, _) => Self::Undecided,
        }
    }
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
            datasets: self.datasets.clone(),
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

    /// Compares two columns by Wilcoxon's test.
    pub fn duel(&self, first: usize, second: usize) -> Result<Duel> {
        let differences = Differences::new(&self.column(first), &self.column(second), self.scale)?;
        let test = differences.wilcoxon();
        let (good, lead) = match self.kind {
            ScoreKind::Gain => (Ordering::Greater, test.positive - test.negative),
            _ => (Ordering::Less, test.negative - test.positive),
        };
        Ok(Duel {
            wins: differences.count(good),
            ties: differences.count(Ordering::Equal),
            losses: differences.count(good.reverse()),
            p: test.p,
            lead,
            difference: differences.mean(),
            median: differences.median(),
            scale: self.scale,
            kind: self.kind,
        })
    }

    /// What a [`Duel`]'s effect is, for a caption.
    pub fn effect_meaning(&self) -> &'static str {
        match (self.scale, self.kind) {
            (Scale::Log, _) => "the geometric mean over the data sets",
            (Scale::Raw, ScoreKind::ErrorRate) => {
                "the mean over the data sets, in percentage points"
            }
            (Scale::Raw, _) => "the mean difference over the data sets",
        }
    }
}

/// One method against another, over all data sets.
#[derive(Clone, Copy, Debug)]
pub struct Duel {
    /// The data sets on which the first scores better.
    pub wins: usize,
    /// Those on which they score the same.
    pub ties: usize,
    /// Those on which it scores worse.
    pub losses: usize,
    /// Wilcoxon's two-sided p-value.
    pub p: f64,
    /// The sum of the signed ranks, positive if the first is ahead.
    lead: f64,
    /// The mean of the first's score less the second's, on `scale`.
    pub difference: f64,
    /// Their median.
    median: f64,
    scale: Scale,
    kind: ScoreKind,
}

impl Duel {
    fn reversed(self) -> Self {
        Self {
            wins: self.losses,
            losses: self.wins,
            lead: -self.lead,
            difference: 0.0 - self.difference,
            median: 0.0 - self.median,
            ..self
        }
    }

    /// The standing, given this duel's p-value or an adjusted one.
    pub fn standing(&self, p: f64) -> Standing {
        Standing::of(p, self.lead > 0.0)
    }

    /// How the first's score differs from the second's, for a table.
    pub fn effect_cell(&self) -> Cell {
        let value = match self.scale {
            Scale::Log => self.difference.exp_m1(),
            Scale::Raw => self.difference,
        };
        Cell::number(value, self.bare_effect())
    }

    /// The same on the median data set.
    pub fn median_cell(&self) -> Cell {
        Self { difference: self.median, ..*self }.effect_cell()
    }

    /// The mean effect for a sentence.
    pub fn effect(&self) -> String {
        match (self.scale, self.kind) {
            (Scale::Raw, ScoreKind::ErrorRate) => self.bare_effect() + " points",
            _ => self.bare_effect(),
        }
    }

    fn bare_effect(&self) -> String {
        let sign = if self.difference > 0.0 { "+" } else { "" };
        match (self.scale, self.kind) {
            (Scale::Log, _) => number::change(self.difference.exp()),
            (Scale::Raw, ScoreKind::ErrorRate) => points(self.difference),
            (Scale::Raw, _) => format!("{sign}{}", number::significant(self.difference, 3)),
        }
    }

    /// The effect on an error with the evidence for it.
    pub fn describe(&self) -> String {
        let (wins, total) = (self.wins, self.wins + self.ties + self.losses);
        format!("{}, lower on {wins} of {total}, p = {}", self.effect(), number::p_value(self.p))
    }
}
