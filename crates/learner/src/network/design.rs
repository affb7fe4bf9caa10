//! Training rows made ready once for many fits, and packed into lines for each.
//!
//! A dummy column is dense once it is centred. So a mostly-zero column is only divided by its
//! deviation, and the kernel moves its centring into the biases. Sorting the rows by their first
//! such column then leaves few of them in any one block.

use ndarray::{ArrayView2, Zip};
use secateur_core::tree::score_count;

use super::axes::Axes;
use super::batch::{Batch, place};
use super::scaling::{Scale, Scaling};
use super::shape::Shape;
use super::sparse::Sparse;
use crate::simd::{LANES, Lines, scalars_mut};
use crate::{Samples, Target};

/// About as many training rows as one block of a bootstrap sample spans.
const BLOCK_SPAN: usize = 24;

pub(crate) struct Design {
    pub(super) scaling: Scaling,
    classes: Option<usize>,
    /// The standard deviation of the target as it is trained on, or 1 for classes.
    pub(super) spread: f64,
    /// The input behind each of the kernel's columns: dense ones, the bias, then sparse ones.
    /// The bias is numbered after the last input, and constant inputs are left out.
    columns: Vec<usize>,
    /// The dense columns and the bias.
    width: usize,
    /// What the dense inputs have been turned onto.
    pub(super) axes: Axes,
    /// What standardising makes of a zero, for each sparse column.
    pub(super) offsets: Vec<f32>,
    /// The rows of the samples, in the order in which they are held here.
    order: Vec<usize>,
    dense: Vec<f32>,
    sparse: Vec<Vec<(usize, f32)>>,
    targets: Vec<f32>,
}

impl Design {
    pub fn new(samples: &Samples, scaling: Scaling) -> Self {
        let (inputs, scales) = (samples.inputs, &scaling.inputs);
        let varying = (0..inputs.ncols()).filter(|&input| !scales[input].is_constant());
        let (order, sparse_inputs) = arrange(inputs, varying.clone());
        let dense_inputs: Vec<usize> =
            varying.filter(|input| sparse_inputs.binary_search(input).is_err()).collect();
        let width = dense_inputs.len() + 1;

        let mut dense = Vec::with_capacity(order.len() * width);
        let mut sparse = Vec::new();
        for &row in &order {
            let values = inputs.row(row);
            dense.extend(dense_inputs.iter().map(|&input| scales[input].apply(values[input])));
            dense.push(1.0);
            if !sparse_inputs.is_empty() {
                let cells =
                    (width..).zip(&sparse_inputs).filter(|&(_, &input)| values[input] != 0.0);
                let scaled = |input: usize| (values[input] / scales[input].deviation) as f32;
                sparse.push(cells.map(|(column, &input)| (column, scaled(input))).collect());
            }
        }
        let spread = match samples.target {
            Target::Values(values) if !scaling.target.is_constant() => {
                Scale::of(values).deviation / scaling.target.deviation
            }
            _ => 1.0,
        };
        Design {
            spread,
            targets: targets(samples.target, scaling.target, &order),
            classes: samples.target.classes(),
            offsets: sparse_inputs.iter().map(|&input| scales[input].apply(0.0)).collect(),
            columns: [dense_inputs, vec![inputs.ncols()], sparse_inputs].concat(),
            axes: Axes::default(),
            scaling,
            width,
            order,
            dense,
            sparse,
        }
    }

    /// Turns the dense inputs onto their principal axes.
    pub fn decorrelated(mut self) -> Self {
        self.axes = Axes::turn(&mut self.dense, self.width);
        self
    }

    /// The shape of the network that the kernel trains, without the constant inputs.
    pub(super) fn shape(&self, hidden: usize) -> Shape {
        Shape { inputs: self.columns.len() - 1, hidden, classes: self.classes }
    }

    /// The shape of the network that is kept.
    pub(super) fn stored_shape(&self, hidden: usize) -> Shape {
        Shape { inputs: self.scaling.inputs.len(), ..self.shape(hidden) }
    }

    pub(super) fn rows(&self) -> usize {
        self.order.len()
    }

