//! How much memory a study needs, and so how many folds it may work on at once.

use anyhow::{Context, Result, ensure};
use secateur_ensemble::memory;
use secateur_table::limits::CELLS;

use super::Scenario;
use super::plan::Plan;
use crate::config::StudyKind;

/// Refuses a study of which even one fold does not fit.
pub fn check(plan: &Plan) -> Result<()> {
    plan.manifest.problems.iter().try_for_each(|scenario| {
        check_scenario(plan, scenario).with_context(|| format!("data set `{}`", scenario.name))
    })
}

fn check_scenario(plan: &Plan, scenario: &Scenario) -> Result<()> {
    let members = plan.manifest.ensemble(scenario).members;
    memory::require(need(plan, scenario), &format!("one fold with {members} members"))?;
    // This holds also where the system does not say how much is free.
    let (train, test) = plan.manifest.part_sizes(scenario.dataset);
    let (rows, outputs) = (train + test, plan.manifest.facts(scenario).classes.unwrap_or(1));
    ensure!(
        members.saturating_mul(rows * outputs) <= CELLS,
        "the predictions of {members} members for {rows} rows are more than the limit of {CELLS} numbers"
    );
    Ok(())
}

/// How many of the largest folds fit at once: at least one, and at most one for each thread.
pub fn lanes(plan: &Plan) -> usize {
    let needs = plan.manifest.problems.iter().map(|scenario| need(plan, scenario));
    let fitting = memory::available().unwrap_or(f64::INFINITY) / needs.fold(1.0, f64::max);
    (fitting as usize).clamp(1, rayon::current_num_threads())
}

/// About the most bytes that one fold holds at a time.
fn need(plan: &Plan, scenario: &Scenario) -> f64 {
    let manifest = plan.manifest;
    let (facts, ensemble) = (manifest.facts(scenario), manifest.ensemble(scenario));
    let (members, outputs) = (ensemble.members as f64, facts.classes.unwrap_or(1) as f64);
    let (train, test) = manifest.part_sizes(scenario.dataset);
    let (train, test, held_out) =
        (train as f64, test as f64, train as f64 * scenario.pruning_share);
    let held_out = if ensemble.out_of_fold.is_some() { train } else { held_out };
    let selection = if held_out > 0.0 { held_out } else { train };

    // The training rows are copied for tuning, for the pool and by its learner.
    let inputs = (3.0 * train + test) * facts.inputs as f64;
    // A pruner may lay the selection rows out anew, and pairs of members have a few matrices.
    let predictions = members * ((train + held_out + test + selection) * outputs + 3.0 * members);
    let sums = match manifest.config.study {
        StudyKind::Decomposition => {
            let sizes = plan.entrants.iter().map(|entrant| entrant.recipe.sizes(&ensemble).len());
            let rows = manifest.rows(scenario.dataset).1 as f64;
            // They are copied as they are stored.
            3.0 * sizes.sum::<usize>() as f64 * rows * (outputs + 2.0)
        }
        _ => 0.0,
    };
    8.0 * (inputs + predictions + sums)
}
