//! The whole of pruning an ensemble: choose the size, select, and estimate the effect.

mod cross_validation;
mod estimate;
mod folds;
mod memorised;

use std::time::{Duration, Instant};

use secateur_core::{Metric, Scorecard};
use serde::Serialize;
use serde_json::{Value, json};

use self::cross_validation::{CrossValidation, Validated};
pub use self::estimate::{Estimate, Rival};
pub use self::memorised::Memorised;
use crate::forward::best_member;
use crate::{Error, Method, Outcome, Problem, Selection, Task};

const DEFAULT_FOLDS: usize = 10;
/// The choice of size is cross-validated inside each fold, so the work grows with their square.
const MAX_FOLDS: usize = 100;

/// How many members to keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// The [method's default](Method::default_keep).
    #[default]
    Default,
    /// This many.
    Count(usize),
    /// The number with the best cross-validated score, the smallest of several. One below a fifth
    /// of the pool must beat the best of the others by two standard errors.
    Auto,
}

/// A method, and what to do around it.
#[derive(Clone, Debug)]
pub struct Procedure {
    /// How to select.
    pub method: Method,
    /// How many to keep.
    pub keep: Keep,
    /// The folds of the cross-validation. `None` is 10, or one a row or group if there are fewer. With 0
    /// there is no estimate, and a curve uses the default.
    pub folds: Option<usize>,
    /// Whether to give the [`Curve`] even if `keep` does not need it.
    pub curve: bool,
    /// Whether the caller vouches that no member was trained on the rows, so that they are not
    /// checked for [`Memorised`] ones.
    pub held_out: bool,
    /// The root of the folds and of the method's own chance.
    pub seed: u64,
}

/// What a [`Procedure`] found.
#[derive(Clone, Debug)]
pub struct Pruned {
    /// The method's name.
    pub method: String,
    /// The selection from all rows.
    pub outcome: Outcome,
    /// The `keep` that it was made with.
    pub keep: usize,
    /// The time of that selection alone.
    pub time: Duration,
    /// Its mean squared error or error rate on the rows that it was selected on, which is optimistic.
    pub error: f64,
    /// The error of all members, equally weighted under the same rule.
    pub full_error: f64,
    /// The problem's metric, which chose the size and gives the scores.
    pub metric: Metric,
    /// The selection's score on the same rows, which is optimistic too.
    pub score: f64,
    /// The score of all members.
    pub full_score: f64,
    /// The position of the member with the best score on those rows.
    pub best_single: usize,
    /// That score.
    pub best_single_score: f64,
    /// The score of the best constant for those rows.
    pub constant_score: f64,
    /// The score of the whole procedure on other rows, unless skipped or the rows are memorised.
    pub estimate: Option<Estimate>,
    /// Why the rows look like the members' own. Checked only if there is any cross-validation.
    pub memorised: Option<Memorised>,
    /// The cross-validated score by size, if it was asked for or needed.
    pub curve: Option<Curve>,
}

impl Pruned {
    /// Everything as one JSON object, without the keys that do not apply.
    pub fn to_json(&self) -> Value {
        let Outcome { selection, lower_bound, proved_optimal, search_finished } = &self.outcome;
        let mut json = json!({
            "method": self.method,
            "members": selection.members,
            "weights": selection.weights,
            "intercept": selection.intercept,
            "rule": selection.rule,
            "keep": self.keep,
            "error": self.error,
            "full_error": self.full_error,
            "metric": self.metric,
            "score": self.score,
            "full_score": self.full_score,
            "best_single_score": self.best_single_score,
            "constant_score": self.constant_score,
            "seconds": self.time.as_secs_f64(),
            "lower_bound": lower_bound,
            "proved_optimal": proved_optimal,
            "search_finished": search_finished,
            "estimate": self.estimate,
            "memorised": self.memorised.map(|sign| sign.to_string()),
            "curve": self.curve,
        });
        json.as_object_mut().expect("it is an object").retain(|_, value| !value.is_null());
        json
    }
}

/// The cross-validated score of a method at several values of `keep`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curve {
    /// The values of `keep`, increasing: dense at first, then ever sparser, up to the whole pool.
    pub sizes: Vec<usize>,
    /// The mean squared error or error rate at each.
    pub errors: Vec<f64>,
    /// The score that sizes are chosen by: the problem's metric. If that is the error rate, a tied
    /// vote costs the share of its tied classes that are wrong.
    pub scores: Vec<f64>,
}

impl Procedure {
    /// The method at its default size, with a 10-fold estimate.
    pub fn new(method: Method) -> Self {
        Self { method, keep: Keep::Default, folds: None, curve: false, held_out: false, seed: 1 }
    }

    /// Refuses a task or a pool that the settings do not suit. Gives the `keep` to start from.
    pub fn check(&self, task: Task, members: usize) -> Result<usize, Error> {
        let keep = match self.keep {
            Keep::Count(keep) => keep,
            Keep::Default | Keep::Auto => self.method.default_keep(members),
        };
        self.method.check_task(task)?;
        self.method.check_keep(keep, members).map(|()| keep)
    }

    /// Prunes. `progress` is called after each selection in a fold, with how many there will be.
    pub fn run(
        &self,
        problem: &Problem,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Pruned, Error> {
        let mut keep = self.check(problem.task(), problem.members())?;
        let (mut estimate, mut memorised, mut curve) = (None, None, None);
        if let Some(folds) = self.fold_count(problem.layout().units())? {
            memorised = if self.held_out { None } else { Memorised::find(problem) };
            let estimates = self.folds != Some(0) && memorised.is_none();
            let validation = CrossValidation::new(self, problem, folds, keep, estimates, progress)?;
            Validated { keep, curve, estimate } = validation.run()?;
        }
        let start = Instant::now();
        let outcome = self.method.prune(problem, Some(keep), self.seed)?;
        let time = start.elapsed();
        let metric = problem.metric();
        let all = Selection::uniform(0..problem.members(), outcome.selection.rule);
        let (error, score) = problem.error_and_score(&outcome.selection)?;
        let (full_error, full_score) = problem.error_and_score(&all)?;
        let best_single = best_member(problem, metric)?;
        let (_, best_single_score) =
            problem.error_and_score(&Selection::single(best_single, problem.task()))?;
        let mut constant = Scorecard::new(metric);
        constant.add_constant(&metric.constant(problem.target()), problem.target())?;
        Ok(Pruned {
            method: self.method.name().into(),
            outcome,
            keep,
            time,
            error,
            full_error,
            metric,
            score,
            full_score,
            best_single,
            best_single_score,
            constant_score: constant.score(),
            estimate,
            memorised,
            curve,
        })
    }

    pub(crate) fn needs_curve(&self) -> bool {
        self.curve || self.keep == Keep::Auto
    }

    /// The folds to use, or `None` if nothing needs any.
    fn fold_count(&self, units: usize) -> Result<Option<usize>, Error> {
        let least = if self.keep == Keep::Auto { 3 } else { 2 };
        let folds = match self.folds {
            Some(0) if !self.needs_curve() => return Ok(None),
            None if !self.needs_curve() && units < least => return Ok(None),
            Some(0) | None => DEFAULT_FOLDS.min(units).max(least),
            Some(folds) => folds,
        };
        if (least..=MAX_FOLDS.min(units)).contains(&folds) {
            return Ok(Some(folds));
        }
        Err(Error::Folds { folds, rows: units, least, most: MAX_FOLDS })
    }
}
