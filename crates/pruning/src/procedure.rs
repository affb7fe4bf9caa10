//! The whole of pruning an ensemble: choose the size, select, and estimate the effect.

use std::time::{Duration, Instant};

use serde::Serialize;

use crate::folds::Folds;
use crate::pruner::lowest;
use crate::{Error, Estimate, Memorised, Method, Outcome, Problem, Selection};

const DEFAULT_FOLDS: usize = 10;
/// The choice of size is cross-validated inside each fold, so the work grows with their square.
const MAX_FOLDS: usize = 100;

/// How many members to keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// The [method's default](Method::default_keep).
    #[default]
    Default,
    /// This many.
    Count(usize),
    /// The number with the lowest cross-validated error, the smallest of several.
    Auto,
}

/// A method, and what to do around it.
#[derive(Clone, Debug)]
pub struct Procedure {
    /// How to select.
    pub method: Method,
    /// How many to keep.
    pub keep: Keep,
    /// The folds of the cross-validation. `None` is 10, or one a row if there are fewer. With 0
    /// there is no estimate, and a curve uses the default.
    pub folds: Option<usize>,
    /// Whether to give the [`Curve`] even if `keep` does not need it.
    pub curve: bool,
    /// Whether the caller vouches that no member was trained on the rows, so that they are not
    /// checked for [`Memorised`] ones.
    pub held_out: bool,
    /// The root of the folds and of the method's own chance.
    pub seed: u64,
}

/// What a [`Procedure`] found.
#[derive(Clone, Debug)]
pub struct Pruned {
    /// The selection from all rows.
    pub outcome: Outcome,
    /// The `keep` that it was made with.
    pub keep: usize,
    /// The time of that selection alone.
    pub time: Duration,
    /// Its error on the rows that it was selected on, which is optimistic.
    pub error: f64,
    /// The error of all members, equally weighted under the same rule.
    pub full_error: f64,
    /// The error of the whole procedure on other rows, unless skipped or the rows are memorised.
    pub estimate: Option<Estimate>,
    /// Why the rows look like the members' own. Checked only if there is any cross-validation.
    pub memorised: Option<Memorised>,
    /// The cross-validated error by size, if it was asked for or needed.
    pub curve: Option<Curve>,
}

/// The cross-validated error of a method at several values of `keep`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curve {
    /// The values of `keep`, increasing: dense at first, then ever sparser, up to the whole pool.
    pub sizes: Vec<usize>,
    /// The error at each.
    pub errors: Vec<f64>,
}

impl Procedure {
    /// The method at its default size, with a 10-fold estimate.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            keep: Keep::Default,
            folds: None,
            curve: false,
            held_out: false,
            seed: 1,
        }
    }

    /// Prunes. `progress` is called after each selection in a fold, with how many there will be.
    pub fn run(
        &self,
        problem: &Problem,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Pruned, Error> {
        let mut keep = match self.keep {
            Keep::Count(keep) => keep,
            Keep::Default | Keep::Auto => self.method.default_keep(problem.members()),
        };
        self.method.check_keep(keep, problem.members())?;
        let (mut estimate, mut memorised, mut curve) = (None, None, None);
        if let Some(folds) = self.fold_count(problem.rows())? {
            memorised = if self.held_out {
                None
            } else {
                Memorised::find(problem)
            };
            let estimates = self.folds != Some(0) && memorised.is_none();
            let validation = Validation::new(self, problem, folds, keep, estimates, progress)?;
            (curve, estimate) = validation.run()?;
            if let (Keep::Auto, Some(curve)) = (self.keep, &curve) {
                keep = curve.sizes[lowest(curve.errors.iter().enumerate())];
            }
        }
        let start = Instant::now();
        let outcome = self.method.prune(problem, Some(keep), self.seed)?;
        let time = start.elapsed();
        let full = Selection::uniform(0..problem.members(), outcome.selection.rule);
        let errors = problem.errors([&outcome.selection, &full])?;
        Ok(Pruned {
            outcome,
            keep,
            time,
            error: errors[0],
            full_error: errors[1],
            estimate,
            memorised,
            curve,
        })
    }

    fn needs_curve(&self) -> bool {
        self.curve || self.keep == Keep::Auto
    }

    /// The folds to use, or `None` if nothing needs any.
    fn fold_count(&self, rows: usize) -> Result<Option<usize>, Error> {
        let least = if self.keep == Keep::Auto { 3 } else { 2 };
        let folds = match self.folds {
            Some(0) if !self.needs_curve() => return Ok(None),
            None if !self.needs_curve() && rows < least => return Ok(None),
            Some(0) | None => DEFAULT_FOLDS.min(rows).max(least),
            Some(folds) => folds,
        };
        if (least..=MAX_FOLDS.min(rows)).contains(&folds) {
            return Ok(Some(folds));
        }
        Err(Error::Folds {
            folds,
            rows,
            least,
            most: MAX_FOLDS,
        })
    }
}

