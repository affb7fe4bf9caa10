//! One method at work on one fold.

use anyhow::{Context, Result};
use secateur_core::Settings;
use secateur_ensemble::{Outputs, Pipeline};
use secateur_pruning::{Outcome, Problem, Rule, Selection, Task, Voting};

use super::data::Parts;
use super::plan::{Entrant, Plan};
use super::pools::{Members, Pools};
use crate::config::{Ensemble, Recipe, Selector};

/// A method with its members' predictions, from which each kind of study takes its measurements.
pub struct Trial<'a> {
    pub recipe: &'a Recipe,
    pub ensemble: &'a Ensemble,
    pub learner: &'a Settings,
    pub members: &'a Members,
    /// On the rows that members are selected on.
    pub problem: &'a Problem<'a>,
    pub train: &'a Problem<'a>,
    pub test: &'a Problem<'a>,
    pub test_outputs: &'a Outputs<'a>,
    /// For each test row, its position among all the rows that are ever tested.
    pub tested: &'a [usize],
    seed: u64,
}

impl Trial<'_> {
    /// The method's selection for each of `sizes`.
    pub fn select(&self, sizes: &[usize]) -> Result<Vec<Outcome>> {
        match self.recipe.selector {
            Selector::Pruner(ref pruner) => {
                Ok(pruner.prune_sizes(self.problem, sizes, self.seed)?)
            }
            Selector::InOrder(voting) => {
                Ok(sizes.iter().map(|&size| self.first(size, voting).into()).collect())
            }
        }
    }

    fn first(&self, size: usize, voting: Option<Voting>) -> Selection {
        let members = 0..size.min(self.members.pool.len());
        match (&self.members.boosting, self.problem.task()) {
            (Some(boosting), _) => Selection {
                weights: boosting.weights.clone(),
                ..Selection::uniform(members, Rule::WeightedMedian)
            },
            (None, Task::Regression) => Selection::uniform(members, Rule::Sum),
            (None, Task::Classification) => {
                Selection::uniform(members, voting.unwrap_or(Voting::Soft).into())
            }
        }
    }
}

/// Hands `measure` the trial of each entrant, with its index. Each pool is trained and predicts
/// once, and only one pool's predictions are in memory at a time.
pub fn run_trials(
    mut pools: Pools,
    scenario: &super::Scenario,
    ensemble: &Ensemble,
    parts: &Parts,
    entrants: &[&Entrant],
    mut measure: impl FnMut(usize, &Trial) -> Result<()>,
) -> Result<()> {
    let learner = pools.learner()?;
    let builders: Vec<_> =
        entrants.iter().map(|entrant| Plan::builder(scenario, entrant)).collect();
    for (first, &builder) in builders.iter().enumerate() {
        if builders[..first].contains(&builder) {
            continue;
        }
        let context = |entrant: &Entrant| format!("method `{}`", entrant.label);
        let (members, held_out) =
            pools.members(builder, &learner).with_context(|| context(entrants[first]))?;
        let train = parts.train.predict(&members.pool)?;
        let test = parts.test.predict(&members.pool)?;
        let held_out = held_out.as_ref().map(|rows| rows.predict(&members.pool)).transpose()?;
        let (on_train, on_test) = (train.problem(pools.watch)?, test.problem(pools.watch)?);
        let on_held_out = held_out.as_ref().map(|rows| rows.problem(pools.watch)).transpose()?;
        for (index, entrant) in
            entrants.iter().enumerate().filter(|&(index, _)| builders[index] == builder)
        {
            let trial = Trial {
                recipe: &entrant.recipe,
                ensemble,
                learner: &learner.settings,
                members: &members,
                problem: on_held_out.as_ref().unwrap_or(&on_train),
                train: &on_train,
                test: &on_test,
                test_outputs: &test,
                tested: &parts.tested,
                seed: Pipeline::method_seed(pools.seed, entrant.label),
            };
            measure(index, &trial).with_context(|| context(entrant))?;
        }
    }
    Ok(())
}
