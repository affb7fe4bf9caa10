//! Greedy selection with replacement (Caruana, Niculescu-Mizil, Crew and Ksikes 2004).

mod log_loss;
mod squared;

use serde::{Deserialize, Serialize};

use crate::combine::tally::Tally;
use crate::pruner::{Pruner, Sizing, best_length, largest};
use crate::{Error, Outcome, Problem, Rule, Selection, Task, Voting};
use secateur_core::lowest;

/// For `keep` steps, adds the member that gives the average the lowest loss, even one already in.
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
    /// The task's own error: the squared error, or the share misclassified.
    #[default]
    Error,
    /// Minus the logarithm of the true class's probability, which counts as at least 1e-15.
    LogLoss,
    /// The squared error of the class probabilities.
    Brier,
}

/// The member picked at each step, and the loss after it.
#[derive(Default)]
struct Path {
    picks: Vec<usize>,
    losses: Vec<f64>,
}

impl Path {
    /// Picks the member that would give the lowest of `losses`.
    fn pick(&mut self, losses: &[f64]) -> usize {
        let member = lowest(losses.iter().enumerate());
        self.push(member, losses[member]);
        member
    }

    fn push(&mut self, member: usize, loss: f64) {
        self.picks.push(member);
        self.losses.push(loss);
    }

    fn best_within(&self, steps: usize, members: usize, rule: Rule) -> Selection {
        let picks = &self.picks[..best_length(&self.losses[..steps])];
        let (mut counts, mut members) = (vec![0; members], Vec::new());
        for &member in picks {
            counts[member] += 1;
            if counts[member] == 1 {
                members.push(member);
            }
        }
        let weights =
            members.iter().map(|&member| f64::from(counts[member]) / picks.len() as f64).collect();
        Selection { members, weights, intercept: 0.0, rule }
    }
}

impl Pruner for Greedy {
    fn sizing(&self) -> Sizing {
        Sizing::Steps
    }

    fn check_task(&self, task: Task) -> Result<(), Error> {
        if task == Task::Regression && self.loss != Loss::Error {
            return Err(Error::wrong_task("a loss on probabilities", task));
        }
        Ok(())
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let steps = largest(sizes);
        let (path, rule) = match (problem.task(), self.loss) {
            (Task::Regression, _) => (squared::regression_path(problem, steps)?, Rule::Sum),
            (_, Loss::Error) => (misclassification_path(problem, steps)?, Rule::SoftVote),
            (_, Loss::LogLoss) => (log_loss::path(problem, steps)?, Rule::SoftVote),
            (_, Loss::Brier) => (squared::brier_path(problem, steps)?, Rule::SoftVote),
        };
        Ok(sizes
            .iter()
            .map(|&steps| path.best_within(steps, problem.members(), rule).into())
            .collect())
    }
}

fn misclassification_path(problem: &Problem, steps: usize) -> Result<Path, Error> {
    let mut tally = Tally::new(problem, Voting::Soft)?;
    let mut path = Path::default();
    for _ in 0..steps {
        problem.checkpoint()?;
        let errors: Vec<f64> =
            tally.errors_with_each().into_iter().map(|errors| errors as f64).collect();
        tally.push(path.pick(&errors));
    }
    Ok(path)
}
