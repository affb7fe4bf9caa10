//! Runs a method on some folds of the rows and scores it on the others.

use rayon::prelude::*;
use secateur_core::pick;

use crate::{Error, ErrorMatrix, Method, Problem, Selection};

/// Up to this many numbers, memory is no concern: 64 MB.
const FEW_CELLS: usize = 1 << 23;

/// A problem's rows, dealt into folds.
pub(crate) struct Folds<'a, 'p> {
    whole: &'a Problem<'p>,
    rows: Vec<Vec<usize>>,
    pub parts: Vec<Problem<'a>>,
}

impl<'a, 'p> Folds<'a, 'p> {
    pub fn new(whole: &'a Problem<'p>, count: usize, seed: u64) -> Result<Self, Error> {
        let rows = whole.layout().deal(count, seed)?;
        let parts = rows.iter().map(|rows| whole.subset(rows)).collect::<Result<_, _>>()?;
        Ok(Self { whole, rows, parts })
    }

    /// The group of each row, fold after fold.
    pub fn groups(&self) -> Option<Vec<usize>> {
        self.whole.groups().map(|groups| pick(groups, &self.rows.concat()))
    }

    /// The method's selections from the rows outside the `held_out` folds.
    pub fn select(
        &self,
        held_out: &[usize],
        method: &Method,
        sizes: &[usize],
        seed: u64,
    ) -> Result<Vec<Selection>, Error> {
        let kept = || (0..self.parts.len()).filter(|fold| !held_out.contains(fold));
        let mut rows: Vec<usize> = kept().flat_map(|fold| &self.rows[fold]).copied().collect();
        rows.sort();
        let share = |fold: usize| self.parts[fold].rows() as f64 / rows.len() as f64;

        // Means over folds follow from the folds' own, which are computed once.
        let member_error = |member| {
            kept().map(|fold| share(fold) * self.parts[fold].member_errors()[member]).sum()
        };
        let member_errors = (0..self.whole.members()).map(member_error).collect();
        let error_matrix = || {
            let weighted = kept().map(|fold| Ok((share(fold), self.parts[fold].error_matrix()?)));
            Ok(ErrorMatrix::weighted_sum(&weighted.collect::<Result<Vec<_>, Error>>()?))
        };
        let matrices_fit =
            self.parts.len() * self.whole.members().pow(2) <= FEW_CELLS.max(self.cells() / 2);
        let problem = self.whole.summarised_subset(
            &rows,
            member_errors,
            matrices_fit.then_some(&error_matrix),
        )?;
        let outcomes = method.prune_sizes(&problem, sizes, seed)?;
        Ok(outcomes.into_iter().map(|outcome| outcome.selection).collect())
    }

    /// Maps `jobs` in order: in parallel unless each could take much memory.
    pub fn map<J: Sync, R: Send>(
        &self,
        jobs: &[J],
        run: impl Fn(&J) -> Result<R, Error> + Sync + Send,
    ) -> Result<Vec<R>, Error> {
        if self.cells().max(self.whole.members().pow(2)) <= FEW_CELLS / 4 {
            jobs.par_iter().map(run).collect()
        } else {
            jobs.iter().map(run).collect()
        }
    }

    fn cells(&self) -> usize {
        self.whole.members() * self.whole.rows() * self.whole.predictions().classes().unwrap_or(1)
    }
}
