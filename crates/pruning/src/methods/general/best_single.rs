//! The best single member, the baseline of every selection.

use serde::{Deserialize, Serialize};

use crate::pruner::{Pruner, Sizing, prefixes};
use crate::{Error, Outcome, Problem, Rule, Task};
use secateur_core::lowest;

/// Keeps the member with the lowest error.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BestSingle {}

impl Pruner for BestSingle {
    fn sizing(&self) -> Sizing {
        Sizing::Own
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let best = lowest(problem.member_errors().iter().enumerate());
        let rule = match problem.task() {
            Task::Regression => Rule::Sum,
            Task::Classification => Rule::SoftVote,
        };
        Ok(prefixes(&[best], sizes, rule))
    }
}
