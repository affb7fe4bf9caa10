//! Decision trees: alone, in forests, and boosted.
//!
//! The inputs are cut into [`bins`] once. One [`grow`]er then makes every tree, and asks a search for
//! each split: that of [`cart`] for trees that stand alone, and that of [`boosting`] for a booster's.

mod bins;
mod boosting;
mod cart;
mod grow;
pub(crate) mod packed;
mod sum;
mod walk;

pub(crate) use bins::Binnings;
pub use boosting::{Boosters, BoostingParams};
pub(crate) use cart::Trees;
pub use cart::{ExtraTreesParams, ForestParams, TreeParams};

use crate::Error;
use crate::error::require;

fn require_share(name: &'static str, share: f64) -> Result<(), Error> {
    require(share > 0.0 && share <= 1.0, name, share, "above 0 and at most 1")
}

/// A share of `all` things: at least one, if there are any.
fn share_of(all: usize, share: f64) -> usize {
    ((all as f64 * share).round() as usize).max(1).min(all)
}

/// A random position below `count`. It is the same on 32-bit platforms, unlike a range of `usize`.
fn below(count: usize, rng: &mut impl rand::RngCore) -> usize {
    ((u64::from(rng.next_u32()) * count as u64) >> 32) as usize
}

/// One step of a shuffle: swaps a random item of `items[at..]` into `at`, and returns it.
fn draw_next<T: Copy>(items: &mut [T], at: usize, rng: &mut impl rand::RngCore) -> T {
    items.swap(at, at + below(items.len() - at, rng));
    items[at]
}

/// Moves `count` random items to the front, and returns them.
fn draw<'a, T: Copy>(
    items: &'a mut [T],
    count: usize,
    rng: &mut impl rand::RngCore,
) -> &'a mut [T] {
    (0..count).for_each(|at| _ = draw_next(items, at, rng));
    &mut items[..count]
}

/// `value` with `bits` binary places below the first digit of `unit`. Such numbers store briefly.
fn rounded(value: f64, unit: f64, bits: i32) -> f64 {
    let step = libm::scalbn(1.0, libm::ilogb(unit).saturating_sub(bits));
    let rounded = (value / step).round() * step;
    if rounded.is_finite() { rounded } else { value }
}
