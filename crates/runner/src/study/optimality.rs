//! An optimality study: how close each method comes to the best subset, at every size.

use anyhow::{Context, Result};
use secateur_core::Settings;
use serde::{Deserialize, Serialize};

use super::curve::{Errors, mean_curve, rounded_mean};
use super::stock::{Results, Stock};
use super::trial::Trial;
use super::{Choice, Overlap};

/// One method in one fold, as the cache holds it. Each list has an entry for each of its sizes.
#[derive(Serialize, Deserialize)]
pub struct FoldSubsets {
    learners: Vec<Settings>,
    curve: Vec<Errors>,
    /// Members, in increasing order.
    subsets: Vec<Vec<usize>>,
    proved: Vec<bool>,
}

pub fn measure(trial: &Trial) -> Result<FoldSubsets> {
    let mut outcomes = trial.select(&trial.recipe.sizes(&trial.ensemble))?;
    // In one order, equal subsets get equal errors to the last digit.
    outcomes.iter_mut().for_each(|outcome| outcome.selection.members.sort_unstable());
    Ok(FoldSubsets {
        learners: trial.tuned.settings(),
        curve: Errors::of(trial, &outcomes)?,
        proved: outcomes.iter().map(|outcome| outcome.proved_optimal == Some(true)).collect(),
        subsets: outcomes.into_iter().map(|outcome| outcome.selection.members).collect(),
    })
}

pub fn collect(stock: &Stock, results: &mut Results) -> Result<()> {
    let plan = stock.plan;
    let exact = plan.entrants.iter().find(|entrant| entrant.recipe.is_exact());
    let exact = exact.context("an optimality study needs the method `exact`")?;
    for scenario in &plan.manifest.problems {
        let ensemble = &plan.manifest.ensemble(scenario);
        let units = plan.units_of(scenario.dataset);
        let optima: Vec<FoldSubsets> = stock.read_all(scenario, &units, exact)?;
        let optimal_sizes = exact.recipe.sizes(ensemble);
        for (unit, optimum) in units.iter().zip(&optima) {
            results.choices.extend(Choice::all(
                plan,
                scenario,
                unit.positions[0],
                &optimum.learners,
            ));
        }
        for entrant in &plan.entrants {
            let folds: Vec<FoldSubsets> = stock.read_all(scenario, &units, entrant)?;
            let sizes = entrant.recipe.sizes(ensemble);
            results
                .curves
                .extend(mean_curve(scenario, entrant, sizes.clone(), &folds, |fold| &fold.curve));
            if entrant.label == exact.label || !entrant.recipe.prunes() {
                continue;
            }
            let pairs: Vec<_> = folds.iter().zip(&optima).collect();
            for (own, size) in sizes.into_iter().enumerate() {
                let Ok(best) = optimal_sizes.binary_search(&size) else {
                    continue;
                };
                results.overlaps.push(Overlap {
                    dataset: scenario.name.clone(),
                    method: entrant.label.to_owned(),
                    size,
                    overlap: rounded_mean(&pairs, |(fold, optimum)| {
                        shared(&fold.subsets[own], &optimum.subsets[best])
                    }),
                    proved: rounded_mean(&optima, |optimum| f64::from(optimum.proved[best])),
                });
            }
        }
    }
    Ok(())
}

/// The share of `subset` that is in `sorted`.
fn shared(subset: &[usize], sorted: &[usize]) -> f64 {
    let common = subset.iter().filter(|member| sorted.binary_search(member).is_ok());
    common.count() as f64 / subset.len() as f64
}
