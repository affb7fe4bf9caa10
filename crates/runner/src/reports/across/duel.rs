//! One method against another.

use std::cmp::Ordering;

use anyhow::Result;
use secateur_report::{Cell, Mark, number};
use secateur_stats::{Alpha, Interval, TTest};

use super::{Evidence, ScoreKind, ScoreTable, ScoreUnit};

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
    /// Bold for better, and underlined for worse.
    pub fn mark(self) -> Option<Mark> {
        match self {
            Self::Better => Some(Mark::Bold),
            Self::Worse => Some(Mark::Underline),
            Self::Undecided => None,
        }
    }

    pub fn of(is_significant: bool, is_ahead: bool) -> Self {
        match (is_significant, is_ahead) {
            (true, true) => Self::Better,
            (true, false) => Self::Worse,
            (false, _) => Self::Undecided,
        }
    }
}

/// One method against another, over all rows of a [`ScoreTable`].
#[derive(Clone, Copy, Debug)]
pub struct Duel {
    /// The rows in which the first scores better.
    pub wins: usize,
    pub ties: usize,
    pub losses: usize,
    /// Two-sided: Wilcoxon's for data sets, and the t-test's for folds.
    pub p: f64,
    /// Whether `p` is from the statistic's exact distribution.
    pub is_exact: bool,
    /// Whether the test leans towards the first.
    pub is_ahead: bool,
    /// The mean of the first's score less the second's, on the unit's scale.
    pub mean: f64,
    pub median: f64,
    /// The test of that mean. One row has none.
    pub t_test: Option<TTest>,
    pub unit: ScoreUnit,
}

impl ScoreTable {
    /// Compares two columns.
    pub fn duel(&self, first: usize, second: usize) -> Result<Duel> {
        let differences = self.differences(first, second)?;
        let (t_test, p, is_exact, lean) = match self.evidence {
            Evidence::Datasets => {
                let test = differences.wilcoxon();
                (differences.paired_t().ok(), test.p, test.exact, test.rank_biserial())
            }
            Evidence::Folds { test_to_train } => {
                let test = differences.corrected_t(test_to_train)?;
                (Some(test), test.p, false, test.t)
            }
        };
        let good =
            if self.unit.kind == ScoreKind::Gain { Ordering::Greater } else { Ordering::Less };
        Ok(Duel {
            wins: differences.count(good),
            ties: differences.count(Ordering::Equal),
            losses: differences.count(good.reverse()),
            p,
            is_exact,
            is_ahead: lean.partial_cmp(&0.0) == Some(good),
            mean: differences.mean(),
            median: differences.median(),
            t_test,
            unit: self.unit,
        })
    }
}

impl Duel {
    pub fn reversed(self) -> Self {
        let mean = 0.0 - self.mean;
        Self {
            wins: self.losses,
            losses: self.wins,
            is_ahead: !self.is_ahead,
            mean,
            median: 0.0 - self.median,
            t_test: self.t_test.map(|test| TTest { mean, t: -test.t, ..test }),
            ..self
        }
    }

    /// The confidence interval of the mean.
    pub fn interval(&self, alpha: Alpha) -> Option<Interval> {
        self.t_test.map(|test| test.interval(alpha))
    }

    /// The mean and the median, a cell each.
    pub fn effect_cells(&self) -> [Cell; 2] {
        [self.mean, self.median].map(|difference| self.unit.cell(difference))
    }

    /// Both in one cell. A CSV file has the mean.
    pub fn effect_cell(&self) -> Cell {
        let [mean, median] = [self.mean, self.median].map(|difference| self.unit.show(difference));
        Cell::number(self.unit.stored(self.mean), format!("{mean} ({median})"))
    }

    /// Both for a sentence.
    pub fn effect(&self) -> String {
        format!("{} (median {})", self.unit.words(self.mean), self.unit.show(self.median))
    }

    /// The effect on an error with the evidence for it.
    pub fn describe(&self) -> String {
        let (wins, total) = (self.wins, self.wins + self.ties + self.losses);
        format!("{}, lower on {wins} of {total}, p = {}", self.effect(), number::p_value(self.p))
    }
}
