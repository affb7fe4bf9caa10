//! The cross-validation of a procedure: its error by size, and its error as a whole.

use super::folds::Folds;
use crate::{Curve, Error, Estimate, Keep, Problem, Procedure, Selection};
use secateur_core::{Paired, lowest};

/// The cross-validation of one procedure.
pub(crate) struct CrossValidation<'a, 'p> {
    procedure: &'a Procedure,
    folds: Folds<'a, 'p>,
    /// The values of `keep` that are tried in each fold.
    sizes: Vec<usize>,
    keep: usize,
    estimates: bool,
    progress: &'a (dyn Fn(usize) + Sync),
}

impl<'a, 'p> CrossValidation<'a, 'p> {
    pub fn new(
        procedure: &'a Procedure,
        problem: &'a Problem<'p>,
        folds: usize,
        keep: usize,
        estimates: bool,
        progress: &'a (dyn Fn(usize) + Sync),
    ) -> Result<Self, Error> {
        let mut sizes = vec![keep];
        if procedure.needs_curve() {
            sizes.extend(grid(problem.members(), procedure.method.is_nested()));
            sizes.sort();
            sizes.dedup();
        }
        let folds = Folds::new(problem, folds, procedure.seed)?;
        Ok(Self { procedure, folds, sizes, keep, estimates, progress })
    }

    /// The curve and the estimate, each if it is wanted.
    pub fn run(&self) -> Result<(Option<Curve>, Option<Estimate>), Error> {
        if !(self.estimates || self.procedure.needs_curve()) {
            return Ok((None, None));
        }
        let folds: Vec<usize> = (0..self.folds.parts.len()).collect();
        let picks = self.picks()?;
        let tested = self.folds.map(&folds, |&fold| {
            let (selections, part) = (self.select(&[fold])?, &self.folds.parts[fold]);
            let pruned = &selections[picks[fold]];
            let full = Selection::uniform(0..part.members(), pruned.rule);
            Ok((part.summed_losses(&selections)?, part.losses(pruned)?, part.losses(&full)?))
        })?;
        let (mut sums, mut pruned, mut full) =
            (vec![0.0; self.sizes.len()], Vec::new(), Vec::new());
        for (by_size, pruned_losses, full_losses) in tested {
            sums.iter_mut().zip(by_size).for_each(|(sum, loss)| *sum += loss);
            pruned.extend(pruned_losses);
            full.extend(full_losses);
        }
        let errors = sums.iter().map(|sum| sum / full.len() as f64).collect();
        let curve =
            self.procedure.needs_curve().then(|| Curve { sizes: self.sizes.clone(), errors });
        let estimate = || Paired::of(&pruned, &full, self.folds.groups().as_deref());
        Ok((curve, self.estimates.then(|| Estimate::new(estimate(), folds.len()))))
    }

    /// The pairs of folds to hold out so that each fold's size is chosen without it. One selection
    /// serves both folds of a pair: scored on either, it helps to choose the size for the other.
    fn pairs(&self) -> Vec<[usize; 2]> {
        let nested = self.estimates && self.procedure.keep == Keep::Auto;
        let folds = if nested { self.folds.parts.len() } else { 0 };
        (0..folds).flat_map(|a| (0..a).map(move |b| [a, b])).collect()
    }

    /// For each fold, the place in `sizes` of the `keep` to test on it.
    fn picks(&self) -> Result<Vec<usize>, Error> {
        let (folds, pairs) = (self.folds.parts.len(), self.pairs());
        if pairs.is_empty() {
            return Ok(vec![self.sizes.partition_point(|&size| size < self.keep); folds]);
        }
        let scored = self.folds.map(&pairs, |&[a, b]| {
            let selections = self.select(&[a, b])?;
            Ok([
                (a, self.folds.parts[b].summed_losses(&selections)?),
                (b, self.folds.parts[a].summed_losses(&selections)?),
            ])
        })?;
        let mut sums = vec![vec![0.0; self.sizes.len()]; folds];
        for (fold, losses) in scored.into_iter().flatten() {
            sums[fold].iter_mut().zip(losses).for_each(|(sum, loss)| *sum += loss);
        }
        Ok(sums.iter().map(|sums| lowest(sums.iter().enumerate())).collect())
    }

    fn select(&self, held_out: &[usize]) -> Result<Vec<Selection>, Error> {
        let Procedure { method, seed, .. } = self.procedure;
        let selections = self.folds.select(held_out, method, &self.sizes, *seed)?;
        (self.progress)(self.folds.parts.len() + self.pairs().len());
        Ok(selections)
    }
}

/// Sizes from 1 to `members`. A nested method gives all of them at the price of the largest.
fn grid(members: usize, nested: bool) -> impl Iterator<Item = usize> {
    let divisor = if nested { 25 } else { 3 };
    let next =
        move |&size: &usize| (size < members).then(|| members.min(size + (size / divisor).max(1)));
    std::iter::successors(Some(1), next)
}
