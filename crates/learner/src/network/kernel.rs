//! A network's outputs, objective and gradient on a batch. Nothing here allocates after `new`.

use std::ops::Range;

use pulp::Simd;

use super::batch::{Batch, CHUNK};
use super::centring::{shift, unshift};
use super::hidden::{activate, backward, backward_lone};
use super::layer::{Layer, add_gradient, forward};
use super::loss::{cross_entropy, softmax, squared_error};
use super::shape::Shape;
use crate::simd::{
    LANES, Line, Lines, add_scaled, dot_by_lane, line_sum, line_sums, outlined, scalars,
    scalars_mut,
};

pub(super) struct Kernel<'a, S: Simd> {
    simd: S,
    pub batch: Batch,
    shape: Shape,
    decay: f32,
    /// The centring of each sparse column, which the batch leaves out.
    offsets: &'a [f32],
    /// The hidden weights with that centring moved into the biases.
    shifted: Vec<f32>,
    /// For each block of a chunk, the hidden units (later their deltas) and a line of ones.
    hidden: Lines,
    /// For each block of a chunk, the outputs (later their deltas).
    outputs: Lines,
    /// For each weight, its gradient's terms by lane.
    partials: Lines,
}

/// What a network makes of one chunk of rows.
pub(super) struct Activations<'a> {
    pub first_block: usize,
    pub counts: &'a [Line],
    /// For each block, the hidden units and a line of ones.
    pub hidden: &'a [Line],
    /// For each block, values, or probabilities for classes.
    pub outputs: &'a [Line],
}

impl<'a, S: Simd> Kernel<'a, S> {
    pub fn new(simd: S, batch: Batch, shape: Shape, decay: f32, offsets: &'a [f32]) -> Self {
        let chunk = batch.blocks.min(CHUNK);
        let trained = if batch.counts.is_empty() { 0 } else { shape.weights() };
        let mut hidden = Lines::zeros(chunk * (shape.hidden + 1));
        hidden.fill(Line([1.0; LANES]));
        Kernel {
            simd,
            batch,
            shape,
            decay,
            offsets,
            shifted: vec![0.0; if offsets.is_empty() { 0 } else { shape.hidden_weights() }],
            hidden,
            outputs: Lines::zeros(chunk * shape.outputs()),
            partials: Lines::zeros(trained.next_multiple_of(LANES)),
        }
    }

    /// Writes each block's outputs: values, or probabilities for classes.
    #[inline(always)]
    pub fn predict(&mut self, weights: &[f32], out: &mut [Line]) {
        let outputs = self.shape.outputs();
        self.visit_chunks(
            weights,
            #[inline(always)]
            |chunk| {
                out[chunk.first_block * outputs..][..chunk.outputs.len()]
                    .copy_from_slice(chunk.outputs)
            },
        );
    }

    /// Takes the rows forward, and shows each chunk to `visit`.
    #[inline(always)]
    pub fn visit_chunks(&mut self, weights: &[f32], mut visit: impl FnMut(Activations)) {
        self.shift(weights);
        for blocks in self.chunks() {
            self.forward(weights, &blocks);
            let outputs = &mut self.outputs[..blocks.len() * self.shape.outputs()];
            if self.shape.classes.is_some() {
                for block in outputs.chunks_exact_mut(self.shape.outputs()) {
                    softmax(self.simd, block);
                }
            }
            let (first_block, counts) =
                (blocks.start, self.batch.counts.get(blocks).unwrap_or(&[]));
            visit(Activations { first_block, counts, hidden: &self.hidden, outputs });
        }
    }

    /// The objective at `point`. Also writes the gradient there, unless the value is above `ceiling`.
    #[inline(always)]
    pub fn evaluate(&mut self, point: &[Line], ceiling: f64, gradient: &mut [Line]) -> f64 {
        outlined(
            self.simd,
            #[inline(always)]
            || {
                let weights = scalars(point);
                self.shift(weights);
                // The penalty is summed across the lanes with the first chunk's loss.
                let (mut value, mut terms) = (0.0, dot_by_lane(self.simd, point, point));
                terms.0.iter_mut().for_each(|term| *term *= self.decay);
                for blocks in self.chunks() {
                    self.forward(weights, &blocks);
                    self.add_loss(&blocks, &mut terms);
                    value += f64::from(line_sum(self.simd, &terms));
                    terms = Line::ZERO;
                    if value <= ceiling {
                        self.backward(weights, &blocks);
                    }
                }
                if value <= ceiling {
                    self.gather(point, gradient);
                }
                value
            },
        )
    }

