//! Combines and scores the predictions of a selection.

use ndarray::{Array2, ArrayView2};

use crate::predictions::top_class;
use crate::problem::check_target;
use crate::rows::blocks;
use crate::{Error, Predictions, Problem, Rule, Selection, Target, Task};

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
                Combined::Classes {
                    labels,
                    probabilities: probabilities.expect("a share a class"),
                }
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
        Ok(self
            .fold_losses([selection], Vec::extend_from_slice)?
            .remove(0))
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
            let mut totals = Totals::new(
                self.predictions(),
                self.row_positions().positions(rows.clone()),
            )?;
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
    values
        .iter()
        .zip(truth)
        .map(|(f, y)| (f - y) * (f - y))
        .collect()
}

fn mistakes(labels: &[usize], truth: &[usize]) -> Vec<f64> {
    labels
        .iter()
        .zip(truth)
        .map(|(h, y)| f64::from(h != y))
        .collect()
}

/// Weights as multiples of the largest. Equal ones are exactly 1, so that rounding cannot make or
/// break a tie, and totals carry over from one size to the next.
struct Weights {
    unit: f64,
    relative: Vec<f64>,
}

impl Weights {
    fn of(selection: &Selection) -> Self {
        let unit = selection
            .weights
            .iter()
            .fold(f64::MIN_POSITIVE, |unit, weight| weight.abs().max(unit));
        Self {
            unit,
            relative: selection
                .weights
                .iter()
                .map(|weight| weight / unit)
                .collect(),
        }
    }
}

/// Weighted sums of predictions on a block of rows.
struct Totals<'a> {
    pool: Predictions<'a>,
    rows: Vec<usize>,
    outputs: usize,
    sums: Vec<f64>,
    leaders: Vec<usize>,
}

impl<'a> Totals<'a> {
    fn new(pool: Predictions<'a>, rows: Vec<usize>) -> Result<Self, Error> {
        let outputs = pool.classes().unwrap_or(1);
        if outputs == 0 {
            return Err(Error::BadSelection {
                reason: "there is no class to vote for".into(),
            });
        }
        Ok(Self {
            pool,
            outputs,
            sums: vec![0.0; rows.len() * outputs],
            leaders: vec![0; rows.len()],
            rows,
        })
    }

    /// Brings the totals to those of `selection`, given that they hold its first members.
    fn add(
        &mut self,
        selection: &Selection,
        weights: &Weights,
        already_added: usize,
    ) -> Result<(), Error> {
        if already_added == 0 {
            self.sums.fill(0.0);
            self.leaders.fill(0);
        }
        let outputs = self.outputs;
        for (&member, &weight) in selection
            .members
            .iter()
            .zip(&weights.relative)
            .skip(already_added)
        {
            let rows = self
                .rows
                .iter()
                .zip(self.sums.chunks_exact_mut(outputs))
                .zip(&mut self.leaders);
            match self.pool {
                Predictions::Values(values) => {
                    let values = values.row(member);
                    self.sums
                        .iter_mut()
                        .zip(&self.rows)
                        .for_each(|(sum, &row)| *sum += weight * values[row]);
                }
                Predictions::Probabilities(probabilities) => {
                    for ((&row, sums), leader) in rows {
                        let scores = (0..outputs).map(|class| probabilities[[member, row, class]]);
                        if selection.rule == Rule::SoftVote {
                            sums.iter_mut()
                                .zip(scores)
                                .for_each(|(sum, score)| *sum += weight * score);
                        } else {
                            vote(sums, leader, top_class(scores), weight);
                        }
                    }
                }
                Predictions::Labels { labels, .. } => {
                    for ((&row, sums), leader) in rows {
                        match labels[[member, row]] {
                            class if class < outputs => vote(sums, leader, class, weight),
                            class => return Err(Error::bad_label(member, row, class)),
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn values(&self, selection: &Selection, weights: &Weights) -> Vec<f64> {
        match self.pool {
            Predictions::Values(values) if selection.rule == Rule::WeightedMedian => {
                let median =
                    |&row| weighted_median(values, row, &selection.members, &weights.relative);
                self.rows
                    .iter()
                    .map(|row| selection.intercept + median(row))
                    .collect()
            }
            _ => self
                .sums
                .iter()
                .map(|sum| selection.intercept + weights.unit * sum)
                .collect(),
        }
    }

    fn labels(&self, rule: Rule) -> Vec<usize> {
        if rule == Rule::HardVote {
            return self.leaders.clone();
        }
        self.sums
            .chunks(self.outputs)
            .map(|sums| top_class(sums.iter().copied()))
            .collect()
    }

    /// Each class's share of the positive totals. If subtraction left none, the winner takes all.
    fn probabilities(mut self, winners: &[usize]) -> Vec<f64> {
        for (shares, &winner) in self.sums.chunks_mut(self.outputs).zip(winners) {
            shares
                .iter_mut()
                .filter(|share| **share < 0.0)
                .for_each(|share| *share = 0.0);
            let total: f64 = shares.iter().sum();
            if total == 0.0 {
                shares[winner] = 1.0;
            } else {
                shares.iter_mut().for_each(|share| *share /= total);
            }
        }
        self.sums
    }
}

/// Counts one vote. The leader changes only when it is overtaken.
fn vote(sums: &mut [f64], leader: &mut usize, class: usize, weight: f64) {
    sums[class] += weight;
    let challenger = if weight < 0.0 {
        top_class(sums.iter().copied())
    } else {
        class
    };
    if sums[challenger] > sums[*leader] {
        *leader = challenger;
    }
}

fn weighted_median(values: ArrayView2<f64>, row: usize, members: &[usize], weights: &[f64]) -> f64 {
    let mut sorted: Vec<(f64, f64)> = members
        .iter()
        .zip(weights)
        .map(|(&m, &w)| (values[[m, row]], w))
        .collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let half = sorted.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let mut running = 0.0;
    let reached = sorted.iter().find(|(_, weight)| {
        running += weight;
        running >= half
    });
    reached
        .expect("the whole weight is at least half of itself")
        .0
}
