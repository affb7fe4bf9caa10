//! Combines and scores the predictions of a selection.

mod selection;
pub(crate) mod tally;
mod totals;

use ndarray::Array2;
use secateur_core::Metric;

pub use self::selection::{Rule, Selection, Voting};
pub use self::tally::Tally;
use self::totals::{Totals, Weights};
use crate::problem::check_target;
use crate::problem::positions::blocks;
use crate::{Error, Predictions, Problem, Target, Task};

/// This many rows at a time stay in cache in any memory order.
const BLOCK: usize = 256;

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

    /// The loss on each row.
    pub fn losses(&self, metric: Metric, truth: Target) -> Result<Vec<f64>, Error> {
        let answers = self.answers();
        check_target(truth, answers.rows(), answers.classes())?;
        losses(metric, answers, truth)
    }

    /// The mean loss.
    pub fn score(&self, metric: Metric, truth: Target) -> Result<f64, Error> {
        let losses = self.losses(metric, truth)?;
        Ok(losses.iter().sum::<f64>() / losses.len() as f64)
    }
}

impl Selection {
    /// Combines the predictions of the pool that this selection was made from.
    pub fn predict(&self, pool: Predictions) -> Result<Combined, Error> {
        self.check(pool.members(), pool.task())?;
        let weights = Weights::of(self);
        let (mut values, mut labels) = (Vec::new(), Vec::new());
        for rows in blocks(0..pool.rows(), BLOCK) {
            let mut totals = Totals::new(pool, rows.collect())?;
            totals.add(self, &weights, 0)?;
            if pool.task() == Task::Regression {
                values.extend(totals.values(self, &weights));
            } else {
                let winners = totals.labels(self.rule);
                values.extend(totals.probabilities(&winners));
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

    /// The mean squared error, or the share misclassified, on the problem's rows.
    pub fn error(&self, problem: &Problem) -> Result<f64, Error> {
        Ok(problem.errors([self])?[0])
    }
}

impl Problem<'_> {
    /// The [error](Selection::error) of each selection.
    ///
    /// One that extends the one before costs only its new members, so the whole path of a nested
    /// method costs about as much as its last selection.
    pub fn errors<'s>(
        &self,
        selections: impl IntoIterator<Item = &'s Selection>,
    ) -> Result<Vec<f64>, Error> {
        let sums = self.summed_losses(selections)?;
        Ok(sums.iter().map(|sum| sum / self.rows() as f64).collect())
    }

    /// A selection's error. For a weighted mean it comes from the error matrix if that is at hand,
    /// which saves a pass over the predictions.
    pub(crate) fn quick_error(&self, selection: &Selection) -> Result<f64, Error> {
        let Selection { members, weights, intercept, rule } = selection;
        let surplus = weights.iter().sum::<f64>() - 1.0;
        let is_mean = *rule == Rule::Sum
            && *intercept == 0.0
            && surplus.abs() <= weights.len() as f64 * f64::EPSILON;
        let Some(matrix) = self.known_error_matrix().filter(|_| is_mean) else {
            return selection.error(self);
        };
        let weighted = || members.iter().zip(weights);
        let row_sum = |i| weighted().map(|(&j, weight)| weight * matrix.get(i, j)).sum::<f64>();
        Ok(weighted().map(|(&i, weight)| weight * row_sum(i)).sum::<f64>().max(0.0))
    }

    pub(crate) fn summed_losses<'s>(
        &self,
        selections: impl IntoIterator<Item = &'s Selection>,
    ) -> Result<Vec<f64>, Error> {
        self.fold_losses(selections, |sum: &mut f64, losses| {
            *sum = losses.iter().fold(*sum, |sum, loss| sum + loss)
        })
    }

    /// A selection's loss on each row.
    pub(crate) fn losses(&self, selection: &Selection) -> Result<Vec<f64>, Error> {
        Ok(self.fold_losses([selection], Vec::extend_from_slice)?.remove(0))
    }

    /// For each selection, gathers its losses, a block of rows at a time.
    fn fold_losses<'s, T: Clone + Default>(
        &self,
        selections: impl IntoIterator<Item = &'s Selection>,
        gather: impl Fn(&mut T, &[f64]),
    ) -> Result<Vec<T>, Error> {
        let mut stages: Vec<(&Selection, Weights, usize)> = Vec::new();
        for selection in selections {
            selection.check(self.members(), self.task())?;
            let weights = Weights::of(selection);
            let extended = stages.last().filter(|(before, its_weights, _)| {
                before.rule == selection.rule
                    && selection.members.starts_with(&before.members)
                    && weights.relative.starts_with(&its_weights.relative)
            });
            let already_added = extended.map_or(0, |(before, ..)| before.size());
            stages.push((selection, weights, already_added));
        }
        let mut gathered = vec![T::default(); stages.len()];
        for rows in blocks(0..self.rows(), BLOCK) {
            self.checkpoint()?;
            let mut totals =
                Totals::new(self.predictions(), self.row_positions().positions(rows.clone()))?;
            for ((selection, weights, already_added), gathered) in stages.iter().zip(&mut gathered)
            {
                totals.add(selection, weights, *already_added)?;
                let losses = match self.target() {
                    Target::Values(truth) => losses(
                        self.metric(),
                        Target::Values(&totals.values(selection, weights)),
                        Target::Values(&truth[rows.clone()]),
                    ),
                    Target::Classes { labels, count } => losses(
                        self.metric(),
                        Target::Classes { labels: &totals.labels(selection.rule), count },
                        Target::Classes { labels: &labels[rows.clone()], count },
                    ),
                }?;
                gather(gathered, &losses);
            }
        }
        Ok(gathered)
    }
}

fn losses(metric: Metric, answers: Target, truth: Target) -> Result<Vec<f64>, Error> {
    metric.losses(answers, truth).ok_or_else(|| Error::wrong_task(metric.title(), truth.task()))
}
