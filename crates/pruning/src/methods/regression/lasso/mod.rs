//! Lasso stacking (Reid and Grudic 2009), with the defaults of R's glmnet.

mod cholesky;
mod moments;
mod solver;

use serde::{Deserialize, Serialize};

use secateur_core::maths::powf;

use crate::pruner::{Pruner, Sizing};
use crate::{Error, Outcome, Problem, Selection};
use moments::Moments;
use secateur_core::lowest;
use solver::Solver;

const PENALTIES: usize = 100;
const FOLDS: usize = 10;

/// Minimises `mean((y - b0 - sum b_i f_i)²) / 2 + penalty x sum s_i |b_i|`, where `s_i` is the
/// standard deviation of member `i`, and keeps the members whose coefficient is not 0.
///
/// The penalty is the best of 100 by 10-fold cross-validation, among those that keep at most `keep`
/// members. The largest keeps none and predicts the mean. Members are listed by decreasing weight.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lasso {
    /// Whether to forbid negative coefficients.
    pub non_negative: bool,
}

impl Pruner for Lasso {
    fn sizing(&self) -> Sizing {
        Sizing::Own
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], seed: u64) -> Result<Vec<Outcome>, Error> {
        let layout = problem.layout();
        let folds = match FOLDS.min(layout.units()) {
            1 => Vec::new(),
            count => layout.deal(count, seed)?,
        };
        let path = self.path(problem, &folds)?;
        let best_within = |&cap: &usize| {
            let allowed = path.iter().enumerate().filter(|(_, fit)| fit.selection.size() <= cap);
            path[lowest(allowed.map(|(index, fit)| (index, fit.held_out_error)))]
                .selection
                .clone()
                .into()
        };
        Ok(sizes.iter().map(best_within).collect())
    }
}

/// The fit on all rows at one penalty, and the cross-validated error of that penalty.
struct Fit {
    selection: Selection,
    held_out_error: f64,
}

impl Lasso {
    /// The fits from the largest penalty to the smallest.
    fn path(&self, problem: &Problem, folds: &[Vec<usize>]) -> Result<Vec<Fit>, Error> {
        let all = Moments::of(problem)?;
        let mut solver = Solver::new(all.standardised(None), self.non_negative);
        let smallest_share: f64 = if problem.rows() < problem.members() { 1e-2 } else { 1e-4 };
        let share = |index| powf(smallest_share, index as f64 / (PENALTIES - 1) as f64);
        let penalties: Vec<f64> =
            (0..PENALTIES).map(|index| solver.largest_penalty() * share(index)).collect();

        let mut path = Vec::with_capacity(PENALTIES);
        for &penalty in &penalties {
            problem.checkpoint()?;
            path.push(Fit { selection: by_weight(solver.solve(penalty)), held_out_error: 0.0 });
        }
        for rows in folds {
            let fold = problem.subset(rows)?;
            let held_out = all.of_part(&fold)?;
            let mut solver = Solver::new(all.standardised(Some(&held_out)), self.non_negative);
            let mut selections = Vec::with_capacity(PENALTIES);
            for &penalty in &penalties {
                problem.checkpoint()?;
                selections.push(solver.solve(penalty));
            }
            for (fit, error) in path.iter_mut().zip(fold.errors(&selections)?) {
                fit.held_out_error += error * rows.len() as f64 / problem.rows() as f64;
            }
        }
        Ok(path)
    }
}

fn by_weight(selection: Selection) -> Selection {
    let mut pairs: Vec<(usize, f64)> =
        selection.members.into_iter().zip(selection.weights).collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let (members, weights) = pairs.into_iter().unzip();
    Selection { members, weights, ..selection }
}

#[cfg(test)]
mod tests;
