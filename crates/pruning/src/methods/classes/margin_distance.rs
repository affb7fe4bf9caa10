//! Margin distance minimisation (Martínez-Muñoz, Hernández-Lobato and Suárez 2009).

use serde::{Deserialize, Serialize};

use crate::pruner::{Pruner, Sizing, largest, order_by, prefixes};
use crate::{Error, Outcome, Problem, Voting};

/// A member's signature is +1 on the rows it gets right and -1 on the others. Adds the member that
/// brings the sum of signatures, over the size of the whole pool, closest to `target` on every row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MarginDistance {
    /// The margin to aim for.
    pub target: Margin,
    /// The vote in prediction.
    pub voting: Voting,
}

/// The margin that [`MarginDistance`] aims for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", expecting = "expected a number or \"moving\"")]
pub enum Margin {
    /// `2 sqrt(2u) / members` at step `u`.
    Moving,
    /// The same at every step, above 0 and at most 1. The default is 0.075.
    #[serde(untagged)]
    Fixed(f64),
}

impl Default for Margin {
    fn default() -> Self {
        Self::Fixed(0.075)
    }
}

impl MarginDistance {
    /// The method `moving-margin`: a moving target and a soft vote.
    pub const MOVING: Self = Self { target: Margin::Moving, voting: Voting::Soft };
}

impl Pruner for MarginDistance {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn check(&self) -> Result<(), Error> {
        match self.target {
            Margin::Fixed(margin) if !(margin > 0.0 && margin <= 1.0) => {
                Err(Error::bad_option("target", format!("{margin} is not above 0 and at most 1")))
            }
            _ => Ok(()),
        }
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let votes = problem.votes()?;
        let (members, rows) = (votes.members(), votes.rows() as f64);
        // With s the sum of the chosen signatures, only c.s - target x members x c.1 in the squared
        // distance depends on the candidate c.
        let mut overlaps = vec![0.0; members];
        let mut step = 0.0_f64;
        let order = order_by(problem, largest(sizes), |last_pick| {
            if let Some(pick) = last_pick {
                for (member, overlap) in overlaps.iter_mut().enumerate() {
                    let differ = votes.errors(member) + votes.errors(pick)
                        - 2 * votes.both_wrong(member, pick);
                    *overlap += rows - 2.0 * differ as f64;
                }
            }
            step += 1.0;
            let aim = match self.target {
                Margin::Fixed(margin) => margin * members as f64,
                Margin::Moving => 2.0 * (2.0 * step).sqrt(),
            };
            (0..members)
                .map(|member| overlaps[member] - aim * (rows - 2.0 * votes.errors(member) as f64))
                .collect()
        })?;
        Ok(prefixes(&order, sizes, self.voting.into()))
    }
}
