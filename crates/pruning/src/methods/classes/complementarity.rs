//! Complementarity ordering (Martínez-Muñoz and Suárez 2004).

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::combine::tally::Tally;
use crate::problem::votes::{agreement, count_common};
use crate::pruner::{Pruner, Sizing, largest, order_by, prefixes};
use crate::{Error, Outcome, Problem, Voting};

/// Starts from the most accurate member and adds the one that is right on the most rows that the
/// vote gets wrong, the more accurate of several.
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
            let mut wrong = Vec::new();
            if let Some(member) = last_pick {
                tally.push(member);
                wrong.extend(agreement(tally.leaders(), votes.truth()).map(|right| !right));
            }
            let cost =
                |member| (Reverse(count_common(votes.right(member), &wrong)), votes.errors(member));
            (0..votes.members()).map(cost).collect()
        })?;
        Ok(prefixes(&order, sizes, self.voting.into()))
    }
}
