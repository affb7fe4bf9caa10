//! Combines and scores the predictions of a selection.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1, s};

use crate::predictions::top_class;
use crate::problem::check_target;
use crate::{Error, Predictions, Problem, Rule, Selection, Target, Task};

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
                Ok(values
                    .iter()
                    .zip(truth)
                    .map(|(f, y)| (f - y) * (f - y))
                    .collect())
            }
            (Self::Classes { labels, .. }, Target::Classes(truth)) => {
                check_target(target, labels.len(), None)?;
                Ok(labels
                    .iter()
                    .zip(truth)
                    .map(|(h, y)| f64::from(h != y))
                    .collect())
            }
            (_, Target::Values(_)) => Err(Error::TargetTask {
                predictions: Task::Classification,
                target: target.task(),
            }),
            (_, Target::Classes(_)) => Err(Error::TargetTask {
                predictions: Task::Regression,
                target: target.task(),
            }),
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
        self.predict_rows(pool, 0..pool.rows())
    }

    /// The mean squared error, or the share misclassified, on the problem's rows.
    pub fn error(&self, problem: &Problem) -> Result<f64, Error> {
        self.predict_rows(problem.predictions(), problem.row_positions())?
            .error(problem.target())
    }

    fn predict_rows(
        &self,
        pool: Predictions,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> Result<Combined, Error> {
        self.check(pool.members(), pool.task())?;
        match (pool, pool.classes()) {
            (Predictions::Values(values), _) if self.rule == Rule::Sum => {
                Ok(Combined::Values(self.sums(values, rows)))
            }
            (Predictions::Values(values), _) => Ok(Combined::Values(self.medians(values, rows))),
            (_, None | Some(0)) => Err(Error::BadSelection {
                reason: "no classes".into(),
            }),
            (_, Some(classes)) => self.votes(pool, classes, rows),
        }
    }

    fn sums(
        &self,
        values: ArrayView2<f64>,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> Vec<f64> {
        let mut sums = vec![self.intercept; rows.len()];
        // A few rows at a time stay in cache in either memory order.
        let mut rows = rows;
        let mut block = Vec::new();
        for sums in sums.chunks_mut(256) {
            block.clear();
            block.extend(rows.by_ref().take(sums.len()));
            for (&member, weight) in self.members.iter().zip(&self.weights) {
                let values = values.row(member);
                for (sum, &row) in sums.iter_mut().zip(&block) {
                    *sum += weight * values[row];
                }
            }
        }
        sums
    }

    fn medians(&self, values: ArrayView2<f64>, rows: impl Iterator<Item = usize>) -> Vec<f64> {
        let weights = self.relative_weights();
        let half = weights.iter().sum::<f64>() / 2.0;
        let mut sorted = Vec::with_capacity(self.size());
        let median = |row| {
            sorted.clear();
            sorted.extend(
                self.members
                    .iter()
                    .zip(&weights)
                    .map(|(&m, &w)| (values[[m, row]], w)),
            );
            sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut running = 0.0;
            let reached = sorted.iter().position(|(_, weight)| {
                running += weight;
                running >= half
            });
            self.intercept + sorted[reached.unwrap_or(sorted.len() - 1)].0
        };
        rows.map(median).collect()
    }

    fn votes(
        &self,
        pool: Predictions,
        classes: usize,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> Result<Combined, Error> {
        let mut totals = Array2::zeros((rows.len(), classes));
        let mut labels = vec![0; rows.len()];
        for (&member, weight) in self.members.iter().zip(self.relative_weights()) {
            for ((row, mut totals), leader) in rows.clone().zip(totals.rows_mut()).zip(&mut labels)
            {
                let class = match pool {
                    Predictions::Probabilities(probabilities) => {
                        let probabilities: ArrayView1<f64> =
                            probabilities.slice(s![member, row, ..]);
                        if self.rule == Rule::SoftVote {
                            totals.scaled_add(weight, &probabilities);
                            continue;
                        }
                        top_class(probabilities)
                    }
                    Predictions::Labels { labels, .. } => labels[[member, row]],
                    Predictions::Values(_) => unreachable!("the task was checked"),
                };
                let Some(total) = totals.get_mut(class) else {
                    return Err(Error::bad_label(member, row, class));
                };
                *total += weight;
                if weight < 0.0 && class == *leader {
                    let top = top_class(totals.view());
                    if totals[top] > totals[class] {
                        *leader = top;
                    }
                } else if totals[class] > totals[*leader] {
                    *leader = class;
                }
            }
        }
        for (totals, label) in totals.rows_mut().into_iter().zip(&mut labels) {
            if self.rule == Rule::SoftVote {
                *label = top_class(totals.view());
            }
            normalise(totals, *label);
        }
        Ok(Combined::Classes {
            labels,
            probabilities: totals,
        })
    }

    /// Equal weights become exactly 1, so that rounding cannot make or break a tie.
    fn relative_weights(&self) -> Vec<f64> {
        let largest = self.weights.iter().copied().fold(0.0, f64::max);
        self.weights.iter().map(|weight| weight / largest).collect()
    }
}

/// Turns vote totals into probabilities. If subtraction left nothing, the winner takes all.
fn normalise(mut totals: ArrayViewMut1<f64>, winner: usize) {
    totals.mapv_inplace(|total| if total < 0.0 { 0.0 } else { total });
    let sum = totals.sum();
    if sum == 0.0 {
        totals[winner] = 1.0;
    } else {
        totals /= sum;
    }
}
