//! The combining rules, as running totals over the members of a selection.

use ndarray::ArrayView2;
use secateur_core::simd::{add_scaled, vectorised};

use crate::problem::predictions::{is_member_major, top_class};
use crate::{Error, Predictions, Rule, Selection};

/// Weights as multiples of the largest. Equal ones are exactly 1, so that rounding cannot make or
/// break a tie, and totals carry over from one size to the next.
pub(crate) struct Weights {
    unit: f64,
    pub relative: Vec<f64>,
}

impl Weights {
    pub fn of(selection: &Selection) -> Self {
        let unit =
            selection.weights.iter().fold(f64::MIN_POSITIVE, |unit, weight| weight.abs().max(unit));
        Self { unit, relative: selection.weights.iter().map(|weight| weight / unit).collect() }
    }
}

/// What the combined probabilities of a row sum to, if the members' were saved with few decimals.
#[derive(Clone, Copy)]
pub(crate) enum RowTotal {
    /// 1, as a prediction must.
    One,
    /// What the members' do, so that a score is that of their plain average.
    AsGiven,
}

/// Weighted sums of predictions on a block of rows.
pub(crate) struct Totals<'a> {
    pool: Predictions<'a>,
    rows: Vec<usize>,
    outputs: usize,
    sums: Vec<f64>,
    leaders: Vec<usize>,
}

impl<'a> Totals<'a> {
    pub fn new(pool: Predictions<'a>, rows: Vec<usize>) -> Result<Self, Error> {
        let outputs = pool.classes().unwrap_or(1);
        if outputs == 0 {
            return Err(Error::BadSelection { reason: "there is no class to vote for".into() });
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
    pub fn add(
        &mut self,
        selection: &Selection,
        weights: &Weights,
        already_added: usize,
    ) -> Result<(), Error> {
        if already_added == 0 {
            self.sums.fill(0.0);
            self.leaders.fill(0);
        }
        if let Predictions::Values(values) = self.pool
            && !is_member_major(values.strides())
        {
            // The same sums in the same order, but reading along the rows.
            let added = || {
                selection.members[already_added..].iter().zip(&weights.relative[already_added..])
            };
            for (sum, &row) in self.sums.iter_mut().zip(&self.rows) {
                let values = values.column(row);
                *sum = added().fold(*sum, |sum, (&member, weight)| sum + weight * values[member]);
            }
            return Ok(());
        }
        let (outputs, mut buffer) = (self.outputs, Vec::new());
        for (&member, &weight) in
            selection.members.iter().zip(&weights.relative).skip(already_added)
        {
            let rows =
                self.rows.iter().zip(self.sums.chunks_exact_mut(outputs)).zip(&mut self.leaders);
            match self.pool {
                Predictions::Probabilities(_) if selection.rule == Rule::HardVote => {
                    let scores = self.pool.outputs(member, &self.rows, &mut buffer);
                    for (((_, sums), leader), scores) in rows.zip(scores.chunks_exact(outputs)) {
                        vote(sums, leader, top_class(scores.iter().copied()), weight);
                    }
                }
                Predictions::Values(_) | Predictions::Probabilities(_) => {
                    let own = self.pool.outputs(member, &self.rows, &mut buffer);
                    vectorised(
                        #[inline(always)]
                        || add_scaled(&mut self.sums, weight, own),
                    );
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

    pub fn values(&self, selection: &Selection, weights: &Weights) -> Vec<f64> {
        match self.pool {
            Predictions::Values(values) if selection.rule == Rule::WeightedMedian => {
                let median =
                    |&row| weighted_median(values, row, &selection.members, &weights.relative);
                self.rows.iter().map(|row| selection.intercept + median(row)).collect()
            }
            _ => self.sums.iter().map(|sum| selection.intercept + weights.unit * sum).collect(),
        }
    }

    pub fn labels(&self, rule: Rule) -> Vec<usize> {
        if rule == Rule::HardVote {
            return self.leaders.clone();
        }
        self.sums.chunks(self.outputs).map(|sums| top_class(sums.iter().copied())).collect()
    }

    /// Each class's share of the positive totals. If subtraction left none, the winner takes all.
    pub fn probabilities(&self, winners: &[usize], weights: &Weights, sums: RowTotal) -> Vec<f64> {
        // One divisor for all rows keeps equal probabilities equal, which the AUC needs.
        let whole: f64 = weights.relative.iter().sum();
        let slack = match sums {
            RowTotal::AsGiven if weights.relative.iter().all(|&weight| weight >= 0.0) => {
                f64::INFINITY
            }
            _ => 1e-12 * whole,
        };
        let mut probabilities = self.sums.clone();
        for (shares, &winner) in probabilities.chunks_mut(self.outputs).zip(winners) {
            shares.iter_mut().filter(|share| **share < 0.0).for_each(|share| *share = 0.0);
            let total: f64 = shares.iter().sum();
            if total == 0.0 {
                shares[winner] = 1.0;
            } else {
                let divisor = if (total - whole).abs() <= slack { whole } else { total };
                shares.iter_mut().for_each(|share| *share /= divisor);
            }
        }
        probabilities
    }

    /// For each row, the share of its leading classes that are wrong.
    pub fn shared_errors(&self, truth: &[usize]) -> impl Iterator<Item = f64> {
        self.sums.chunks(self.outputs).zip(truth).map(|(sums, &truth)| {
            let tied = sums.iter().filter(|&&sum| sum == sums[truth]).count();
            if sums.iter().any(|&sum| sum > sums[truth]) { 1.0 } else { 1.0 - 1.0 / tied as f64 }
        })
    }
}

/// Counts one vote. The leader changes only when it is overtaken.
fn vote(sums: &mut [f64], leader: &mut usize, class: usize, weight: f64) {
    sums[class] += weight;
    let challenger = if weight < 0.0 { top_class(sums.iter().copied()) } else { class };
    if sums[challenger] > sums[*leader] {
        *leader = challenger;
    }
}

fn weighted_median(values: ArrayView2<f64>, row: usize, members: &[usize], weights: &[f64]) -> f64 {
    let mut sorted: Vec<(f64, f64)> =
        members.iter().zip(weights).map(|(&m, &w)| (values[[m, row]], w)).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let half = sorted.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let mut running = 0.0;
    let reached = sorted.iter().find(|(_, weight)| {
        running += weight;
        running >= half
    });
    reached.expect("the whole weight is at least half of itself").0
}
