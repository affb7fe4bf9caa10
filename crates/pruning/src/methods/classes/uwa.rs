//! Uncertainty Weighted Accuracy (Partalas, Tsoumakas and Vlahavas 2010).

use serde::{Deserialize, Serialize};

use crate::combine::tally::{Tally, WRONG, prefix_errors};
use crate::pruner::{Pruner, Sizing, best_length, largest, order_by, prefixes};
use crate::{Error, Outcome, Problem, Size, Voting};

/// Starts from the most accurate member and adds the one with the highest weighted accuracy. A row
/// that the vote gets right weighs as the share of voters who are wrong, and the reverse. A
/// tied row is partly the one and partly the other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Uwa {
    /// `own` keeps the shortest prefix with the fewest errors.
    pub size: Size,
    /// The vote, in selection and in prediction.
    pub voting: Voting,
}

impl Pruner for Uwa {
    fn sizing(&self) -> Sizing {
        self.size.into()
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let votes = problem.votes()?;
        let mut tally = Tally::new(problem, self.voting)?;
        let (mut voters, mut wrong_voters) = (0, vec![0_u64; votes.rows()]);
        let mut weights = vec![1; votes.rows()];
        let order = order_by(problem, largest(sizes), |last_pick| {
            if let Some(member) = last_pick {
                tally.push(member);
                voters += 1;
                votes.wrong_rows(member).for_each(|row| wrong_voters[row] += 1);
                let rows = weights.iter_mut().zip(&wrong_voters).zip(tally.costs().map(u64::from));
                for ((weight, &wrong), cost) in rows {
                    *weight = (u64::from(WRONG) - cost) * wrong + cost * (voters - wrong);
                }
            }
            let weight_lost =
                |member| votes.wrong_rows(member).map(|row| weights[row]).sum::<u64>();
            (0..votes.members()).map(weight_lost).collect()
        })?;
        let mut sizes = sizes.to_vec();
        if self.size == Size::Own {
            let errors = prefix_errors(problem, self.voting, &order)?;
            sizes.iter_mut().for_each(|size| *size = best_length(&errors[..*size]));
        }
        Ok(prefixes(&order, &sizes, self.voting.into()))
    }
}
