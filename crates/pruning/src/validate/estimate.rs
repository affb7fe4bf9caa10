//! What cross-validation says of pruning.

use secateur_core::{Effect, Paired};
use serde::Serialize;

/// The error of a whole [`Procedure`](crate::Procedure) on rows that it did not see.
///
/// It holds only if no member was trained on the problem's rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The number of folds.
    pub folds: usize,
    /// The error of the pruned ensemble.
    pub error: f64,
    /// The error of all members on the same rows.
    pub full_error: f64,
    /// The standard error of the difference between the two, over the rows or groups.
    pub standard_error: f64,
    /// Whether the difference is more than two standard errors, and which way.
    pub effect: Effect,
}

impl Estimate {
    /// From the pruned ensemble's losses, paired with those of all members.
    pub(crate) fn new(Paired { own, rival, change, effect }: Paired, folds: usize) -> Self {
        let standard_error = change.standard_error;
        Self { folds, error: own.value, full_error: rival.value, standard_error, effect }
    }
}
