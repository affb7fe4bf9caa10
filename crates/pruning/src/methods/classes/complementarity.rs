//! Complementarity ordering (Martínez-Muñoz and Suárez 2004).

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::combine::tally::Tally;
use crate::problem::votes::count_common;
use crate::pruner::{Pruner, Sizing, largest, order_by, prefixes};
use crate::{Error, Outcome, Problem, Voting};

/// Starts from the most accurate member and adds the one that is right on the most rows that the
/// vote gets wrong. A tied row counts by the share of its tied classes that are wrong.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Complementarity {
    /// The vote, in selection and in prediction.
    pub voting: Voting,
}

impl Pruner for Complementarity {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let votes = problem.votes()?;
        let mut tally = Tally::new(problem, self.voting)?;
        let order = order_by(problem, largest(sizes), |last_pick| {
            // For each cost that rows have, the bitset of those rows.
            let mut wrong = BTreeMap::new();
            if let Some(member) = last_pick {
                tally.push(member);
                for (row, cost) in tally.costs().enumerate().filter(|&(_, cost)| cost > 0) {
                    let rows = wrong.entry(cost).or_insert_with(|| vec![0; votes.right(0).len()]);
                    rows[row / 64] |= 1 << (row % 64);
                }
            }
            let mended = |member| -> u64 {
                let right_among = |rows| count_common(votes.right(member), rows) as u64;
                wrong.iter().map(|(&cost, rows)| u64::from(cost) * right_among(rows)).sum()
            };
            (0..votes.members()).map(|member| Reverse(mended(member))).collect()
        })?;
        Ok(prefixes(&order, sizes, self.voting.into()))
    }
}
