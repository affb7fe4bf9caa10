//! Kappa pruning (Margineantu and Dietterich 1997).

use serde::{Deserialize, Serialize};

use crate::diversity::Kappas;
use crate::pruner::{Pruner, Sizing, prefixes};
use crate::{Error, Outcome, Problem, Voting};

/// Goes through the pairs of members by increasing Cohen's kappa and adds both of each, the more
/// accurate first. Of equal pairs, the one with fewer errors goes first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kappa {
    /// The vote in prediction.
    pub voting: Voting,
}

impl Pruner for Kappa {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let votes = problem.votes()?;
        let (kappas, ranked) = (Kappas::new(votes), votes.by_accuracy());
        // A member enters with the first pair that it is in, so the pairs need no sorting.
        let mut first_pairs = vec![(f64::INFINITY, 0, 0, 0); votes.members()];
        for (rank, &i) in ranked.iter().enumerate() {
            problem.checkpoint()?;
            for (other_rank, &j) in ranked.iter().enumerate().skip(rank + 1) {
                let errors = votes.errors(i) + votes.errors(j);
                let pair = (kappas.between(i, j), errors, rank, other_rank);
                for member in [i, j] {
                    if pair < first_pairs[member] {
                        first_pairs[member] = pair;
                    }
                }
            }
        }
        let mut order = ranked;
        order.sort_by(|&a, &b| {
            first_pairs[a].partial_cmp(&first_pairs[b]).expect("kappa is a number")
        });
        Ok(prefixes(&order, sizes, self.voting.into()))
    }
}
