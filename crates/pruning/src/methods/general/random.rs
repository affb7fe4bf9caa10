//! A random subset, the baseline that a method must beat to show that it selects at all.

use rand::seq::SliceRandom;
use secateur_core::Seed;
use serde::{Deserialize, Serialize};

use crate::pruner::{Pruner, Sizing, prefixes};
use crate::{Error, Outcome, Problem, Task, Voting};

/// Keeps the first members of a random order, without a look at their predictions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Random {
    /// How classifiers vote. Soft by default.
    pub voting: Voting,
}

impl Default for Random {
    fn default() -> Self {
        Self { voting: Voting::Soft }
    }
}

impl Pruner for Random {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn check_task(&self, task: Task) -> Result<(), Error> {
        self.voting.check_task(task, Voting::Soft)
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], seed: u64) -> Result<Vec<Outcome>, Error> {
        let mut order: Vec<usize> = (0..problem.members()).collect();
        order.shuffle(&mut Seed::new(seed).with("random").rng());
        Ok(prefixes(&order, sizes, self.voting.rule_for(problem.task())))
    }
}
