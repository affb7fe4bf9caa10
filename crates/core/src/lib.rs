//! What learning and pruning share: the [`Task`] and its [`Target`], [`Classes`], the [`Metric`],
//! [`Seed`]s, [`split`]s of the rows and the [`Paired`] estimate. It does no I/O.

mod classes;
mod estimate;
pub mod hint;
pub mod maths;
mod metric;
mod seed;
pub mod settings;
pub mod simd;
pub mod split;
mod target;
mod task;
pub mod tree;
mod watch;

pub use classes::{Classes, RepeatedClass};
pub use estimate::{Effect, Mean, Paired};
pub use metric::{Confusion, Constant, Forecast, Metric, MetricError, Scorecard, Scorer};
pub use seed::Seed;
pub use settings::Settings;
pub use target::{Target, Truth};
pub use task::{Guess, Task};
pub use watch::{Cancelled, Watch};

/// The values at the given positions, in that order.
pub fn pick<T: Clone>(values: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| values[position].clone()).collect()
}

/// The candidate with the lowest score, the first of several.
///
/// # Panics
/// If there is no candidate.
pub fn lowest<S: PartialOrd>(scored: impl IntoIterator<Item = (usize, S)>) -> usize {
    let best = scored.into_iter().reduce(|best, next| if next.1 < best.1 { next } else { best });
    best.expect("there is a candidate").0
}
