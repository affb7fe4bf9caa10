//! Ordered Aggregation (Hernández-Lobato, Martínez-Muñoz and Suárez 2011).

use secateur_core::lowest;
use serde::{Deserialize, Serialize};

use crate::forward::{self, Picks};
use crate::pruner::{Pruner, Sizing, largest, level_ties, prefixes};
use crate::{Error, ErrorMatrix, Metric, Outcome, Problem, Rule};

/// Starts from nothing and adds the unused member that gives the average the lowest squared error,
/// which for classes is the Brier score. Given another metric, it goes by that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ordered {}

impl Pruner for Ordered {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let order = match problem.given_metric().unwrap_or(Metric::squared_error(problem.task())) {
            Metric::Mse | Metric::Rmse | Metric::R2 => {
                order(problem.error_matrix()?, largest(sizes))
            }
            metric => forward::path(problem, metric, largest(sizes), Picks::Once)?.picks,
        };
        Ok(prefixes(&order, sizes, Rule::averaging(problem.task())))
    }
}

/// The first `count` picks, at most all members, in O(count x members).
pub fn order(matrix: &ErrorMatrix, count: usize) -> Vec<usize> {
    let alone = matrix.diagonal();
    // What each member would add to the sum of the chosen block: C_kk + 2 sum_i C_ik.
    let mut costs = alone.clone();
    let pick = |_| {
        level_ties(&mut costs);
        let pick = lowest(costs.iter().zip(&alone).enumerate());
        costs.iter_mut().zip(matrix.row(pick)).for_each(|(cost, entry)| *cost += 2.0 * entry);
        costs[pick] = f64::INFINITY;
        pick
    };
    (0..count.min(matrix.members())).map(pick).collect()
}
