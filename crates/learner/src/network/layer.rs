//! The matrix products of a layer, on blocks of rows with one row to a lane.

// The tiles index several fixed-size arrays at once, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use pulp::Simd;

use super::activation::sigmoid;
use crate::simd::{Line, Part, for_each_tile, outlined, parts, strided};

/// The columns of one block that are mostly zero elsewhere, each with its index.
pub(super) type SparseBlock = Vec<(usize, Line)>;

/// A layer's inputs and size. Its weights are `units` to an input column.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    /// Line `block * width + column` holds one column of one block.
    pub dense: &'a [Line],
    /// One entry a block, or none at all.
    pub sparse: &'a [SparseBlock],
    pub width: usize,
    pub blocks: usize,
    pub units: usize,
}

/// The most units in a tile. Without vectors, tiles would only lengthen the build.
const fn most_units<S: Simd>() -> usize {
    match (S::F32_LANES, S::REGISTER_COUNT) {
        (1, _) => 1,
        (_, 32..) => 10,
        _ => 6,
    }
}

/// The most blocks or columns whose sums for so many units fit in the registers, up to four.
const fn most_beside<S: Simd>(units: usize) -> usize {
    let fit = (S::REGISTER_COUNT - 1) / (units + 1);
    if fit < 4 { fit } else { 4 }
}

/// Writes the units' outputs to the start of each block's `stride` lines in `out`.
#[inline(always)]
pub(super) fn forward<S: Simd, const SIGMOID: bool>(
    simd: S,
    layer: &Layer,
    weights: &[f32],
    out: &mut [Line],
    stride: usize,
) {
    for_each_tile!(layer.units, most_units::<S>(), |unit, T| {
        let (weights, out) = (&weights[unit..], &mut out[unit..]);
        outlined(
            simd,
            #[inline(always)]
            move || forward_units::<S, T, SIGMOID>(simd, *layer, weights, out, stride),
        );
    });
}

#[inline(always)]
fn forward_units<S: Simd, const T: usize, const SIGMOID: bool>(
    simd: S,
    layer: Layer,
    weights: &[f32],
    out: &mut [Line],
    stride: usize,
) {
    for_each_tile!(layer.blocks, most_beside::<S>(T), |block, B| {
        for part in parts(simd) {
            forward_tile::<S, T, B, SIGMOID>(part, layer, block, weights, out, stride);
        }
    });
}

#[inline(always)]
fn forward_tile<S: Simd, const T: usize, const B: usize, const SIGMOID: bool>(
    part: Part<S>,
    layer: Layer,
    first: usize,
    weights: &[f32],
    out: &mut [Line],
    stride: usize,
) {
    let Layer { dense, width, units, .. } = layer;
    let mut blocks = [&dense[..width]; B];
    for b in 0..B {
        blocks[b] = &dense[(first + b) * width..][..width];
    }
    let mut sums = [[part.splat(0.0); T]; B];
    for (column, weights) in (0..width).zip(strided::<_, T>(weights, units, width)) {
        for t in 0..T {
            let weight = part.splat(weights[t]);
            for b in 0..B {
                sums[b][t] = sums[b][t].add_product(blocks[b][column].get(part), weight);
            }
        }
    }
    if SIGMOID && !layer.sparse.is_empty() {
        for b in 0..B {
            for (column, input) in &layer.sparse[first + b] {
                let weights = &weights[column * units..][..T];
                for t in 0..T {
                    sums[b][t] = sums[b][t].add_product(input.get(part), part.splat(weights[t]));
                }
            }
        }
    }
    for b in 0..B {
        let out = &mut out[(first + b) * stride..][..T];
        for t in 0..T {
            out[t].set(part, if SIGMOID { sigmoid(sums[b][t]) } else { sums[b][t] });
        }
    }
}

