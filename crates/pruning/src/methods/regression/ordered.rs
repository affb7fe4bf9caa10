//! Ordered Aggregation (Hernández-Lobato, Martínez-Muñoz and Suárez 2011).

use serde::{Deserialize, Serialize};

use crate::pruner::{Pruner, Sizing, largest, prefixes};
use crate::{Error, ErrorMatrix, Outcome, Problem, Rule};
use secateur_core::lowest;

/// Starts from nothing and adds the unused member that gives the average the lowest squared error.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ordered {}

impl Pruner for Ordered {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let order = order(problem.error_matrix()?, largest(sizes));
        Ok(prefixes(&order, sizes, Rule::averaging(problem.task())))
    }
}

/// The first `count` picks, at most all members, in O(count x members).
pub fn order(matrix: &ErrorMatrix, count: usize) -> Vec<usize> {
    // What each member would add to the sum of the chosen block: C_kk + 2 sum_i C_ik.
    let mut costs = matrix.diagonal();
    let pick = |_| {
        let pick = lowest(costs.iter().enumerate());
        costs.iter_mut().zip(matrix.row(pick)).for_each(|(cost, entry)| *cost += 2.0 * entry);
        costs[pick] = f64::INFINITY;
        pick
    };
    (0..count.min(matrix.members())).map(pick).collect()
}
