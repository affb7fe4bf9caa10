//! The passes over the hidden units: their sigmoids on the way forward, and their deltas on the way
//! back. Each block has a line for each of the `units`, and then a line of ones.
//!
//! The products for a lone output are too few to be worth passes of their own, and are taken here.

use pulp::Simd;

use super::activation::{sigmoid, sigmoid_slope};
use super::layer::most_units;
use crate::simd::{Line, for_each_tile, outlined, parts};

/// Replaces the units' sums by their sigmoids. Given the weights of a `lone` output, also writes
/// that output for each block.
#[inline(always)]
pub(super) fn activate<S: Simd>(
    simd: S,
    (hidden, units): (&mut [Line], usize),
    lone: Option<&[f32]>,
    outputs: &mut [Line],
) {
    for_each_tile!(units, most_units::<S>(), |unit, T| outlined(
        simd,
        #[inline(always)]
        || activate_units::<S, T>(simd, (hidden, units), unit, lone, outputs),
    ));
}

#[inline(always)]
fn activate_units<S: Simd, const T: usize>(
    simd: S,
    (hidden, units): (&mut [Line], usize),
    first: usize,
    lone: Option<&[f32]>,
    outputs: &mut [Line],
) {
    let lone = lone.map(|weights| (&weights[first..][..T], weights[units]));
    for (block, output) in hidden.chunks_mut(units + 1).zip(outputs) {
        let lines = &mut block[first..][..T];
        for part in parts(simd) {
            let values = sigmoid(part.load::<T>(lines, 1));
            part.store(lines, 1, values);
            if let Some((weights, bias)) = lone {
                let mut sum = if first == 0 { part.splat(0.0) } else { output.get(part) };
                for (t, &weight) in weights.iter().enumerate() {
                    sum = sum.add_product(values.at(t), part.splat(weight));
                }
                output.set(part, if first + T == units { sum + part.splat(bias) } else { sum });
            }
        }
    }
}

/// Replaces the units' values by their deltas, given those of several `outputs`.
#[inline(always)]
pub(super) fn backward<S: Simd>(
    simd: S,
    (hidden, units): (&mut [Line], usize),
    weights: &[f32],
    (deltas, outputs): (&[Line], usize),
) {
    for_each_tile!(units, most_units::<S>(), |unit, T| outlined(
        simd,
        #[inline(always)]
        || backward_units::<S, T>(simd, (hidden, units), unit, weights, (deltas, outputs)),
    ));
}

#[inline(always)]
fn backward_units<S: Simd, const T: usize>(
    simd: S,
    (hidden, units): (&mut [Line], usize),
    first: usize,
    weights: &[f32],
    (deltas, outputs): (&[Line], usize),
) {
    let mut rows = [&weights[..outputs]; T];
    for (t, row) in rows.iter_mut().enumerate() {
        *row = &weights[(first + t) * outputs..][..outputs];
    }
    for (block, deltas) in deltas.chunks_exact(outputs).enumerate() {
        let lines = &mut hidden[block * (units + 1) + first..][..T];
        for part in parts(simd) {
            let mut sums = deltas[0].get(part).repeat::<T>() * part.splat_each(|t| rows[t][0]);
            for output in 1..outputs {
                let weights = part.splat_each(|t| rows[t][output]);
                sums = sums.add_product(deltas[output].get(part).repeat(), weights);
            }
            part.store(lines, 1, sums * sigmoid_slope(part.load(lines, 1)));
        }
    }
}

/// [`backward`] for a lone output, whose [gradient](super::layer::add_gradient) it adds too.
#[inline(always)]
pub(super) fn backward_lone<S: Simd>(
    simd: S,
    (hidden, units): (&mut [Line], usize),
    weights: &[f32],
    deltas: &[Line],
    (partials, fresh): (&mut [Line], bool),
) {
    for_each_tile!(units, most_units::<S>(), |unit, T| outlined(
        simd,
        #[inline(always)]
        || backward_lone_units::<S, T>(
            simd,
            (hidden, units),
            unit,
            weights,
            deltas,
            (partials, fresh)
        ),
    ));
}

#[inline(always)]
fn backward_lone_units<S: Simd, const T: usize>(
    simd: S,
    (hidden, units): (&mut [Line], usize),
    first: usize,
    weights: &[f32],
    deltas: &[Line],
    (partials, fresh): (&mut [Line], bool),
) {
    for part in parts(simd) {
        let weights = part.splat_each(|t| weights[first + t]);
        let (mut sums, mut for_bias) = (part.splat(0.0).repeat::<T>(), part.splat(0.0));
        for (block, delta) in deltas.iter().enumerate() {
            let lines = &mut hidden[block * (units + 1) + first..][..T];
            let (values, delta) = (part.load(lines, 1), delta.get(part));
            (sums, for_bias) = (sums.add_product(values, delta.repeat()), for_bias + delta);
            part.store(lines, 1, delta.repeat() * weights * sigmoid_slope(values));
        }
        let lines = &mut partials[first..][..T];
        part.store(lines, 1, if fresh { sums } else { part.load(lines, 1) + sums });
        if first == 0 {
            let line = &mut partials[units];
            line.set(part, if fresh { for_bias } else { line.get(part) + for_bias });
        }
    }
}
