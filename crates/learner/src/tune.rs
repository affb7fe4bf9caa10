//! Choosing a learner's settings by cross-validation.

use rayon::prelude::*;
use secateur_core::split::Layout;

use crate::error::require;
use crate::{Draws, Error, Learner, Samples, Seed, Trainer, Watch};

/// Once this many rows have been tested on, more folds hardly change the choice.
const ENOUGH_TEST_ROWS: usize = 10_000;

/// How [`tune`] cross-validates.
#[derive(Clone, Copy)]
pub struct Tuning<'a> {
    /// The number of folds, 10 by default. With fewer rows or groups, each is a fold.
    pub folds: usize,
    /// Each row's group, if groups must stay together. Otherwise classes are stratified.
    pub groups: Option<&'a [usize]>,
    /// Its progress counts fits.
    pub watch: Watch<'a>,
}

impl Default for Tuning<'_> {
    fn default() -> Self {
        Tuning { folds: 10, groups: None, watch: Watch::default() }
    }
}

impl Tuning<'_> {
    /// The most fits that [`tune`] makes, for a progress bar.
    pub fn fits(&self, candidates: usize, rows: usize) -> usize {
        if candidates < 2 { 0 } else { candidates * folds_needed(self.folds.min(rows), rows) }
    }
}

fn folds_needed(folds: usize, rows: usize) -> usize {
    (ENOUGH_TEST_ROWS * folds).div_ceil(rows.max(1)).min(folds)
}

/// The choice of [`tune`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuned {
    /// The position of the best candidate.
    pub best: usize,
    /// Its mean squared error, or Brier score for classes. `None` if there was no choice to make.
    pub error: Option<f64>,
}

/// The candidate whose single member has the lowest cross-validated error. The first wins a tie.
///
/// On large data only as many folds are run as test 10,000 rows.
pub fn tune(
    candidates: &[&dyn Learner],
    samples: &Samples,
    tuning: &Tuning,
    seed: u64,
) -> Result<Tuned, Error> {
    require(!candidates.is_empty(), "the number of candidates", 0.0, "at least 1")?;
    require(tuning.folds >= 2, "folds", tuning.folds as f64, "at least 2")?;
    candidates.iter().try_for_each(|learner| learner.check())?;
    if candidates.len() == 1 {
        return Ok(Tuned { best: 0, error: None });
    }
    let (rows, seed) = (samples.rows(), Seed::new(seed).with("tuning"));
    if let Some(groups) = tuning.groups.filter(|groups| groups.len() != rows) {
        return Err(Error::RowCount { inputs: rows, other: "list of groups", rows: groups.len() });
    }
    let layout = Layout::of(samples.target, tuning.groups);
    let folds = tuning.folds.min(layout.units()).max(2);

    let (mut totals, mut tested) = (vec![0.0; candidates.len()], 0);
    for (fold, split) in
        layout.k_fold(folds, seed)?.iter().take(folds_needed(folds, rows)).enumerate()
    {
        let errors = samples.with_rows(&split.train, |train| {
            samples.with_rows(&split.test, |test| {
                squared_errors(candidates, train, test, seed.index(fold), tuning.watch)
            })
        })?;
        totals.iter_mut().zip(errors).for_each(|(total, error)| *total += error);
        tested += split.test.len();
    }
    let best = (0..candidates.len()).min_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0);
    Ok(Tuned { best, error: Some(totals[best] / tested as f64) })
}

fn squared_errors(
    candidates: &[&dyn Learner],
    train: &Samples,
    test: &Samples,
    seed: Seed,
    watch: Watch,
) -> Result<Vec<f64>, Error> {
    let trainer = Trainer::new(train, watch);
    // All candidates share a seed, so that less of the difference between them is chance.
    let score = |&learner| {
        let member = trainer.train(learner, Draws { count: 1, draw: &|_| (None, seed) })?;
        let predictions = member.predict(test.inputs)?;
        let errors = predictions
            .indexed_iter()
            .map(|((_, row, output), value)| value - test.target.ideal(row, output));
        Ok(errors.map(|error| error * error).sum())
    };
    candidates.par_iter().with_max_len(1).map(score).collect()
}
