//! A square matrix laid out for SIMD.

use std::array::from_fn;
use std::ops::{Index, IndexMut};

/// Numbers in a cache line, and in the widest SIMD vector.
const LINE: usize = 8;

/// Rows that the kernels work on at once.
pub(super) const PANEL: usize = 4;

/// A row-major square matrix whose rows start on cache lines. Zeros pad the rows to whole lines
/// and their number to whole panels, so that the kernels have no ragged edges.
#[derive(Default)]
pub(crate) struct Matrix {
    storage: Vec<f64>,
    offset: usize,
    stride: usize,
}

impl Matrix {
    /// Becomes a zero matrix with room for this order, keeping the allocation where it can.
    pub fn reset(&mut self, order: usize) {
        self.stride = order.next_multiple_of(LINE);
        self.storage.clear();
        self.storage.resize(order.next_multiple_of(PANEL) * self.stride + LINE, 0.0);
        self.offset = self.storage.as_ptr().addr().wrapping_neg() / size_of::<f64>() % LINE;
    }

    /// The length of a row with its padding.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Every entry, padding included.
    #[inline(always)]
    pub fn entries(&self) -> &[f64] {
        &self.storage[self.offset..][..self.storage.len() - LINE]
    }

    /// Every entry, padding included.
    #[inline(always)]
    pub fn entries_mut(&mut self) -> &mut [f64] {
        let len = self.storage.len() - LINE;
        &mut self.storage[self.offset..][..len]
    }

    /// In the leading block, replaces each entry and its mirror image by `combine(lower, upper)`.
    pub fn symmetrise(&mut self, order: usize, combine: impl Fn(f64, f64) -> f64) {
        let stride = self.stride;
        let entries = self.entries_mut();
        // A square of a panel's side at a time, which the compiler transposes in registers.
        for i in (0..order).step_by(PANEL) {
            for j in (0..=i).step_by(PANEL) {
                let read = |row: usize, column: usize| -> [[f64; PANEL]; PANEL] {
                    from_fn(|r| {
                        let line = &entries[(row + r) * stride + column..][..PANEL];
                        from_fn(|c| line[c])
                    })
                };
                let (lower, upper) = (read(i, j), read(j, i));
                let mut square: [[f64; PANEL]; PANEL] =
                    from_fn(|r| from_fn(|c| combine(lower[r][c], upper[c][r])));
                if i == j {
                    square = from_fn(|r| from_fn(|c| square[r.max(c)][r.min(c)]));
                }
                for r in 0..PANEL {
                    let column = square.map(|row| row[r]);
                    entries[(i + r) * stride + j..][..PANEL].copy_from_slice(&square[r]);
                    entries[(j + r) * stride + i..][..PANEL].copy_from_slice(&column);
                }
            }
        }
    }
}

/// A row with its padding.
impl Index<usize> for Matrix {
    type Output = [f64];

    #[inline(always)]
    fn index(&self, row: usize) -> &[f64] {
        &self.storage[self.offset + row * self.stride..][..self.stride]
    }
}

impl IndexMut<usize> for Matrix {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.storage[self.offset + row * self.stride..][..self.stride]
    }
}
