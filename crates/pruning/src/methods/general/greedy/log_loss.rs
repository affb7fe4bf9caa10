//! The greedy path for the log loss.

use secateur_core::maths::ln;

use super::Path;
use crate::{Error, Predictions, Problem, Votes};
use secateur_core::simd::vectorised;

/// A smaller probability counts as this, so that one row cannot make the loss infinite.
const FLOOR: f64 = 1e-15;
/// A running product is folded into the loss once it is below this.
const SMALL_PRODUCT: f64 = 1e-60;
/// So many rows, each at the floor, cannot take such a product out of range.
const ROWS_BETWEEN_CHECKS: usize = 16;

pub(super) fn path(problem: &Problem, steps: usize) -> Result<Path, Error> {
    let votes = problem.votes()?;
    let true_scores = true_scores(problem, votes);
    let mut sums = vec![0.0; votes.rows()];
    let mut path = Path::default();
    for step in 1..=steps {
        problem.checkpoint()?;
        let losses = vectorised(
            #[inline(always)]
            || losses_with_each(&sums, &true_scores, 1.0 / step as f64),
        );
        let pick = path.pick(&losses);
        for (sum, scores) in sums.iter_mut().zip(true_scores.chunks(votes.members())) {
            *sum += scores[pick];
        }
    }
    Ok(path)
}

/// Rows x members: the probability given to the true class.
fn true_scores(problem: &Problem, votes: &Votes) -> Vec<f64> {
    let mut scores = Vec::with_capacity(votes.rows() * votes.members());
    for (row, &truth) in votes.truth().iter().enumerate() {
        let members = 0..votes.members();
        if let Predictions::Probabilities(probabilities) = problem.predictions() {
            let (row, truth) = (problem.row_positions().position(row), usize::from(truth));
            scores.extend(members.map(|member| probabilities[[member, row, truth]]));
        } else {
            scores.extend(members.map(|member| f64::from(votes.labels(member)[row] == truth)));
        }
    }
    scores
}

/// Multiplies the rows' probabilities and takes few logarithms, since those cost far more.
#[inline(always)]
fn losses_with_each(sums: &[f64], true_scores: &[f64], share: f64) -> Vec<f64> {
    let members = true_scores.len() / sums.len();
    let (mut losses, mut products) = (vec![0.0; members], vec![1.0_f64; members]);
    for (row, (sum, scores)) in sums.iter().zip(true_scores.chunks_exact(members)).enumerate() {
        for (product, score) in products.iter_mut().zip(scores) {
            *product *= ((sum + score) * share).max(FLOOR);
        }
        if row % ROWS_BETWEEN_CHECKS == 0 {
            for (loss, product) in losses.iter_mut().zip(&mut products) {
                if *product < SMALL_PRODUCT {
                    *loss -= ln(*product);
                    *product = 1.0;
                }
            }
        }
    }
    losses.iter().zip(products).map(|(loss, product)| loss - ln(product)).collect()
}
