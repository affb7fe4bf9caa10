//! The area under the ROC curve, without sorting the rows for each candidate.

mod bins;
mod close_pairs;

use std::ops::Range;

use secateur_core::Watch;

use self::bins::OddsBins;
use self::close_pairs::ClosePairs;
use super::Average;
use crate::{Error, Problem};

/// Fewer candidates than this do not repay sorting the rows.
const FEW_CANDIDATES: usize = 8;

pub(super) struct Auc<'a> {
    curves: Vec<RocCurve>,
    size: usize,
    bins: OddsBins,
    /// One for each curve, from the second step on.
    close_pairs: Vec<ClosePairs>,
    /// For each curve and member, the pairs won at this step, if the close ones were few.
    won: Vec<Option<Vec<f64>>>,
    watch: Watch<'a>,
}

/// One class against the rest.
struct RocCurve {
    /// Members x rows: the probability of the class. The rows are in the order of their classes.
    cells: Vec<f64>,
    /// Each row's sum over the picks.
    sums: Vec<f64>,
    /// The rows of the class.
    inside: Range<usize>,
}

impl RocCurve {
    fn column(&self, member: usize) -> &[f64] {
        &self.cells[member * self.sums.len()..][..self.sums.len()]
    }

    fn outside(&self) -> [Range<usize>; 2] {
        [0..self.inside.start, self.inside.end..self.sums.len()]
    }

    /// The number of pairs of a row inside the class and one outside.
    fn pairs(&self) -> f64 {
        self.inside.len() as f64 * (self.sums.len() - self.inside.len()) as f64
    }
}

impl<'a> Auc<'a> {
    pub fn new(problem: &'a Problem) -> Result<Self, Error> {
        let votes = problem.votes()?;
        let (truth, rows, classes) = (votes.truth(), votes.rows(), votes.classes());
        let mut order: Vec<usize> = (0..rows).collect();
        order.sort_by_key(|&row| truth[row]);
        let start_of = |class| order.partition_point(|&row| usize::from(truth[row]) < class);
        // The curves of two classes mirror each other.
        let mut curves = Vec::new();
        for class in usize::from(classes == 2)..classes {
            let inside = start_of(class)..start_of(class + 1);
            if (1..rows).contains(&inside.len()) {
                let cells = Vec::with_capacity(votes.members() * rows);
                curves.push((class, RocCurve { cells, sums: vec![0.0; rows], inside }));
            }
        }
        let (positions, mut buffer) = (problem.prediction_rows(), Vec::new());
        for member in 0..votes.members() {
            problem.checkpoint()?;
            let outputs = problem.predictions().outputs(member, &positions, &mut buffer);
            for (class, curve) in &mut curves {
                curve.cells.extend(order.iter().map(|row| outputs[row * classes + *class]));
            }
        }
        let curves = Vec::from_iter(curves.into_iter().map(|(_, curve)| curve));
        let (bins, watch) = (OddsBins::new(rows), problem.watch());
        Ok(Self {
            won: vec![None; curves.len()],
            curves,
            size: 0,
            bins,
            close_pairs: Vec::new(),
            watch,
        })
    }

    /// Counts the close pairs of each curve that has few. One that had too many is tried again when
    /// the picks have doubled.
    fn count_close_pairs(&mut self, candidates: &[usize]) -> Result<(), Error> {
        if candidates.len() < FEW_CANDIDATES {
            self.won.fill(None);
            return Ok(());
        }
        if self.close_pairs.is_empty() {
            self.close_pairs =
                self.curves.iter().map(|curve| ClosePairs::of(curve, candidates)).collect();
        }
        for ((curve, pairs), won) in
            self.curves.iter().zip(&mut self.close_pairs).zip(&mut self.won)
        {
            if won.is_some() || self.size.is_power_of_two() {
                *won = pairs.won(curve, candidates, self.watch)?;
            }
        }
        Ok(())
    }

    /// The mean over the classes of the share of the pairs that is won with `member` added. Where
    /// that is not known, `measure` finds or bounds it in the bins.
    fn mean<const N: usize>(
        &mut self,
        member: usize,
        measure: impl Fn(&mut OddsBins, &RocCurve) -> [f64; N],
    ) -> Result<[f64; N], Error> {
        let mut means = [0.0; N];
        for (curve, known) in self.curves.iter().zip(&self.won) {
            let pairs = curve.pairs() * self.curves.len() as f64;
            let won = match known {
                Some(won) => [won[member]; N],
                None => {
                    self.watch.checkpoint()?;
                    self.bins.fill(curve, member, self.size + 1);
                    measure(&mut self.bins, curve)
                }
            };
            means.iter_mut().zip(won).for_each(|(mean, won)| *mean += won / pairs);
        }
        Ok(means)
    }
}

impl Average for Auc<'_> {
    fn losses_with(&mut self, candidates: &[usize]) -> Result<Vec<f64>, Error> {
        let mut bounds = vec![[0.0, 1.0]; candidates.len()];
        if self.size > 0 {
            self.count_close_pairs(candidates)?;
            for (bounds, &member) in bounds.iter_mut().zip(candidates) {
                *bounds = self.mean(member, |bins, _| bins.bounds())?;
            }
        }
        // The margin is for rounding, which must not part equal candidates.
        let attained = bounds.iter().map(|[least, _]| *least).fold(0.0, f64::max) * (1.0 - 1e-12);
        let loss = |(&member, [_, most]): (&usize, [f64; 2])| match most < attained {
            true => Ok(-most),
            false => Ok(-self.mean(member, |bins, curve| [bins.pairs_won(curve, member)])?[0]),
        };
        candidates.iter().zip(bounds).map(loss).collect()
    }

    fn push(&mut self, member: usize) -> Result<(), Error> {
        for RocCurve { cells, sums, .. } in &mut self.curves {
            let column = &cells[member * sums.len()..];
            sums.iter_mut().zip(column).for_each(|(sum, cell)| *sum += cell);
        }
        self.size += 1;
        Ok(())
    }
}
