//! Reduce-Error pruning with backfitting (Margineantu and Dietterich 1997).

use serde::{Deserialize, Serialize};

use crate::combine::tally::Tally;
use crate::pruner::{Pruner, largest};
use crate::{Error, Outcome, Problem, Selection, Voting};
use secateur_core::lowest;

/// The most sweeps after one addition, as in the paper.
const MAX_SWEEPS: usize = 100;

/// After each Reduce-Error addition, visits the chosen members in turn and puts the best unused one
/// in a member's place if that lowers the error, until a sweep changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReduceErrorBackfit {
    /// The vote, in selection and in prediction.
    pub voting: Voting,
}

impl Pruner for ReduceErrorBackfit {
    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let mut subsets = Vec::new();
        let mut chosen = Vec::new();
        while chosen.len() < largest(sizes) {
            let last_seat = chosen.len();
            chosen.push(self.best_for(problem, &chosen, last_seat)?);
            // The sweeps are over once every seat has been tried since the last change.
            let mut settled = 1;
            for seat in (0..chosen.len()).cycle().take(MAX_SWEEPS * chosen.len()) {
                if settled == chosen.len() {
                    break;
                }
                let best = self.best_for(problem, &chosen, seat)?;
                settled = if best == chosen[seat] { settled + 1 } else { 1 };
                chosen[seat] = best;
            }
            subsets.push(chosen.clone());
        }
        let outcome =
            |size: &usize| Selection::uniform(subsets[size - 1].clone(), self.voting.into()).into();
        Ok(sizes.iter().map(outcome).collect())
    }
}

impl ReduceErrorBackfit {
    /// The best member for one seat, which may be a new one. Its holder wins a tie.
    fn best_for(&self, problem: &Problem, chosen: &[usize], seat: usize) -> Result<usize, Error> {
        problem.checkpoint()?;
        let mut others = Tally::new(problem, self.voting)?;
        let mut used = vec![false; problem.members()];
        for (its_seat, &member) in chosen.iter().enumerate() {
            used[member] = true;
            if its_seat != seat {
                others.add(member, its_seat);
            }
        }
        let errors = others.errors_with_each_in(seat);
        let candidates = chosen
            .get(seat)
            .copied()
            .into_iter()
            .chain((0..used.len()).filter(|&member| !used[member]));
        Ok(lowest(candidates.map(|member| (member, errors[member]))))
    }
}
