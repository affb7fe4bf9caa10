//! One predictor-corrector step of the interior-point method, in the direction of Helmberg,
//! Kojima and Monteiro.
//!
//! Here `X` is the whole primal matrix and `G` the inverse of `Z`. Every constraint touches only
//! the diagonal and the last row and column, so the Newton system has just one row a constraint
//! and is built entry by entry from `G` and `X`.

use secateur_core::Cancelled;
use secateur_core::maths::square;
use secateur_core::simd::vectorised;

use super::kernels::{cholesky, solve, subtract_product};
use super::matrix::Matrix;
use super::quadratic::Quadratic;
use super::relaxation::Relaxation;

/// Real pools take about 10 steps. Only rounding error keeps a problem going for this many.
const MAX_STEPS: usize = 60;

impl Relaxation<'_> {
    /// Takes one step. Returns `false` if precision has run out: then the bound and the shares
    /// are final, and nothing else may be used.
    pub fn advance(&mut self, quadratic: &Quadratic) -> Result<bool, Cancelled> {
        self.watch.checkpoint()?;
        let n = quadratic.members();
        let gap = self.value() - self.dual_value(quadratic);
        self.steps += 1;
        if !(self.steps <= MAX_STEPS && gap > 0.0 && self.slack > 0.0) {
            return Ok(false);
        }
        self.complete_inverse(n);
        self.build_system(n);
        if !cholesky(&mut self.factor, n + 2, self.watch)? {
            return Ok(false);
        }

        // The predictor aims at a gap of zero.
        let mut targets = vec![0.0; self.dual.len()];
        (targets[n], targets[n + 1]) = (-1.0, quadratic.size as f64);
        let mut direction = targets.clone();
        solve(&self.factor, n + 2, &mut direction);
        self.work.entries_mut().fill(0.0);
        self.set_primal_change(n, &direction, 0.0)?;

        // The corrector adds the predictor's second-order term, and aims the nearer to the central
        // path the shorter the last step was.
        let centring = square(1.0 - self.last_step) + 0.02;
        let barrier = centring * gap / (n + 1) as f64;
        self.work.entries_mut().fill(0.0);
        add_dual_times(&mut self.work, &direction, &self.change, n);
        direction = self.corrector_side(n, barrier);
        direction.iter_mut().zip(&targets).for_each(|(side, target)| *side += target);
        solve(&self.factor, n + 2, &mut direction);
        self.set_primal_change(n, &direction, barrier)?;

        let Some(primal_step) = self.move_primal(quadratic)? else {
            return Ok(false);
        };
        let Some(dual_step) = self.move_dual(quadratic, &direction)? else {
            return Ok(false);
        };
        self.last_step = primal_step.min(dual_step);
        Ok(true)
    }

    /// Turns the inverse of `S` into that of `Z`.
    fn complete_inverse(&mut self, n: usize) {
        self.centre[n] = 1.0;
        vectorised(
            #[inline(always)]
            || {
                for i in 0..=n {
                    let weight = self.centre[i] / self.slack;
                    (self.inverse[i].iter_mut().zip(&self.centre))
                        .for_each(|(entry, x)| *entry += weight * x);
                }
            },
        );
    }

    /// Fills the upper triangle of the Newton system, `<A_i, G A_j X>` for constraints `i` and `j`.
    fn build_system(&mut self, n: usize) {
        let (inverse, primal, system) = (&self.inverse, &self.primal, &mut self.factor);
        let (g, x) = (&inverse[n], &primal[n]);
        let (mut g_sums, mut x_sums) = (vec![0.0; g.len()], vec![0.0; g.len()]);
        vectorised(
            #[inline(always)]
            || {
                for i in 0..n {
                    let (g_row, x_row, row) = (&inverse[i], &primal[i], &mut system[i]);
                    let (g_i, x_i) = (g[i] / 4.0, x[i] / 4.0);
                    let (g_shift, x_shift) = (g[n] / 4.0 - g[i] / 2.0, x[n] / 4.0 - x[i] / 2.0);
                    let columns = g_row.iter().zip(x_row).zip(g.iter().zip(x));
                    for (entry, ((g_ij, x_ij), (g_j, x_j))) in row.iter_mut().zip(columns) {
                        *entry = g_ij * (x_ij + x_shift - x_j / 2.0)
                            + x_ij * (g_shift - g_j / 2.0)
                            + (g_j * x_i + g_i * x_j);
                    }
                    g_sums.iter_mut().zip(g_row).for_each(|(sum, entry)| *sum += entry);
                    x_sums.iter_mut().zip(x_row).for_each(|(sum, entry)| *sum += entry);
                }
            },
        );
        let outer = |p: &[f64], q: &[f64]| {
            constraints(n, |i| p[i] * q[i], |i| (p[i] * q[n] + p[n] * q[i]) / 2.0)
        };
        let (corner, left, right) = (outer(g, x), outer(&g_sums, x), outer(g, &x_sums));
        for i in 0..n + 2 {
            (system[i][n], system[i][n + 1]) = (corner[i], -(left[i] + right[i]) / 2.0);
        }
    }

    /// The constraints applied to `barrier G - G work`.
    fn corrector_side(&self, n: usize, barrier: f64) -> Vec<f64> {
        let stride = self.dual.len();
        let (mut diagonal, mut edge) = (vec![0.0; stride], vec![0.0; stride]);
        vectorised(
            #[inline(always)]
            || {
                for k in 0..=n {
                    let (g, w) = (&self.inverse[k], &self.work[k]);
                    let (g_last, w_last) = (g[n], w[n]);
                    for ((diagonal, edge), (g, w)) in
                        diagonal.iter_mut().zip(&mut edge).zip(g.iter().zip(w))
                    {
                        *diagonal += g * w;
                        *edge += g * w_last + g_last * w;
                    }
                }
            },
        );
        let mut side = constraints(
            n,
            |i| barrier * self.inverse[i][i] - diagonal[i],
            |i| barrier * self.inverse[n][i] - edge[i] / 2.0,
        );
        side.resize(stride, 0.0);
        side
    }

    /// Sets the change of `X` to the symmetric part of `barrier G - X - G (dZ X + work)`.
    fn set_primal_change(
        &mut self,
        n: usize,
        direction: &[f64],
        barrier: f64,
    ) -> Result<(), Cancelled> {
        add_dual_times(&mut self.work, direction, &self.primal, n);
        set_sum(&mut self.change, (barrier, &self.inverse), (-1.0, &self.primal));
        subtract_product(&mut self.change, &self.inverse, &self.work, n + 1, self.watch)?;
        self.change.symmetrise(n + 1, |lower, upper| (lower + upper) / 2.0);
        Ok(())
    }

    fn move_primal(&mut self, quadratic: &Quadratic) -> Result<Option<f64>, Cancelled> {
        let step = longest_step(|step| {
            set_sum(&mut self.factor, (1.0, &self.primal), (step, &self.change));
            cholesky(&mut self.factor, quadratic.members() + 1, self.watch)
        })?;
        let Some(step) = step else { return Ok(None) };
        set_sum(&mut self.work, (1.0, &self.primal), (step, &self.change));
        std::mem::swap(&mut self.primal, &mut self.work);
        self.update_value(quadratic);
        Ok(Some(step))
    }

    fn move_dual(
        &mut self,
        quadratic: &Quadratic,
        direction: &[f64],
    ) -> Result<Option<f64>, Cancelled> {
        let from = self.dual.clone();
        let moved = |step: f64| -> Vec<f64> {
            from.iter().zip(direction).map(|(y, dy)| y + step * dy).collect()
        };
        let mut feasible =
            |step: f64| Ok(self.factorise(quadratic, &moved(step))? && self.slack > 0.0);
        let step = match longest_step(&mut feasible)? {
            Some(step) if feasible(step)? => step,
            _ => return Ok(None),
        };
        self.dual = moved(step);
        self.update_bound(quadratic)?;
        Ok(Some(step))
    }
}