/// Replaces the outputs of `units` sigmoids by their deltas, given those of the layer they feed.
///
/// Each block of `hidden` has one more line, for the bias.
#[inline(always)]
pub(super) fn backward<S: Simd>(
    simd: S,
    hidden: &mut [Line],
    units: usize,
    weights: &[f32],
    deltas: &[Line],
    outputs: usize,
) {
    for_each_tile!(units, most_units::<S>(), |unit, T| {
        let (hidden, weights) = (&mut hidden[unit..], &weights[unit * outputs..][..T * outputs]);
        outlined(
            simd,
            #[inline(always)]
            move || {
                // The literal 1 lets the compiler drop the loop over outputs in the commonest case.
                match outputs {
                    1 => backward_tile::<S, T>(simd, hidden, units + 1, weights, deltas, 1),
                    _ => backward_tile::<S, T>(simd, hidden, units + 1, weights, deltas, outputs),
                }
            },
        );
    });
}

#[inline(always)]
fn backward_tile<S: Simd, const T: usize>(
    simd: S,
    hidden: &mut [Line],
    stride: usize,
    weights: &[f32],
    deltas: &[Line],
    outputs: usize,
) {
    let mut rows = [&weights[..outputs]; T];
    for t in 0..T {
        rows[t] = &weights[t * outputs..][..outputs];
    }
    for (block, deltas) in deltas.chunks_exact(outputs).enumerate() {
        let hidden = &mut hidden[block * stride..][..T];
        for part in parts(simd) {
            let mut sums = [deltas[0].get(part); T];
            for t in 0..T {
                sums[t] = sums[t] * part.splat(rows[t][0]);
            }
            for output in 1..outputs {
                for t in 0..T {
                    let weight = part.splat(rows[t][output]);
                    sums[t] = sums[t].add_product(deltas[output].get(part), weight);
                }
            }
            for t in 0..T {
                let unit = hidden[t].get(part);
                hidden[t].set(part, sums[t] * unit.sub_product(unit, unit));
            }
        }
    }
}

/// Adds input times delta to one line of partial sums for each weight. If `fresh`, those of the
/// dense columns are written over instead.
#[inline(always)]
pub(super) fn add_gradient<S: Simd>(
    simd: S,
    layer: &Layer,
    (deltas, stride): (&[Line], usize),
    partials: &mut [Line],
    fresh: bool,
) {
    for_each_tile!(layer.units, most_units::<S>(), |unit, T| {
        let (deltas, partials) = (&deltas[unit..], &mut partials[unit..]);
        outlined(
            simd,
            #[inline(always)]
            move || gradient_units::<S, T>(simd, *layer, (deltas, stride), partials, fresh),
        );
    });
}

#[inline(always)]
fn gradient_units<S: Simd, const T: usize>(
    simd: S,
    layer: Layer,
    (deltas, stride): (&[Line], usize),
    partials: &mut [Line],
    fresh: bool,
) {
    for_each_tile!(layer.width, most_beside::<S>(T), |column, C| {
        for part in parts(simd) {
            gradient_tile::<S, T, C>(part, layer, column, (deltas, stride), partials, fresh);
        }
    });
    for (sparse, deltas) in layer.sparse.iter().zip(strided::<_, T>(deltas, stride, layer.blocks)) {
        for (column, input) in sparse {
            let partials = &mut partials[column * layer.units..][..T];
            for part in parts(simd) {
                let input = input.get(part);
                for t in 0..T {
                    partials[t]
                        .set(part, partials[t].get(part).add_product(input, deltas[t].get(part)));
                }
            }
        }
    }
}

#[inline(always)]
fn gradient_tile<S: Simd, const T: usize, const C: usize>(
    part: Part<S>,
    layer: Layer,
    first: usize,
    (deltas, stride): (&[Line], usize),
    partials: &mut [Line],
    fresh: bool,
) {
    let Layer { dense, width, blocks, units, .. } = layer;
    let mut sums = [[part.splat(0.0); T]; C];
    let inputs = strided::<_, C>(&dense[first..], width, blocks);
    for (inputs, deltas) in inputs.zip(strided::<_, T>(deltas, stride, blocks)) {
        for t in 0..T {
            for c in 0..C {
                sums[c][t] = sums[c][t].add_product(inputs[c].get(part), deltas[t].get(part));
            }
        }
    }
    for c in 0..C {
        let partials = &mut partials[(first + c) * units..][..T];
        for t in 0..T {
            partials[t]
                .set(part, if fresh { sums[c][t] } else { partials[t].get(part) + sums[c][t] });
        }
    }
}
