//! Kappa pruning (Margineantu and Dietterich 1997).

use secateur_core::simd::vectorised;
use serde::{Deserialize, Serialize};

use crate::pruner::{Pruner, Sizing, prefixes};
use crate::{Error, Outcome, Problem, Votes, Voting};

/// Goes through the pairs of members by increasing Cohen's kappa and adds both of each, the more
/// accurate first.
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
        let counts: Vec<Vec<u64>> =
            (0..votes.members()).map(|member| class_counts(votes, member)).collect();
        // A member enters with the first pair that it is in, so the pairs need no sorting.
        let mut first_pairs = vec![(f64::INFINITY, 0, 0); votes.members()];
        for i in 0..votes.members() {
            problem.checkpoint()?;
            for j in i + 1..votes.members() {
                let pair = (kappa(votes.labels(i), votes.labels(j), &counts[i], &counts[j]), i, j);
                for member in [i, j] {
                    if pair < first_pairs[member] {
                        first_pairs[member] = pair;
                    }
                }
            }
        }
        let mut order = votes.by_accuracy();
        order.sort_by(|&a, &b| {
            first_pairs[a].partial_cmp(&first_pairs[b]).expect("kappa is a number")
        });
        Ok(prefixes(&order, sizes, self.voting.into()))
    }
}

fn class_counts(votes: &Votes, member: usize) -> Vec<u64> {
    let mut counts = vec![0; votes.classes()];
    votes.labels(member).iter().for_each(|&label| counts[usize::from(label)] += 1);
    counts
}

/// Cohen's kappa from whole numbers, so that equal values tie. It is 1 if agreement is certain.
fn kappa(a: &[u16], b: &[u16], a_counts: &[u64], b_counts: &[u64]) -> f64 {
    let rows = a.len() as u64;
    let agreed: u64 = vectorised(
        #[inline(always)]
        || {
            // Counts as narrow as the labels fill the vectors.
            let mut agreed = 0;
            for (a, b) in a.chunks(1 << 15).zip(b.chunks(1 << 15)) {
                agreed += u64::from(
                    a.iter().zip(b).fold(0_u16, |sum, (a, b)| sum.wrapping_add(u16::from(a == b))),
                );
            }
            agreed
        },
    );
    let by_chance: u64 = a_counts.iter().zip(b_counts).map(|(a, b)| a * b).sum();
    if by_chance == rows * rows {
        return 1.0;
    }
    ((agreed * rows) as f64 - by_chance as f64) / (rows * rows - by_chance) as f64
}
