//! Where the solver starts: a guess of its own, or a point of a similar problem.

use secateur_core::maths::exp;

use super::kernels::inner;
use super::quadratic::Quadratic;
use super::subset::ROUNDING;
use crate::ErrorMatrix;

/// A starting point. The solver rebuilds its matrices from these two vectors, which centres them
/// better than keeping the matrices of another problem would.
#[derive(Clone)]
pub(crate) struct Start {
    /// How far each member is in, strictly between 0 and 1.
    pub shares: Vec<f64>,
    /// What is added to each diagonal entry to make the problem convex.
    pub multipliers: Vec<f64>,
}

impl Start {
    /// A start for a problem whose members differ by about `spread`.
    pub fn cold(quadratic: &Quadratic, spread: f64) -> Self {
        let (members, size) = (quadratic.members(), quadratic.size);
        // Wild members start almost out, or the first iterations would go to pushing them there.
        let costs: Vec<f64> = (0..members).map(|i| quadratic.matrix[i][i].abs() + spread).collect();
        let usual = 2.0 * nth_smallest(costs.clone(), size - 1);
        let share = size as f64 / members as f64;
        let shares: Vec<f64> = costs.iter().map(|cost| share * (usual / cost).min(1.0)).collect();
        // A multiplier must be strong enough to hold its member against the slope of the objective.
        let slope =
            |i: usize| inner(&quadratic.matrix[i][..members], &shares) + quadratic.linear[i];
        let slopes: Vec<f64> = (0..members).map(slope).collect();
        let last_in = nth_smallest(slopes.clone(), size - 1);
        let multipliers =
            slopes.iter().map(|slope| 3.0 * spread + 2.0 * (slope - last_in).abs()).collect();
        Self { shares, multipliers }
    }

    /// The start for these of the members.
    pub fn select(&self, members: &[usize]) -> Self {
        Self {
            shares: members.iter().map(|&i| self.shares[i]).collect(),
            multipliers: members.iter().map(|&i| self.multipliers[i]).collect(),
        }
    }

    /// The shares with their odds multiplied by the one factor that makes them sum to `size`.
    pub(super) fn shares_summing_to(&self, size: usize) -> Vec<f64> {
        let inside = |share: f64| share.clamp(f64::MIN_POSITIVE.sqrt(), 1.0 - 1e-9);
        let mut shares: Vec<f64> = self.shares.iter().map(|&share| inside(share)).collect();
        for _ in 0..100 {
            let missing = size as f64 - shares.iter().sum::<f64>();
            if missing.abs() <= 1e-13 * size as f64 {
                break;
            }
            let slope: f64 = shares.iter().map(|share| share * (1.0 - share)).sum();
            let factor = exp((missing / slope).clamp(-1.0, 1.0));
            shares.iter_mut().for_each(|share| {
                *share = inside(*share * factor / (1.0 - *share + *share * factor))
            });
        }
        shares
    }
}

/// The largest diagonal entry. The solver works in this unit, so that nothing overflows.
pub(crate) fn unit(matrix: &ErrorMatrix) -> f64 {
    matrix.diagonal().into_iter().fold(f64::MIN_POSITIVE, f64::max)
}

/// Half the usual squared distance between members that compete for `size` places, in the
/// matrix's [`unit`]. Always positive.
pub(crate) fn spread(matrix: &ErrorMatrix, size: usize) -> f64 {
    let unit = unit(matrix);
    let distance = |i: usize| {
        let [a, b, shared] =
            [(i, i), (i - 1, i - 1), (i, i - 1)].map(|(i, j)| matrix.get(i, j) / unit);
        let distance = ((a + b) / 2.0 - shared).abs();
        // Copies of a member say nothing about the others.
        (distance > ROUNDING * (a + b)).then_some(distance)
    };
    let distances: Vec<f64> = (1..matrix.members()).filter_map(distance).collect();
    let usual = match distances.len() {
        0 => ROUNDING,
        count => nth_smallest(distances, count / 4),
    };
    // Most of the pool may be wild, and must not set the scale for the few that are not.
    let last_place = nth_smallest(matrix.diagonal(), size - 1) / unit;
    if last_place.is_normal() { usual.min(last_place) } else { usual }
}

fn nth_smallest(mut values: Vec<f64>, n: usize) -> f64 {
    *values.select_nth_unstable_by(n, f64::total_cmp).1
}
