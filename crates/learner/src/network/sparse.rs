//! The hidden layer's products with the columns that are mostly zero.

use std::ops::Range;

use pulp::Simd;

use super::batch::CHUNK;
use super::layer::most_units;
use crate::simd::{LANES, Line, for_each_tile, outlined, parts};

/// Those lines of the sparse columns that are not all zero.
#[derive(Default)]
pub(super) struct Sparse {
    /// Block by block.
    lines: Vec<Line>,
    /// For each line, its column.
    columns: Vec<usize>,
    /// Where each block's lines start, and where the last ones end.
    starts: Vec<usize>,
    /// The lines again: chunk by chunk, and within a chunk column by column.
    by_column: Vec<Place>,
    /// For each chunk, its columns.
    runs: Vec<Vec<Run>>,
}

#[derive(Clone, Copy)]
struct Place {
    line: usize,
    /// Counted from the start of its chunk.
    block: usize,
}

/// One column's lines in one chunk.
struct Run {
    column: usize,
    places: Range<usize>,
    /// Whether no earlier chunk has the column.
    is_first: bool,
}

impl Sparse {
    /// Takes each row's cells as pairs of a column, which is below `width`, and a value.
    pub fn of(rows: &[&[(usize, f32)]], width: usize) -> Self {
        let mut sparse = Sparse { starts: vec![0], ..Sparse::default() };
        let mut is_seen = vec![false; width];
        for chunk in rows.chunks(CHUNK * LANES) {
            let mut places = Vec::new();
            for (block, rows) in chunk.chunks(LANES).enumerate() {
                places.extend(sparse.push_block(rows).map(|line| Place { line, block }));
            }
            let column_of = |place: &Place| sparse.columns[place.line];
            places.sort_by_key(column_of);
            let mut runs = Vec::new();
            for run in places.chunk_by(|a, b| column_of(a) == column_of(b)) {
                let (column, start) = (column_of(&run[0]), sparse.by_column.len());
                let is_first = !std::mem::replace(&mut is_seen[column], true);
                runs.push(Run { column, places: start..start + run.len(), is_first });
                sparse.by_column.extend(run);
            }
            sparse.runs.push(runs);
        }
        sparse
    }

    /// Returns the positions of the block's lines.
    fn push_block(&mut self, rows: &[&[(usize, f32)]]) -> Range<usize> {
        let mut columns = Vec::from_iter(rows.iter().copied().flatten().map(|cell| cell.0));
        columns.sort_unstable();
        columns.dedup();
        let start = self.lines.len();
        self.lines.resize(start + columns.len(), Line::ZERO);
        for (lane, &cells) in rows.iter().enumerate() {
            for &(column, value) in cells {
                self.lines[start + columns.partition_point(|&other| other < column)].0[lane] =
                    value;
            }
        }
        self.columns.extend(columns);
        self.starts.push(self.lines.len());
        start..self.lines.len()
    }

    /// Adds to the sums of the hidden units of one chunk.
    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        simd: S,
        chunk: usize,
        weights: &[f32],
        (hidden, units): (&mut [Line], usize),
    ) {
        for_each_tile!(units, most_units::<S>(), |unit, T| outlined(
            simd,
            #[inline(always)]
            || self.forward_units::<S, T>(
                simd,
                chunk,
                &weights[unit..],
                (&mut hidden[unit..], units)
            ),
        ));
    }

    #[inline(always)]
    fn forward_units<S: Simd, const T: usize>(
        &self,
        simd: S,
        chunk: usize,
        weights: &[f32],
        (hidden, units): (&mut [Line], usize),
    ) {
        for (ends, hidden) in
            self.starts[chunk * CHUNK..].windows(2).zip(hidden.chunks_mut(units + 1))
        {
            let (hidden, own) = (&mut hidden[..T], ends[0]..ends[1]);
            for part in parts(simd) {
                let mut sums = part.load::<T>(hidden, 1);
                for (line, column) in self.lines[own.clone()].iter().zip(&self.columns[own.clone()])
                {
                    let weights = &weights[column * units..][..T];
                    sums =
                        sums.add_product(line.get(part).repeat(), part.splat_each(|t| weights[t]));
                }
                part.store(hidden, 1, sums);
            }
        }
    }

    /// Adds input times delta to the partial sums, which each column's first chunk starts afresh.
    #[inline(always)]
    pub fn add_gradient<S: Simd>(
        &self,
        simd: S,
        chunk: usize,
        (deltas, units): (&[Line], usize),
        partials: &mut [Line],
    ) {
        for_each_tile!(units, most_units::<S>(), |unit, T| outlined(
            simd,
            #[inline(always)]
            || self.gradient_units::<S, T>(
                simd,
                chunk,
                (&deltas[unit..], units),
                &mut partials[unit..]
            ),
        ));
    }

    #[inline(always)]
    fn gradient_units<S: Simd, const T: usize>(
        &self,
        simd: S,
        chunk: usize,
        (deltas, units): (&[Line], usize),
        partials: &mut [Line],
    ) {
        for run in &self.runs[chunk] {
            let partials = &mut partials[run.column * units..][..T];
            for part in parts(simd) {
                let mut sums =
                    if run.is_first { part.splat(0.0).repeat() } else { part.load(partials, 1) };
                for place in &self.by_column[run.places.clone()] {
                    let deltas = part.load::<T>(&deltas[place.block * (units + 1)..], 1);
                    sums = sums.add_product(self.lines[place.line].get(part).repeat(), deltas);
                }
                part.store(partials, 1, sums);
            }
        }
    }
}
