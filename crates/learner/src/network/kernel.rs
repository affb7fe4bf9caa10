//! A network's outputs, objective and gradient on a batch. Nothing here allocates after `new`.

use std::ops::Range;

use pulp::Simd;

use super::design::Batch;
use super::layer::{Layer, add_gradient, backward, forward};
use super::loss::{cross_entropy, softmax, squared_error};
use super::shape::Shape;
use crate::minimise::Objective;
use crate::simd::{Lanes, add_scaled, for_each_tile, lane_sums, outlined, registers, scalars};

/// Blocks that go forward and back together, few enough to stay in the cache in between.
const CHUNK: usize = 32;

pub(super) struct Kernel<'a, S: Simd> {
    simd: S,
    pub batch: Batch<Lanes<S>>,
    shape: Shape,
    decay: f32,
    /// The centring of each sparse column, which the batch leaves out.
    offsets: &'a [f32],
    /// The hidden weights with that centring moved into the biases.
    shifted: Vec<f32>,
    /// For each block of a chunk, the hidden units (later their deltas) and a register of ones.
    hidden: Vec<Lanes<S>>,
    /// For each block of a chunk, the outputs (later their deltas).
    outputs: Vec<Lanes<S>>,
    /// For each weight, its gradient's terms by lane. All zero between evaluations.
    partials: Vec<Lanes<S>>,
}

impl<'a, S: Simd> Kernel<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        batch: Batch<Lanes<S>>,
        shape: Shape,
        decay: f32,
        offsets: &'a [f32],
    ) -> Self {
        let chunk = batch.blocks.min(CHUNK);
        let trains = !batch.counts.is_empty();
        Kernel {
            simd,
            batch,
            shape,
            decay,
            offsets,
            shifted: vec![0.0; if offsets.is_empty() { 0 } else { shape.hidden_weights() }],
            hidden: vec![simd.splat_f32s(1.0); chunk * (shape.hidden + 1)],
            outputs: registers::<S>(chunk * shape.outputs()),
            partials: registers::<S>(if trains {
                shape.weights().next_multiple_of(S::F32_LANES)
            } else {
                0
            }),
        }
    }

    /// Writes each block's outputs: values, or probabilities for classes.
    #[inline(always)]
    pub fn predict(&mut self, weights: &[f32], out: &mut [Lanes<S>]) {
        let outputs = self.shape.outputs();
        self.shift(weights);
        for (chunk, out) in out.chunks_mut(CHUNK * outputs).enumerate() {
            self.forward(weights, &self.blocks_of(chunk));
            out.copy_from_slice(&self.outputs[..out.len()]);
            if self.shape.classes.is_some() {
                for block in out.chunks_exact_mut(outputs) {
                    softmax(self.simd, block);
                }
            }
        }
    }

    #[inline(always)]
    fn blocks_of(&self, chunk: usize) -> Range<usize> {
        chunk * CHUNK..self.batch.blocks.min((chunk + 1) * CHUNK)
    }

    fn shift(&mut self, weights: &[f32]) {
        if self.offsets.is_empty() {
            return;
        }
        let (units, width) = (self.shape.hidden, self.batch.width);
        self.shifted.copy_from_slice(&weights[..self.shape.hidden_weights()]);
        let (dense, sparse) = self.shifted.split_at_mut(width * units);
        for_each_tile!(units, 8, |unit, T| {
            let mut sums = [0.0; T];
            for (column, offset) in self.offsets.iter().enumerate() {
                let weights = &sparse[column * units + unit..][..T];
                for t in 0..T {
                    sums[t] += offset * weights[t];
                }
            }
            let biases = &mut dense[(width - 1) * units + unit..][..T];
            for t in 0..T {
                biases[t] += sums[t];
            }
        });
    }

    /// A sparse weight also moves its unit's bias, through the centring.
    #[inline(always)]
    fn unshift_partials(&mut self) {
        let (units, width) = (self.shape.hidden, self.batch.width);
        let (dense, sparse) = self.partials.split_at_mut(width * units);
        let biases = &dense[(width - 1) * units..];
        for (column, &offset) in self.offsets.iter().enumerate() {
            add_scaled(self.simd, &mut sparse[column * units..][..units], offset, biases);
        }
    }

    #[inline(always)]
    fn forward(&mut self, weights: &[f32], blocks: &Range<usize>) {
        let (units, outputs) = (self.shape.hidden, self.shape.outputs());
        let (hidden_weights, output_weights) = weights.split_at(self.shape.hidden_weights());
        let hidden_weights = if self.offsets.is_empty() { hidden_weights } else { &self.shifted };
        let first = hidden_layer(&self.batch, blocks, units);
        forward::<S, true>(self.simd, first, hidden_weights, &mut self.hidden, units + 1);
        let second = output_layer(&self.hidden, blocks, units, outputs);
        forward::<S, false>(self.simd, second, output_weights, &mut self.outputs, outputs);
    }

    /// Takes one chunk forward and back, adds to the partial sums, and returns its loss.
    #[inline(always)]
    fn pass(&mut self, weights: &[f32], blocks: &Range<usize>) -> f32 {
        let (simd, units, outputs) = (self.simd, self.shape.hidden, self.shape.outputs());
        self.forward(weights, blocks);

        let deltas = &mut self.outputs[..blocks.len() * outputs];
        let targets = &self.batch.targets[blocks.start * outputs..blocks.end * outputs];
        let counts = &self.batch.counts[blocks.clone()];
        let loss = match self.shape.classes {
            None => squared_error(simd, deltas, targets, counts),
            Some(_) => cross_entropy(simd, deltas, targets, counts, outputs),
        };

        let (hidden_partials, output_partials) =
            self.partials.split_at_mut(self.shape.hidden_weights());
        let second = output_layer(&self.hidden, blocks, units, outputs);
        add_gradient(simd, second, deltas, outputs, output_partials);

        let output_weights = &weights[self.shape.hidden_weights()..];
        backward(simd, &mut self.hidden, units, output_weights, deltas, outputs);
        let first = hidden_layer(&self.batch, blocks, units);
        add_gradient(simd, first, &self.hidden, units + 1, hidden_partials);
        loss
    }
}