    /// Puts the kernel's weights in the order of the inputs.
    pub(super) fn to_stored(&self, hidden: usize, weights: &[f32]) -> Vec<f32> {
        let (shape, mut weights) = (self.shape(hidden), weights.to_vec());
        self.axes.turn_back(&mut weights, hidden);
        let mut stored = vec![0.0; self.stored_shape(hidden).hidden_weights()];
        for (&input, row) in self.columns.iter().zip(weights.chunks(hidden)) {
            stored[input * hidden..][..hidden].copy_from_slice(row);
        }
        stored.extend(&weights[shape.hidden_weights()..shape.weights()]);
        stored
    }

    /// The inverse of [`Self::to_stored`].
    pub(super) fn to_kernel(&self, hidden: usize, stored: &[f32]) -> Vec<f32> {
        let rows = self.columns.iter().flat_map(|&input| &stored[input * hidden..][..hidden]);
        let mut weights: Vec<f32> =
            rows.chain(&stored[self.stored_shape(hidden).hidden_weights()..]).copied().collect();
        self.axes.turn_forward(&mut weights, hidden);
        weights
    }

    /// Packs each row that is in the sample once, with its count. `None` takes every row once.
    pub(super) fn pack(&self, counts: Option<&[u32]>) -> Batch {
        let (width, outputs) = (self.width, score_count(self.classes));
        let count_at = |position: usize| counts.map_or(1, |counts| counts[self.order[position]]);
        // Without a branch, which would be mispredicted for every third row.
        let (mut present, mut found) = (vec![0; self.rows()], 0);
        for at in 0..self.rows() {
            present[found] = at;
            found += usize::from(count_at(at) > 0);
        }
        present.truncate(found);
        let blocks = present.len().div_ceil(LANES);
        let mut batch = Batch {
            blocks,
            width,
            dense: Lines::zeros(blocks * width),
            sparse: None,
            counts: Lines::zeros(blocks),
            targets: Lines::zeros(blocks * outputs),
        };
        for (slot, &at) in present.iter().enumerate() {
            scalars_mut(&mut batch.counts)[slot] = count_at(at) as f32;
            place(&mut batch.dense, slot, &self.dense[at * width..][..width]);
            place(&mut batch.targets, slot, &self.targets[at * outputs..][..outputs]);
        }
        if !self.sparse.is_empty() {
            let rows = Vec::from_iter(present.iter().map(|&at| &self.sparse[at][..]));
            batch.sparse = Some(Sparse::of(&rows, self.columns.len()));
        }
        batch
    }
}

/// For each of the `rows`, what each output should be.
fn targets(target: Target, scale: Scale, rows: &[usize]) -> Vec<f32> {
    match target {
        Target::Values(values) => rows.iter().map(|&row| scale.apply(values[row])).collect(),
        Target::Classes { labels, count } => {
            let scored = count - score_count(Some(count))..count;
            let ideal =
                |&row: &usize| scored.clone().map(move |class| f32::from(labels[row] == class));
            rows.iter().flat_map(ideal).collect()
        }
    }
}

/// An order of the rows, and the inputs that are then absent from most blocks.
fn arrange(
    inputs: ArrayView2<f64>,
    varying: impl Iterator<Item = usize>,
) -> (Vec<usize>, Vec<usize>) {
    let rows = inputs.nrows();
    let mut filled = vec![0; inputs.ncols()];
    for row in inputs.rows() {
        Zip::from(&mut filled).and(row).for_each(|count, &x| *count += usize::from(x != 0.0));
    }
    let mut sparse: Vec<usize> = varying.filter(|&input| filled[input] * 4 <= rows).collect();
    let mut order: Vec<usize> = (0..rows).collect();
    order.sort_by_cached_key(|&row| {
        let mut held = sparse.iter().filter(|&&input| inputs[(row, input)] != 0.0);
        [held.next(), held.next(), held.next()]
    });
    sparse.retain(|&input| {
        let holds = |block: &&[usize]| block.iter().any(|&row| inputs[(row, input)] != 0.0);
        order.chunks(BLOCK_SPAN).filter(holds).count() * 3 * BLOCK_SPAN <= rows
    });
    // A few sparse columns save less than moving their centring costs.
    if sparse.len() < 4 {
        sparse.clear();
    }
    (order, sparse)
}
