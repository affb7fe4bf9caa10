//! What a method implements, what it returns, and the steps that many share.

use secateur_core::lowest;
use serde::{Deserialize, Serialize};

use crate::{Error, Problem, Rule, Selection, Task};

/// A selection, and what the method can say of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The members chosen.
    pub selection: Selection,
    /// No plain average of that many members has a lower squared error on the problem's rows: mean
    /// squared error, or Brier score.
    pub lower_bound: Option<f64>,
    /// Whether the selection is proved the best of its size, from methods that can prove it.
    pub proved_optimal: Option<bool>,
    /// Whether a search ended before its work limit, from methods that have one.
    pub search_finished: Option<bool>,
}

impl From<Selection> for Outcome {
    fn from(selection: Selection) -> Self {
        Self { selection, lower_bound: None, proved_optimal: None, search_finished: None }
    }
}

/// Who sets the size: the `size` option of the methods whose papers have a rule for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Size {
    /// The caller, by `keep`.
    #[default]
    Keep,
    /// The method's own rule, with `keep` as a cap.
    Own,
}

impl From<Size> for Sizing {
    fn from(size: Size) -> Self {
        match size {
            Size::Keep => Self::Prefix,
            Size::Own => Self::Own,
        }
    }
}

/// What `keep` means to a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizing {
    /// The number of members.
    Given,
    /// The number of members, which are the first of one order for all sizes.
    Prefix,
    /// A cap on the size, which the method sets itself.
    Own,
    /// A number of picks, which may exceed the pool since a member can be picked again.
    Steps,
}

/// A method's options, and its work.
///
/// A [`MethodInfo`](crate::MethodInfo) gives it a name. The [`Method`](crate::Method) that follows
/// runs the checks, and checks the sizes, before it prunes.
pub trait Pruner: Send + Sync {
    /// What `keep` means to it.
    fn sizing(&self) -> Sizing {
        Sizing::Given
    }

    /// Refuses options out of range.
    fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Refuses options that do not suit one of the method's tasks.
    fn check_task(&self, _task: Task) -> Result<(), Error> {
        Ok(())
    }

    /// One outcome for each of `sizes`, which is not empty and may be in any order.
    fn prune(&self, problem: &Problem, sizes: &[usize], seed: u64) -> Result<Vec<Outcome>, Error>;
}

/// The largest of `sizes`: how far a nested method must order the pool.
pub fn largest(sizes: &[usize]) -> usize {
    sizes.iter().copied().max().unwrap_or(0)
}

/// The outcomes of a nested method: the first members of `order`, equally weighted.
pub fn prefixes(order: &[usize], sizes: &[usize], rule: Rule) -> Vec<Outcome> {
    let prefix = |&size: &usize| Selection::uniform(order.iter().copied().take(size), rule).into();
    sizes.iter().map(prefix).collect()
}

/// The greedy loop of the ordering methods: `count` times, picks the unused member of lowest cost,
/// the more accurate of several.
///
/// `costs` is told the last pick, if any, and gives every member's cost as the next one.
pub fn order_by<S: PartialOrd>(
    problem: &Problem,
    count: usize,
    mut costs: impl FnMut(Option<usize>) -> Vec<S>,
) -> Result<Vec<usize>, Error> {
    let mut order = Vec::with_capacity(count);
    let mut used = vec![false; problem.members()];
    while order.len() < count {
        problem.checkpoint()?;
        let costs = costs(order.last().copied());
        let merits = costs.into_iter().zip(problem.member_errors()).enumerate();
        let pick = lowest(merits.filter(|&(member, _)| !used[member]));
        used[pick] = true;
        order.push(pick);
    }
    Ok(order)
}

/// Makes the costs that differ from the lowest only by rounding equal to it.
pub(crate) fn level_ties(costs: &mut [f64]) {
    let least =
        costs.iter().fold(f64::INFINITY, |least, &cost| if cost < least { cost } else { least });
    let level = least + 1e-14 * least.abs();
    costs.iter_mut().for_each(|cost| *cost = if *cost <= level { least } else { *cost });
}

/// The length of the shortest prefix with the lowest of `errors`, which start at length 1.
pub fn best_length<S: PartialOrd>(errors: &[S]) -> usize {
    1 + lowest(errors.iter().enumerate())
}
