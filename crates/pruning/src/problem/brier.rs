//! The Brier score is a squared error with one residual for each row and class.

use crate::{Error, ErrorMatrix, Problem};

pub(super) fn error_matrix(problem: &Problem) -> Result<ErrorMatrix, Error> {
    let (votes, scores) = (problem.votes()?, problem.side_by_side()?);
    let (members, classes) = (votes.members(), votes.classes());
    ErrorMatrix::from_blocks(members, votes.rows(), classes, problem.watch(), |rows, block| {
        let mut buffer = vec![0.0; members];
        block.reshape(members, rows.len() * classes);
        for (slot, row) in rows.enumerate() {
            for class in 0..classes {
                let truth = f64::from(usize::from(votes.truth()[row]) == class);
                let scores = scores.of_class(row, class, &mut buffer);
                block.set_row(slot * classes + class, scores, truth);
            }
        }
    })
}
