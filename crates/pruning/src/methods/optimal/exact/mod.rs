//! The best subset of a given size, with a proof.

mod budget;
mod enumerate;
mod incumbent;
mod node;
mod search;

use serde::{Deserialize, Serialize};

use self::budget::Budget;
use self::search::Search;
use crate::methods::optimal::sdp::check_pool;
use crate::pruner::Pruner;
use crate::{Error, Outcome, Problem};

/// Finds the subset whose average has the lowest squared error, by branch and bound. For classes
/// that is the Brier score of a soft vote.
///
/// At its work limit it returns the best subset found and a lower bound, and says that it has no
/// proof. That subset is never worse than Ordered Aggregation's.
///
/// | Option | Default | Range |
/// |---|---|---|
/// | `max_nodes` | the work of 10,000 nodes of 100 members | at least 1 |
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exact {
    /// The most nodes to visit for each size. By default a node counts by the cube of its free
    /// members, so that the search gives up after a similar time on most pools.
    pub max_nodes: Option<usize>,
}

impl Pruner for Exact {
    fn check(&self) -> Result<(), Error> {
        match self.max_nodes {
            Some(0) => Err(Error::bad_option("max_nodes", "it must be at least 1")),
            _ => Ok(()),
        }
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        check_pool(problem)?;
        let budget = Budget::new(self.max_nodes, problem.members());
        sizes.iter().map(|&size| Search::new(problem, size, budget)?.run()).collect()
    }
}
