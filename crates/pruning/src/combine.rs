//! Combines and scores the predictions of a selection.

use ndarray::Array2;

use crate::problem::check_target;
use crate::rows::blocks;
use crate::totals::{Totals, Weights};
use crate::{Error, Predictions, Problem, Selection, Target, Task};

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
    /// The loss on each row: the squared error, or 1 for a wrong class and 0 for the right one.
    pub fn losses(&self, target: Target) -> Result<Vec<f64>, Error> {
        match (self, target) {
            (Self::Values(values), Target::Values(truth)) => {
                check_target(target, values.len(), None)?;
                Ok(squared_errors(values, truth))
            }
            (Self::Classes { labels, .. }, Target::Classes(truth)) => {
                check_target(target, labels.len(), None)?;
                Ok(mistakes(labels, truth))
            }
            (_, Target::Values(_)) => {
                Err(Error::TargetTask { predictions: Task::Classification, target: target.task() })
            }
            (_, Target::Classes(_)) => {
                Err(Error::TargetTask { predictions: Task::Regression, target: target.task() })
            }
        }
    }

    /// The mean squared error, or the share of rows misclassified.
    pub fn error(&self, target: Target) -> Result<f64, Error> {
        let losses = self.losses(target)?;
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
                    Target::Values(truth) => {
                        squared_errors(&totals.values(selection, weights), &truth[rows.clone()])
                    }
                    Target::Classes(truth) => {
                        mistakes(&totals.labels(selection.rule), &truth[rows.clone()])
                    }
                };
                gather(gathered, &losses);
            }
        }
        Ok(gathered)
    }
}

fn squared_errors(values: &[f64], truth: &[f64]) -> Vec<f64> {
    values.iter().zip(truth).map(|(f, y)| (f - y) * (f - y)).collect()
}

fn mistakes(labels: &[usize], truth: &[usize]) -> Vec<f64> {
    labels.iter().zip(truth).map(|(h, y)| f64::from(h != y)).collect()
}
