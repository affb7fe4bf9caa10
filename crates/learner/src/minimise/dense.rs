//! BFGS with the whole inverse Hessian, held as a factor.
//!
//! Unscaled targets give the Hessian a condition number of 1e10 and more, which an inverse in `f32`
//! cannot hold. The factor `J` of the inverse `J Jᵀ` needs half the digits, keeps the inverse
//! positive definite, and takes the same three multiplications an entry.

// The tiles index several fixed-size arrays at once, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use pulp::Simd;

use super::{Estimate, Objective, Step};
use crate::simd::{
    LANES, Line, Lines, for_each_tile, line_sum, line_sums, parts, scalars, scalars_mut,
};

/// The most lines in a strip of columns.
const STRIP: usize = 6;

/// The factor is `scale * (matrix + step partnerᵀ)`. The last update stays pending so that one pass
/// over the matrix both applies it and multiplies by the next gradient.
pub(crate) struct Dense {
    size: usize,
    /// The diagonal factor to start from.
    reach: Lines,
    /// In strips of columns, and row by row within a strip.
    matrix: Lines,
    scale: f32,
    step: Lines,
    partner: Lines,
    /// `Jᵀ g`: the gradient in the coordinates in which the estimate is the identity.
    whitened: Lines,
    product: Lines,
    /// For each row of the matrix, a product that is still to be summed across lanes.
    row_products: Lines,
}

impl Dense {
    /// `reach` is, for each of `size` unknowns, about the inverse square root of the curvature.
    pub fn new(size: usize, reach: Lines) -> Self {
        let width = reach.len();
        Dense {
            size,
            reach,
            matrix: Lines::zeros(size * width),
            scale: 1.0,
            row_products: Lines::zeros(width * LANES),
            step: Lines::zeros(width),
            partner: Lines::zeros(width),
            whitened: Lines::zeros(width),
            product: Lines::zeros(width),
        }
    }

    /// Applies the pending update to a strip, and multiplies its columns by the gradient.
    #[inline(always)]
    fn update_and_multiply<S: Simd, const T: usize>(
        &mut self,
        simd: S,
        first: usize,
        gradient: &[f32],
    ) {
        let (rows, _) = self.matrix[first * self.size..][..T * self.size].as_chunks_mut::<T>();
        let (partners, products) = (&self.partner[first..][..T], &mut self.product[first..][..T]);
        for part in parts(simd) {
            let (mut partner, mut sums) = ([part.splat(0.0); T], [part.splat(0.0); T]);
            for t in 0..T {
                partner[t] = partners[t].get(part);
            }
            for ((cells, &step), &gradient) in
                rows.iter_mut().zip(scalars(&self.step)).zip(gradient)
            {
                for t in 0..T {
                    let cell = cells[t].get(part).add_product(part.splat(step), partner[t]);
                    cells[t].set(part, cell);
                    sums[t] = sums[t].add_product(part.splat(gradient), cell);
                }
            }
            for t in 0..T {
                products[t].set(part, sums[t]);
            }
        }
    }

    /// Adds a strip's share to each row's product with the whitened gradient.
    #[inline(always)]
    fn multiply_rows<S: Simd, const T: usize>(&mut self, simd: S, first: usize) {
        let (rows, _) = self.matrix[first * self.size..][..T * self.size].as_chunks::<T>();
        for part in parts(simd) {
            let mut whitened = [part.splat(0.0); T];
            for t in 0..T {
                whitened[t] = self.whitened[first + t].get(part);
            }
            for (cells, product) in rows.iter().zip(&mut *self.row_products) {
                let mut sum = if first == 0 { part.splat(0.0) } else { product.get(part) };
                for t in 0..T {
                    sum = sum.add_product(cells[t].get(part), whitened[t]);
                }
                product.set(part, sum);
            }
        }
    }
}

impl Estimate for Dense {
    #[inline(always)]
    fn restart(&mut self, _: &impl Objective, gradient: &[Line], direction: &mut [Line]) {
        let (size, reach) = (self.size, scalars(&self.reach));
        self.matrix.fill(Line::ZERO);
        for_each_tile!(self.reach.len(), STRIP, |first, T| {
            let strip = scalars_mut(&mut self.matrix[first * size..]);
            for (column, row) in (first * LANES..size).take(T * LANES).enumerate() {
                strip[row * T * LANES + column] = reach[row];
            }
        });
        self.scale = 1.0;
        self.step.fill(Line::ZERO);
        self.partner.fill(Line::ZERO);
        let outputs = scalars_mut(&mut self.whitened).iter_mut().zip(scalars_mut(direction));
        for ((whitened, direction), (reach, gradient)) in
            outputs.zip(reach.iter().zip(scalars(gradient)))
        {
            *whitened = reach * gradient;
            *direction = -reach * *whitened;
        }
    }

    #[inline(always)]
    fn redirect<S: Simd>(&mut self, simd: S, _: &mut impl Objective, step: Step) {
        // BFGS is slow to enlarge an estimate that is too small, so when the best step was longer
        // than the one proposed, the whole estimate grows part of the way.
        let shortfall = step.length * step.length * -step.slope / step.curvature;
        let growth = shortfall.clamp(1.0, 10.0).sqrt().sqrt();
        // With a the whitened gradient before the step and b after it, BFGS adds step partnerᵀ to J,
        // for a partner that combines the two.
        let of_new = -growth / step.curvature;
        let of_old = -of_new - (-step.slope * step.curvature).sqrt().recip();
        let new_slope = step.length * step.slope + step.curvature;
        let (old_scale, scale) = (self.scale, self.scale * growth);
        let (width, shrink) = (self.step.len(), scale.recip());
        self.scale = scale;

        for_each_tile!(width, STRIP, |first, T| {
            self.update_and_multiply::<S, T>(simd, first, scalars(&step.to.gradient));
        });
        let (products, directions) = (&self.product[..width], &mut step.direction[..width]);
        let (whitened, partners) = (&mut self.whitened[..width], &mut self.partner[..width]);
        let mut overlaps = Line::ZERO;
        for part in parts(simd) {
            let mut overlap = part.splat(0.0);
            for (i, taken) in self.step.iter_mut().enumerate() {
                let new = part.splat(old_scale) * products[i].get(part);
                let partner = (part.splat(of_old) * whitened[i].get(part))
                    .add_product(part.splat(of_new), new);
                let next = (part.splat(growth) * new).add_product(part.splat(new_slope), partner);
                overlap = overlap.add_product(partner, next);
                whitened[i].set(part, next);
                partners[i].set(part, part.splat(shrink) * partner);
                taken.set(part, part.splat(step.length) * directions[i].get(part));
            }
            overlaps.set(part, overlap);
        }
        let overlap = line_sum(simd, &overlaps);

        for_each_tile!(width, STRIP, |first, T| self.multiply_rows::<S, T>(simd, first));
        let (row_products, _) = self.row_products.as_chunks::<LANES>();
        for ((direction, taken), rows) in directions.iter_mut().zip(&*self.step).zip(row_products) {
            let sums = line_sums(simd, rows);
            for part in parts(simd) {
                let pending = part.splat(-overlap) * taken.get(part);
                direction.set(part, pending.sub_product(part.splat(scale), sums.get(part)));
            }
        }
    }
}