impl<S: Simd> Objective<S> for Kernel<'_, S> {
    #[inline(always)]
    fn evaluate(&mut self, point: &[Lanes<S>], gradient: &mut [Lanes<S>]) -> f64 {
        outlined(
            self.simd,
            #[inline(always)]
            || self.value_and_gradient(point, gradient),
        )
    }
}

impl<S: Simd> Kernel<'_, S> {
    #[inline(always)]
    fn value_and_gradient(&mut self, point: &[Lanes<S>], gradient: &mut [Lanes<S>]) -> f64 {
        let (simd, weights) = (self.simd, scalars(point));
        self.shift(weights);
        let mut loss = 0.0;
        for chunk in 0..self.batch.blocks.div_ceil(CHUNK) {
            let blocks = self.blocks_of(chunk);
            loss += f64::from(self.pass(weights, &blocks));
        }
        self.unshift_partials();

        let (zero, twice_decay) = (simd.splat_f32s(0.0), simd.splat_f32s(2.0 * self.decay));
        let mut squares = zero;
        let partials = self.partials.chunks_exact_mut(S::F32_LANES);
        for ((gradient, &weights), partials) in gradient.iter_mut().zip(point).zip(partials) {
            *gradient = simd.mul_add_e_f32s(twice_decay, weights, lane_sums(simd, partials));
            squares = simd.mul_add_e_f32s(weights, weights, squares);
            partials.fill(zero);
        }
        loss + f64::from(self.decay) * f64::from(simd.reduce_sum_f32s(squares))
    }
}

#[inline(always)]
fn hidden_layer<'a, V>(batch: &'a Batch<V>, blocks: &Range<usize>, units: usize) -> Layer<'a, V> {
    Layer {
        dense: &batch.dense[blocks.start * batch.width..],
        sparse: batch.sparse.get(blocks.clone()).unwrap_or(&[]),
        width: batch.width,
        blocks: blocks.len(),
        units,
    }
}

#[inline(always)]
fn output_layer<'a, V>(
    hidden: &'a [V],
    blocks: &Range<usize>,
    units: usize,
    outputs: usize,
) -> Layer<'a, V> {
    Layer { dense: hidden, sparse: &[], width: units + 1, blocks: blocks.len(), units: outputs }
}
