//! What cross-validation says of pruning.

use serde::Serialize;

/// A difference of this many standard errors is more than noise.
const CLEAR: f64 = 2.0;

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
    /// The standard error of the difference between the two, over the rows.
    pub standard_error: f64,
    /// Whether the difference is more than two standard errors, and which way.
    pub effect: Effect,
}

/// What pruning does to the error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// It lowers the error.
    Lower,
    /// The rows cannot tell.
    Unclear,
    /// It raises the error.
    Higher,
}

impl Estimate {
    /// From the two ensembles' losses on the same rows, at least two.
    pub(crate) fn new(pruned: &[f64], full: &[f64], folds: usize) -> Self {
        let rows = full.len() as f64;
        let [error, full_error] = [pruned, full].map(|losses| losses.iter().sum::<f64>() / rows);
        let change = error - full_error;
        let spread = pruned.iter().zip(full).map(|(p, f)| p - f - change).fold(0.0, f64::hypot);
        let standard_error = spread / (rows * (rows - 1.0)).sqrt();
        // The same members in another order differ by rounding, however steadily.
        let noise = (CLEAR * standard_error).max(1e-12 * full_error);
        let effect = match change {
            change if change < -noise => Effect::Lower,
            change if change > noise => Effect::Higher,
            _ => Effect::Unclear,
        };
        Self { folds, error, full_error, standard_error, effect }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standard_error_is_that_of_a_paired_t_test() {
        // R: t.test(c(1, 2, 4, 3), c(2, 5, 5, 7), paired = TRUE)$stderr
        let estimate = Estimate::new(&[1.0, 2.0, 4.0, 3.0], &[2.0, 5.0, 5.0, 7.0], 2);
        assert!((estimate.standard_error - 0.75).abs() < 1e-12);
        assert_eq!(
            (estimate.error, estimate.full_error, estimate.effect),
            (2.5, 4.75, Effect::Lower)
        );
    }
}
