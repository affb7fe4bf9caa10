//! Reduce-Error pruning (Margineantu and Dietterich 1997).

use serde::{Deserialize, Serialize};

use crate::combine::tally::Tally;
use crate::pruner::{Pruner, Sizing, largest, order_by, prefixes};
use crate::{Error, Outcome, Problem, Voting};

/// Starts from the most accurate member and adds the one that gives the vote the fewest errors.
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
        let order = order(problem, self.voting, largest(sizes))?;
        Ok(prefixes(&order, sizes, self.voting.into()))
    }
}

/// The first `count` picks.
pub(crate) fn order(problem: &Problem, voting: Voting, count: usize) -> Result<Vec<usize>, Error> {
    let mut tally = Tally::new(problem, voting)?;
    order_by(problem, count, |last_pick| {
        if let Some(member) = last_pick {
            tally.push(member);
        }
        tally.errors_with_each()
    })
}