    #[inline(always)]
    fn chunks(&self) -> impl Iterator<Item = Range<usize>> + use<S> {
        let blocks = self.batch.blocks;
        (0..blocks.div_ceil(CHUNK)).map(move |chunk| chunk * CHUNK..blocks.min((chunk + 1) * CHUNK))
    }

    #[inline(always)]
    fn shift(&mut self, weights: &[f32]) {
        if !self.offsets.is_empty() {
            self.shifted.copy_from_slice(&weights[..self.shape.hidden_weights()]);
            shift(&mut self.shifted, self.shape.hidden, self.offsets);
        }
    }

    #[inline(always)]
    fn forward(&mut self, weights: &[f32], blocks: &Range<usize>) {
        let (simd, units, outputs) = (self.simd, self.shape.hidden, self.shape.outputs());
        let (hidden_weights, output_weights) = weights.split_at(self.shape.hidden_weights());
        let hidden_weights = if self.offsets.is_empty() { hidden_weights } else { &self.shifted };
        let hidden = &mut self.hidden[..blocks.len() * (units + 1)];
        forward(
            simd,
            &hidden_layer(&self.batch, blocks, units),
            hidden_weights,
            (hidden, units + 1),
        );
        if let Some(sparse) = &self.batch.sparse {
            sparse.forward(simd, blocks.start / CHUNK, hidden_weights, (hidden, units));
        }
        let lone = (outputs == 1).then_some(output_weights);
        activate(simd, (hidden, units), lone, &mut self.outputs);
        if lone.is_none() {
            let layer = output_layer(hidden, blocks, units, outputs);
            forward(simd, &layer, output_weights, (&mut self.outputs, outputs));
        }
    }

    /// Adds the loss of the chunk that went forward last, whose outputs become their deltas.
    #[inline(always)]
    fn add_loss(&mut self, blocks: &Range<usize>, total: &mut Line) {
        let outputs = self.shape.outputs();
        let targets = &self.batch.targets[blocks.start * outputs..blocks.end * outputs];
        let counts = &self.batch.counts[blocks.clone()];
        match self.shape.classes {
            None => squared_error(self.simd, &mut self.outputs, targets, counts, total),
            Some(_) => cross_entropy(self.simd, &mut self.outputs, targets, counts, total),
        }
    }

    /// Takes the deltas back, and adds to the partial sums. The first chunk starts them afresh.
    #[inline(always)]
    fn backward(&mut self, weights: &[f32], blocks: &Range<usize>) {
        let (simd, units, outputs) = (self.simd, self.shape.hidden, self.shape.outputs());
        let (deltas, fresh) = (&self.outputs[..blocks.len() * outputs], blocks.start == 0);
        let (hidden_partials, output_partials) =
            self.partials.split_at_mut(self.shape.hidden_weights());
        let (hidden, weights) = (&mut self.hidden[..], &weights[self.shape.hidden_weights()..]);
        if outputs == 1 {
            backward_lone(simd, (hidden, units), weights, deltas, (output_partials, fresh));
        } else {
            let layer = output_layer(hidden, blocks, units, outputs);
            add_gradient(simd, &layer, (deltas, outputs), output_partials, fresh);
            backward(simd, (hidden, units), weights, (deltas, outputs));
        }
        let layer = hidden_layer(&self.batch, blocks, units);
        add_gradient(simd, &layer, (hidden, units + 1), hidden_partials, fresh);
        if let Some(sparse) = &self.batch.sparse {
            sparse.add_gradient(simd, blocks.start / CHUNK, (hidden, units), hidden_partials);
        }
    }

    /// Sums the partial sums across their lanes, and adds the penalty's gradient.
    #[inline(always)]
    fn gather(&mut self, point: &[Line], gradient: &mut [Line]) {
        let (partials, _) = self.partials.as_chunks::<LANES>();
        for (gradient, partials) in gradient.iter_mut().zip(partials) {
            *gradient = line_sums(self.simd, partials);
        }
        if !self.offsets.is_empty() {
            let hidden = &mut scalars_mut(gradient)[..self.shape.hidden_weights()];
            unshift(hidden, self.shape.hidden, self.offsets);
        }
        add_scaled(self.simd, gradient, 2.0 * self.decay, point);
    }
}

#[inline(always)]
fn hidden_layer<'a>(batch: &'a Batch, blocks: &Range<usize>, units: usize) -> Layer<'a> {
    Layer {
        inputs: &batch.dense[blocks.start * batch.width..],
        width: batch.width,
        blocks: blocks.len(),
        units,
    }
}

#[inline(always)]
fn output_layer<'a>(
    hidden: &'a [Line],
    blocks: &Range<usize>,
    units: usize,
    outputs: usize,
) -> Layer<'a> {
    Layer { inputs: hidden, width: units + 1, blocks: blocks.len(), units: outputs }
}
