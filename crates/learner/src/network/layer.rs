//! The two matrix products of a layer, on blocks of rows with one row to a lane.

use pulp::Simd;

use super::activation::sigmoid;
use crate::simd::{Lanes, for_each_tile, outlined};

/// Blocks of rows: register `block * width + column` holds one column of one block.
#[derive(Clone, Copy)]
pub(super) struct Blocks<'a, V> {
    pub values: &'a [V],
    pub width: usize,
    pub count: usize,
}

/// The columns of one block that are mostly zero elsewhere, each with its index.
pub(super) type SparseBlock<V> = Vec<(usize, V)>;

/// The units of a tile: its sums for two blocks or two columns must fit in the registers.
const fn widest_tile<S: Simd>() -> usize {
    if S::REGISTER_COUNT >= 32 { 8 } else { 6 }
}

/// A layer's weights, `units` to an input column, and what feeds it.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a, V> {
    pub inputs: Blocks<'a, V>,
    /// One entry a block, or none at all.
    pub sparse: &'a [SparseBlock<V>],
    pub units: usize,
}

/// Writes the units' outputs to the start of each block's `stride` registers in `out`.
#[inline(always)]
pub(super) fn forward<S: Simd, const SIGMOID: bool>(
    simd: S,
    layer: &Layer<Lanes<S>>,
    weights: &[f32],
    out: &mut [Lanes<S>],
    stride: usize,
) {
    let blocks = layer.inputs.count;
    for_each_tile!(layer.units, widest_tile::<S>(), |unit, T| {
        let (weights, out) = (&weights[unit..], &mut out[unit..]);
        outlined(
            simd,
            #[inline(always)]
            move || {
                let layer = &{ *layer };
                for pair in 0..blocks / 2 {
                    forward_tile::<S, T, 2, SIGMOID>(simd, layer, 2 * pair, weights, out, stride);
                }
                if blocks % 2 == 1 {
                    forward_tile::<S, T, 1, SIGMOID>(simd, layer, blocks - 1, weights, out, stride);
                }
            },
        );
    });
}

#[inline(always)]
fn forward_tile<S: Simd, const T: usize, const B: usize, const SIGMOID: bool>(
    simd: S,
    layer: &Layer<Lanes<S>>,
    first: usize,
    weights: &[f32],
    out: &mut [Lanes<S>],
    stride: usize,
) {
    let Blocks { values, width, .. } = layer.inputs;
    let mut blocks = [&values[..width]; B];
    for b in 0..B {
        blocks[b] = &values[(first + b) * width..][..width];
    }
    let mut sums = [[simd.splat_f32s(0.0); T]; B];
    for column in 0..width {
        let weights = &weights[column * layer.units..][..T];
        for t in 0..T {
            let weight = simd.splat_f32s(weights[t]);
            for b in 0..B {
                sums[b][t] = simd.mul_add_e_f32s(blocks[b][column], weight, sums[b][t]);
            }
        }
    }
    for b in 0..B {
        if let Some(sparse) = layer.sparse.get(first + b) {
            for &(column, input) in sparse {
                let weights = &weights[column * layer.units..][..T];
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
            out[t] = if SIGMOID {
                sigmoid(simd, sums[b][t])
            } else {
                sums[b][t]
            };
        }
    }
}

/// Adds input times delta to one register of partial sums for each weight.
#[inline(always)]
pub(super) fn add_gradient<S: Simd>(
    simd: S,
    layer: &Layer<Lanes<S>>,
    deltas: &[Lanes<S>],
    stride: usize,
    partials: &mut [Lanes<S>],
) {
    let width = layer.inputs.width;
    for_each_tile!(layer.units, widest_tile::<S>(), |unit, T| {
        let (deltas, partials) = (&deltas[unit..], &mut partials[unit..]);
        outlined(
            simd,
            #[inline(always)]
            move || {
                let layer = &{ *layer };
                for pair in 0..width / 2 {
                    gradient_tile::<S, T, 2>(simd, layer, 2 * pair, deltas, stride, partials);
                }
                if width % 2 == 1 {
                    gradient_tile::<S, T, 1>(simd, layer, width - 1, deltas, stride, partials);
                }
                for (block, sparse) in layer.sparse.iter().enumerate() {
                    let deltas = &deltas[block * stride..][..T];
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
    layer: &Layer<Lanes<S>>,
    first: usize,
    deltas: &[Lanes<S>],
    stride: usize,
    partials: &mut [Lanes<S>],
) {
    let Blocks {
        values,
        width,
        count,
    } = layer.inputs;
    let mut sums = [[simd.splat_f32s(0.0); T]; C];
    for block in 0..count {
        let inputs = &values[block * width + first..][..C];
        let deltas = &deltas[block * stride..][..T];
        for t in 0..T {
            for c in 0..C {
                sums[c][t] = simd.mul_add_e_f32s(inputs[c], deltas[t], sums[c][t]);
            }
        }
    }
    for c in 0..C {
        let partials = &mut partials[(first + c) * layer.units..][..T];
        for t in 0..T {
            partials[t] = simd.add_f32s(partials[t], sums[c][t]);
        }
    }
}
