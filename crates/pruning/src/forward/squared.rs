//! Squared errors, on the error matrix.

use secateur_core::simd::add_scaled;

use super::Average;
use crate::problem::residuals::Residuals;
use crate::{Error, ErrorMatrix, Problem, Task};

/// How many rows of the error matrix one pass over the predictions computes.
const BATCH: usize = 24;

pub(super) struct Squared<'a> {
    rows: MatrixRows<'a>,
    /// The sum of the picks' block of the matrix.
    total: f64,
    /// What each member would add to it: its diagonal entry, plus twice those with each pick.
    costs: Vec<f64>,
    size: usize,
}

/// The rows of the error matrix.
enum MatrixRows<'a> {
    All(&'a ErrorMatrix),
    /// For few steps on many members, only those that are likely to be needed.
    OnDemand(Residuals<'a>, Vec<Option<Vec<f64>>>),
}

impl<'a> Squared<'a> {
    pub fn new(problem: &'a Problem, steps: usize) -> Result<Self, Error> {
        let members = problem.members();
        let (rows, costs) = if problem.task() == Task::Regression && members > 8 * steps.max(BATCH)
        {
            let rows = MatrixRows::OnDemand(problem.residuals()?, vec![None; members]);
            (rows, problem.member_errors().to_vec())
        } else {
            let matrix = problem.error_matrix()?;
            (MatrixRows::All(matrix), matrix.diagonal())
        };
        Ok(Self { rows, total: 0.0, costs, size: 0 })
    }
}

impl Average for Squared<'_> {
    fn losses_with(&mut self, candidates: &[usize]) -> Result<Vec<f64>, Error> {
        let pairs = ((self.size + 1) * (self.size + 1)) as f64;
        Ok(candidates.iter().map(|&member| (self.total + self.costs[member]) / pairs).collect())
    }

    fn push(&mut self, pick: usize) -> Result<(), Error> {
        let costs = &mut self.costs;
        let row = match &mut self.rows {
            MatrixRows::All(matrix) => matrix.row(pick),
            MatrixRows::OnDemand(residuals, rows) => {
                if rows[pick].is_none() {
                    // A pass costs little more for several rows than for one, so it also computes
                    // those of the runners-up, which are likely to be picked next.
                    let mut batch = Vec::from_iter((0..rows.len()).filter(|&m| rows[m].is_none()));
                    let urgency = |member| if member == pick { f64::MIN } else { costs[member] };
                    batch.sort_by(|&a, &b| urgency(a).total_cmp(&urgency(b)));
                    batch.truncate(BATCH);
                    let products = residuals.mean_products(&residuals.of_members(&batch))?;
                    for (member, row) in batch.into_iter().zip(products.chunks(costs.len())) {
                        rows[member] = Some(row.to_vec());
                    }
                }
                rows[pick].as_ref().expect("the pick leads its batch")
            }
        };
        self.total += costs[pick];
        self.size += 1;
        add_scaled(costs, 2.0, row);
        Ok(())
    }
}
