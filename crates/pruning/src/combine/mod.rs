//! Combines and scores the predictions of a selection.

pub(crate) mod ballots;
mod scoring;
mod selection;
pub(crate) mod tally;
mod totals;

use ndarray::Array2;
use secateur_core::{Forecast, Metric};

pub(crate) use self::scoring::{Contenders, Judge};
pub use self::selection::{Rule, Selection, Voting};
pub use self::tally::Tally;
use self::totals::{RowTotal, Totals, Weights};
use crate::problem::check_target;
use crate::problem::positions::blocks;
use crate::{Error, Predictions, Target, Task};

/// An ensemble's prediction for each row.
#[derive(Clone, Debug, PartialEq)]
pub enum Combined {
    /// One number a row.
    Values(Vec<f64>),
    /// One class a row.
    Classes {
        /// The winning classes.
        labels: Vec<usize>,
        /// Rows x classes: each class's share of the vote. A negative total counts as 0.
        probabilities: Array2<f64>,
    },
}

impl Combined {
    /// The number or the class that each row is given.
    pub fn answers(&self) -> Target<'_> {
        match self {
            Self::Values(values) => Target::Values(values),
            Self::Classes { labels, probabilities } => {
                Target::Classes { labels, count: probabilities.ncols() }
            }
        }
    }

    /// The predictions as a metric takes them.
    ///
    /// # Panics
    /// If the probabilities are not stored row after row, as a selection gives them.
    pub fn forecast(&self) -> Forecast<'_> {
        match self {
            Self::Values(values) => Forecast::Values(values),
            Self::Classes { labels, probabilities } => Forecast::Classes {
                labels,
                probabilities: probabilities.as_slice().expect("they are stored by rows"),
            },
        }
    }

    /// Their score.
    pub fn score(&self, metric: Metric, truth: Target) -> Result<f64, Error> {
        let answers = self.answers();
        check_target(truth, answers.rows(), answers.classes())?;
        Ok(metric.score(self.forecast(), truth)?)
    }
}

impl Selection {
    /// Combines the predictions of the pool that this selection was made from.
    pub fn predict(&self, pool: Predictions) -> Result<Combined, Error> {
        let blocks = blocks(0..pool.rows(), pool.block_rows());
        self.combine(pool, blocks.map(|rows| Totals::new(pool, rows.collect())), RowTotal::One)
    }

    /// `blocks` are empty totals for the rows of `pool` that are wanted.
    fn combine<'a>(
        &self,
        pool: Predictions,
        blocks: impl Iterator<Item = Result<Totals<'a>, Error>>,
        total: RowTotal,
    ) -> Result<Combined, Error> {
        self.check(pool.members(), pool.task())?;
        let weights = Weights::of(self);
        let (mut values, mut labels) = (Vec::new(), Vec::new());
        for totals in blocks {
            let mut totals = totals?;
            totals.add(self, &weights, 0)?;
            if pool.task() == Task::Regression {
                values.extend(totals.values(self, &weights));
            } else {
                let winners = totals.labels(self.rule);
                values.extend(totals.probabilities(&winners, &weights, total));
                labels.extend(winners);
            }
        }
        Ok(match pool.classes() {
            None => Combined::Values(values),
            Some(classes) => {
                let probabilities = Array2::from_shape_vec((labels.len(), classes), values);
                Combined::Classes { labels, probabilities: probabilities.expect("a share a class") }
            }
        })
    }
}
