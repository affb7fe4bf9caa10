//! Paired and rank tests for comparing learning methods.
//!
//! | Question | Use |
//! |---|---|
//! | Do two methods differ over the folds of one data set? | [`Differences::corrected_t`] |
//! | ... over independent draws? | [`Differences::paired_t`] |
//! | ... over several data sets? | [`Differences::wilcoxon`], and [`holm`] for many pairs |
//! | Do several methods differ over several data sets? | [`Ranking`] |
//! | By how much do two methods differ? | [`TTest::interval`], [`Differences::shift_interval`] |
//! | Are they as good as equal, on one data set or on several? | [`TTest::odds`], [`SignedRank`] |
//!
//! All p-values are two-sided. Scores that differ only by floating-point rounding count as equal,
//! and no result depends on the scores' unit, on the processor or on the number of threads.
//!
//! ```
//! use secateur_stats::{Differences, Scale};
//!
//! let pruned = [0.21, 10.8, 3772.0, 6.3, 0.011, 48.0];
//! let bagging = [0.25, 11.3, 4651.0, 6.5, 0.015, 61.0];
//! let test = Differences::new(&pruned, &bagging, Scale::Log)?.wilcoxon();
//! assert_eq!(test.p, 1.0 / 32.0);
//! # Ok::<(), secateur_stats::Error>(())
//! ```

mod bayes;
mod differences;
mod error;
mod holm;
mod level;
mod ranking;
mod special;
mod student;
mod studentised_range;
mod summary;
mod ties;
mod wilcoxon;

pub use bayes::{Odds, Rope, SignedRank};
pub use differences::{Differences, Scale};
pub use error::Error;
pub use holm::holm;
pub use level::{Alpha, Interval};
pub use ranking::{Ranking, Test};
pub use student::TTest;
pub use summary::{geometric_mean, mean, median};
pub use wilcoxon::Wilcoxon;
