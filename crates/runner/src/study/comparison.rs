//! A comparison: each method's size and scores in every fold.

use std::collections::BTreeMap;

use anyhow::Result;
use secateur_core::{Metric, Settings};
use secateur_pruning::{Predictions, Selection, Target, Task};
use secateur_stats::median;
use serde::{Deserialize, Serialize};

use super::curve::{Errors, mean_curve};
use super::diversity::{self, Variety};
use super::predicted::Predicted;
use super::staged::staged_errors;
use super::stock::{Results, Stock};
use super::trial::Trial;
use super::{Choice, MethodTime, Score, Search, Stopwatch};

/// One method in one fold, as the cache holds it.
#[derive(Serialize, Deserialize)]
pub struct FoldScore {
    learners: Vec<Settings>,
    size: usize,
    errors: Errors,
    /// Every metric that is defined on the test rows, so that listing another costs nothing.
    scores: BTreeMap<Metric, f64>,
    /// The error on the selection rows, and its lower bound.
    bounded: Option<(f64, f64)>,
    proved_optimal: Option<bool>,
    early_stop: Option<String>,
    /// The errors at size 1, 2 and so on, if the method orders the pool.
    curve: Vec<Errors>,
    variety: Option<Variety>,
    training_seconds: f64,
    selection_seconds: f64,
}

pub fn measure(trial: &Trial) -> Result<FoldScore> {
    let (recipe, training) = (trial.recipe, &trial.predicted.training);
    // On a problem of its own, a method pays for the shared matrices if and only if it needs them.
    let own = trial.problem.unshared();
    let stopwatch = Stopwatch::start();
    let outcome = trial.select_on(&own, &[recipe.keep(&trial.ensemble)])?.swap_remove(0);
    let selection_seconds = stopwatch.seconds();

    let curve = match &training.boosting {
        Some(boosting) => boosting_curve(trial, &boosting.weights),
        None if recipe.is_nested() => {
            Errors::of(trial, &trial.select_on(&own, &recipe.sizes(&trial.ensemble))?)?
        }
        None => Vec::new(),
    };
    let bounded = match outcome.lower_bound {
        Some(bound) => {
            let rows = trial.predicted.selection();
            let squared = match rows.truth.task() {
                Task::Regression => outcome.selection.error(trial.problem)?,
                Task::Classification => {
                    let combined = outcome.selection.predict(rows.predictions())?;
                    combined.score(Metric::Brier, rows.truth.view())?
                }
            };
            Some((squared, bound))
        }
        None => None,
    };
    let early_stop = match (&training.boosting, outcome.search_finished) {
        (Some(boosting), _) => boosting.early_stop.clone(),
        (None, Some(false)) => Some("the search reached its work limit".to_owned()),
        (None, _) => None,
    };
    Ok(FoldScore {
        learners: trial.tuned.settings(),
        size: outcome.selection.size(),
        errors: Errors::of(trial, std::slice::from_ref(&outcome))?[0],
        scores: scores(&outcome.selection, &trial.predicted.test)?,
        bounded,
        proved_optimal: outcome.proved_optimal,
        early_stop,
        curve,
        variety: diversity::measure(trial, &outcome.selection.members)?,
        training_seconds: trial.tuned.seconds + training.seconds,
        selection_seconds,
    })
}

fn scores(selection: &Selection, test: &Predicted) -> Result<BTreeMap<Metric, f64>> {
    let combined = selection.predict(test.predictions())?;
    let mut scores = BTreeMap::new();
    for metric in Metric::ALL.into_iter().filter(|metric| metric.task() == test.truth.task()) {
        let score = combined.score(metric, test.truth.view())?;
        scores.extend(score.is_finite().then_some((metric, score)));
    }
    Ok(scores)
}

/// After an early stop, the last errors stand for all later rounds.
fn boosting_curve(trial: &Trial, weights: &[f64]) -> Vec<Errors> {
    let [train, test] = [&trial.predicted.train, &trial.predicted.test].map(|part| {
        match (part.predictions(), part.truth.view()) {
            (Predictions::Values(all), Target::Values(y)) => staged_errors(all, weights, y),
            _ => unreachable!("AdaBoost.R2 is for regression"),
        }
    });
    let rounds = (0..trial.ensemble.members).map(|round| round.min(weights.len() - 1));
    rounds.map(|round| Errors { train: train[round], test: test[round] }).collect()
}

pub fn collect(stock: &Stock, results: &mut Results) -> Result<()> {
    let plan = stock.plan;
    let metrics = &plan.manifest.config.compare.metrics;
    let mut seconds = vec![Vec::new(); plan.entrants.len()];
    for scenario in &plan.manifest.problems {
        let units = plan.units_of(scenario.dataset);
        for (index, entrant) in plan.entrants.iter().enumerate() {
            let folds: Vec<FoldScore> = stock.read_all(scenario, &units, entrant)?;
            for (unit, measured) in units.iter().zip(&folds) {
                let position = unit.positions[0];
                if index == 0 {
                    results.choices.extend(Choice::all(
                        plan,
                        scenario,
                        position,
                        &measured.learners,
                    ));
                }
                let score = Score {
                    dataset: scenario.name.clone(),
                    method: entrant.label.to_owned(),
                    repeat: position.repeat + 1,
                    fold: position.fold + 1,
                    size: measured.size,
                    train_error: measured.errors.train,
                    test_error: measured.errors.test,
                    metrics: Score::columns(metrics, &measured.scores),
                };
                results.searches.extend(search(&score, measured));
                results.scores.push(score);
                seconds[index].push((measured.training_seconds, measured.selection_seconds));
            }
            let sizes = 1..=folds[0].curve.len();
            results.curves.extend(mean_curve(scenario, entrant, sizes, &folds, |fold| &fold.curve));
            let varieties = Vec::from_iter(folds.iter().filter_map(|fold| fold.variety.as_ref()));
            diversity::collect(scenario, entrant, &varieties, results);
        }
    }
    for (entrant, seconds) in plan.entrants.iter().zip(seconds) {
        let (training, selection): (Vec<f64>, Vec<f64>) = seconds.into_iter().unzip();
        results.times.push(MethodTime {
            method: entrant.label.to_owned(),
            median_seconds: median(selection),
            median_training_seconds: Some(median(training)),
        });
    }
    Ok(())
}

fn search(score: &Score, measured: &FoldScore) -> Option<Search> {
    let FoldScore { bounded, proved_optimal, early_stop, .. } = measured;
    (bounded.is_some() || proved_optimal.is_some() || early_stop.is_some()).then(|| Search {
        dataset: score.dataset.clone(),
        method: score.method.clone(),
        repeat: score.repeat,
        fold: score.fold,
        error: bounded.map(|(error, _)| error),
        lower_bound: bounded.map(|(_, bound)| bound),
        proved_optimal: *proved_optimal,
        early_stop: early_stop.clone(),
    })
}
