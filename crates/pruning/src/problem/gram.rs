//! Adds the products of a block of residuals to the lower triangle of a matrix.

use std::ops::RangeInclusive;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, MatMut, MatRef, Par};
use pulp::{Arch, Simd, WithSimd};

/// At these orders faer takes as long for a triangle as for the square. The least is one tile, and
/// beyond the greatest a block leaves the cache, so that faer's packing pays.
const SMALL: RangeInclusive<usize> = 16..=256;

/// Adds `block` times its transpose to `sums`, by columns. Entries above the diagonal are void.
pub(crate) fn add_products(sums: &mut [f64], block: MatRef<f64>) {
    let members = block.nrows();
    match block.try_as_col_major() {
        Some(block) if SMALL.contains(&members) => {
            let rows = Vec::from_iter((0..block.ncols()).map(|row| block.col(row).as_slice()));
            Arch::new().dispatch(Tiles { rows: &rows, members, sums });
        }
        _ => {
            let sums = MatMut::from_column_major_slice_mut(sums, members, members);
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            matmul(sums, lower, Accum::Add, block, full, block.transpose(), full, 1.0, Par::Seq);
        }
    }
}

struct Tiles<'a> {
    rows: &'a [&'a [f64]],
    members: usize,
    sums: &'a mut [f64],
}

impl WithSimd for Tiles<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if S::REGISTER_COUNT >= 32 { self.add::<S, 12>(simd) } else { self.add::<S, 6>(simd) }
    }
}

impl Tiles<'_> {
    /// A tile is `COLUMNS` columns by two vectors, and stays in registers.
    #[inline(always)]
    fn add<S: Simd, const COLUMNS: usize>(self, simd: S) {
        let (members, height) = (self.members, 2 * S::F64_LANES);
        for j in (0..members).step_by(COLUMNS) {
            for i in (j..members).step_by(height) {
                // A tile that would stick out moves back, and its overlap is not added.
                let (top, left) = (i.min(members - height), j.min(members - COLUMNS));
                let mut tile = [[simd.splat_f64s(0.0); 2]; COLUMNS];
                for row in self.rows {
                    let down = S::as_simd_f64s(&row[top..][..height]).0;
                    for (column, &across) in tile.iter_mut().zip(&row[left..][..COLUMNS]) {
                        let across = simd.splat_f64s(across);
                        column[0] = simd.mul_add_e_f64s(down[0], across, column[0]);
                        column[1] = simd.mul_add_e_f64s(down[1], across, column[1]);
                    }
                }
                for (offset, column) in { tile }.iter().enumerate().skip(j - left) {
                    let products: &[f64] = bytemuck::cast_slice(column);
                    let sums = &mut self.sums[(left + offset) * members + i..];
                    sums.iter_mut()
                        .zip(&products[i - top..])
                        .for_each(|(sum, product)| *sum += product);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_order_matches_plain_sums() {
        for members in (1..50).chain([256, 257]) {
            let block = faer::Mat::from_fn(members, 7, |i, row| ((i * 31 + row * row) % 11) as f64);
            let mut sums = vec![1.0; members * members];
            add_products(&mut sums, block.as_ref());
            for (i, j) in (0..members).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                let plain: f64 = (0..7).map(|row| block[(i, row)] * block[(j, row)]).sum();
                assert_eq!(sums[j * members + i], 1.0 + plain);
            }
        }
    }
}
