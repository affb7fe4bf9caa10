//! The best subset of a given size, with a proof.

mod enumerate;
mod incumbent;
mod node;
mod search;

use serde::{Deserialize, Serialize};

use self::search::Search;
use crate::pruner::Pruner;
use crate::sdp::check_pool;
use crate::{Error, Outcome, Problem};

/// Without `max_nodes`, the search may visit this many nodes of 100 free members, or their worth.
const DEFAULT_NODES: f64 = 10_000.0;

/// Finds the subset whose average has the lowest squared error, by branch and bound.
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
    /// members, so that the search gives up after about the same time on any pool.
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
        let search = |&size: &usize| {
            let mut left = self.max_nodes.map_or(DEFAULT_NODES, |nodes| nodes as f64);
            Search::new(problem, size)?.run(|free| {
                let allowed = left > 0.0;
                left -= self.charge(free);
                allowed
            })
        };
        sizes.iter().map(search).collect()
    }
}

impl Exact {
    /// What a node with this many free members counts towards the limit.
    fn charge(&self, free: usize) -> f64 {
        match self.max_nodes {
            Some(_) => 1.0,
            // Below some 40 members, the time of a node no longer falls with the cube.
            None => (free.max(40) as f64 / 100.0).powi(3),
        }
    }
}
