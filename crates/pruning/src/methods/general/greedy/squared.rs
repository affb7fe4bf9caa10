//! The greedy path for squared errors, on the error matrix.

use super::Path;
use crate::{Error, ErrorMatrix, Problem};
use secateur_core::lowest;
use secateur_core::simd::add_scaled;

/// How many rows of the error matrix one pass over the predictions computes.
const BATCH: usize = 24;

pub(super) fn regression_path(problem: &Problem, steps: usize) -> Result<Path, Error> {
    if problem.members() <= 8 * steps.max(BATCH) {
        return on_matrix(problem, problem.error_matrix()?, steps);
    }
    // Few of the matrix's rows will be needed. A pass costs little more for several rows than for
    // one, so it also computes those of the runners-up, which are likely to be picked next.
    let residuals = problem.residuals()?;
    let mut rows: Vec<Option<Vec<f64>>> = vec![None; problem.members()];
    descend(problem, problem.member_errors().to_vec(), steps, |pick, costs| {
        if rows[pick].is_none() {
            let mut batch: Vec<usize> =
                (0..rows.len()).filter(|&member| rows[member].is_none()).collect();
            batch.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
            batch.truncate(BATCH);
            let products = residuals.mean_products(&residuals.of_members(&batch))?;
            for (member, row) in batch.into_iter().zip(products.chunks(costs.len())) {
                rows[member] = Some(row.to_vec());
            }
        }
        add_scaled(costs, 2.0, rows[pick].as_ref().expect("the pick leads its batch"));
        Ok(())
    })
}

pub(super) fn brier_path(problem: &Problem, steps: usize) -> Result<Path, Error> {
    on_matrix(problem, problem.error_matrix()?, steps)
}

fn on_matrix(problem: &Problem, matrix: &ErrorMatrix, steps: usize) -> Result<Path, Error> {
    descend(problem, matrix.diagonal(), steps, |pick, costs| {
        add_scaled(costs, 2.0, matrix.row(pick));
        Ok(())
    })
}

/// `costs` holds what each member would add to the sum of the picks' block of the error matrix. It
/// starts as the diagonal, and `update` adds twice the row of each pick.
fn descend(
    problem: &Problem,
    mut costs: Vec<f64>,
    steps: usize,
    mut update: impl FnMut(usize, &mut [f64]) -> Result<(), Error>,
) -> Result<Path, Error> {
    let (mut path, mut total) = (Path::default(), 0.0);
    for step in 1..=steps {
        problem.checkpoint()?;
        let pick = lowest(costs.iter().enumerate());
        total += costs[pick];
        path.push(pick, total / (step * step) as f64);
        if step < steps {
            update(pick, &mut costs)?;
        }
    }
    Ok(path)
}
