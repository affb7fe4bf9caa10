//! The matrix products of a layer, on blocks of rows with one row to a lane.

// The tiles index several fixed-size arrays at once, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use pulp::Simd;

use super::activation::sigmoid;
use crate::simd::{Lanes, for_each_tile, outlined, strided};

/// The columns of one block that are mostly zero elsewhere, each with its index.
pub(super) type SparseBlock<V> = Vec<(usize, V)>;

/// A layer's inputs and size. Its weights are `units` to an input column.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a, V> {
    /// Register `block * width + column` holds one column of one block.
    pub dense: &'a [V],
    /// One entry a block, or none at all.
    pub sparse: &'a [SparseBlock<V>],
    pub width: usize,
    pub blocks: usize,
    pub units: usize,
}

/// Whether the sums of `units` units for `count` blocks or columns fit in the registers.
const fn fits<S: Simd>(units: usize, count: usize) -> bool {
    (units + 1) * count < S::REGISTER_COUNT
}

const fn widest_tile<S: Simd>() -> usize {
    if fits::<S>(8, 2) { 8 } else { 6 }
}

/// Runs `$body` on `0..$count` in groups of `$N`: 4 if `$fours`, then 2, then 1.
macro_rules! for_each_group {
    ($count:expr, $fours:expr, |$first:ident, $N:ident| $body:expr) => {{
        let (count, mut $first) = ($count, 0);
        while const { $fours } && $first + 4 <= count {
            const $N: usize = 4;
            $body;
            $first += 4;
        }
        while $first + 2 <= count {
            const $N: usize = 2;
            $body;
            $first += 2;
        }
        if $first < count {
            const $N: usize = 1;
            $body;
        }
    }};
}

/// Writes the units' outputs to the start of each block's `stride` registers in `out`.
#[inline(always)]
pub(super) fn forward<S: Simd, const SIGMOID: bool>(
    simd: S,
    layer: Layer<Lanes<S>>,
    weights: &[f32],
    out: &mut [Lanes<S>],
    stride: usize,
) {
    for_each_tile!(layer.units, widest_tile::<S>(), |unit, T| {
        let (weights, out) = (&weights[unit..], &mut out[unit..]);
        outlined(
            simd,
            #[inline(always)]
            move || {
                for_each_group!(layer.blocks, T <= 3 && fits::<S>(T, 4), |block, B| {
                    forward_tile::<S, T, B, SIGMOID>(simd, layer, block, weights, out, stride)
                });
            },
        );
    });
}

#[inline(always)]
fn forward_tile<S: Simd, const T: usize, const B: usize, const SIGMOID: bool>(
    simd: S,
    layer: Layer<Lanes<S>>,
    first: usize,
    weights: &[f32],
    out: &mut [Lanes<S>],
    stride: usize,
) {
    let Layer { dense, width, units, .. } = layer;
    let mut blocks = [&dense[..width]; B];
    for b in 0..B {
        blocks[b] = &dense[(first + b) * width..][..width];
    }
    let mut sums = [[simd.splat_f32s(0.0); T]; B];
    for (column, weights) in (0..width).zip(strided::<_, T>(weights, units, width)) {
        for t in 0..T {
            let weight = simd.splat_f32s(weights[t]);
            for b in 0..B {
                sums[b][t] = simd.mul_add_e_f32s(blocks[b][column], weight, sums[b][t]);
            }
        }
    }
    if SIGMOID && !layer.sparse.is_empty() {
        for b in 0..B {
            for &(column, input) in &layer.sparse[first + b] {
                let weights = &weights[column * units..][..T];
                for t in 0..T {
                    sums[b][t] =
                        simd.mul_add_e_f32s(input, simd.splat_f32s(weights[t]), sums[b][t]);
                }
            }
        }
    }
    for b in 0..B {
        let out = &mut out[(first + b) * stride..][..T];
        for t in 0..T {
            out[t] = if SIGMOID { sigmoid(simd, sums[b][t]) } else { sums[b][t] };
        }
    }
}

/// Replaces the outputs of `units` sigmoids by their deltas, given those of the layer they feed.
///
/// Each block of `hidden` has one more register, for the bias.
#[inline(always)]
pub(super) fn backward<S: Simd>(
    simd: S,
    hidden: &mut [Lanes<S>],
    units: usize,
    weights: &[f32],
    deltas: &[Lanes<S>],
    outputs: usize,
) {
    for_each_tile!(units, widest_tile::<S>(), |unit, T| {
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
    hidden: &mut [Lanes<S>],
    stride: usize,
    weights: &[f32],
    deltas: &[Lanes<S>],
    outputs: usize,
) {
    let mut rows = [&weights[..outputs]; T];
    for t in 0..T {
        rows[t] = &weights[t * outputs..][..outputs];
    }
    for (block, deltas) in deltas.chunks_exact(outputs).enumerate() {
        let mut sums = [deltas[0]; T];
        for t in 0..T {
            sums[t] = simd.mul_f32s(deltas[0], simd.splat_f32s(rows[t][0]));
        }
        for output in 1..outputs {
            for t in 0..T {
                sums[t] =
                    simd.mul_add_e_f32s(deltas[output], simd.splat_f32s(rows[t][output]), sums[t]);
            }
        }
        let hidden = &mut hidden[block * stride..][..T];
        for t in 0..T {
            let slope = simd.negate_mul_add_e_f32s(hidden[t], hidden[t], hidden[t]);
            hidden[t] = simd.mul_f32s(sums[t], slope);
        }
    }
}

/// Adds input times delta to one register of partial sums for each weight.
#[inline(always)]
pub(super) fn add_gradient<S: Simd>(
    simd: S,
    layer: Layer<Lanes<S>>,
    deltas: &[Lanes<S>],
    stride: usize,
    partials: &mut [Lanes<S>],
) {
    for_each_tile!(layer.units, widest_tile::<S>(), |unit, T| {
        let (deltas, partials) = (&deltas[unit..], &mut partials[unit..]);
        outlined(
            simd,
            #[inline(always)]
            move || {
                for_each_group!(layer.width, fits::<S>(T, 4), |column, C| {
                    gradient_tile::<S, T, C>(simd, layer, column, deltas, stride, partials)
                });
                for (sparse, deltas) in
                    layer.sparse.iter().zip(strided::<_, T>(deltas, stride, layer.blocks))
                {
                    let deltas = *deltas;
                    for &(column, input) in sparse {
                        let partials = &mut partials[column * layer.units..][..T];
                        for t in 0..T {
                            partials[t] = simd.mul_add_e_f32s(input, deltas[t], partials[t]);
                        }
                    }
                }
            },
        );
    });
}

#[inline(always)]
fn gradient_tile<S: Simd, const T: usize, const C: usize>(
    simd: S,
    layer: Layer<Lanes<S>>,
    first: usize,
    deltas: &[Lanes<S>],
    stride: usize,
    partials: &mut [Lanes<S>],
) {
    let Layer { dense, width, blocks, units, .. } = layer;
    let mut sums = [[simd.splat_f32s(0.0); T]; C];
    let inputs = strided::<_, C>(&dense[first..], width, blocks);
    for (inputs, deltas) in inputs.zip(strided::<_, T>(deltas, stride, blocks)) {
        for t in 0..T {
            for c in 0..C {
                sums[c][t] = simd.mul_add_e_f32s(inputs[c], deltas[t], sums[c][t]);
            }
        }
    }
    for c in 0..C {
        let partials = &mut partials[(first + c) * units..][..T];
        for t in 0..T {
            partials[t] = simd.add_f32s(partials[t], sums[c][t]);
        }
    }
}
