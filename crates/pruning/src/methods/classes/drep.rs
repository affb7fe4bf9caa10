//! Diversity Regularized Ensemble Pruning (Li, Yu and Zhou 2012).

use serde::{Deserialize, Serialize};

use crate::combine::tally::{Tally, WRONG, leaders};
use crate::pruner::{Pruner, Sizing, largest, order_by, prefixes};
use crate::{Error, Outcome, Problem, Votes, Voting};

/// Starts from the most accurate member. Of the `share` of the unused members that agree least with
/// the vote, it adds the one that gives the vote the fewest errors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Drep {
    /// The paper's rho: above 0 and at most 1, and 0.25 by default. At 1 this is Reduce-Error.
    pub share: f64,
    /// The vote, in selection and in prediction.
    pub voting: Voting,
}

impl Default for Drep {
    fn default() -> Self {
        Self { share: 0.25, voting: Voting::Hard }
    }
}

impl Pruner for Drep {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn check(&self) -> Result<(), Error> {
        if self.share > 0.0 && self.share <= 1.0 {
            return Ok(());
        }
        Err(Error::bad_option("share", format!("{} is not above 0 and at most 1", self.share)))
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let votes = problem.votes()?;
        let (mut tally, mut unused) = (Tally::new(problem, self.voting)?, votes.by_accuracy());
        let order = order_by(problem, largest(sizes), |last_pick| {
            let Some(pick) = last_pick else {
                return tally.errors_with_each();
            };
            tally.push(pick);
            unused.retain(|&member| member != pick);
            let (mut errors, shares) = (tally.errors_with_each(), leader_shares(&tally, votes));
            let mut by_agreement = unused.clone();
            by_agreement.sort_by_cached_key(|&member| {
                let rows = votes.labels(member).iter().zip(shares.chunks_exact(votes.classes()));
                rows.map(|(&label, shares)| u64::from(shares[usize::from(label)])).sum::<u64>()
            });
            let admitted = (self.share * unused.len() as f64).ceil() as usize;
            by_agreement[admitted..].iter().for_each(|&member| errors[member] = f64::INFINITY);
            errors
        })?;
        Ok(prefixes(&order, sizes, self.voting.into()))
    }
}

/// Rows x classes: how far a label agrees with the vote. Tied leaders share a row.
fn leader_shares(tally: &Tally, votes: &Votes) -> Vec<u32> {
    let mut shares = vec![0; votes.rows() * votes.classes()];
    for (shares, (_, totals)) in shares.chunks_exact_mut(votes.classes()).zip(tally.by_row()) {
        let leaders = leaders(totals);
        let share = WRONG / leaders.clone().count() as u32;
        leaders.for_each(|class| shares[class] = share);
    }
    shares
}
