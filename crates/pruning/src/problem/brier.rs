//! The Brier score is a squared error with one residual for each row and class.

use secateur_core::simd::{sum_pairs, vectorised};

use crate::{Error, ErrorMatrix, Problem};

pub(super) fn error_matrix(problem: &Problem) -> Result<ErrorMatrix, Error> {
    let votes = problem.votes()?;
    let (members, classes) = (votes.members(), votes.classes());
    ErrorMatrix::from_blocks(members, votes.rows(), classes, problem.watch(), |rows, block| {
        let ideal = one_hot(&votes.truth()[rows.clone()], classes);
        let (positions, mut buffer) = (problem.row_positions().positions(rows), Vec::new());
        block.reshape(members, ideal.len());
        for member in 0..members {
            let outputs = problem.predictions().outputs(member, &positions, &mut buffer);
            block.set_member(member, outputs.iter().zip(&ideal).map(|(p, y)| p - y));
        }
    })
}

/// The diagonal of that matrix, in one pass.
pub(crate) fn member_scores(problem: &Problem) -> Result<Vec<f64>, Error> {
    let votes = problem.votes()?;
    if votes.are_certain() {
        return Ok(problem.member_errors().iter().map(|error| 2.0 * error).collect());
    }
    let (mut sums, mut buffer) = (vec![0.0; votes.members()], Vec::new());
    for (rows, positions) in problem.row_blocks() {
        problem.checkpoint()?;
        let ideal = one_hot(&votes.truth()[rows], votes.classes());
        for (member, sum) in sums.iter_mut().enumerate() {
            let outputs = problem.predictions().outputs(member, &positions, &mut buffer);
            *sum += vectorised(
                #[inline(always)]
                || sum_pairs(outputs, &ideal, |p, y| (p - y) * (p - y)),
            );
        }
    }
    Ok(sums.iter().map(|sum| sum / votes.rows() as f64).collect())
}

/// Rows x classes: what a perfect member would give.
fn one_hot(truth: &[u16], classes: usize) -> Vec<f64> {
    let mut ideal = vec![0.0; truth.len() * classes];
    ideal.chunks_exact_mut(classes).zip(truth).for_each(|(row, &y)| row[usize::from(y)] = 1.0);
    ideal
}
