//! The range of independent standard normal draws: the studentised range with infinitely many
//! degrees of freedom.

use std::f64::consts::{SQRT_2, TAU};

use statrs::function::erf::erfc;

/// The trapezoid rule converges exponentially on this smooth integrand, so a coarse step will do.
const STEP: f64 = 1.0 / 16.0;
/// The integrand is negligible further than this from half the range.
const REACH: i32 = 12 * 16;
/// The upper tail beyond this range underflows.
const LARGEST: f64 = 64.0;

fn normal_below(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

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
        let any_far_below = -(others * (-far_below).ln_1p()).exp_m1();
        (-largest * largest / 2.0).exp() * below.powf(others) * any_far_below
    };
    let points = (-REACH..=REACH).map(|i| range / 2.0 + f64::from(i) * STEP);
    let integral = points.map(integrand).sum::<f64>() * STEP / TAU.sqrt();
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
