//! Reduce-Error pruning with backfitting (Margineantu and Dietterich 1997).

use std::collections::BTreeMap;

use secateur_core::lowest;
use serde::{Deserialize, Serialize};

use crate::combine::tally::Tally;
use crate::pruner::{Pruner, largest};
use crate::{Error, Outcome, Problem, Selection, Voting};

/// The most sweeps after one addition, as in the paper.
const MAX_SWEEPS: usize = 100;
/// Beyond this size, sweeps follow each growth by a tenth, and the last addition. After every one
/// they would take a time that grows with the cube of the pool.
const ALWAYS_SWEPT: usize = 100;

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
        let mut subset = Seats {
            problem,
            tally: Tally::new(problem, self.voting)?,
            chosen: Vec::new(),
            unused: (0..problem.members()).collect(),
        };
        let mut selections = BTreeMap::new();
        let mut next_sweep = 1;
        for size in 1..=largest(sizes) {
            subset.grow()?;
            let is_due = size == next_sweep;
            if is_due {
                subset.backfit()?;
                next_sweep += if size < ALWAYS_SWEPT { 1 } else { size / 10 };
            }
            if sizes.contains(&size) {
                // A copy, so that asking for one size does not change the larger ones.
                let mut result = subset.clone();
                if !is_due {
                    result.backfit()?;
                }
                selections.insert(size, Selection::uniform(result.chosen, self.voting.into()));
            }
        }
        Ok(sizes.iter().map(|size| selections[size].clone().into()).collect())
    }
}

#[derive(Clone)]
struct Seats<'a, 'p> {
    problem: &'a Problem<'p>,
    tally: Tally<'a>,
    chosen: Vec<usize>,
    unused: Vec<usize>,
}

impl Seats<'_, '_> {
    fn grow(&mut self) -> Result<(), Error> {
        self.problem.checkpoint()?;
        let best = self.best_unused(&self.tally.errors_with_each());
        let member = self.take(best);
        self.chosen.push(member);
        Ok(())
    }

    /// An exchange can turn only the rows that are within two votes of a tie. They get fewer as the
    /// subset grows, and the seats are tried on those alone.
    fn backfit(&mut self) -> Result<(), Error> {
        let size = self.chosen.len();
        let mut close = self.tally.within_an_exchange();
        // The sweeps are over once every seat has been tried since the last change.
        let mut settled = 1;
        for seat in (0..size).cycle().take(MAX_SWEEPS * size) {
            if settled == size || self.unused.is_empty() || close.errors() == 0.0 {
                break;
            }
            self.problem.checkpoint()?;
            let holder = self.chosen[seat];
            close.remove(holder);
            let errors = close.errors_with_each();
            let best = self.best_unused(&errors);
            if errors[self.unused[best]] < errors[holder] {
                self.chosen[seat] = self.take(best);
                self.tally.remove(holder);
                self.unused.push(holder);
                (close, settled) = (self.tally.within_an_exchange(), 1);
            } else {
                close.push(holder);
                settled += 1;
            }
        }
        Ok(())
    }

    /// The place in `unused` of the member with the fewest `errors`, the more accurate of several.
    fn best_unused(&self, errors: &[f64]) -> usize {
        let merit =
            |&member: &usize| (errors[member], self.problem.member_errors()[member], member);
        lowest(self.unused.iter().map(merit).enumerate())
    }

    /// Lets the member at this place in `unused` vote.
    fn take(&mut self, place: usize) -> usize {
        let member = self.unused.swap_remove(place);
        self.tally.push(member);
        member
    }
}
