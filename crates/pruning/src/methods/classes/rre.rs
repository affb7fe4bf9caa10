//! Reverse Reduce-Error pruning (Dai, Zhang and Liu 2015).

use std::cmp::Reverse;

use secateur_core::lowest;
use serde::{Deserialize, Serialize};

use super::reduce_error;
use crate::combine::tally::prefix_errors;
use crate::pruner::{Pruner, Sizing, best_length, largest};
use crate::{Error, Outcome, Problem, Selection, Size, Voting};

/// Takes the best prefix of the Reduce-Error order, and subtracts the votes of the least accurate
/// member outside it, which is listed last with a negative weight.
///
/// The options switch off each of its three differences from Reduce-Error, and choose among the
/// readings that the paper's text allows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rre {
    /// `own` (the default): the prefix with the fewest errors, short enough that the
    /// subtracted member fits under the cap. `keep`: the first `keep` members, and that one besides.
    pub size: Size,
    /// The vote in prediction. Soft by default.
    pub voting: Voting,
    /// Whether to subtract the worst member. On by default.
    pub subtract: bool,
    /// The vote while ordering and choosing the prefix. Hard by default.
    pub ordering: Voting,
    /// Which of several equally good prefixes is kept. The shortest by default.
    pub prefix: Prefix,
    /// Whether to subtract from a single member too. Off by default: one vote less another leaves
    /// none, and the prediction is then close to a coin toss.
    pub subtract_from_one: bool,
}

/// One of several prefixes with equally few errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Prefix {
    /// The one with the fewest members.
    Shortest,
    /// The one with the most.
    Longest,
}

impl Default for Rre {
    fn default() -> Self {
        Self {
            size: Size::Own,
            voting: Voting::Soft,
            subtract: true,
            ordering: Voting::Hard,
            prefix: Prefix::Shortest,
            subtract_from_one: false,
        }
    }
}

impl Pruner for Rre {
    fn sizing(&self) -> Sizing {
        match self.size {
            Size::Keep if self.subtract => Sizing::Given,
            size => size.into(),
        }
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let votes = problem.votes()?;
        let order = reduce_error::order(problem, self.ordering, largest(sizes))?;
        let errors = prefix_errors(problem, self.ordering, &order)?;
        let select = |&keep: &usize| {
            let capped = self.size == Size::Own && keep < votes.members();
            let subtract = self.subtract && !(capped && keep == 1);
            let errors = &errors[..keep - usize::from(capped && subtract)];
            let length = match (self.size, self.prefix) {
                (Size::Own, Prefix::Shortest) => best_length(errors),
                (Size::Own, Prefix::Longest) => 1 + lowest(errors.iter().enumerate().rev()),
                (Size::Keep, _) => keep,
            };
            let mut selection =
                Selection::uniform(order[..length].iter().copied(), self.voting.into());
            if subtract && length < votes.members() && (length > 1 || self.subtract_from_one) {
                let outside =
                    (0..votes.members()).filter(|member| !selection.members.contains(member));
                let worst = lowest(outside.map(|member| (member, Reverse(votes.errors(member)))));
                selection.members.push(worst);
                selection.weights.push(-selection.weights[0]);
            }
            selection.into()
        };
        Ok(sizes.iter().map(select).collect())
    }
}
