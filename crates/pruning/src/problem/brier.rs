//! The Brier score is a squared error with one residual for each row and class.

use secateur_core::simd::{dot, vectorised};

use crate::{Error, ErrorMatrix, Problem};

pub(super) fn error_matrix(problem: &Problem) -> Result<ErrorMatrix, Error> {
    let votes = problem.votes()?;
    let (members, classes) = (votes.members(), votes.classes());
    ErrorMatrix::from_blocks(members, votes.rows(), classes, problem.watch(), |rows, block| {
        let mut ideal = vec![0.0; rows.len() * classes];
        for (ideal, &truth) in ideal.chunks_exact_mut(classes).zip(&votes.truth()[rows.clone()]) {
            ideal[usize::from(truth)] = 1.0;
        }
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
        let cells = votes.truth()[rows].iter().enumerate();
        let true_cells =
            Vec::from_iter(cells.map(|(row, &y)| row * votes.classes() + usize::from(y)));
        for (member, sum) in sums.iter_mut().enumerate() {
            let outputs = problem.predictions().outputs(member, &positions, &mut buffer);
            let squares = vectorised(
                #[inline(always)]
                || dot(outputs, outputs),
            );
            let mut lanes = [0.0; 4];
            for cells in true_cells.chunks(4) {
                lanes.iter_mut().zip(cells).for_each(|(lane, &cell)| *lane += outputs[cell]);
            }
            *sum += squares - 2.0 * lanes.iter().sum::<f64>();
        }
    }
    Ok(sums.iter().map(|sum| 1.0 + sum / votes.rows() as f64).collect())
}
