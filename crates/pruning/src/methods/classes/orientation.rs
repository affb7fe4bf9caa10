//! Orientation ordering (Martínez-Muñoz and Suárez 2006).

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::pruner::{Pruner, Sizing, prefixes};
use crate::{Error, Outcome, Problem, Size, Votes, Voting};

/// A member's signature is +1 on the rows it gets right and -1 on the others. Sorts the members by
/// the angle between their signature and a reference: the part of the all-right signature that is
/// perpendicular to the pool's mean.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Orientation {
    /// `own` keeps the members whose angle is below 90 degrees, and at least one.
    pub size: Size,
    /// The vote in prediction.
    pub voting: Voting,
}

impl Pruner for Orientation {
    fn sizing(&self) -> Sizing {
        self.size.into()
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let votes = problem.votes()?;
        let alignments = alignments(votes);
        let mut order = votes.by_accuracy();
        order.sort_by_key(|&member| Reverse(alignments[member]));
        if self.size == Size::Own {
            order.truncate(alignments.iter().filter(|&&alignment| alignment > 0).count().max(1));
        }
        Ok(prefixes(&order, sizes, self.voting.into()))
    }
}

/// Each signature's product with the reference, times a common factor that keeps it whole.
fn alignments(votes: &Votes) -> Vec<i128> {
    // The sum of all signatures.
    let mut sum = vec![votes.members() as i64; votes.rows()];
    for member in 0..votes.members() {
        votes.wrong_rows(member).for_each(|row| sum[row] -= 2);
    }
    let along_ones: i64 = sum.iter().sum();
    let squared_length: i64 = sum.iter().map(|margin| margin * margin).sum();
    let alignment = |member| {
        let with_ones = votes.rows() as i128 - 2 * votes.errors(member) as i128;
        let with_sum = along_ones - 2 * votes.wrong_rows(member).map(|row| sum[row]).sum::<i64>();
        i128::from(squared_length) * with_ones - i128::from(along_ones) * i128::from(with_sum)
    };
    (0..votes.members()).map(alignment).collect()
}
