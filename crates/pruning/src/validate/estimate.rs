//! What cross-validation says of pruning.

use secateur_core::{Effect, Paired};
use serde::{Serialize, Serializer};

/// How a whole [`Procedure`](crate::Procedure) does on rows that it did not see.
///
/// It holds only if no member was trained on the problem's rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The number of folds.
    pub folds: usize,
    /// The pruned ensemble's mean squared error or error rate, whatever the metric.
    pub error: f64,
    /// That of all members on the same rows.
    pub full_error: f64,
    /// The standard error of the difference between the two, over the rows or groups.
    pub standard_error: f64,
    /// Whether the difference is more than two standard errors, and which way.
    pub effect: Effect,
    /// The pruned ensemble's score by the problem's metric.
    pub score: f64,
    /// All members, equally weighted under the same rule.
    pub full: Rival,
    /// The best constant, found in each fold from the other rows.
    pub constant: Rival,
    /// The best single member, chosen in each fold from the other rows.
    pub best_single: Rival,
}

/// What could be used in place of the pruned ensemble, scored on the same rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rival {
    /// Its score by the problem's metric.
    pub score: f64,
    /// The standard error of the difference from the pruned ensemble's.
    pub standard_error: f64,
    /// What the pruned ensemble does to its loss. In JSON it is the `verdict` on the pruned
    /// ensemble: `better`, `unclear` or `worse`.
    #[serde(rename = "verdict", serialize_with = "as_verdict")]
    pub effect: Effect,
}

impl Estimate {
    /// From the pruned ensemble's plain error beside that of all members, and its score beside those
    /// of all members, the constant and the best single member.
    pub(crate) fn new(folds: usize, errors: Paired, scores: [Paired; 3]) -> Self {
        let [full, constant, best_single] =
            scores.map(|Paired { rival, change, effect, .. }| Rival {
                score: rival.value,
                standard_error: change.standard_error,
                effect,
            });
        Self {
            folds,
            error: errors.own.value,
            full_error: errors.rival.value,
            standard_error: errors.change.standard_error,
            effect: errors.effect,
            score: scores[0].own.value,
            full,
            constant,
            best_single,
        }
    }
}

fn as_verdict<S: Serializer>(effect: &Effect, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match effect {
        Effect::Lower => "better",
        Effect::Unclear => "unclear",
        Effect::Higher => "worse",
    })
}
