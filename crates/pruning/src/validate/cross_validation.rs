//! The cross-validation of a procedure: its score by size, and its score as a whole.

use secateur_core::{Effect, Metric, Paired, Scorecard, Seed, lowest};

use super::folds::Folds;
use crate::combine::{Contenders, Judge};
use crate::method::usual_size;
use crate::{Curve, Error, Estimate, Keep, Problem, Procedure, Selection};

/// The cross-validation of one procedure.
pub(crate) struct CrossValidation<'a, 'p> {
    procedure: &'a Procedure,
    problem: &'a Problem<'p>,
    folds: Folds<'a, 'p>,
    /// The values of `keep` that are tried in each fold.
    sizes: Vec<usize>,
    keep: usize,
    estimates: bool,
    progress: &'a (dyn Fn(usize) + Sync),
}

/// What a cross-validation found.
pub(crate) struct Validated {
    pub keep: usize,
    pub curve: Option<Curve>,
    pub estimate: Option<Estimate>,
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
        Ok(Self { procedure, problem, folds, sizes, keep, estimates, progress })
    }

    /// The size to keep, and the curve and the estimate, each if it is wanted.
    pub fn run(&self) -> Result<Validated, Error> {
        let mut found = Validated { keep: self.keep, curve: None, estimate: None };
        if !(self.estimates || self.procedure.needs_curve()) {
            return Ok(found);
        }
        let folds = self.folds.numbers();
        let selections = self.folds.map(&folds, |&fold| self.select(&[fold]))?;
        if self.procedure.needs_curve() {
            let contenders = self.contenders(&folds, |fold| selections[fold].iter().collect());
            let scores = self.sizer().scores(&contenders)?;
            if self.procedure.keep == Keep::Auto {
                found.keep = self.sizes[self.best_size(&folds, &contenders, &scores)?];
            }
            let errors = match self.problem.metric() {
                Metric::Mse => scores.clone(),
                _ => Judge::Predictions(self.plain_error()).scores(&contenders)?,
            };
            found.curve = Some(Curve { sizes: self.sizes.clone(), errors, scores });
        }
        if self.estimates {
            let picks = self.picks()?;
            let pruned = Vec::from_iter(folds.iter().map(|&fold| &selections[fold][picks[fold]]));
            found.estimate = Some(self.estimate(&pruned)?);
        }
        Ok(found)
    }

    /// Tests each fold's selection beside all members, a constant and the best single member.
    fn estimate(&self, pruned: &[&Selection]) -> Result<Estimate, Error> {
        let (folds, metric) = (self.folds.numbers(), self.problem.metric());
        let full = Selection::uniform(0..self.problem.members(), pruned[0].rule);
        let singles = self.folds.best_singles()?;
        let contenders = self.contenders(&folds, |fold| vec![pruned[fold], &full, &singles[fold]]);
        let card = |metric, index| Judge::Predictions(metric).scorecard(&contenders, index);
        let own = card(metric, 0)?;
        let rivals = [card(metric, 1)?, self.folds.constants()?, card(metric, 2)?];
        let scores = self.folds.map(&rivals, |rival| self.paired(&own, rival, &folds))?;
        let errors = match self.plain_error() {
            plain if plain == metric => scores[0],
            plain => self.paired(&card(plain, 0)?, &card(plain, 1)?, &folds)?,
        };
        Ok(Estimate::new(folds.len(), errors, [scores[0], scores[1], scores[2]]))
    }

    /// The place in `sizes` of the best of `scores`, which are those of the contenders on `folds`.
    ///
    /// The score of a few members is noisy, and among many small sizes one is lucky. So a size below
    /// the usual one wins only if it is clearly better than the best of the others.
    fn best_size(
        &self,
        folds: &[usize],
        contenders: &[Contenders],
        scores: &[f64],
    ) -> Result<usize, Error> {
        let small = self.sizes.partition_point(|&size| size < usual_size(self.problem.members()));
        let losses = || scores.iter().map(|&score| self.problem.metric().loss(score)).enumerate();
        let (best, best_large) = (lowest(losses()), lowest(losses().skip(small)));
        if best >= small {
            return Ok(best_large);
        }
        let card = |index| self.sizer().scorecard(contenders, index);
        let effect = self.paired(&card(best)?, &card(best_large)?, folds)?.effect;
        Ok(if effect == Effect::Lower { best } else { best_large })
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
        let (folds, pairs) = (self.folds.numbers(), self.pairs());
        if pairs.is_empty() {
            return Ok(vec![self.sizes.partition_point(|&size| size < self.keep); folds.len()]);
        }
        let selections = self.folds.map(&pairs, |pair| self.select(pair))?;
        self.folds.map(&folds, |&fold| {
            let others = Vec::from_iter(folds.iter().copied().filter(|&other| other != fold));
            let contenders = self.contenders(&others, |other| {
                let pair = pairs.partition_point(|&pair| pair < [fold.max(other), fold.min(other)]);
                selections[pair].iter().collect()
            });
            self.best_size(&others, &contenders, &self.sizer().scores(&contenders)?)
        })
    }

    fn select(&self, held_out: &[usize]) -> Result<Vec<Selection>, Error> {
        let Procedure { method, seed, .. } = self.procedure;
        let selections = self.folds.select(held_out, method, &self.sizes, *seed)?;
        (self.progress)(self.folds.parts.len() + self.pairs().len());
        Ok(selections)
    }

    fn contenders<'t>(
        &'t self,
        folds: &[usize],
        selections: impl Fn(usize) -> Vec<&'t Selection>,
    ) -> Vec<Contenders<'t, 'a>> {
        folds.iter().map(|&fold| (&self.folds.parts[fold], selections(fold))).collect()
    }

    /// Compares two records of the rows of `folds`.
    fn paired(&self, own: &Scorecard, rival: &Scorecard, folds: &[usize]) -> Result<Paired, Error> {
        let (groups, seed) = (self.folds.groups(folds), Seed::new(self.procedure.seed));
        Ok(Paired::watched(own, rival, groups.as_deref(), seed, self.problem.watch())?)
    }

    fn sizer(&self) -> Judge {
        Judge::Candidates(self.problem.metric())
    }

    fn plain_error(&self) -> Metric {
        Metric::plain_error(self.problem.task())
    }
}

/// Sizes from 1 to `members`, the usual one among them. A nested method gives all of them at the
/// price of the largest.
fn grid(members: usize, nested: bool) -> impl Iterator<Item = usize> {
    let divisor = if nested { 25 } else { 3 };
    let next =
        move |&size: &usize| (size < members).then(|| members.min(size + (size / divisor).max(1)));
    std::iter::successors(Some(1), next).chain([usual_size(members)])
}
