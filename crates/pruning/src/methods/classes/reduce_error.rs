//! Reduce-Error pruning (Margineantu and Dietterich 1997).

use serde::{Deserialize, Serialize};

use crate::combine::tally::Tally;
use crate::forward::{self, Picks};
use crate::pruner::{Pruner, Sizing, largest, order_by, prefixes};
use crate::{Error, Metric, Outcome, Problem, Voting};

/// Starts from the most accurate member and adds the one that gives the vote the fewest errors.
/// Given another metric, it goes by that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReduceError {
    /// The vote, in selection and in prediction.
    pub voting: Voting,
}

impl Pruner for ReduceError {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let count = largest(sizes);
        let by = |metric, problem: &Problem| forward::path(problem, metric, count, Picks::Once);
        let order = match (problem.given_metric(), self.voting) {
            (None | Some(Metric::Error), _) => order(problem, self.voting, count)?,
            (Some(metric), Voting::Soft) => by(metric, problem)?.picks,
            (Some(metric), Voting::Hard) => problem.on_labels(|labels| by(metric, labels))?.picks,
        };
        Ok(prefixes(&order, sizes, self.voting.into()))
    }
}

/// The first `count` picks by the error rate.
pub(crate) fn order(problem: &Problem, voting: Voting, count: usize) -> Result<Vec<usize>, Error> {
    let mut tally = Tally::new(problem, voting)?;
    order_by(problem, count, |last_pick| {
        if let Some(member) = last_pick {
            tally.push(member);
        }
        tally.errors_with_each()
    })
}
