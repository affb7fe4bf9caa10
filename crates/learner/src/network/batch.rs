//! Rows as the kernel takes them: in blocks of one line a column, with one row to a lane.

use ndarray::{ArrayView2, Axis, Zip};

use super::scaling::Scale;
use super::sparse::Sparse;
use crate::simd::{LANES, Line, Lines};

/// Blocks that go forward and back together, few enough to stay in the cache in between.
pub(super) const CHUNK: usize = 32;

/// Unused lanes have a count of 0. Rows to predict have no counts and no targets.
pub(super) struct Batch {
    pub blocks: usize,
    pub width: usize,
    pub dense: Lines,
    pub sparse: Option<Sparse>,
    pub counts: Lines,
    pub targets: Lines,
}

impl Batch {
    /// Rows to predict. All columns are dense, so a prediction does not depend on the other rows.
    #[inline(always)]
    pub fn of_inputs(inputs: ArrayView2<f64>, scales: &[Scale]) -> Self {
        let (blocks, width) = (inputs.nrows().div_ceil(LANES), scales.len() + 1);
        let (mut dense, mut columns) =
            (Lines::zeros(blocks * width), vec![[0.0; LANES]; scales.len()]);
        for (rows, lines) in inputs.axis_chunks_iter(Axis(0), LANES).zip(dense.chunks_mut(width)) {
            for (lane, row) in (0..LANES).zip(rows.rows()) {
                Zip::from(&mut columns).and(row).for_each(|column, &cell| column[lane] = cell);
            }
            for ((line, column), scale) in lines.iter_mut().zip(&columns).zip(scales) {
                for (scaled, &cell) in line.0.iter_mut().zip(column) {
                    *scaled = scale.apply(cell);
                }
            }
            lines[scales.len()] = Line([1.0; LANES]);
        }
        Batch {
            blocks,
            width,
            dense,
            sparse: None,
            counts: Lines::zeros(0),
            targets: Lines::zeros(0),
        }
    }
}

/// Writes one row into its lane of its block.
#[inline(always)]
pub(super) fn place(blocks: &mut [Line], slot: usize, row: &[f32]) {
    let block = &mut blocks[slot / LANES * row.len()..][..row.len()];
    for (line, &value) in block.iter_mut().zip(row) {
        line.0[slot % LANES] = value;
    }
}
