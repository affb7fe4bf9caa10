//! BFGS with the whole inverse Hessian, held as a factor.
//!
//! Unscaled targets give the Hessian a condition number of 1e10 and more, which an inverse in `f32`
//! cannot hold. The factor `J` of the inverse `J Jᵀ` needs half the digits, keeps the inverse
//! positive definite, and takes the same three multiplications an entry.

use pulp::Simd;

use super::Step;
use crate::simd::{
    Lanes, for_each_tile, lane_sums, outlined, registers, scalars, scalars_mut, set_product, zeros,
};

/// The factor is `scale * (matrix + step partnerᵀ)`. The last update stays pending so that one pass
/// over the matrix both applies it and multiplies by the next gradient.
pub(super) struct Dense<S: Simd> {
    simd: S,
    size: usize,
    /// In strips of columns, one for each tile, and row by row within a strip.
    matrix: Vec<Lanes<S>>,
    scale: f32,
    step: Vec<Lanes<S>>,
    partner: Vec<Lanes<S>>,
    /// `Jᵀ g`: the gradient in the coordinates in which the estimate is the identity.
    whitened: Vec<Lanes<S>>,
    product: Vec<Lanes<S>>,
    /// For each row of the matrix, a product that is still to be summed across lanes.
    row_products: Vec<Lanes<S>>,
}

impl<S: Simd> Dense<S> {
    pub fn new(simd: S, size: usize) -> Self {
        let blank = zeros::<S>(size);
        Dense {
            simd,
            size,
            matrix: registers::<S>(size * blank.len()),
            scale: 1.0,
            row_products: registers::<S>(blank.len() * S::F32_LANES),
            step: blank.clone(),
            partner: blank.clone(),
            whitened: blank.clone(),
            product: blank,
        }
    }

    /// Goes back to the diagonal factor `reach`.
    #[inline(always)]
    pub fn forget(&mut self, reach: &[Lanes<S>], gradient: &[Lanes<S>]) {
        let zero = self.simd.splat_f32s(0.0);
        self.matrix.fill(zero);
        self.step.fill(zero);
        self.partner.fill(zero);
        let (lanes, size) = (S::F32_LANES, self.size);
        for_each_tile!(self.step.len(), 8, |first, T| {
            let strip = scalars_mut(&mut self.matrix[first * size..]);
            for (column, row) in (first * lanes..size).take(T * lanes).enumerate() {
                strip[row * T * lanes + column] = scalars(reach)[row];
            }
        });
        self.scale = 1.0;
        set_product(self.simd, &mut self.whitened, 1.0, reach, gradient);
    }

    /// Learns from a step, and replaces its direction by the next.
    #[inline(always)]
    pub fn redirect(&mut self, step: Step<Lanes<S>>) {
        let (simd, width) = (self.simd, self.step.len());
        for_each_tile!(width, 8, |first, T| {
            outlined(
                simd,
                #[inline(always)]
                || self.update_and_multiply::<T>(first, scalars(step.gradient)),
            );
        });

        // BFGS is slow to enlarge an estimate that is too small, so when the best step was longer
        // than the one proposed, the whole estimate grows part of the way.
        let shortfall = step.length * step.length * -step.slope / step.curvature;
        let growth = shortfall.clamp(1.0, 10.0).sqrt().sqrt();
        // With a the whitened gradient before the step and b after it, BFGS adds step partnerᵀ to J,
        // for a partner that combines the two.
        let of_new = -growth / step.curvature;
        let of_old = -of_new - (-step.slope * step.curvature).sqrt().recip();
        let new_slope = step.length * step.slope + step.curvature;
        let (scale, length) = (simd.splat_f32s(self.scale), simd.splat_f32s(step.length));
        self.scale *= growth;
        let [of_new, of_old, new_slope] =
            [simd.splat_f32s(of_new), simd.splat_f32s(of_old), simd.splat_f32s(new_slope)];
        let (growth, shrink) = (simd.splat_f32s(growth), simd.splat_f32s(self.scale.recip()));
        let mut overlap = simd.splat_f32s(0.0);
        let (products, directions) = (&self.product[..width], &step.direction[..width]);
        let (whitened, partners) = (&mut self.whitened[..width], &mut self.partner[..width]);
        for (i, taken) in self.step.iter_mut().enumerate() {
            let new = simd.mul_f32s(scale, products[i]);
            let partner = simd.mul_add_e_f32s(of_new, new, simd.mul_f32s(of_old, whitened[i]));
            let next = simd.mul_add_e_f32s(new_slope, partner, simd.mul_f32s(growth, new));
            overlap = simd.mul_add_e_f32s(partner, next, overlap);
            (whitened[i], partners[i]) = (next, simd.mul_f32s(shrink, partner));
            *taken = simd.mul_f32s(length, directions[i]);
        }
        let overlap = simd.reduce_sum_f32s(overlap);

        for_each_tile!(width, 8, |first, T| {
            outlined(
                simd,
                #[inline(always)]
                || self.multiply_rows::<T>(first),
            );
        });
        let overlap = simd.splat_f32s(overlap);
        let scale = simd.splat_f32s(-self.scale);
        for (i, rows) in self.row_products.chunks_exact(S::F32_LANES).enumerate() {
            let applied = simd.mul_f32s(scale, lane_sums(simd, rows));
            step.direction[i] = simd.negate_mul_add_e_f32s(overlap, self.step[i], applied);
        }
    }

    /// Applies the pending update to some columns, and multiplies them by the gradient.
    #[inline(always)]
    fn update_and_multiply<const T: usize>(&mut self, first: usize, gradient: &[f32]) {
        let (simd, size) = (self.simd, self.size);
        let (mut partner, mut sums) = ([simd.splat_f32s(0.0); T], [simd.splat_f32s(0.0); T]);
        partner.copy_from_slice(&self.partner[first..][..T]);
        let (rows, _) = self.matrix[first * size..][..T * size].as_chunks_mut::<T>();
        for ((cells, &step), &gradient) in rows.iter_mut().zip(scalars(&self.step)).zip(gradient) {
            let (step, gradient) = (simd.splat_f32s(step), simd.splat_f32s(gradient));
            for t in 0..T {
                cells[t] = simd.mul_add_e_f32s(step, partner[t], cells[t]);
                sums[t] = simd.mul_add_e_f32s(gradient, cells[t], sums[t]);
            }
        }
        self.product[first..][..T].copy_from_slice(&sums);
    }

    /// Adds some columns' share to each row's product with the whitened gradient.
    #[inline(always)]
    fn multiply_rows<const T: usize>(&mut self, first: usize) {
        let (simd, size) = (self.simd, self.size);
        let mut whitened = [simd.splat_f32s(0.0); T];
        whitened.copy_from_slice(&self.whitened[first..][..T]);
        let (rows, _) = self.matrix[first * size..][..T * size].as_chunks::<T>();
        for (cells, product) in rows.iter().zip(&mut self.row_products) {
            let mut sum = if first == 0 { simd.splat_f32s(0.0) } else { *product };
            for t in 0..T {
                sum = simd.mul_add_e_f32s(cells[t], whitened[t], sum);
            }
            *product = sum;
        }
    }
}
