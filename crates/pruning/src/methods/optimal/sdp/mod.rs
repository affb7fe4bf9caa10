//! Pruning by semidefinite programming (Zhang, Burer and Street 2006), for regression as in
//! Hernández-Lobato, Martínez-Muñoz and Suárez 2011.

mod kernels;
mod matrix;
mod newton;
mod product;
mod quadratic;
mod relaxation;
mod rounding;
mod start;
mod subset;

use serde::{Deserialize, Serialize};

pub(crate) use self::quadratic::Quadratic;
pub(crate) use self::relaxation::Relaxation;
pub(crate) use self::start::{Start, spread, unit};
pub(crate) use self::subset::{ROUNDING, Subset, proof_tolerance};
use crate::pruner::Pruner;
use crate::{Error, ErrorMatrix, Outcome, Problem, Rule, Selection, Task, Voting};

/// The largest pool that `sdp` and `exact` accept. Their time grows with its cube.
pub const MAX_MEMBERS: usize = 3_000;

/// The most roundings that may be asked for.
const MAX_DRAWS: usize = 1_000_000;

/// The solver stops when the bound is certainly within this share of the relaxation's optimum.
const TOLERANCE: f64 = 5e-6;

/// Relaxes the choice of the best subset to a semidefinite program, and rounds its solution.
///
/// For regression the outcome has a lower bound on the error of every subset of its size.
///
/// | Option | Default | Range |
/// |---|---|---|
/// | `draws` | 10 | 1 to 1,000,000 |
/// | `voting` | `hard` | `hard` or `soft`; for classes only |
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sdp {
    /// The number of random roundings, of which the best is kept.
    pub draws: usize,
    /// How the selected classifiers vote.
    pub voting: Voting,
}

impl Default for Sdp {
    fn default() -> Self {
        Self { draws: 10, voting: Voting::default() }
    }
}

impl Pruner for Sdp {
    fn check(&self) -> Result<(), Error> {
        if (1..=MAX_DRAWS).contains(&self.draws) {
            Ok(())
        } else {
            Err(Error::bad_option(
                "draws",
                format!("{} is not between 1 and {MAX_DRAWS}", self.draws),
            ))
        }
    }

    fn check_task(&self, task: Task) -> Result<(), Error> {
        self.voting.check_task(task, Voting::default())
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], seed: u64) -> Result<Vec<Outcome>, Error> {
        check_pool(problem)?;
        if problem.task() == Task::Classification {
            let votes = problem.votes()?;
            let solutions = self.solve(problem, &shared_errors(problem)?, sizes, seed)?;
            let outcome = |(mut members, _): (Vec<usize>, _)| {
                // The earlier voters decide a tie.
                members.sort_by_key(|&member| votes.errors(member));
                Selection::uniform(members, self.voting.into()).into()
            };
            return Ok(solutions.into_iter().map(outcome).collect());
        }
        let matrix = problem.error_matrix()?;
        let solutions = self.solve(problem, matrix, sizes, seed)?;
        Ok(solutions
            .into_iter()
            .map(|(members, bound)| bounded(matrix, members, bound, Rule::Sum))
            .collect())
    }
}

