//! The register tile in which the solver spends most of its time.

use std::ops::Range;

use pulp::Simd;

use super::matrix::PANEL;

/// The panel of `leftᵀ right` that starts at row `first`.
pub(super) struct Product<'a> {
    pub left: &'a [f64],
    pub right: &'a [f64],
    pub stride: usize,
    pub first: usize,
}

impl Product<'_> {
    /// Subtracts it from `panel` in these `columns` of vectors. `terms` gives the rows to sum over
    /// for a tile that starts at a column of numbers, which lets a caller skip a triangle of zeros.
    #[inline(always)]
    pub fn subtract<S: Simd>(
        &self,
        simd: S,
        panel: &mut [f64],
        mut columns: Range<usize>,
        terms: impl Fn(usize) -> Range<usize>,
    ) {
        while !columns.is_empty() {
            let (column, terms) = (columns.start, terms(columns.start * S::F64_LANES));
            columns.start += match columns.len() {
                1 => self.tile::<S, 1>(simd, panel, column, terms),
                2 => self.tile::<S, 2>(simd, panel, column, terms),
                4 | 7.. if S::REGISTER_COUNT >= 32 => self.tile::<S, 4>(simd, panel, column, terms),
                _ => self.tile::<S, 3>(simd, panel, column, terms),
            };
        }
    }

    #[inline(always)]
    fn tile<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        panel: &mut [f64],
        column: usize,
        terms: Range<usize>,
    ) -> usize {
        let width = self.stride / S::F64_LANES;
        let (right, panel) = (S::as_simd_f64s(self.right).0, S::as_mut_simd_f64s(panel).0);
        let mut sums = [[simd.splat_f64s(0.0); WIDTH]; PANEL];
        let rows = (self.left[terms.start * self.stride..terms.end * self.stride])
            .chunks_exact(self.stride)
            .zip(right[terms.start * width..terms.end * width].chunks_exact(width));
        for (left, right) in rows {
            let (left, right) = (&left[self.first..][..PANEL], &right[column..][..WIDTH]);
            for (sums, &left) in sums.iter_mut().zip(left) {
                for (sum, &right) in sums.iter_mut().zip(right) {
                    *sum = simd.mul_add_f64s(simd.splat_f64s(left), right, *sum);
                }
            }
        }
        for (r, sums) in sums.iter().enumerate() {
            for (entry, &sum) in panel[r * width + column..][..WIDTH].iter_mut().zip(sums) {
                *entry = simd.sub_f64s(*entry, sum);
            }
        }
        WIDTH
    }
}
