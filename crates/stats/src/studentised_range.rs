//! The range of independent standard normal draws: the studentised range with infinitely many
//! degrees of freedom.

use std::f64::consts::TAU;

use libm::{exp, expm1, log, log1p};

use crate::special::normal_below;

/// The trapezoid rule converges exponentially on this smooth integrand, so a coarse step will do.
const STEP: f64 = 1.0 / 8.0;
/// The integrand is negligible further than this many steps from where the sum starts.
const REACH: i32 = 14 * 8;
/// The upper tail beyond this range underflows.
const LARGEST: f64 = 64.0;

/// The chance that the range of `draws` values exceeds `range`.
pub(crate) fn upper_tail(range: f64, draws: usize) -> f64 {
    if range == 0.0 {
        return 1.0;
    }
    let others = (draws - 1) as f64;
    // Integrates over the largest value. Taking the tail directly, and not as one minus the rest,
    // keeps the digits of small p-values.
    let integrand = |largest: f64| {
        let below = normal_below(largest);
        let far_below = (normal_below(largest - range) / below).min(1.0);
        let any_far_below = -expm1(others * log1p(-far_below));
        exp(others * log(below) - largest * largest / 2.0) * any_far_below
    };
    // The integrand has one peak, so the sum goes outwards until the terms no longer count.
    let start = (range / 2.0).max(2.0);
    let mut sum = integrand(start);
    for step in [STEP, -STEP] {
        for term in (1..=REACH).map(|i| integrand(start + f64::from(i) * step)) {
            sum += term;
            if term <= f64::EPSILON * sum {
                break;
            }
        }
    }
    let integral = sum * STEP / TAU.sqrt();
    (draws as f64 * integral).min(1.0)
}

/// The range that `draws` values exceed with the chance `level`.
pub(crate) fn critical_range(level: f64, draws: usize) -> f64 {
    let (mut low, mut high) = (0.0, LARGEST);
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = f64::midpoint(low, high);
        if upper_tail(middle, draws) > level {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}
