//! The matrix products of a layer, on blocks of rows with one row to a lane.

// The tiles index several fixed-size arrays at once, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use pulp::Simd;

use crate::simd::{Line, Part, for_each_tile, outlined, parts, strided};

/// A layer's inputs and size. Its weights are `units` to an input column.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    /// Line `block * width + column` holds one column of one block.
    pub inputs: &'a [Line],
    pub width: usize,
    pub blocks: usize,
    pub units: usize,
}

/// The most units in a tile. Without vectors, tiles would only lengthen the build.
pub(super) const fn most_units<S: Simd>() -> usize {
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

/// Writes the units' sums to the start of each block's `stride` lines in `out`.
#[inline(always)]
pub(super) fn forward<S: Simd>(
    simd: S,
    layer: &Layer,
    weights: &[f32],
    (out, stride): (&mut [Line], usize),
) {
    for_each_tile!(layer.units, most_units::<S>(), |unit, T| outlined(
        simd,
        #[inline(always)]
        || forward_units::<S, T>(simd, *layer, &weights[unit..], (&mut out[unit..], stride)),
    ));
}

#[inline(always)]
fn forward_units<S: Simd, const T: usize>(
    simd: S,
    layer: Layer,
    weights: &[f32],
    (out, stride): (&mut [Line], usize),
) {
    for_each_tile!(layer.blocks, most_beside::<S>(T), |block, B| {
        for part in parts(simd) {
            forward_tile::<S, T, B>(part, layer, block, weights, (out, stride));
        }
    });
}

#[inline(always)]
fn forward_tile<S: Simd, const T: usize, const B: usize>(
    part: Part<S>,
    layer: Layer,
    first: usize,
    weights: &[f32],
    (out, stride): (&mut [Line], usize),
) {
    let Layer { inputs, width, units, .. } = layer;
    let mut blocks = [&inputs[..width]; B];
    for b in 0..B {
        blocks[b] = &inputs[(first + b) * width..][..width];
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
    for b in 0..B {
        let out = &mut out[(first + b) * stride..][..T];
        for t in 0..T {
            out[t].set(part, sums[b][t]);
        }
    }
}

/// Adds input times delta to one line of partial sums for each weight. If `fresh`, they are written
/// over instead.
#[inline(always)]
pub(super) fn add_gradient<S: Simd>(
    simd: S,
    layer: &Layer,
    (deltas, stride): (&[Line], usize),
    partials: &mut [Line],
    fresh: bool,
) {
    for_each_tile!(layer.units, most_units::<S>(), |unit, T| outlined(
        simd,
        #[inline(always)]
        || gradient_units::<S, T>(
            simd,
            *layer,
            (&deltas[unit..], stride),
            &mut partials[unit..],
            fresh
        ),
    ));
}

#[inline(always)]
fn gradient_units<S: Simd, const T: usize>(
    simd: S,
    layer: Layer,
    deltas: (&[Line], usize),
    partials: &mut [Line],
    fresh: bool,
) {
    for_each_tile!(layer.width, most_beside::<S>(T), |column, C| {
        for part in parts(simd) {
            gradient_tile::<S, T, C>(part, layer, column, deltas, partials, fresh);
        }
    });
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
    let Layer { inputs, width, blocks, units } = layer;
    let mut sums = [[part.splat(0.0); T]; C];
    let inputs = strided::<_, C>(&inputs[first..], width, blocks);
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
