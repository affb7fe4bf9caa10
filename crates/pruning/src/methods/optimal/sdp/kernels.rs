//! Dense linear algebra on the leading block of a [`Matrix`], all through one register tile.
//!
//! At the orders that matter here, 20 to 100, packing, recursion and ragged edges weigh heavily
//! beside the arithmetic. Padded matrices do without them. Each entry has one chain of fused
//! multiply-adds, so the width of the registers changes no bit.

use std::array::from_fn;
use std::ops::Range;

use pulp::{Simd, WithSimd};
use secateur_core::simd::{dispatch, dot, vectorised};
use secateur_core::{Cancelled, Watch};

use super::matrix::{Matrix, PANEL};
use super::product::Product;

/// A product works through blocks of this many rows and columns, which stay in the cache.
const BLOCK: usize = 192;

/// At the largest order one kernel takes seconds, so it looks at the watch after each block of rows.
#[inline(always)]
fn now_and_then(watch: Watch, row: usize) -> Result<(), Cancelled> {
    if row > 0 && row.is_multiple_of(BLOCK) { watch.checkpoint() } else { Ok(()) }
}

/// Defines a function whose body is compiled for each instruction set and picked at run time.
macro_rules! kernel {
    (
        $(#[$doc:meta])*
        fn $name:ident($simd:ident, $($arg:ident: $type:ty),*) $(-> $out:ty)? $body:block
    ) => {
        $(#[$doc])*
        pub(super) fn $name<'a>($($arg: $type),*) $(-> $out)? {
            struct Call<'a>($($type),*);
            impl<'a> WithSimd for Call<'a> {
                type Output = kernel!(@output $($out)?);

                #[inline(always)]
                fn with_simd<S: Simd>(self, $simd: S) -> Self::Output {
                    let Call($($arg),*) = self;
                    $body
                }
            }
            dispatch(Call($($arg),*))
        }
    };
    (@output) => { () };
    (@output $out:ty) => { $out };
}

kernel! {
    /// Overwrites the upper triangle with `U` such that the matrix was `UᵀU`. Returns whether the
    /// matrix was positive definite.
    fn cholesky(
        simd, matrix: &'a mut Matrix, order: usize, watch: Watch<'a>
    ) -> Result<bool, Cancelled> {
        let stride = matrix.stride();
        for first in (0..order).step_by(PANEL) {
            now_and_then(watch, first)?;
            let (done, panel) = matrix.entries_mut().split_at_mut(first * stride);
            let columns = first / S::F64_LANES..order.div_ceil(S::F64_LANES);
            let product = Product { left: done, right: done, stride, first };
            product.subtract(simd, panel, columns.clone(), |_| 0..first);

            let mut corner = corner(panel, stride, first, order);
            for r in 0..PANEL {
                let pivot = corner[r][r];
                if pivot.is_nan() || pivot <= 0.0 {
                    return Ok(false);
                }
                // The square root stays off the chain that leads to the next pivot.
                let (row, inverse) = (corner[r], pivot.recip());
                for below in r + 1..PANEL {
                    for c in below..PANEL {
                        corner[below][c] -= row[below] * row[c] * inverse;
                    }
                }
                let scale = pivot.sqrt() * inverse;
                corner[r] = row.map(|entry| entry * scale);
            }
            substitute(simd, &corner, panel, stride, columns);
        }
        Ok(true)
    }
}

kernel! {
    /// Sets `inverse` to that of `UᵀU`, with zeros around it.
    fn invert(
        simd, factor: &'a Matrix, order: usize, work: &'a mut Matrix, inverse: &'a mut Matrix,
        watch: Watch<'a>
    ) -> Result<(), Cancelled> {
        let stride = factor.stride();
        work.entries_mut().fill(0.0);
        inverse.entries_mut().fill(0.0);
        (0..order).for_each(|i| work[i][i] = 1.0);
        let lower = |first: usize| 0..(first + PANEL).div_ceil(S::F64_LANES);
        for first in (0..order).step_by(PANEL) {
            now_and_then(watch, first)?;
            let (done, panel) = work.entries_mut().split_at_mut(first * stride);
            let product = Product { left: factor.entries(), right: done, stride, first };
            product.subtract(simd, panel, lower(first), |column| column.min(first)..first);
            let corner = corner(&factor.entries()[first * stride..], stride, first, order);
            substitute(simd, &corner, panel, stride, lower(first));
        }
        for first in (0..order).step_by(PANEL) {
            now_and_then(watch, first)?;
            let product = Product { left: work.entries(), right: work.entries(), stride, first };
            let panel = &mut inverse.entries_mut()[first * stride..];
            product.subtract(simd, panel, lower(first), |_| first..order);
        }
        inverse.symmetrise(order, |lower, _| -lower);
        Ok(())
    }
}

kernel! {
    /// Subtracts `leftᵀ right` from `target`.
    fn subtract_product(
        simd, target: &'a mut Matrix, left: &'a Matrix, right: &'a Matrix, order: usize,
        watch: Watch<'a>
    ) -> Result<(), Cancelled> {
        let (left, right, stride) = (left.entries(), right.entries(), target.stride());
        let block = |start: usize| start..order.min(start + BLOCK);
        for rows in (0..order).step_by(BLOCK).map(block) {
            now_and_then(watch, rows.start)?;
            for columns in (0..order).step_by(BLOCK).map(block) {
                let columns = columns.start / S::F64_LANES..columns.end.div_ceil(S::F64_LANES);
                for first in (0..order).step_by(PANEL) {
                    let panel = &mut target.entries_mut()[first * stride..];
                    let product = Product { left, right, stride, first };
                    product.subtract(simd, panel, columns.clone(), |_| rows.clone());
                }
            }
        }
        Ok(())
    }
}

kernel! {
    /// Replaces the padded `vector` by the solution of `UᵀU x = vector`.
    fn solve(_simd, factor: &'a Matrix, order: usize, vector: &'a mut [f64]) {
        let stride = factor.stride();
        let panel = |first: usize| &factor.entries()[first * stride..][..PANEL * stride];
        vector[order..].fill(0.0);
        for first in (0..order).step_by(PANEL) {
            let corner = corner(panel(first), stride, first, order);
            let mut x = [0.0; PANEL];
            for r in 0..PANEL.min(order - first) {
                let known: f64 = (0..r).map(|k| corner[k][r] * x[k]).sum();
                x[r] = (vector[first + r] - known) * corner[r][r].recip();
            }
            let rest = first + PANEL..stride;
            let [a, b, c, d] = from_fn(|r| &panel(first)[r * stride..][rest.clone()]);
            for (i, entry) in vector[rest.clone()].iter_mut().enumerate() {
                *entry -= (x[0] * a[i] + x[1] * b[i]) + (x[2] * c[i] + x[3] * d[i]);
            }
            vector[first..first + PANEL].copy_from_slice(&x);
        }
        vector[order..].fill(0.0);
        for first in (0..order).step_by(PANEL).rev() {
            let corner = corner(panel(first), stride, first, order);
            let mut x = [0.0; PANEL];
            let far = panel_products(panel(first), stride, first + PANEL, vector);
            for r in (0..PANEL.min(order - first)).rev() {
                let near: f64 = (r + 1..PANEL).map(|c| corner[r][c] * x[c]).sum();
                x[r] = (vector[first + r] - far[r] - near) * corner[r][r].recip();
            }
            vector[first..first + PANEL].copy_from_slice(&x);
        }
    }
}

/// The sum of the products of the entries of two slices of one length.
pub(super) fn inner(a: &[f64], b: &[f64]) -> f64 {
    vectorised(
        #[inline(always)]
        || dot(a, b),
    )
}

/// The product of `vector` with each row of a panel, from column `first` on.
#[inline(always)]
fn panel_products(panel: &[f64], stride: usize, first: usize, vector: &[f64]) -> [f64; PANEL] {
    let (vector, _) = vector[first..stride].as_chunks::<PANEL>();
    let mut products = [0.0; PANEL];
    for (product, row) in products.iter_mut().zip(panel.chunks_exact(stride)) {
        let mut lanes = [0.0; PANEL];
        // The entries that were solved last come last, and the others need not wait for them.
        for (a, b) in row[first..].as_chunks::<PANEL>().0.iter().zip(vector).rev() {
            for lane in 0..PANEL {
                lanes[lane] += a[lane] * b[lane];
            }
        }
        *product = (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
    }
    products
}

/// The diagonal square of a panel, continued as the identity beyond `order`.
#[inline(always)]
fn corner(panel: &[f64], stride: usize, first: usize, order: usize) -> [[f64; PANEL]; PANEL] {
    let mut corner = [[0.0; PANEL]; PANEL];
    for (r, row) in corner.iter_mut().enumerate() {
        row.copy_from_slice(&panel[r * stride + first..][..PANEL]);
        if first + PANEL > order {
            for (c, entry) in row.iter_mut().enumerate() {
                if first + c >= order {
                    *entry = f64::from(r == c);
                }
            }
        }
    }
    corner
}

/// Multiplies a panel by the inverse of the transposed upper triangle of `corner`.
#[inline(always)]
fn substitute<S: Simd>(
    simd: S,
    corner: &[[f64; PANEL]; PANEL],
    panel: &mut [f64],
    stride: usize,
    columns: Range<usize>,
) {
    let (panel, width) = (S::as_mut_simd_f64s(panel).0, stride / S::F64_LANES);
    let scales: [f64; PANEL] = from_fn(|r| corner[r][r].recip());
    for column in columns {
        let mut solved = [simd.splat_f64s(0.0); PANEL];
        for r in 0..PANEL {
            let mut sum = panel[r * width + column];
            for k in 0..r {
                sum = simd.mul_add_f64s(simd.splat_f64s(-corner[k][r]), solved[k], sum);
            }
            solved[r] = simd.mul_f64s(sum, simd.splat_f64s(scales[r]));
            panel[r * width + column] = solved[r];
        }
    }
}

#[cfg(test)]
mod tests {
    use secateur_core::maths::sin;

    use super::*;

    #[test]
    fn inverse_solution_and_product_agree_with_plain_sums() {
        for order in (1..40).chain([101, BLOCK + 7]) {
            let entry = |i: usize, j: usize| {
                sin((i * j + i + j) as f64) + f64::from(i == j) * order as f64 * 2.0
            };
            let [mut matrix, mut factor, mut work, mut inverse] = [(); 4].map(|()| {
                let mut matrix = Matrix::default();
                matrix.reset(order + 2);
                matrix
            });
            // What lies beyond the leading block must not matter.
            factor.entries_mut().fill(3.0);
            for (i, j) in (0..order).flat_map(|i| (0..order).map(move |j| (i, j))) {
                (matrix[i][j], factor[i][j]) = (entry(i, j), entry(i, j));
            }
            let watch = Watch::default();
            assert_eq!(cholesky(&mut factor, order, watch), Ok(true));

            let mut vector = matrix[order / 2].to_vec();
            solve(&factor, order, &mut vector);
            vector[order / 2] -= 1.0;
            assert!(vector.iter().all(|x| x.abs() < 1e-12), "order {order}");

            invert(&factor, order, &mut work, &mut inverse, watch).unwrap();
            work.reset(order + 2);
            (0..order).for_each(|i| work[i][i] = 1.0);
            subtract_product(&mut work, &inverse, &matrix, order, watch).unwrap();
            assert!(work.entries().iter().all(|x| x.abs() < 1e-12), "order {order}");

            matrix[order - 1][order - 1] = -1e-9;
            assert_eq!(cholesky(&mut matrix, order, watch), Ok(false));
        }
    }
}