impl Sdp {
    /// For each size, the members and a lower bound on the mean of their block of `matrix`.
    fn solve(
        &self,
        problem: &Problem,
        matrix: &ErrorMatrix,
        sizes: &[usize],
        seed: u64,
    ) -> Result<Vec<(Vec<usize>, f64)>, Error> {
        let (members, unit) = (matrix.members(), unit(matrix));
        let mut quadratic = Quadratic::new(members, 0, |i, j| matrix.get(i, j) / unit);
        let mut relaxation = Relaxation::new(problem.watch());
        let mut warm: Option<Start> = None;
        let solve = |&size: &usize| {
            if size == members {
                return Ok(((0..members).collect(), f64::INFINITY));
            }
            let spread = spread(matrix, size);
            let previous = std::mem::replace(&mut quadratic.size, size);
            let start = warm.take().filter(|_| size.abs_diff(previous) <= size.min(previous));
            relaxation
                .begin(&quadratic, &start.unwrap_or_else(|| Start::cold(&quadratic, spread)))?;
            while !has_converged(&relaxation, spread) {
                // The next size starts from half way: the solution itself is too near the boundary.
                if relaxation.gap() > 0.02 * spread * size as f64 {
                    warm = Some(relaxation.snapshot(&quadratic));
                }
                if !relaxation.advance(&quadratic)? {
                    break;
                }
            }
            let chosen = rounding::round(
                matrix,
                &relaxation.primal,
                size,
                self.draws,
                seed,
                problem.watch(),
            )?;
            Ok((chosen, relaxation.bound() / (size * size) as f64 * unit))
        };
        sizes.iter().map(solve).collect()
    }
}

/// Whether the gap is small beside the bound and beside `spread`, the effect of exchanging one
/// member, which among near copies is the far smaller. Where the bound is zero, only that counts.
fn has_converged(relaxation: &Relaxation, spread: f64) -> bool {
    let level = relaxation.bound().abs();
    let resolution = (1e-2 * spread).max(ROUNDING * level);
    relaxation.gap() <= (TOLERANCE * level).clamp(1e-8 * spread, resolution)
}

/// Zhang's matrix: each classifier's error rate on the diagonal, and elsewhere the mean share of
/// either one's errors that the other makes too.
fn shared_errors(problem: &Problem) -> Result<ErrorMatrix, Error> {
    let votes = problem.votes()?;
    let with_earlier = |i| {
        problem.checkpoint()?;
        Ok(Vec::from_iter((0..=i).map(|j| votes.both_wrong(i, j) as f64)))
    };
    let both_wrong = (0..votes.members()).map(with_earlier).collect::<Result<Vec<_>, Error>>()?;
    Ok(ErrorMatrix::from_fn(votes.members(), |i, j| {
        let both = both_wrong[i][j];
        if i == j {
            both / votes.rows() as f64
        } else {
            (both / votes.errors(i).max(1) as f64 + both / votes.errors(j).max(1) as f64) / 2.0
        }
    }))
}

pub(crate) fn check_pool(problem: &Problem) -> Result<(), Error> {
    match problem.members() {
        ..=MAX_MEMBERS => Ok(()),
        count => {
            Err(Error::TooMany { what: "members for `sdp` or `exact`", count, limit: MAX_MEMBERS })
        }
    }
}

/// The outcome for `members`, given that no other subset of their size has an error below `bound`.
pub(crate) fn bounded(
    matrix: &ErrorMatrix,
    members: Vec<usize>,
    bound: f64,
    rule: Rule,
) -> Outcome {
    let proof = (matrix.mse(&members) - proof_tolerance(matrix, &members)).max(0.0);
    let bound = bound.max(0.0);
    Outcome {
        lower_bound: Some(bound.min(proof)),
        proved_optimal: Some(bound >= proof),
        ..Selection::uniform(members, rule).into()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::{Predictions, Target};

    #[test]
    fn zhangs_matrix_of_a_small_pool() {
        // The first member errs on rows 0 and 1, the second on rows 1 to 3, the third never.
        let labels = array![[1, 1, 0, 0], [0, 1, 1, 1], [0, 0, 0, 0]];
        let predictions = Predictions::Labels { labels: labels.view(), classes: 2 };
        let problem =
            Problem::new(predictions, Target::Classes { labels: &[0; 4], count: 2 }).unwrap();
        let shared = (1.0 / 2.0 + 1.0 / 3.0) / 2.0;
        let expected = [0.5, shared, 0.0, shared, 0.75, 0.0, 0.0, 0.0, 0.0];
        assert_eq!(shared_errors(&problem).unwrap().as_slice(), expected);
    }
}
