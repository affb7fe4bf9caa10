//! A comparison: each method's size and error in every fold.

use std::time::Instant;

use anyhow::Result;
use secateur_core::Settings;
use secateur_stats::median;
use serde::{Deserialize, Serialize};

use super::curve::{Errors, mean_curve};
use super::stock::{Results, Stock};
use super::trial::Trial;
use super::{Choice, MethodTime, Score, Search};

/// One method in one fold, as the cache holds it.
#[derive(Serialize, Deserialize)]
pub struct Measured {
    learner: Settings,
    size: usize,
    errors: Errors,
    /// The error on the selection rows, and its lower bound.
    bounded: Option<(f64, f64)>,
    proved_optimal: Option<bool>,
    early_stop: Option<String>,
    /// The errors at size 1, 2 and so on, if the method orders the pool.
    curve: Vec<Errors>,
    seconds: f64,
}

pub fn measure(trial: &Trial) -> Result<Measured> {
    let start = Instant::now();
    let outcome = trial.select(&[trial.recipe.keep(trial.ensemble)])?.swap_remove(0);
    let seconds = start.elapsed().as_secs_f64();

    let curve = if trial.recipe.is_nested() {
        Errors::of(trial, &trial.select(&trial.recipe.sizes(trial.ensemble))?)?
    } else {
        Vec::new()
    };
    let bounded = match outcome.lower_bound {
        Some(bound) => Some((outcome.selection.error(trial.problem)?, bound)),
        None => None,
    };
    let early_stop = match (&trial.members.boosting, outcome.search_finished) {
        (Some(boosting), _) => boosting.early_stop.clone(),
        (None, Some(false)) => Some("the search reached its work limit".to_owned()),
        (None, _) => None,
    };
    Ok(Measured {
        learner: trial.learner.clone(),
        size: outcome.selection.size(),
        errors: Errors::of(trial, std::slice::from_ref(&outcome))?[0],
        bounded,
        proved_optimal: outcome.proved_optimal,
        early_stop,
        curve,
        seconds,
    })
}

pub fn collect(stock: &Stock, results: &mut Results) -> Result<()> {
    let plan = stock.plan;
    let mut seconds = vec![Vec::new(); plan.entrants.len()];
    for scenario in &plan.manifest.problems {
        let units = plan.units_of(scenario.dataset);
        for (index, entrant) in plan.entrants.iter().enumerate() {
            let folds: Vec<Measured> = stock.read_all(scenario, &units, entrant)?;
            for (unit, measured) in units.iter().zip(&folds) {
                let position = unit.positions[0];
                if index == 0 {
                    results.choices.push(Choice::new(scenario, position, &measured.learner));
                }
                let score = Score {
                    dataset: scenario.name.clone(),
                    method: entrant.label.to_owned(),
                    repeat: position.repeat + 1,
                    fold: position.fold + 1,
                    size: measured.size,
                    train_error: measured.errors.train,
                    test_error: measured.errors.test,
                };
                results.searches.extend(search(&score, measured));
                results.scores.push(score);
                seconds[index].push(measured.seconds);
            }
            let sizes = 1..=folds[0].curve.len();
            results.curves.extend(mean_curve(scenario, entrant, sizes, &folds, |fold| &fold.curve));
        }
    }
    for (entrant, seconds) in plan.entrants.iter().zip(seconds) {
        let median_seconds = median(seconds);
        results.times.push(MethodTime { method: entrant.label.to_owned(), median_seconds });
    }
    Ok(())
}

fn search(score: &Score, measured: &Measured) -> Option<Search> {
    let Measured { bounded, proved_optimal, early_stop, .. } = measured;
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
