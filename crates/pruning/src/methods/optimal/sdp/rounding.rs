//! From the solution of the relaxation to a subset, by Gaussian draws.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use secateur_core::maths::standard_normal;
use secateur_core::{Cancelled, Watch, lowest};

use super::matrix::Matrix;
use super::subset::Subset;
use crate::ErrorMatrix;

/// What is left of a member's variance, out of at most 1, when it no longer matters to a draw.
const NEGLIGIBLE_VARIANCE: f64 = 1e-4;

/// The best of `draws` subsets. A draw takes the members whose sign agrees with that of the extra
/// coordinate, and is then brought to `size` greedily.
pub(super) fn round(
    matrix: &ErrorMatrix,
    primal: &Matrix,
    size: usize,
    draws: usize,
    seed: u64,
    watch: Watch,
) -> Result<Vec<usize>, Cancelled> {
    let n = matrix.members();
    let (means, directions) = factorise(primal, n, watch)?;
    let draw = |draw: usize| {
        // Its own stream keeps a draw the same whatever the rank and the other sizes asked for.
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream((draw * n + size) as u64);
        // A point and its negative give one subset, so the extra coordinate is taken as positive.
        let lead = standard_normal(&mut rng).abs();
        let mut point: Vec<f64> = means.iter().map(|mean| lead * mean).collect();
        for direction in &directions {
            let normal = standard_normal(&mut rng);
            point.iter_mut().zip(direction).for_each(|(x, d)| *x += normal * d);
        }
        let mut subset = Subset::new(matrix, (0..n).filter(|&i| point[i] > 0.0));
        subset.resize(size);
        let members = subset.members();
        (matrix.mse(&members), members)
    };
    let mut best = draw(0);
    for index in 1..draws {
        watch.checkpoint()?;
        let next = draw(index);
        best = if next.0 < best.0 { next } else { best };
    }
    Ok(best.1)
}

/// Splits the solution, coded as -1 and +1, into its mean and a low-rank factor of its covariance.
///
/// This is a Cholesky factorisation that pivots on the largest variance left, so that solutions
/// which differ within the solver's tolerance give nearly the same draws.
fn factorise(
    primal: &Matrix,
    n: usize,
    watch: Watch,
) -> Result<(Vec<f64>, Vec<Vec<f64>>), Cancelled> {
    let shares = &primal[n][..n];
    let covariance = |i: usize, j: usize| 4.0 * (primal[i][j] - shares[i] * shares[j]);
    let mut variances: Vec<f64> = (0..n).map(|i| covariance(i, i)).collect();
    let mut directions: Vec<Vec<f64>> = Vec::new();
    while directions.len() < n {
        watch.checkpoint()?;
        let pivot = lowest(variances.iter().map(|variance| -variance).enumerate());
        if variances[pivot] <= NEGLIGIBLE_VARIANCE {
            break;
        }
        let mut next: Vec<f64> = (0..n).map(|j| covariance(pivot, j)).collect();
        for earlier in &directions {
            let weight = earlier[pivot];
            next.iter_mut().zip(earlier).for_each(|(x, e)| *x -= weight * e);
        }
        let scale = variances[pivot].sqrt().recip();
        for (x, variance) in next.iter_mut().zip(&mut variances) {
            *x *= scale;
            *variance -= *x * *x;
        }
        directions.push(next);
    }
    Ok((shares.iter().map(|share| 2.0 * share - 1.0).collect(), directions))
}
