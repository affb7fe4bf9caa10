//! Whether one predictor beats another on the same rows.

use std::collections::BTreeMap;

use rand::Rng;
use serde::Serialize;

use crate::{Cancelled, Scorecard, Seed, Watch};

/// A difference of this many standard errors is more than noise.
const CLEAR: f64 = 2.0;
/// The same members in another order differ by rounding, however steadily. It is below this share.
const ROUNDING: f64 = 1e-12;
/// The resamples of a bootstrap, which give its standard error to about 4%.
const RESAMPLES: usize = 300;

/// A mean or a score over rows, with its standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    /// The mean or the score.
    pub value: f64,
    /// How far it may be off through the choice of rows. It is infinite for a single row or group.
    pub standard_error: f64,
}

impl Mean {
    /// The mean of one number a row. The rows of a group count as one observation.
    pub fn of(values: &[f64], groups: Option<&[usize]>) -> Self {
        let rows = values.len() as f64;
        let value = values.iter().sum::<f64>() / rows;
        let mut deviations: Vec<f64> = values.iter().map(|x| x - value).collect();
        if let Some(groups) = groups {
            let mut by_group = BTreeMap::new();
            for (group, deviation) in groups.iter().zip(deviations) {
                *by_group.entry(group).or_insert(0.0) += deviation;
            }
            deviations = by_group.into_values().collect();
        }
        if deviations.len() < 2 {
            return Self { value, standard_error: f64::INFINITY };
        }
        // In units of the largest, the squares cannot overflow.
        let unit = deviations.iter().fold(f64::MIN_POSITIVE, |unit, x| x.abs().max(unit));
        let squares: f64 = deviations.iter().map(|x| (x / unit) * (x / unit)).sum();
        let count = deviations.len() as f64;
        Self { value, standard_error: unit * (squares * count / (count - 1.0)).sqrt() / rows }
    }

    /// A score, with the spread of its resamples. One in which it is not defined is left out.
    fn resampled(value: f64, resamples: impl Iterator<Item = f64>) -> Self {
        let defined: Vec<f64> = resamples.filter(|score| !score.is_nan()).collect();
        let root_count = (defined.len().max(1) as f64).sqrt();
        Self { value, standard_error: Self::of(&defined, None).standard_error * root_count }
    }
}

/// What using one predictor in place of another does to the [loss](crate::Metric::loss), so that
/// lower is better for every metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// It lowers the loss.
    Lower,
    /// The rows cannot tell.
    Unclear,
    /// It raises the loss.
    Higher,
}

/// Two predictors' scores on the same rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paired {
    /// The score of the one in question.
    pub own: Mean,
    /// That of its rival.
    pub rival: Mean,
    /// The first less the second.
    pub change: Mean,
    /// Whether the change is more than two standard errors, and which way.
    pub effect: Effect,
}

impl Paired {
    /// Compares the losses of each row.
    pub fn of(own: &[f64], rival: &[f64], groups: Option<&[usize]>) -> Self {
        let changes: Vec<f64> = own.iter().zip(rival).map(|(own, rival)| own - rival).collect();
        let [own, rival, change] = [own, rival, &changes].map(|losses| Mean::of(losses, groups));
        Self::judged(own, rival, change, change.value)
    }

    /// Compares two records of the same rows by their metric.
    ///
    /// A metric that is no mean over rows is scored on all of them together, and its standard errors
    /// come from a bootstrap that draws the same rows, or whole groups, for both.
    pub fn of_scorecards(
        own: &Scorecard,
        rival: &Scorecard,
        groups: Option<&[usize]>,
        seed: Seed,
    ) -> Self {
        Self::watched(own, rival, groups, seed, Watch::default()).expect("nothing cancels it")
    }

    /// [`Self::of_scorecards`], with a bootstrap that `watch` can cancel.
    pub fn watched(
        own: &Scorecard,
        rival: &Scorecard,
        groups: Option<&[usize]>,
        seed: Seed,
        watch: Watch,
    ) -> Result<Self, Cancelled> {
        let metric = own.metric();
        assert_eq!((metric, own.rows()), (rival.metric(), rival.rows()), "the records must pair");
        if let (Some(own), Some(rival)) = (own.losses(), rival.losses()) {
            return Ok(Self::of(own, rival, groups));
        }
        let (unit_of, units) = units(own.rows(), groups);
        let scorers = [own, rival].map(Scorecard::scorer);
        let (mut rng, mut draws) = (seed.with("bootstrap").rng(), vec![0.0; units]);
        let resample = |_| {
            watch.checkpoint()?;
            draws.fill(0.0);
            (0..units).for_each(|_| draws[rng.gen_range(0..units as u64) as usize] += 1.0);
            Ok(scorers.each_ref().map(|scorer| scorer.score(|row| draws[unit_of[row]])))
        };
        // Resamples of one group would all agree, and pass for certainty.
        let count = if units < 2 { 0 } else { RESAMPLES };
        let resamples: Vec<[f64; 2]> = (0..count).map(resample).collect::<Result<_, _>>()?;
        let scores = scorers.map(|scorer| scorer.score(|_| 1.0));
        let summary = |part: fn([f64; 2]) -> f64| {
            Mean::resampled(part(scores), resamples.iter().copied().map(part))
        };
        let change = summary(|[own, rival]| own - rival);
        let (own, rival) = (summary(|[own, _]| own), summary(|[_, rival]| rival));
        Ok(Self::judged(own, rival, change, metric.loss(change.value)))
    }

    /// The comparison if the change's standard error is `factor` times as large, at least 1.
    #[must_use]
    pub fn widened(self, factor: f64) -> Self {
        let change = Mean { standard_error: factor * self.change.standard_error, ..self.change };
        let is_clear = change.value.abs() > CLEAR * change.standard_error;
        Self { change, effect: if is_clear { self.effect } else { Effect::Unclear }, ..self }
    }

    fn judged(own: Mean, rival: Mean, change: Mean, added_loss: f64) -> Self {
        let noise = (CLEAR * change.standard_error).max(ROUNDING * rival.value.abs());
        let effect = match added_loss {
            added if added < -noise => Effect::Lower,
            added if added > noise => Effect::Higher,
            _ => Effect::Unclear,
        };
        Self { own, rival, change, effect }
    }
}

/// Each row's group, numbered from 0 as they come, and how many there are.
fn units(rows: usize, groups: Option<&[usize]>) -> (Vec<usize>, usize) {
    let Some(groups) = groups else {
        return ((0..rows).collect(), rows);
    };
    let mut numbers = BTreeMap::new();
    let number = |group| {
        let next = numbers.len();
        *numbers.entry(group).or_insert(next)
    };
    (groups.iter().map(number).collect(), numbers.len())
}
