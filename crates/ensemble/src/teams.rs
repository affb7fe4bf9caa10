//! The folds that teams are trained in, and their predictions for the rows that they did not see.

use anyhow::{Context, Result};
use ndarray::{Array3, Axis};
use secateur_core::Seed;
use secateur_learner::{Pool, Teams, out_of_fold};

use crate::{Cases, Outputs, Pipeline};

pub(crate) const NOT_TEAMS: &str = "the members are not trained in folds";

/// The rows that each model of one team does not see.
pub(crate) struct Folds {
    /// Every row is in one of these.
    first: Vec<Vec<usize>>,
    /// Every paired row is in another of these as well.
    second: Vec<Vec<usize>>,
    /// The team's own.
    pub seed: Seed,
}

impl Folds {
    /// For each model, all the rows that it is not to learn from.
    pub fn unseen(&self) -> Vec<Vec<usize>> {
        self.first.iter().zip(&self.second).map(|(a, b)| [&a[..], b].concat()).collect()
    }
}

/// What teams predict for their own rows, each by a model that did not see the row.
#[derive(Clone, Debug)]
pub struct OutOfFold {
    /// Teams by rows by outputs.
    pub outputs: Array3<f64>,
    /// The rows that a second model of each team did not see either, in increasing order.
    pub(crate) paired: Vec<usize>,
    /// What that model predicts: teams by paired rows by outputs.
    pub(crate) second: Array3<f64>,
}

impl OutOfFold {
    /// Appends a team that was trained in these folds.
    pub(crate) fn push(&mut self, models: &Pool, cases: &Cases, folds: &Folds) -> Result<()> {
        let predict = |folds| out_of_fold(models, cases.inputs.view(), folds);
        self.outputs.push(Axis(0), predict(&folds.first)?.view())?;
        Ok(self
            .second
            .push(Axis(0), predict(&folds.second)?.select(Axis(0), &self.paired).view())?)
    }

    /// The given teams.
    pub(crate) fn subset(&self, teams: &[usize]) -> Self {
        let [outputs, second] = [&self.outputs, &self.second].map(|all| all.select(Axis(0), teams));
        Self { outputs, paired: self.paired.clone(), second }
    }

    /// The given teams' predictions, to select from.
    pub(crate) fn of<'a>(&self, teams: &[usize], cases: &'a Cases) -> Outputs<'a> {
        Outputs { outputs: self.outputs.select(Axis(0), teams), cases }
    }
}

impl Pipeline {
    /// Each team has folds of its own, so that teams err on different rows.
    pub(crate) fn deal(&self, cases: &Cases, team: usize, seed: Seed) -> Result<Folds> {
        let (layout, paired) = (cases.layout(), self.paired_rows(cases, seed)?);
        let count = self.folds.context(NOT_TEAMS)?;
        let seed = seed.with("team").index(team);
        let first = layout.deal(count.min(layout.units()).max(2), seed)?;
        let is_paired = |row: &usize| paired.binary_search(row).is_ok();
        let mut second: Vec<Vec<_>> =
            first.iter().map(|fold| fold.iter().copied().filter(is_paired).collect()).collect();
        second.rotate_left(1);
        Ok(Folds { first, second, seed })
    }

    fn paired_rows(&self, cases: &Cases, seed: Seed) -> Result<Vec<usize>> {
        if self.paired_share == 0.0 {
            return Ok(Vec::new());
        }
        Ok(cases.layout().hold_out(self.paired_share, seed.with("paired rows"))?.test)
    }

    /// The predictions of a pool of teams that was built on these rows with this seed.
    pub fn out_of_fold(&self, pool: &Pool, cases: &Cases, seed: Seed) -> Result<OutOfFold> {
        let teams = Teams::all(pool).context(NOT_TEAMS)?;
        let paired = self.paired_rows(cases, seed)?;
        let empty = |rows| {
            let mut outputs = Array3::zeros((0, rows, pool.classes().unwrap_or(1)));
            outputs.reserve(Axis(0), teams.len()).map(|()| outputs)
        };
        let mut all =
            OutOfFold { outputs: empty(cases.rows())?, second: empty(paired.len())?, paired };
        for (team, models) in teams.into_iter().enumerate() {
            all.push(models, cases, &self.deal(cases, team, seed)?)?;
        }
        Ok(all)
    }
}

#[cfg(test)]
mod tests {
    use secateur_core::Truth;

    use super::*;

    #[test]
    fn a_paired_row_is_unseen_by_two_models_and_so_is_its_group() {
        let plain = Cases::new(ndarray::Array2::zeros((300, 0)), Truth::Values(vec![0.0; 300]));
        let cases = Cases { groups: Some((0..300).map(|row| row / 3).collect()), ..plain };
        let pipeline = Pipeline { folds: Some(5), paired_share: 0.1, ..Pipeline::new(Vec::new()) };
        let paired = pipeline.paired_rows(&cases, Seed::new(1)).unwrap();
        assert_eq!(paired.len(), 30);
        for team in 0..3 {
            let unseen = pipeline.deal(&cases, team, Seed::new(1)).unwrap().unseen();
            let models = |row| Vec::from_iter((0..5).filter(|&model| unseen[model].contains(&row)));
            for row in 0..300 {
                assert_eq!(models(row).len(), 1 + usize::from(paired.contains(&row)));
                assert_eq!(models(row), models(row - row % 3));
            }
        }
    }
}