/// Backtracks, ever faster, to a step that is `feasible`, and stops a little short of it.
fn longest_step(
    mut feasible: impl FnMut(f64) -> Result<bool, Cancelled>,
) -> Result<Option<f64>, Cancelled> {
    let (mut step, mut shrink) = (0.95, 0.87);
    while !feasible(step)? {
        step *= shrink;
        shrink *= 0.9;
        // A poor start can allow only a tiny first step, from which the method recovers.
        if step < square(f64::EPSILON) {
            return Ok(None);
        }
    }
    Ok(Some(0.96 * step))
}

/// The left sides of the constraints at a symmetric matrix with this diagonal and last row.
fn constraints(n: usize, diagonal: impl Fn(usize) -> f64, edge: impl Fn(usize) -> f64) -> Vec<f64> {
    let size: f64 = (0..n).map(&edge).sum();
    (0..n).map(|i| diagonal(i) - edge(i)).chain([diagonal(n), -size]).collect()
}

/// Adds `dZ matrix` to `target`, where `dZ` is the change of `Z` along `direction`.
fn add_dual_times(target: &mut Matrix, direction: &[f64], matrix: &Matrix, n: usize) {
    let stride = target.stride();
    let (rows, last_row) = target.entries_mut().split_at_mut(n * stride);
    let (last_row, last) = (&mut last_row[..stride], &matrix[n]);
    vectorised(
        #[inline(always)]
        || {
            for (i, row) in rows.chunks_exact_mut(stride).enumerate() {
                let (diagonal, edge) = (direction[i], -(direction[i] + direction[n + 1]) / 2.0);
                for ((entry, sum), (own, last)) in
                    row.iter_mut().zip(&mut *last_row).zip(matrix[i].iter().zip(last))
                {
                    *entry += diagonal * own + edge * last;
                    *sum += edge * own;
                }
            }
        },
    );
    last_row.iter_mut().zip(last).for_each(|(sum, last)| *sum += direction[n] * last);
}

fn set_sum(target: &mut Matrix, (a, first): (f64, &Matrix), (b, second): (f64, &Matrix)) {
    vectorised(
        #[inline(always)]
        move || {
            let terms = first.entries().iter().zip(second.entries());
            (target.entries_mut().iter_mut().zip(terms))
                .for_each(|(entry, (x, y))| *entry = a * x + b * y);
        },
    );
}
