//! Why a test cannot be made.

/// Why a test cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two lists that should pair up differ in length.
    #[error("the test needs lists of equal length, but got {0} and {1} scores")]
    Lengths(usize, usize),
    /// A score is NaN or infinite, or the difference of two is.
    #[error("the test needs finite scores, but got {0}")]
    NotFinite(f64),
    /// A score has no logarithm.
    #[error("the log scale needs scores above zero, but got {0}")]
    NotPositive(f64),
    /// There are fewer than two pairs.
    #[error("a t-test needs at least two pairs of scores, but got {0}")]
    TooFewPairs(usize),
    /// There are fewer than two data sets.
    #[error("comparing methods by rank needs at least two data sets, but got {0}")]
    TooFewDatasets(usize),
    /// There are fewer than two methods.
    #[error("comparing methods by rank needs at least two methods, but got {0}")]
    TooFewMethods(usize),
    /// The ratio of test rows to training rows is negative or not finite.
    #[error("the ratio of test rows to training rows must be finite and not negative, but is {0}")]
    Overlap(f64),
    /// A significance level is not between 1e-15 and 1.
    #[error("a significance level must be between 0 and 1, and at least 1e-15, but is {0:?}")]
    Level(f64),
    /// A region of practical equivalence is negative or not finite.
    #[error("a region of practical equivalence must be finite and not negative, but is {0}")]
    Rope(f64),
}
