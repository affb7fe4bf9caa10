//! A search for a step that meets Wolfe's conditions, as far as `f32` can tell.

use pulp::Simd;

use super::{Objective, Position, knob};
use crate::simd::{Lanes, dot, set_sum};

/// The share of the fall that the slope promises which a step must deliver.
const SUFFICIENT_FALL: f64 = 1e-4;
/// The objective's relative rounding error.
const NOISE: f64 = 4e-7;
const MAX_TRIALS: usize = 40;

#[derive(Clone, Copy)]
struct Probe {
    length: f64,
    value: f64,
    slope: f64,
}

/// Leaves the accepted point in `trial`, and returns the step's length and the slope there.
#[inline(always)]
pub(super) fn line_search<S: Simd>(
    simd: S,
    objective: &mut impl Objective<S>,
    here: &Position<Lanes<S>>,
    direction: &[Lanes<S>],
    slope: f32,
    first_length: f32,
    trial: &mut Position<Lanes<S>>,
    evaluations: &mut usize,
) -> Option<(f32, f32)> {
    if !(slope < 0.0) {
        return None;
    }
    let start = Probe {
        length: 0.0,
        value: here.value,
        slope: slope.into(),
    };
    let (mut short, mut long) = (start, None);
    let mut length = first_length;
    for _ in 0..MAX_TRIALS {
        set_sum(simd, &mut trial.point, &here.point, length, direction);
        trial.value = objective.evaluate(&trial.point, &mut trial.gradient);
        *evaluations += 1;
        let new_slope = dot(simd, direction, &trial.gradient);
        let probe = Probe {
            length: length.into(),
            value: trial.value,
            slope: new_slope.into(),
        };

        let fell = probe.value <= start.value + SUFFICIENT_FALL * probe.length * start.slope;
        // Where rounding hides the fall, the slope still shows it.
        let seems_lower =
            probe.value <= start.value * (1.0 + NOISE) && probe.slope <= -0.9 * start.slope;
        if (fell || seems_lower) && probe.slope.is_finite() {
            if probe.slope >= f64::from(knob(6)) * start.slope {
                return Some((length, new_slope));
            }
            short = probe;
        } else {
            long = Some(probe);
        }
        length = match long {
            None => 4.0 * length,
            Some(long) if long.length - short.length < 0.01 * long.length => return None,
            Some(long) => between(short, long) as f32,
        };
    }
    None
}

/// The minimum of the parabola through both probes with the first one's slope, kept off the ends.
#[inline(always)]
fn between(short: Probe, long: Probe) -> f64 {
    let width = long.length - short.length;
    let fall = -short.slope * width;
    let share = fall / (2.0 * (long.value - short.value + fall));
    // `max` also replaces the NaN of an overflow.
    short.length + width * share.max(0.1).min(0.5)
}