/// The cross-validation of one procedure.
struct Validation<'a, 'p> {
    procedure: &'a Procedure,
    folds: Folds<'a, 'p>,
    /// The values of `keep` that are tried in each fold.
    sizes: Vec<usize>,
    keep: usize,
    estimates: bool,
    progress: &'a (dyn Fn(usize) + Sync),
}

impl<'a, 'p> Validation<'a, 'p> {
    fn new(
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
        Ok(Self {
            procedure,
            folds,
            sizes,
            keep,
            estimates,
            progress,
        })
    }

    fn run(&self) -> Result<(Option<Curve>, Option<Estimate>), Error> {
        if !(self.estimates || self.procedure.needs_curve()) {
            return Ok((None, None));
        }
        let folds: Vec<usize> = (0..self.folds.parts.len()).collect();
        let picks = self.picks()?;
        let tested = self.folds.map(&folds, |&fold| {
            let (selections, part) = (self.select(&[fold])?, &self.folds.parts[fold]);
            let pruned = &selections[picks[fold]];
            let full = Selection::uniform(0..part.members(), pruned.rule);
            Ok((
                part.summed_losses(&selections)?,
                part.losses(pruned)?,
                part.losses(&full)?,
            ))
        })?;
        let (mut sums, mut pruned, mut full) =
            (vec![0.0; self.sizes.len()], Vec::new(), Vec::new());
        for (by_size, pruned_losses, full_losses) in tested {
            sums.iter_mut()
                .zip(by_size)
                .for_each(|(sum, loss)| *sum += loss);
            pruned.extend(pruned_losses);
            full.extend(full_losses);
        }
        let errors = sums.iter().map(|sum| sum / full.len() as f64).collect();
        let curve = self.procedure.needs_curve().then(|| Curve {
            sizes: self.sizes.clone(),
            errors,
        });
        Ok((
            curve,
            self.estimates
                .then(|| Estimate::new(&pruned, &full, folds.len())),
        ))
    }

    /// The pairs of folds to hold out so that each fold's size is chosen without it. One selection
    /// serves both folds of a pair: scored on either, it helps to choose the size for the other.
    fn pairs(&self) -> Vec<[usize; 2]> {
        let nested = self.estimates && self.procedure.keep == Keep::Auto;
        let folds = if nested { self.folds.parts.len() } else { 0 };
        (0..folds)
            .flat_map(|a| (0..a).map(move |b| [a, b]))
            .collect()
    }

    /// For each fold, the place in `sizes` of the `keep` to test on it.
    fn picks(&self) -> Result<Vec<usize>, Error> {
        let (folds, pairs) = (self.folds.parts.len(), self.pairs());
        if pairs.is_empty() {
            return Ok(vec![
                self.sizes.partition_point(|&size| size < self.keep);
                folds
            ]);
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
            sums[fold]
                .iter_mut()
                .zip(losses)
                .for_each(|(sum, loss)| *sum += loss);
        }
        Ok(sums
            .iter()
            .map(|sums| lowest(sums.iter().enumerate()))
            .collect())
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
