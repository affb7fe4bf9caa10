//! Lasso stacking (Reid and Grudic 2009), with the defaults of R's glmnet.

mod cholesky;
mod moments;
mod solver;

use secateur_core::maths::powf;
use secateur_core::{lowest, pick};
use serde::{Deserialize, Serialize};

use self::moments::Moments;
use self::solver::Solver;
use crate::pruner::{Pruner, Sizing};
use crate::{Error, Outcome, Problem, Selection};

const PENALTIES: usize = 100;
const FOLDS: usize = 10;
/// This share of the largest penalty shrinks nothing, and still keeps twins out.
const NO_PENALTY: f64 = 1e-9;

/// Minimises `mean((y - b0 - sum b_i f_i)²) / 2 + penalty x sum s_i |b_i|`, where `s_i` is the
/// standard deviation of member `i`, and keeps the members whose coefficient is not 0.
///
/// The penalty is the best of 100 by 10-fold cross-validation. The largest keeps none and predicts
/// the mean. If the best keeps more than `keep` members, the `keep` strongest of the first fit that
/// does so are fitted again without the penalty. Members are listed by decreasing weight.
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
        let all = Moments::of(problem)?;
        let mut solver = Solver::new(all.standardised(None), self.non_negative);
        let penalties = penalties(problem, solver.largest_penalty());
        let errors = self.held_out_errors(problem, &all, &folds, &penalties)?;
        let fit = |&penalty: &f64| problem.checkpoint().map(|()| by_weight(solver.solve(penalty)));
        let up_to_best = &penalties[..=lowest(errors.iter().enumerate())];
        let path: Vec<Selection> = up_to_best.iter().map(fit).collect::<Result<_, _>>()?;
        let best = &path[path.len() - 1];
        let within = |&cap: &usize| match path.iter().find(|fit| fit.size() > cap) {
            Some(fit) if best.size() > cap => Ok(self.refit(problem, &all, fit, cap)?.into()),
            _ => Ok(best.clone().into()),
        };
        sizes.iter().map(within).collect()
    }
}

/// The penalties to try, from the `largest` down.
fn penalties(problem: &Problem, largest: f64) -> Vec<f64> {
    let smallest_share: f64 = if problem.rows() < problem.members() { 1e-2 } else { 1e-4 };
    let share = |index| powf(smallest_share, index as f64 / (PENALTIES - 1) as f64);
    (0..PENALTIES).map(|index| largest * share(index)).collect()
}

impl Lasso {
    /// The cross-validated mean squared error of each penalty.
    fn held_out_errors(
        &self,
        problem: &Problem,
        all: &Moments,
        folds: &[Vec<usize>],
        penalties: &[f64],
    ) -> Result<Vec<f64>, Error> {
        let mut errors = vec![0.0; penalties.len()];
        for rows in folds {
            let (fold, share) = (problem.subset(rows)?, rows.len() as f64 / problem.rows() as f64);
            let held_out = all.of_part(&fold)?;
            let mut solver = Solver::new(all.standardised(Some(&held_out)), self.non_negative);
            for (error, &penalty) in errors.iter_mut().zip(penalties) {
                problem.checkpoint()?;
                *error += share * held_out.error_of(&solver.solve(penalty));
            }
        }
        Ok(errors)
    }

    /// Least squares on the `cap` members of `fit` with the largest standardised coefficients.
    ///
    /// Similar members enter the path almost together, so a penalty that admits few of them also
    /// shrinks them to almost nothing.
    fn refit(
        &self,
        problem: &Problem,
        all: &Moments,
        fit: &Selection,
        cap: usize,
    ) -> Result<Selection, Error> {
        problem.checkpoint()?;
        let data = all.standardised(None);
        let strength = |at: usize| fit.weights[at].abs() / data.scales[fit.members[at]];
        let mut places: Vec<usize> = (0..fit.size()).collect();
        places.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));
        let kept = pick(&fit.members, &places[..cap]);
        let mut solver = Solver::new(data.of_members(&kept), self.non_negative);
        let refitted = solver.solve(NO_PENALTY * solver.largest_penalty());
        Ok(by_weight(Selection { members: pick(&kept, &refitted.members), ..refitted }))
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
