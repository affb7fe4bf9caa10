//! The combining rules, as running totals over the members of a selection.

use std::hint::select_unpredictable;
use std::ops::Range;

use ndarray::ArrayView2;
use secateur_core::simd::{add_scaled, vectorised};

use crate::problem::predictions::{is_member_major, top_class};
use crate::{Error, Predictions, Problem, Rule, Selection, Votes};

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
    /// The members' labels if they are known, and these rows' places among them.
    votes: Option<(&'a Votes, Range<usize>)>,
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
            votes: None,
            outputs,
            sums: vec![0.0; rows.len() * outputs],
            leaders: vec![0; rows.len()],
            rows,
        })
    }

    /// Empty totals for each block of a problem's rows, with those rows.
    pub fn of_blocks(
        problem: &'a Problem,
    ) -> impl Iterator<Item = Result<(Range<usize>, Self), Error>> {
        problem.row_blocks().map(|(rows, positions)| {
            problem.checkpoint()?;
            let votes = problem.votes().ok().map(|votes| (votes, rows.clone()));
            Ok((rows, Self { votes, ..Self::new(problem.predictions().reborrow(), positions)? }))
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
        let (members, weights) =
            (&selection.members[already_added..], &weights.relative[already_added..]);
        match self.pool {
            Predictions::Values(values) if !is_member_major(values.strides()) => {
                self.add_along_rows(values, members, weights)
            }
            Predictions::Values(_) => self.add_outputs(members, weights),
            Predictions::Probabilities(_) if selection.rule == Rule::SoftVote => {
                self.add_outputs(members, weights)
            }
            _ => self.add_votes(members, weights)?,
        }
        Ok(())
    }

    fn add_outputs(&mut self, members: &[usize], weights: &[f64]) {
        let mut buffer = Vec::new();
        for (&member, &weight) in members.iter().zip(weights) {
            let own = self.pool.outputs(member, &self.rows, &mut buffer);
            vectorised(
                #[inline(always)]
                || add_scaled(&mut self.sums, weight, own),
            );
        }
    }

    /// The same sums in the same order, but reading along the rows.
    fn add_along_rows(&mut self, values: ArrayView2<f64>, members: &[usize], weights: &[f64]) {
        for (sum, &row) in self.sums.iter_mut().zip(&self.rows) {
            let (values, weighted) = (values.column(row), members.iter().zip(weights));
            *sum = weighted.fold(*sum, |sum, (&member, weight)| sum + weight * values[member]);
        }
    }

    fn add_votes(&mut self, members: &[usize], weights: &[f64]) -> Result<(), Error> {
        let (classes, mut buffer) = (self.outputs, Vec::new());
        for (&member, &weight) in members.iter().zip(weights) {
            let rows = self.sums.chunks_exact_mut(classes).zip(&mut self.leaders);
            if let Some((votes, known)) = &self.votes {
                for ((sums, leader), &label) in rows.zip(&votes.labels(member)[known.clone()]) {
                    vote(sums, leader, label.into(), weight);
                }
            } else if let Predictions::Labels { labels, .. } = self.pool {
                for ((sums, leader), &row) in rows.zip(&self.rows) {
                    match labels[[member, row]] {
                        class if class < classes => vote(sums, leader, class, weight),
                        class => return Err(Error::bad_label(member, row, class)),
                    }
                }
            } else {
                let scores = self.pool.outputs(member, &self.rows, &mut buffer);
                for ((sums, leader), scores) in rows.zip(scores.chunks_exact(classes)) {
                    vote(sums, leader, top_class(scores.iter().copied()), weight);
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
    pub fn probabilities(&self, winners: &[usize], weights: &Weights, total: RowTotal) -> Vec<f64> {
        // One divisor for all rows keeps equal probabilities equal, which the AUC needs.
        let whole: f64 = weights.relative.iter().sum();
        let slack = match total {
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
#[inline(always)]
fn vote(sums: &mut [f64], leader: &mut usize, class: usize, weight: f64) {
    sums[class] += weight;
    let challenger = if weight < 0.0 { top_class(sums.iter().copied()) } else { class };
    *leader = select_unpredictable(sums[challenger] > sums[*leader], challenger, *leader);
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
