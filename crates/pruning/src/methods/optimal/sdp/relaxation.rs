//! The semidefinite relaxation of a [`Quadratic`], and the state of its interior-point solver.
//!
//! With `C`, `b` and `c` the quadratic's terms and `u` its size, the primal problem is
//!
//! ```text
//! minimise <C, X> + 2 bᵀx + c   with   [X x; xᵀ 1] ⪰ 0,   diag X = x,   sum x = u.
//! ```
//!
//! This is the paper's problem with members coded as 0 and 1, not -1 and +1, so that the huge
//! entries of a wild member meet tiny shares and do not have to cancel. The dual problem is
//!
//! ```text
//! maximise c + μu - z   with   Z = [S h; hᵀ z] ⪰ 0,   S = C + diag λ,   h = b - (λ + μ)/2.
//! ```
//!
//! On every subset the objective equals `xᵀSx + 2hᵀx + μu + c`. So once a Cholesky factorisation
//! has shown `S` to be positive definite, the minimum of that convex function is a lower bound,
//! however far the solver is from converging.

use secateur_core::maths::square;
use secateur_core::simd::vectorised;
use secateur_core::{Cancelled, Watch};

use super::kernels::{cholesky, inner, invert, solve};
use super::matrix::Matrix;
use super::quadratic::Quadratic;
use super::start::Start;

/// A strictly feasible pair of primal and dual points, which [`Self::advance`] improves.
#[derive(Default)]
pub(crate) struct Relaxation<'w> {
    pub(super) watch: Watch<'w>,
    /// `[X x; xᵀ 1]`.
    pub(super) primal: Matrix,
    /// `λ`, then `z`, then `μ`.
    pub(super) dual: Vec<f64>,
    /// The inverse of `S`, and during a step that of `Z`.
    pub(super) inverse: Matrix,
    /// `-S⁻¹h`, which minimises the convex function if the size is left free.
    pub(super) centre: Vec<f64>,
    /// `z - hᵀS⁻¹h`: how far `z` is above the least that keeps `Z` positive semidefinite.
    pub(super) slack: f64,
    /// `S⁻¹1`: the cheapest way to move the sum of `x`.
    lever: Vec<f64>,
    /// The latest Cholesky factor: of `S`, of the Newton system, or of a trial primal point.
    pub(super) factor: Matrix,
    /// The direction in which the primal point moves.
    pub(super) change: Matrix,
    pub(super) work: Matrix,
    /// The shorter of the last primal and dual steps.
    pub(super) last_step: f64,
    pub(super) steps: usize,
    bound: f64,
    value: f64,
}

impl<'w> Relaxation<'w> {
    pub fn new(watch: Watch<'w>) -> Self {
        Self { watch, ..Self::default() }
    }

    /// Begins a problem whose size is neither 0 nor all members.
    pub fn begin(&mut self, quadratic: &Quadratic, start: &Start) -> Result<(), Cancelled> {
        let n = quadratic.members();
        for matrix in [
            &mut self.primal,
            &mut self.inverse,
            &mut self.factor,
            &mut self.change,
            &mut self.work,
        ] {
            matrix.reset(n + 2);
        }
        let mut dual = start.multipliers.clone();
        dual.resize(self.primal.stride(), 0.0);
        let mut shift = f64::MIN_POSITIVE;
        while !self.factorise(quadratic, &dual)? {
            shift = 4.0 * dual[..n].iter().fold(shift, |most, x| most.max(x.abs() / 16.0));
            dual[..n].iter_mut().for_each(|multiplier| *multiplier += shift);
        }
        (self.dual, self.bound) = (dual, f64::NEG_INFINITY);
        (self.last_step, self.steps) = (0.7, 0);
        self.update_bound(quadratic)?;

        // On the central path the covariance X - xxᵀ is proportional to the inverse of S.
        let mut shares = start.shares_summing_to(quadratic.size);
        let deviation =
            |(i, share): (usize, &f64)| (share * (1.0 - share) / self.inverse[i][i]).sqrt();
        let mut deviations: Vec<f64> = shares.iter().enumerate().map(deviation).collect();
        shares.push(1.0);
        deviations.push(0.0);
        vectorised(
            #[inline(always)]
            || {
                for i in 0..=n {
                    let (share, deviation) = (shares[i], deviations[i]);
                    let columns = self.inverse[i].iter().zip(shares.iter().zip(&deviations));
                    for (entry, (inverse, (x, d))) in self.primal[i].iter_mut().zip(columns) {
                        *entry = share * x + deviation * d * inverse;
                    }
                }
            },
        );
        self.update_value(quadratic);

        // Take the best μ, and a z that leaves the corner its part of the gap.
        let pull = self.pull(quadratic);
        self.centre.iter_mut().zip(&self.lever).for_each(|(x, lever)| *x += pull * lever);
        self.dual[n + 1] += 2.0 * pull;
        self.slack = 0.2 * self.gap().abs();
        self.dual[n] =
            quadratic.constant + self.dual[n + 1] * quadratic.size as f64 - self.bound + self.slack;
        Ok(())
    }

    /// The best lower bound so far.
    pub fn bound(&self) -> f64 {
        self.bound
    }

    /// The primal objective, which the bound can never pass.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// How much the bound may still rise.
    pub fn gap(&self) -> f64 {
        self.value - self.bound
    }

