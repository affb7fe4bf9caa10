//! Chooses the penalty.
//!
//! The original has seen every row. Its branches and its answers fit the noise of any that are set
//! aside, and would make too small a penalty look best. So the pilot runs use neither: they grow
//! from fresh splits and the true targets alone, and are judged on rows that they have not seen.

use rayon::prelude::*;
use secateur_core::maths::{powf, square};
use secateur_core::split::{Layout, Split};
use secateur_core::tree::score_count;
use secateur_core::{Cancelled, Target, Watch, pick};

use super::branches::Branches;
use super::grow::{Growth, Pace};
use super::loss::answers;
use super::questions::Questions;
use super::sample::Sample;
use super::{Rows, Shrink};

const FOLDS: usize = 5;
/// Further folds are run until this many rows judge, or [`MOST_FOLDS_RUN`] have been.
const JUDGES: usize = 1000;
const MOST_FOLDS_RUN: usize = 2;
/// The penalties that are tried stand this factor apart.
const FACTOR: f64 = 4.0;
/// The search goes at most this many factors from its start.
const REACH: i32 = 6;
/// A pilot grows to at most this many leaves for each score.
const MOST_LEAVES: usize = 1000;
/// From there on, the best penalty rises as about this power of the size.
const POWER_BEYOND: f64 = 0.75;
/// The real run's aims are less noisy than a pilot's, and need this share of its penalty.
const CALMER: f64 = 0.6;

/// Where the search starts: the usual best for regression, two classes and more.
fn usual(classes: Option<usize>) -> f64 {
    match classes {
        None => 60.0,
        Some(2) => 16.0,
        Some(_) => 1.0,
    }
}

/// The size that a pilot grows to.
fn leaves(shrink: &Shrink, classes: Option<usize>) -> usize {
    shrink.leaves.min(MOST_LEAVES * score_count(classes))
}

/// The progress that [`penalty`] reports: that of the three rungs that every search tries.
pub(super) fn work(shrink: &Shrink, classes: Option<usize>) -> u64 {
    3 * Pace::QUICK.effort * leaves(shrink, classes) as u64
}

pub(super) fn penalty(
    shrink: &Shrink,
    questions: &Questions,
    rows: &Rows,
    counted: &[usize],
    watch: Watch,
) -> Result<f64, Cancelled> {
    let start = usual(rows.target.classes());
    let Some(folds) = folds(shrink, rows, counted) else {
        // So few rows say nothing of the noise.
        return Ok(start / square(FACTOR));
    };
    let pilots = Vec::from_iter(folds.iter().map(|fold| Sample::of(rows, &fold.train, questions)));
    let leaves = leaves(shrink, rows.target.classes());
    let penalty = |rung: f64| start * powf(FACTOR, rung);
    let loss = |rung: i32| {
        let penalty = penalty(rung.into());
        let growth = Growth { leaves, penalty, pace: Pace::QUICK };
        let losses = pilots.par_iter().zip(&folds).enumerate().map(|(place, (sample, fold))| {
            let progress = watch.progress.filter(|_| place == 0 && (-1..=2).contains(&rung));
            let watch = Watch { progress, ..watch };
            let sum = growth.run(sample, Branches::default(), watch, |_| {})?.sum();
            let loss = |&row: &usize| {
                let scores = sum.scores(&rows.inputs.row(row).to_vec());
                let answers = answers(scores, sample.classes).into_iter().enumerate();
                let errors =
                    answers.map(|(output, answer)| answer - rows.target.ideal(row, output));
                rows.weight(row) * errors.map(|error| square(error / sample.unit)).sum::<f64>()
            };
            Ok(fold.test.iter().map(loss).sum::<f64>())
        });
        Ok(losses.collect::<Result<Vec<f64>, Cancelled>>()?.iter().sum())
    };
    let beyond = powf(shrink.leaves as f64 / leaves as f64, POWER_BEYOND);
    Ok(CALMER * beyond * penalty(lowest_rung(loss)?))
}

/// The folds that are run, as positions among all rows. `None` if there are too few.
fn folds(shrink: &Shrink, rows: &Rows, counted: &[usize]) -> Option<Vec<Split>> {
    let groups = rows.groups.map(|groups| pick(groups, counted));
    let labels = match rows.target {
        Target::Classes { labels, .. } => Some(pick(labels, counted)),
        Target::Values(_) => None,
    };
    let layout = match (&groups, &labels) {
        (Some(groups), Some(labels)) => Layout::StratifiedGroups { groups, labels },
        (Some(groups), None) => Layout::Grouped(groups),
        (None, Some(labels)) => Layout::Stratified(labels),
        (None, None) => Layout::Plain(counted.len()),
    };
    let folds = layout.k_fold(FOLDS, shrink.seed.with("penalty")).ok()?;
    let run = (JUDGES * FOLDS).div_ceil(counted.len()).min(MOST_FOLDS_RUN);
    let among_all =
        |fold: &Split| Split { train: pick(counted, &fold.train), test: pick(counted, &fold.test) };
    Some(folds.iter().take(run).map(among_all).collect())
}

/// Walks downhill from 0, and gives the lowest point of the parabola through the last three rungs.
fn lowest_rung(loss: impl Fn(i32) -> Result<f64, Cancelled> + Sync) -> Result<f64, Cancelled> {
    let (here, above) = rayon::join(|| loss(0), || loss(1));
    let (here, above) = (here?, above?);
    let (mut rung, step, mut behind, mut best) =
        if above < here { (1, 1, here, above) } else { (0, -1, above, here) };
    while i32::abs(rung) < REACH {
        let ahead = loss(rung + step)?;
        if ahead < best {
            (rung, behind, best) = (rung + step, best, ahead);
            continue;
        }
        let shift = 0.5 * (behind - ahead) / (behind + ahead - 2.0 * best);
        return Ok(f64::from(rung) + if shift.is_finite() { f64::from(step) * shift } else { 0.0 });
    }
    Ok(rung.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_walk_finds_the_bottom_of_a_parabola_on_either_side() {
        for bottom in [-3.3, -0.2, 0.4, 0.7, 2.6] {
            let found = lowest_rung(|rung| Ok(square(f64::from(rung) - bottom))).unwrap();
            assert!((found - bottom).abs() < 1e-12, "{found} for {bottom}");
        }
        assert_eq!(lowest_rung(|rung| Ok(rung.into())), Ok(-f64::from(REACH)));
        assert_eq!(lowest_rung(|_| Ok(1.0)), Ok(0.0));
    }
}
