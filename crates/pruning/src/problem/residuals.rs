//! Passes over the residuals of a regression problem, a block of rows at a time.

use std::ops::Range;

use ndarray::ArrayView2;
use secateur_core::lowest;
use secateur_core::simd::{sum_pairs, vectorised};

use super::error_matrix::{ErrorMatrix, sum_over_stripes};
use super::gram::ResidualBlock;
use super::pages::zeros;
use super::positions::{Positions, blocks};
use super::predictions::is_member_major;
use crate::{Error, Watch};

/// Prediction minus target, members x rows, never held whole.
pub(crate) struct Residuals<'a> {
    pub values: ArrayView2<'a, f64>,
    pub rows: &'a Positions,
    pub target: &'a [f64],
    pub watch: Watch<'a>,
}

impl Residuals<'_> {
    /// The residuals of some members, one member after another.
    pub fn of_members(&self, members: &[usize]) -> Vec<f64> {
        let mut residuals = vec![0.0; members.len() * self.rows.len()];
        for rows in blocks(0..self.rows.len(), 64) {
            for (&member, residuals) in members.iter().zip(residuals.chunks_mut(self.rows.len())) {
                let values = self.values.row(member);
                for row in rows.clone() {
                    residuals[row] = values[self.rows.position(row)] - self.target[row];
                }
            }
        }
        residuals
    }

    /// Members x rows: what `round` makes of each residual.
    pub fn in_single_precision(&self, round: impl Fn(f64) -> f32) -> Vec<f32> {
        /// So many rows are read in their memory order, and then turned within the cache.
        const TILE: usize = 64;
        let (members, rows) = (self.members(), self.rows.len());
        let (mut cells, mut buffer) = (zeros(members * rows), Vec::new());
        vectorised(
            #[inline(always)]
            || {
                if is_member_major(self.values.strides()) {
                    for (member, cells) in cells.chunks_exact_mut(rows).enumerate() {
                        let pairs = self
                            .member_values(member, 0..rows, &mut buffer)
                            .iter()
                            .zip(self.target);
                        cells.iter_mut().zip(pairs).for_each(|(cell, (f, y))| *cell = round(f - y));
                    }
                    return;
                }
                let mut tile = vec![0.0; TILE * members];
                for block in blocks(0..rows, TILE) {
                    for (row, tile) in block.clone().zip(tile.chunks_exact_mut(members)) {
                        let (values, y) = (self.row_values(row, &mut buffer), self.target[row]);
                        tile.iter_mut().zip(values).for_each(|(cell, f)| *cell = round(f - y));
                    }
                    for (member, cells) in cells.chunks_exact_mut(rows).enumerate() {
                        for (cell, row) in
                            cells[block.clone()].iter_mut().zip(tile.chunks_exact(members))
                        {
                            *cell = row[member];
                        }
                    }
                }
            },
        );
        cells
    }

    /// Each member's mean squared error. A bad prediction shows in it, and is then looked for.
    pub fn mean_squares(&self) -> Result<Vec<f64>, Error> {
        let means = self.mean_over_rows(self.members(), |rows, sums| {
            let mut buffer = Vec::new();
            if is_member_major(self.values.strides()) {
                for (member, sum) in sums.iter_mut().enumerate() {
                    let values = self.member_values(member, rows.clone(), &mut buffer);
                    let target = &self.target[rows.clone()];
                    *sum = vectorised(
                        #[inline(always)]
                        || sum_pairs(values, target, |f, y| (f - y) * (f - y)),
                    );
                }
            } else {
                vectorised(
                    #[inline(always)]
                    || {
                        for row in rows {
                            let (values, y) = (self.row_values(row, &mut buffer), self.target[row]);
                            sums.iter_mut()
                                .zip(values)
                                .for_each(|(sum, f)| *sum += (f - y) * (f - y));
                        }
                    },
                );
            }
            Ok(())
        })?;
        // The margin keeps sums over the whole error matrix finite.
        let Some(member) = means.iter().position(|mean| !(mean * 1e20).is_finite()) else {
            return Ok(means);
        };
        let size = |residual: f64| {
            if residual.is_finite() { -residual.abs() } else { f64::NEG_INFINITY }
        };
        let row = self
            .rows
            .position(lowest(self.of_members(&[member]).into_iter().map(size).enumerate()));
        let value = self.values[[member, row]];
        let expected = if value.is_finite() {
            "near enough to the target to square"
        } else {
            "a finite number"
        };
        Err(Error::BadPrediction { member, row, value, expected })
    }

    pub fn error_matrix(&self) -> Result<ErrorMatrix, Error> {
        ErrorMatrix::from_blocks(self.members(), self.rows.len(), 1, self.watch, |rows, block| {
            self.fill(rows, block)
        })
    }

    /// The mean product of each of `vectors` (one after another, a value a row) with each member's
    /// residuals: vectors x members.
    pub fn mean_products(&self, vectors: &[f64]) -> Result<Vec<f64>, Error> {
        let (members, count) = (self.members(), vectors.len() / self.rows.len());
        self.mean_over_rows(members * count, |rows, sums| {
            let (mut block, mut others) = (ResidualBlock::default(), ResidualBlock::default());
            for rows in blocks(rows, 64) {
                self.watch.checkpoint()?;
                others.reshape(count, rows.len());
                for (index, vector) in vectors.chunks(self.rows.len()).enumerate() {
                    others.set_member(index, vector[rows.clone()].iter().copied());
                }
                self.fill(rows, &mut block);
                block.add_products_with(&others, sums);
            }
            Ok(())
        })
    }

    fn mean_over_rows(
        &self,
        len: usize,
        add: impl Fn(Range<usize>, &mut [f64]) -> Result<(), Error> + Sync,
    ) -> Result<Vec<f64>, Error> {
        let mut sums = sum_over_stripes(self.members(), self.rows.len(), len, add)?;
        sums.iter_mut().for_each(|sum| *sum /= self.rows.len() as f64);
        Ok(sums)
    }

    fn members(&self) -> usize {
        self.values.nrows()
    }

    /// Makes `block` the residuals of some rows, reading the predictions in their memory order.
    fn fill(&self, rows: Range<usize>, block: &mut ResidualBlock) {
        let mut buffer = Vec::new();
        block.reshape(self.members(), rows.len());
        vectorised(
            #[inline(always)]
            || {
                if is_member_major(self.values.strides()) {
                    for member in 0..self.members() {
                        let values = self.member_values(member, rows.clone(), &mut buffer);
                        let pairs = values.iter().zip(&self.target[rows.clone()]);
                        block.set_member(member, pairs.map(|(f, y)| f - y));
                    }
                } else {
                    for (slot, row) in rows.clone().enumerate() {
                        block.set_row(slot, self.row_values(row, &mut buffer), self.target[row]);
                    }
                }
            },
        );
    }

    /// A member's predictions on some rows, gathered in `buffer` unless they are contiguous.
    fn member_values<'b>(
        &'b self,
        member: usize,
        rows: Range<usize>,
        buffer: &'b mut Vec<f64>,
    ) -> &'b [f64] {
        let values = self.values.row(member);
        buffer.clear();
        match (self.rows, values.to_slice()) {
            (Positions::All(_), Some(values)) => return &values[rows],
            (Positions::Listed(positions), Some(values)) => {
                buffer.extend(positions[rows].iter().map(|&at| values[at]))
            }
            _ => buffer.extend(rows.map(|row| values[self.rows.position(row)])),
        }
        buffer
    }

    /// Every member's prediction on a row, gathered in `buffer` unless they are contiguous.
    #[inline(always)]
    fn row_values<'b>(&'b self, row: usize, buffer: &'b mut Vec<f64>) -> &'b [f64] {
        let values = self.values.column(self.rows.position(row));
        values.to_slice().unwrap_or_else(|| {
            buffer.clear();
            buffer.extend(values);
            buffer
        })
    }
}
