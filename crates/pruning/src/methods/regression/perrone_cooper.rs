//! The selection of Perrone and Cooper (1993).

use secateur_core::simd::add_scaled;
use serde::{Deserialize, Serialize};

use crate::pruner::{Pruner, Sizing, largest, prefixes};
use crate::{Error, Outcome, Problem, Rule};

/// A fall in the error by less than this share is rounding, as when a member's twin is added.
const LEAST_GAIN: f64 = 1e-12;

/// Takes the most accurate member, then again and again the most accurate one that lowers the
/// error of the average, until none does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PerroneCooper {
    /// Whether a rejected member is tried again after each addition, as by default. Otherwise there
    /// is a single pass.
    pub retry: bool,
}

impl Default for PerroneCooper {
    fn default() -> Self {
        Self { retry: true }
    }
}

impl Pruner for PerroneCooper {
    fn sizing(&self) -> Sizing {
        Sizing::Own
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let matrix = problem.error_matrix()?;
        // What each member would add to `total`, the sum of the chosen block of the matrix.
        let mut costs = matrix.diagonal();
        let mut total = 0.0;
        let mut unused: Vec<usize> = (0..matrix.members()).collect();
        unused.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));

        let mut order = Vec::new();
        let mut next = Some(0);
        while let Some(place) = next.filter(|_| order.len() < largest(sizes)) {
            let member = unused.remove(place);
            if !self.retry {
                unused.drain(..place);
            }
            order.push(member);
            total += costs[member];
            add_scaled(&mut costs, 2.0, matrix.row(member));
            let size = order.len() as f64;
            let break_even = (2.0 * size + 1.0) * total / (size * size);
            next =
                unused.iter().position(|&member| costs[member] < break_even * (1.0 - LEAST_GAIN));
        }
        Ok(prefixes(&order, sizes, Rule::Sum))
    }
}
