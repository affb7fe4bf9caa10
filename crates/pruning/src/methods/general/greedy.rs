//! Greedy selection with replacement (Caruana, Niculescu-Mizil, Crew and Ksikes 2004).

use serde::{Deserialize, Serialize};

use crate::forward::{self, Picks};
use crate::pruner::{Pruner, Sizing, best_length, largest};
use crate::{Error, Metric, Outcome, Problem, Rule, Selection, Task, Votes};

/// For `keep` steps, adds the member that gives the average the best score, even one already in.
/// Returns the best prefix, with each member weighted by its share of the picks. Classifiers vote
/// softly.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Greedy {
    /// The loss to lower.
    pub loss: Loss,
}

/// What [`Greedy`] lowers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// The loss of the [problem's metric](Problem::metric).
    #[default]
    Metric,
    /// The task's [plain error](Metric::plain_error).
    Error,
    /// [`Metric::LogLoss`].
    LogLoss,
    /// [`Metric::Brier`].
    Brier,
}

impl Pruner for Greedy {
    fn sizing(&self) -> Sizing {
        Sizing::Steps
    }

    fn check_task(&self, task: Task) -> Result<(), Error> {
        if task == Task::Regression && matches!(self.loss, Loss::LogLoss | Loss::Brier) {
            return Err(Error::wrong_task("a loss on probabilities", task));
        }
        Ok(())
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let path = forward::path(problem, self.metric(problem), largest(sizes), Picks::Repeatedly)?;
        let best_within = |&steps: &usize| {
            by_share(&path.picks[..best_length(&path.losses[..steps])], problem).into()
        };
        Ok(sizes.iter().map(best_within).collect())
    }
}

impl Greedy {
    fn metric(&self, problem: &Problem) -> Metric {
        let metric = match self.loss {
            Loss::Metric => problem.metric(),
            Loss::Error => Metric::plain_error(problem.task()),
            Loss::LogLoss => Metric::LogLoss,
            Loss::Brier => Metric::Brier,
        };
        // By the winner of a vote on bare labels, the best member would be picked twice and could
        // then never be outvoted. The shares of the vote do show what another member adds.
        let bare_labels = problem.votes().is_ok_and(Votes::are_certain);
        if bare_labels && !metric.reads_probabilities() { Metric::Brier } else { metric }
    }
}

fn by_share(picks: &[usize], problem: &Problem) -> Selection {
    let (mut counts, mut members) = (vec![0; problem.members()], Vec::new());
    for &member in picks {
        counts[member] += 1;
        if counts[member] == 1 {
            members.push(member);
        }
    }
    let weights =
        members.iter().map(|&member| f64::from(counts[member]) / picks.len() as f64).collect();
    Selection { members, weights, intercept: 0.0, rule: Rule::averaging(problem.task()) }
}
