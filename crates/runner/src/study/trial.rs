//! One method at work on one fold.

use anyhow::{Context, Result};
use secateur_ensemble::Pipeline;
use secateur_pruning::{Outcome, Problem, Rule, Selection, Task, Voting};

use super::exchange::Returned;
use super::fold::Fold;
use super::plan::Entrant;
use super::pools::TunedLearners;
use super::predicted::PredictedFold;
use crate::config::{Ensemble, Recipe, Selector};

/// A method with its members' predictions, from which each kind of study takes its measurements.
pub struct Trial<'a> {
    pub fold: &'a Fold<'a>,
    pub recipe: &'a Recipe,
    pub ensemble: Ensemble,
    pub tuned: &'a TunedLearners,
    pub predicted: &'a PredictedFold,
    /// On the rows that members are selected on.
    pub problem: &'a Problem<'a>,
    pub train: &'a Problem<'a>,
    pub test: &'a Problem<'a>,
    label: &'a str,
    returned: &'a Returned,
}

impl Trial<'_> {
    /// The method's selection for each of `sizes`.
    pub fn select(&self, sizes: &[usize]) -> Result<Vec<Outcome>> {
        self.select_on(self.problem, sizes)
    }

    /// The same on a copy of [`Self::problem`].
    pub fn select_on(&self, problem: &Problem, sizes: &[usize]) -> Result<Vec<Outcome>> {
        let Fold { plan, scenario, position, .. } = *self.fold;
        match self.recipe.selector {
            Selector::Pruner(ref pruner) => {
                let seed = Pipeline::method_seed(plan.fold_seed(scenario, position), self.label);
                Ok(pruner.prune_sizes(problem, sizes, seed)?)
            }
            Selector::InOrder(voting) => {
                Ok(sizes.iter().map(|&size| self.first(size, voting).into()).collect())
            }
            Selector::External { voting, .. } => {
                let pool = plan.pool_name(scenario, position);
                Ok(vec![self.returned.selection(self.label, &pool, self.rule(voting))?.into()])
            }
        }
    }

    fn first(&self, size: usize, voting: Option<Voting>) -> Selection {
        let members = 0..size.min(self.problem.members());
        match &self.predicted.training.boosting {
            Some(boosting) => Selection {
                weights: boosting.weights[members.clone()].to_vec(),
                ..Selection::uniform(members, Rule::WeightedMedian)
            },
            None => Selection::uniform(members, self.rule(voting)),
        }
    }

    fn rule(&self, voting: Option<Voting>) -> Rule {
        match self.problem.task() {
            Task::Regression => Rule::Sum,
            Task::Classification => voting.unwrap_or(Voting::Soft).into(),
        }
    }
}

/// Hands `measure` the trial of each entrant, with its index. Each pool predicts once, and only
/// one pool's predictions are in memory at a time.
pub fn run_trials(
    fold: &Fold,
    entrants: &[&Entrant],
    returned: &Returned,
    mut measure: impl FnMut(usize, &Trial) -> Result<()>,
) -> Result<()> {
    let Fold { plan, scenario, watch, .. } = *fold;
    let tuned = fold.tune()?;
    let builders = Vec::from_iter(entrants.iter().map(|entrant| plan.builder(scenario, entrant)));
    for (first, &builder) in builders.iter().enumerate() {
        if builders[..first].contains(&builder) {
            continue;
        }
        let context = |entrant: &Entrant| format!("method `{}`", entrant.label);
        let predicted = fold.predict(builder, &tuned).with_context(|| context(entrants[first]))?;
        let metric = plan.selection_metric(scenario);
        let train = predicted.train.problem(watch)?.scored_by(metric)?;
        let test = predicted.test.problem(watch)?;
        let held_out = match &predicted.held_out {
            Some(rows) => Some(rows.problem(watch)?.scored_by(metric)?),
            None => None,
        };
        for (index, entrant) in
            entrants.iter().enumerate().filter(|&(index, _)| builders[index] == builder)
        {
            let trial = Trial {
                fold,
                recipe: &entrant.recipe,
                ensemble: plan.manifest.ensemble(scenario),
                tuned: &tuned,
                predicted: &predicted,
                problem: held_out.as_ref().unwrap_or(&train),
                train: &train,
                test: &test,
                label: entrant.label,
                returned,
            };
            measure(index, &trial).with_context(|| context(entrant))?;
        }
    }
    Ok(())
}
