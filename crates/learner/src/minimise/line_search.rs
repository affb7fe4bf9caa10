//! A search for a step that meets Wolfe's conditions, as far as `f32` can tell.

use pulp::Simd;

use super::{Objective, Position, Step};
use crate::simd::{Line, dot, set_sum};

/// The share of the fall that the slope promises which a step must deliver.
const SUFFICIENT_FALL: f64 = 1e-4;
/// The share of the slope that may remain after a step.
const REMAINING_SLOPE: f64 = 0.9;
/// The objective's relative rounding error.
const NOISE: f64 = 4e-7;
const MAX_TRIALS: usize = 30;

#[derive(Clone, Copy)]
struct Probe {
    length: f64,
    value: f64,
    slope: f64,
}

/// Leaves the accepted point in `trial`.
#[inline(always)]
pub(super) fn line_search<'a, S: Simd>(
    simd: S,
    objective: &mut impl Objective,
    here: &'a Position,
    direction: &'a mut [Line],
    trial: &'a mut Position,
    evaluations: &mut usize,
) -> Option<Step<'a>> {
    let slope_before = dot(simd, direction, &here.gradient);
    if !(f32::MIN..0.0).contains(&slope_before) {
        return None;
    }
    let start = Probe { length: 0.0, value: here.value, slope: slope_before.into() };
    let (mut short, mut long) = (start, None);
    // The objective is never negative, so a step that promises to make it so is too long.
    let mut length = if start.value + start.slope < 0.0 { length_to_zero(start) } else { 1.0 };
    let ceiling = start.value * (1.0 + NOISE);
    for _ in 0..MAX_TRIALS {
        set_sum(simd, &mut trial.point, &here.point, length, direction);
        trial.value = objective.evaluate(&trial.point, ceiling, &mut trial.gradient);
        *evaluations += 1;
        let slope_after =
            if trial.value <= ceiling { dot(simd, direction, &trial.gradient) } else { f32::NAN };
        let probe = Probe { length: length.into(), value: trial.value, slope: slope_after.into() };

        let fell = probe.value <= start.value + SUFFICIENT_FALL * probe.length * start.slope;
        // Where rounding hides the fall, the slope still shows it.
        let seems_lower = probe.slope <= -REMAINING_SLOPE * start.slope;
        if (fell || seems_lower) && probe.slope.is_finite() {
            if probe.slope >= REMAINING_SLOPE * start.slope {
                let (slope, curvature) = (slope_before, length * (slope_after - slope_before));
                return Some(Step { from: here, to: trial, direction, length, slope, curvature });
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

/// Out of line, so that the usual first trial does not wait for the slope and a division.
#[cold]
#[inline(never)]
fn length_to_zero(start: Probe) -> f32 {
    (start.value / -start.slope) as f32
}

/// The minimum of the parabola through both probes with the first one's slope, kept off the ends.
#[inline(always)]
fn between(short: Probe, long: Probe) -> f64 {
    let width = long.length - short.length;
    let fall = -short.slope * width;
    let share = fall / (2.0 * (long.value - short.value + fall));
    short.length + width * if share.is_nan() { 0.1 } else { share.clamp(0.1, 0.5) }
}
