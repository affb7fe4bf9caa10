//! Runs a method on some folds of the rows and scores it on the others.

use rayon::prelude::*;
use secateur_core::{Metric, Scorecard, lowest, pick};

use crate::combine::Judge;
use crate::forward::member_losses;
use crate::{Error, ErrorMatrix, Method, Problem, Selection, Target};

/// Up to this many numbers, memory is no concern: 64 MB.
const FEW_CELLS: usize = 1 << 23;

/// A problem's rows, dealt into folds.
pub(crate) struct Folds<'a, 'p> {
    whole: &'a Problem<'p>,
    rows: Vec<Vec<usize>>,
    pub parts: Vec<Problem<'a>>,
}

impl<'a, 'p> Folds<'a, 'p> {
    pub fn new(whole: &'a Problem<'p>, count: usize, seed: u64) -> Result<Self, Error> {
        let rows = whole.layout().deal(count, seed)?;
        let parts = rows.iter().map(|rows| whole.subset(rows)).collect::<Result<_, _>>()?;
        Ok(Self { whole, rows, parts })
    }

    /// The number of each fold.
    pub fn numbers(&self) -> Vec<usize> {
        (0..self.parts.len()).collect()
    }

    /// The group of each row of `folds`, fold after fold.
    pub fn groups(&self, folds: &[usize]) -> Option<Vec<usize>> {
        self.whole.groups().map(|groups| pick(groups, &pick(&self.rows, folds).concat()))
    }

    /// The record, fold after fold, of the constant that is best on the other folds.
    pub fn constants(&self) -> Result<Scorecard, Error> {
        let metric = self.whole.metric();
        let mut card = Scorecard::new(metric);
        for (fold, part) in self.parts.iter().enumerate() {
            let rows = self.rows_outside(&[fold]);
            let constant = match self.whole.target() {
                Target::Values(values) => metric.constant(Target::Values(&pick(values, &rows))),
                Target::Classes { labels, count } => {
                    metric.constant(Target::Classes { labels: &pick(labels, &rows), count })
                }
            };
            card.add_constant(&constant, part.target())?;
        }
        Ok(card)
    }

    /// For each fold, the member that is best on the other folds.
    pub fn best_singles(&self) -> Result<Vec<Selection>, Error> {
        let (metric, task) = (self.whole.metric(), self.whole.task());
        let scores = match metric {
            Metric::BalancedError | Metric::F1 | Metric::Auc => {
                self.member_losses_outside(metric)?
            }
            _ => self.member_sums_outside(metric)?,
        };
        let best = |fold: usize| lowest(scores.iter().map(|by_fold| by_fold[fold]).enumerate());
        Ok((0..self.parts.len()).map(|fold| Selection::single(best(fold), task)).collect())
    }

    /// Members x folds: the sum of a mean's losses outside each fold, from the folds' own means.
    fn member_sums_outside(&self, metric: Metric) -> Result<Vec<Vec<f64>>, Error> {
        let means = self.map(&self.parts, |part| member_losses(part, metric))?;
        let outside = |member: usize, fold: usize| {
            let others = (0..self.parts.len()).filter(|&other| other != fold);
            let sum: f64 =
                others.map(|other| means[other][member] * self.rows[other].len() as f64).sum();
            // Counts of errors tie exactly.
            if metric == Metric::Error { sum.round() } else { sum }
        };
        let by_fold = |member| (0..self.parts.len()).map(|fold| outside(member, fold)).collect();
        Ok((0..self.whole.members()).map(by_fold).collect())
    }

    /// Members x folds: the loss on the rows outside each fold.
    fn member_losses_outside(&self, metric: Metric) -> Result<Vec<Vec<f64>>, Error> {
        let mut fold_of = vec![0; self.whole.rows()];
        for (fold, rows) in self.rows.iter().enumerate() {
            rows.iter().for_each(|&row| fold_of[row] = fold);
        }
        self.map(&Vec::from_iter(0..self.whole.members()), |&member| {
            let alone = Selection::single(member, self.whole.task());
            let card = Judge::Predictions(metric).scorecard(&[(self.whole, vec![&alone])], 0)?;
            let scorer = card.scorer();
            let loss = |fold| metric.loss(scorer.score(|row| f64::from(fold_of[row] != fold)));
            Ok((0..self.parts.len()).map(loss).collect())
        })
    }

    fn rows_outside(&self, held_out: &[usize]) -> Vec<usize> {
        let kept = (0..self.parts.len()).filter(|fold| !held_out.contains(fold));
        let mut rows: Vec<usize> = kept.flat_map(|fold| &self.rows[fold]).copied().collect();
        rows.sort();
        rows
    }

    /// The method's selections from the rows outside the `held_out` folds.
    pub fn select(
        &self,
        held_out: &[usize],
        method: &Method,
        sizes: &[usize],
        seed: u64,
    ) -> Result<Vec<Selection>, Error> {
        let kept = || (0..self.parts.len()).filter(|fold| !held_out.contains(fold));
        let rows = self.rows_outside(held_out);
        let share = |fold: usize| self.parts[fold].rows() as f64 / rows.len() as f64;

        // Means over folds follow from the folds' own, which are computed once.
        let member_error = |member| {
            kept().map(|fold| share(fold) * self.parts[fold].member_errors()[member]).sum()
        };
        let member_errors = (0..self.whole.members()).map(member_error).collect();
        let error_matrix = || {
            let weighted = kept().map(|fold| Ok((share(fold), self.parts[fold].error_matrix()?)));
            Ok(ErrorMatrix::weighted_sum(&weighted.collect::<Result<Vec<_>, Error>>()?))
        };
        let matrices_fit =
            self.parts.len() * self.whole.members().pow(2) <= FEW_CELLS.max(self.cells() / 2);
        let problem = self.whole.summarised_subset(
            &rows,
            member_errors,
            matrices_fit.then_some(&error_matrix),
        )?;
        let outcomes = method.prune_sizes(&problem, sizes, seed)?;
        Ok(outcomes.into_iter().map(|outcome| outcome.selection).collect())
    }

    /// Maps `jobs` in order: in parallel unless each could take much memory.
    pub fn map<J: Sync, R: Send>(
        &self,
        jobs: &[J],
        run: impl Fn(&J) -> Result<R, Error> + Sync + Send,
    ) -> Result<Vec<R>, Error> {
        if self.cells().max(self.whole.members().pow(2)) <= FEW_CELLS / 4 {
            jobs.par_iter().map(run).collect()
        } else {
            jobs.iter().map(run).collect()
        }
    }

    fn cells(&self) -> usize {
        self.whole.members() * self.whole.rows() * self.whole.predictions().classes().unwrap_or(1)
    }
}
