//! The covariances that the lasso needs, from the error matrix that other methods share.

use secateur_core::pick;
use secateur_core::simd::{add_combination, vectorised};

use crate::{Error, ErrorMatrix, Problem, Selection};

/// A variance below this share of the terms that it is the difference of is rounding.
const ROUNDING: f64 = 1e-12;

/// Means over some rows, of the residuals `r` and of the target less a centre, `t`.
pub(super) struct Moments<'a> {
    rows: f64,
    centre: f64,
    r_r: &'a ErrorMatrix,
    r_t: Vec<f64>,
    r: Vec<f64>,
    t_t: f64,
    t: f64,
}

/// A regression on members scaled to unit variance. A constant member has zeros throughout.
pub(super) struct Standardised {
    pub correlations: ErrorMatrix,
    /// Each scaled member's covariance with the target.
    pub with_target: Vec<f64>,
    /// One over each member's standard deviation.
    pub scales: Vec<f64>,
    pub means: Vec<f64>,
    pub target_mean: f64,
}

impl Standardised {
    /// The regression on only these members.
    pub fn of_members(&self, members: &[usize]) -> Self {
        let correlation = |i: usize, j: usize| self.correlations.get(members[i], members[j]);
        Self {
            correlations: ErrorMatrix::from_fn(members.len(), correlation),
            with_target: pick(&self.with_target, members),
            scales: pick(&self.scales, members),
            means: pick(&self.means, members),
            target_mean: self.target_mean,
        }
    }
}

impl<'a> Moments<'a> {
    pub fn of(problem: &'a Problem) -> Result<Self, Error> {
        let target = problem.residuals()?.target;
        Self::about(problem, target.iter().sum::<f64>() / target.len() as f64)
    }

    /// The moments of some of the same rows.
    pub fn of_part<'b>(&self, part: &'b Problem) -> Result<Moments<'b>, Error> {
        Moments::about(part, self.centre)
    }

    fn about(problem: &'a Problem, centre: f64) -> Result<Self, Error> {
        let residuals = problem.residuals()?;
        let rows = problem.rows() as f64;
        let centred: Vec<f64> = residuals.target.iter().map(|y| y - centre).collect();
        let mut r_t =
            residuals.mean_products(&[&centred[..], &vec![1.0; centred.len()]].concat())?;
        let r = r_t.split_off(problem.members());
        let t_t = centred.iter().map(|t| t * t).sum::<f64>() / rows;
        let t = centred.iter().sum::<f64>() / rows;
        Ok(Self { rows, centre, r_r: problem.error_matrix()?, r_t, r, t_t, t })
    }

    /// The mean squared error of a weighted sum on these rows.
    pub fn error_of(&self, Selection { members, weights, intercept, .. }: &Selection) -> f64 {
        // Its residual is the weighted sum of the members', plus `surplus` times `t`, plus `offset`.
        let surplus = weights.iter().sum::<f64>() - 1.0;
        let offset = intercept + surplus * self.centre;
        let weighted = || members.iter().copied().zip(weights.iter().copied());
        let sum_of = |values: &[f64]| weighted().map(|(i, weight)| weight * values[i]).sum::<f64>();
        let mut r_r = vec![0.0; self.r.len()];
        vectorised(
            #[inline(always)]
            || {
                add_combination(
                    &mut r_r,
                    weighted().map(|(member, weight)| (weight, self.r_r.row(member))),
                )
            },
        );
        sum_of(&r_r)
            + surplus * (2.0 * sum_of(&self.r_t) + surplus * self.t_t)
            + offset * (2.0 * (sum_of(&self.r) + surplus * self.t) + offset)
    }

    /// The regression on these rows, less those of `held_out`.
    pub fn standardised(&self, held_out: Option<&Moments>) -> Standardised {
        let (out, out_rows) = held_out.map_or((self, 0.0), |out| (out, out.rows));
        let (whole, part) = (self.rows / (self.rows - out_rows), out_rows / (self.rows - out_rows));
        let mean = |all: f64, out: f64| whole * all - part * out;
        let members = 0..self.r.len();

        let t = mean(self.t, out.t);
        let r: Vec<f64> = members.clone().map(|i| mean(self.r[i], out.r[i])).collect();
        let t_variance = mean(self.t_t, out.t_t) - t * t;
        let r_with_t: Vec<f64> =
            members.clone().map(|i| mean(self.r_t[i], out.r_t[i]) - r[i] * t).collect();
        // A prediction is its residual plus the target.
        let covariance = |i: usize, j: usize| {
            let of_residuals = mean(self.r_r.get(j, i), out.r_r.get(j, i)) - r[i] * r[j];
            of_residuals + (r_with_t[i] + r_with_t[j]) + t_variance
        };
        let scale = |i| match covariance(i, i) {
            variance if variance > ROUNDING * (self.r_r.get(i, i) + self.t_t) => {
                variance.sqrt().recip()
            }
            _ => 0.0,
        };
        let scales: Vec<f64> = members.clone().map(scale).collect();
        Standardised {
            correlations: ErrorMatrix::from_fn(r.len(), |i, j| {
                covariance(i, j) * (scales[i] * scales[j])
            }),
            with_target: members.map(|i| (r_with_t[i] + t_variance) * scales[i]).collect(),
            means: r.iter().map(|r| r + t + self.centre).collect(),
            target_mean: t + self.centre,
            scales,
        }
    }
}