    /// `x`: how far each member is in.
    pub fn shares(&self, quadratic: &Quadratic) -> &[f64] {
        &self.primal[quadratic.members()][..quadratic.members()]
    }

    /// The present point, from which to start a similar problem.
    pub fn snapshot(&self, quadratic: &Quadratic) -> Start {
        Start {
            shares: self.shares(quadratic).to_vec(),
            multipliers: self.dual[..quadratic.members()].to_vec(),
        }
    }

    /// For each member, lower bounds on the subsets without it and on those with it.
    pub fn forced_bounds(&self, quadratic: &Quadratic) -> impl Iterator<Item = [f64; 2]> {
        let (pull, leverage) = (self.pull(quadratic), self.lever.iter().sum::<f64>());
        let minimum = self.minimum(quadratic);
        (0..quadratic.members()).map(move |i| {
            let (lever, inverse) = (self.lever[i], self.inverse[i][i]);
            let best = self.centre[i] + pull * lever;
            // The floor keeps cancellation from making a member look stiffer than it is.
            let give = (inverse - lever * lever / leverage).max(1e-6 * inverse);
            [0.0, 1.0].map(|forced| minimum + square(forced - best) / give)
        })
    }

    /// Factors `S` at this dual point and sets the centre and the slack, unless `S` is not
    /// positive definite.
    pub(super) fn factorise(
        &mut self,
        quadratic: &Quadratic,
        dual: &[f64],
    ) -> Result<bool, Cancelled> {
        let n = quadratic.members();
        self.factor.entries_mut().copy_from_slice(quadratic.matrix.entries());
        (0..n).for_each(|i| self.factor[i][i] += dual[i]);
        if !cholesky(&mut self.factor, n, self.watch)? {
            return Ok(false);
        }
        let minus_h = |(multiplier, linear)| (multiplier + dual[n + 1]) / 2.0 - linear;
        let mut side: Vec<f64> = dual.iter().zip(&quadratic.linear).map(minus_h).collect();
        side.resize(dual.len(), 0.0);
        self.centre.clone_from(&side);
        solve(&self.factor, n, &mut self.centre);
        self.slack = dual[n] - inner(&side, &self.centre);
        Ok(true)
    }

    /// Brings the inverse and the bound up to date after [`Self::factorise`].
    pub(super) fn update_bound(&mut self, quadratic: &Quadratic) -> Result<(), Cancelled> {
        let n = quadratic.members();
        self.lever.clear();
        self.lever.resize(self.dual.len(), 1.0);
        solve(&self.factor, n, &mut self.lever);
        invert(&self.factor, n, &mut self.work, &mut self.inverse, self.watch)?;
        self.bound = self.bound.max(self.minimum(quadratic));
        Ok(())
    }

    pub(super) fn update_value(&mut self, quadratic: &Quadratic) {
        self.value = inner(quadratic.matrix.entries(), self.primal.entries())
            + 2.0 * inner(&quadratic.linear, self.shares(quadratic))
            + quadratic.constant;
    }

    /// The dual objective.
    pub(super) fn dual_value(&self, quadratic: &Quadratic) -> f64 {
        let n = quadratic.members();
        quadratic.constant + self.dual[n + 1] * quadratic.size as f64 - self.dual[n]
    }

    /// How far along the lever the centre must move to have the right size.
    fn pull(&self, quadratic: &Quadratic) -> f64 {
        (quadratic.size as f64 - self.centre.iter().sum::<f64>()) / self.lever.iter().sum::<f64>()
    }

    /// The minimum of the convex function over all `x` of the right size.
    fn minimum(&self, quadratic: &Quadratic) -> f64 {
        let leverage: f64 = self.lever.iter().sum();
        self.dual_value(quadratic) + self.slack + square(self.pull(quadratic)) * leverage
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn every_step_has_valid_bounds_and_the_gap_closes() {
        const MEMBERS: usize = 9;
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut relaxation = Relaxation::default();
        for size in (1..MEMBERS).cycle().take(80) {
            // Indefinite, like the matrix for classifiers.
            let entries: [[f64; MEMBERS]; MEMBERS] = rng.r#gen();
            let quadratic = Quadratic {
                linear: (0..MEMBERS).map(|_| rng.gen_range(-1.0..1.0)).collect(),
                constant: 3.0,
                ..Quadratic::new(MEMBERS, size, |i, j| entries[i.max(j)][i.min(j)])
            };
            let mut optima = [[f64::INFINITY; 2]; MEMBERS];
            for bits in (0..1usize << MEMBERS).filter(|bits| bits.count_ones() as usize == size) {
                let subset: Vec<usize> = (0..MEMBERS).filter(|i| bits >> i & 1 == 1).collect();
                let value = quadratic.restrict(&subset, &[]).constant;
                for (i, optima) in optima.iter_mut().enumerate() {
                    optima[bits >> i & 1] = optima[bits >> i & 1].min(value);
                }
            }
            relaxation.begin(&quadratic, &Start::cold(&quadratic, 0.1)).unwrap();
            while relaxation.gap() > 1e-5 {
                assert_eq!(relaxation.advance(&quadratic), Ok(true));
                assert!(relaxation.bound() <= optima[0][0].min(optima[0][1]) + 1e-10);
                let bounds = relaxation.forced_bounds(&quadratic).flatten();
                assert!(
                    bounds
                        .zip(optima.as_flattened())
                        .all(|(bound, optimum)| bound <= optimum + 1e-9)
                );
            }
        }
    }
}
