//! The best single member, the baseline of every selection.

use serde::{Deserialize, Serialize};

use crate::forward::best_member;
use crate::pruner::{Pruner, Sizing, prefixes};
use crate::{Error, Metric, Outcome, Problem, Rule};

/// Keeps the member with the lowest error, or the best score by a given metric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BestSingle {}

impl Pruner for BestSingle {
    fn sizing(&self) -> Sizing {
        Sizing::Own
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let metric = problem.given_metric().unwrap_or(Metric::plain_error(problem.task()));
        Ok(prefixes(&[best_member(problem, metric)?], sizes, Rule::averaging(problem.task())))
    }
}
