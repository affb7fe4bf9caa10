//! Training and test errors, and their means against the size of the ensemble.

use anyhow::{Result, ensure};
use secateur_pruning::Outcome;
use serde::{Deserialize, Serialize};

use super::plan::Entrant;
use super::trial::Trial;
use super::{CurvePoint, Scenario};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Errors {
    pub train: f64,
    pub test: f64,
}

impl Errors {
    /// The errors of each outcome's selection.
    pub fn of(trial: &Trial, outcomes: &[Outcome]) -> Result<Vec<Self>> {
        let errors = |rows: &secateur_pruning::Problem| {
            rows.errors(outcomes.iter().map(|outcome| &outcome.selection))
        };
        let (train, test) = (errors(trial.train)?, errors(trial.test)?);
        ensure!(
            train.iter().chain(&test).all(|error| error.is_finite()),
            "the squared error overflows: rescale the target"
        );
        Ok(train.into_iter().zip(test).map(|(train, test)| Self { train, test }).collect())
    }
}

/// The mean over `folds` at each of `sizes`.
pub fn mean_curve<F>(
    scenario: &Scenario,
    entrant: &Entrant,
    sizes: impl IntoIterator<Item = usize>,
    folds: &[F],
    curve: fn(&F) -> &[Errors],
) -> Vec<CurvePoint> {
    let point = |(index, size): (usize, usize)| CurvePoint {
        dataset: scenario.name.clone(),
        method: entrant.label.to_owned(),
        size,
        train_error: rounded_mean(folds, |fold| curve(fold)[index].train),
        test_error: rounded_mean(folds, |fold| curve(fold)[index].test),
    };
    sizes.into_iter().enumerate().map(point).collect()
}

/// The mean over `folds`, to seven digits: further ones would only double the size of the files.
pub fn rounded_mean<F>(folds: &[F], value: impl Fn(&F) -> f64) -> f64 {
    let mean = folds.iter().map(value).sum::<f64>() / folds.len() as f64;
    format!("{mean:.6e}").parse().unwrap_or(mean)
}
