//! BFGS with the whole inverse Hessian.

use pulp::Simd;

use super::{Step, knob};
use crate::simd::{Lanes, for_each_tile, outlined, registers, scalars, scalars_mut, zeros};

/// The estimate is `scale * (matrix + step partnerᵀ + partner stepᵀ)`. The last update stays
/// pending so that one pass over the matrix both applies it and multiplies by the next gradient.
pub(super) struct Dense<S: Simd> {
    simd: S,
    size: usize,
    matrix: Vec<Lanes<S>>,
    scale: f32,
    step: Vec<Lanes<S>>,
    partner: Vec<Lanes<S>>,
    product: Vec<Lanes<S>>,
}

impl<S: Simd> Dense<S> {
    pub fn new(simd: S, size: usize) -> Self {
        let blank = zeros::<S>(size);
        let matrix = registers::<S>(size * blank.len());
        Dense {
            simd,
            size,
            matrix,
            scale: 1.0,
            step: blank.clone(),
            partner: blank.clone(),
            product: blank,
        }
    }

    /// Goes back to `scale` times the identity.
    #[inline(always)]
    pub fn forget(&mut self, scale: f32) {
        let zero = self.simd.splat_f32s(0.0);
        self.matrix.fill(zero);
        self.step.fill(zero);
        self.partner.fill(zero);
        let stride = self.step.len() * S::F32_LANES;
        for row in 0..self.size {
            scalars_mut(&mut self.matrix)[row * stride + row] = 1.0;
        }
        self.scale = scale;
    }

    /// Learns from a step, and replaces its direction by the next.
    #[inline(always)]
    pub fn redirect(&mut self, step: Step<Lanes<S>>) {
        let simd = self.simd;
        let width = self.step.len();
        for_each_tile!(width, S::REGISTER_COUNT.min(32) / 4, |first, T| {
            outlined(
                simd,
                #[inline(always)]
                || self.update_and_multiply::<T>(first, scalars(step.gradient)),
            );
        });
        // With B the estimate, s the step and y the change: B y = B g + direction.
        let zero = simd.splat_f32s(0.0);
        let (scale, length) = (simd.splat_f32s(self.scale), simd.splat_f32s(step.length));
        let [mut y_by, mut g_by, mut g_s] = [zero; 3];
        for i in 0..width {
            self.product[i] = simd.mul_f32s(scale, self.product[i]);
            self.partner[i] = simd.add_f32s(self.product[i], step.direction[i]);
            self.step[i] = simd.mul_f32s(length, step.direction[i]);
            y_by = simd.mul_add_e_f32s(step.change[i], self.partner[i], y_by);
            g_by = simd.mul_add_e_f32s(step.gradient[i], self.partner[i], g_by);
            g_s = simd.mul_add_e_f32s(step.gradient[i], self.step[i], g_s);
        }
        let (y_by, g_by, g_s) = (
            simd.reduce_sum_f32s(y_by),
            simd.reduce_sum_f32s(g_by),
            simd.reduce_sum_f32s(g_s),
        );

        // How much longer the best step was than the estimate proposed.
        let shortfall = -step.length * step.length * step.slope / step.curvature;
        let growth = if knob(5) > 0.0 {
            shortfall.clamp(1.0, knob(5))
        } else if knob(5) < 0.0 {
            (step.curvature / y_by).clamp(1.0, -knob(5))
        } else {
            1.0
        };
        let of_by = -growth / step.curvature;
        let of_s = (1.0 + growth * y_by / step.curvature) / (2.0 * step.curvature);
        let g_partner = of_by * g_by + of_s * g_s;
        self.scale *= growth;
        let [of_by, of_s, g_s, g_partner, shrink, growth] = [
            simd.splat_f32s(of_by),
            simd.splat_f32s(of_s),
            simd.splat_f32s(g_s),
            simd.splat_f32s(g_partner),
            simd.splat_f32s(1.0 / self.scale),
            simd.splat_f32s(-growth),
        ];
        for i in 0..width {
            let partner =
                simd.mul_add_e_f32s(of_by, self.partner[i], simd.mul_f32s(of_s, self.step[i]));
            let direction = simd.mul_f32s(growth, self.product[i]);
            let direction = simd.negate_mul_add_e_f32s(g_s, partner, direction);
            step.direction[i] = simd.negate_mul_add_e_f32s(g_partner, self.step[i], direction);
            self.partner[i] = simd.mul_f32s(shrink, partner);
        }
    }

    /// By symmetry, the product is a sum of rows, which needs no sums across lanes.
    #[inline(always)]
    fn update_and_multiply<const T: usize>(&mut self, first: usize, gradient: &[f32]) {
        let (simd, width, size) = (self.simd, self.step.len(), self.size);
        let zero = simd.splat_f32s(0.0);
        let (mut step, mut partner, mut sums) = ([zero; T], [zero; T], [zero; T]);
        step.copy_from_slice(&self.step[first..][..T]);
        partner.copy_from_slice(&self.partner[first..][..T]);
        let (steps, partners) = (
            &scalars(&self.step)[..size],
            &scalars(&self.partner)[..size],
        );
        let gradient = &gradient[..size];
        let matrix = &mut self.matrix[first..];
        for row in 0..size {
            let cells = &mut matrix[row * width..][..T];
            let (row_step, row_partner) =
                (simd.splat_f32s(steps[row]), simd.splat_f32s(partners[row]));
            let row_gradient = simd.splat_f32s(gradient[row]);
            for t in 0..T {
                let cell = simd.mul_add_e_f32s(row_step, partner[t], cells[t]);
                cells[t] = simd.mul_add_e_f32s(row_partner, step[t], cell);
                sums[t] = simd.mul_add_e_f32s(row_gradient, cells[t], sums[t]);
            }
        }
        self.product[first..][..T].copy_from_slice(&sums);
    }
}
