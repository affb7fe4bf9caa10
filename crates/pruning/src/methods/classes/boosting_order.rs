//! Boosting-based ordering (Martínez-Muñoz and Suárez 2007).

use serde::{Deserialize, Serialize};

use crate::pruner::{Pruner, Sizing, largest, level_ties, order_by, prefixes};
use crate::{Error, Outcome, Problem, Votes, Voting};

/// One half, with room for rounding: the twin of the last pick has an error of exactly one half.
const CHANCE: f64 = 0.5 + 1e-9;

/// Adds the member with the lowest weighted error, then moves half of the weight to the rows that
/// it gets wrong. If every unused member is worse than chance, the weights start afresh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BoostingOrder {
    /// The vote in prediction, which is unweighted.
    pub voting: Voting,
}

impl Pruner for BoostingOrder {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let votes = problem.votes()?;
        let even = 1.0 / votes.rows() as f64;
        let mut weights = vec![even; votes.rows()];
        let mut used = vec![false; votes.members()];
        let order = order_by(problem, largest(sizes), |last_pick| {
            if let Some(member) = last_pick {
                used[member] = true;
                reweight(votes, member, &mut weights);
            }
            let errors = |weights: &[f64]| -> Vec<f64> {
                let error = |member| {
                    if used[member] {
                        f64::INFINITY
                    } else {
                        weighted_error(votes, member, weights)
                    }
                };
                let mut errors: Vec<f64> = (0..votes.members()).map(error).collect();
                level_ties(&mut errors);
                errors
            };
            let current = errors(&weights);
            if current.iter().any(|&error| error <= CHANCE) {
                return current;
            }
            weights.fill(even);
            errors(&weights)
        })?;
        Ok(prefixes(&order, sizes, self.voting.into()))
    }
}

fn weighted_error(votes: &Votes, member: usize, weights: &[f64]) -> f64 {
    votes.wrong_rows(member).map(|row| weights[row]).sum()
}

fn reweight(votes: &Votes, member: usize, weights: &mut [f64]) {
    let error = weighted_error(votes, member, weights);
    if error > 0.0 && error <= CHANCE {
        for ((weight, label), truth) in
            weights.iter_mut().zip(votes.labels(member)).zip(votes.truth())
        {
            *weight /= 2.0 * if label == truth { 1.0 - error } else { error };
        }
    }
}
