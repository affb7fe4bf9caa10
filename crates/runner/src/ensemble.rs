//! The steps from encoded rows to a pruned ensemble, which studies and `fit` share: hold out
//! pruning rows, tune, bag, predict and pose the pruning problem.

use anyhow::{Context, Result};
use ndarray::{Array2, Array3, Axis};
use secateur_learner::resample::{Layout, hold_out};
use secateur_learner::{Learner, Pool, Samples, Tuning, Watch};
use secateur_pruning::{Predictions, Problem, Target};
use secateur_table::{Encoded, Encoder, Unseen};

use crate::dataset::{Dataset, Outcome, Task};

/// The share of the training rows to hold out for selection when the user names none.
///
/// Trees and classifiers memorise their rows, which then say little about which of them to keep.
pub fn default_pruning_share(task: Task, learner: &Learner) -> f64 {
    match (task, learner) {
        (Task::Regression, Learner::Network(_)) => 0.0,
        _ => 0.25,
    }
}

/// What a split must respect: the groups if there are any, and otherwise the classes.
pub fn layout<'a>(target: &'a Outcome, groups: Option<&'a [usize]>) -> Layout<'a> {
    match (groups, target) {
        (Some(groups), _) => Layout::Grouped(groups),
        (None, Outcome::Classes { labels, .. }) => Layout::Stratified(labels),
        (None, Outcome::Values(values)) => Layout::Plain(values.len()),
    }
}

/// Encoded rows with their targets.
#[derive(Clone, Debug)]
pub struct Rows {
    /// Rows by inputs, unscaled.
    pub inputs: Array2<f64>,
    /// The target of each row.
    pub target: Outcome,
    /// The group of each row, if groups must stay together.
    pub groups: Option<Vec<usize>>,
}

impl Rows {
    /// The given rows of a data set, as `encoder` codes them.
    pub fn encode(
        dataset: &Dataset,
        encoder: &Encoder,
        rows: &[usize],
    ) -> Result<(Self, Vec<Unseen>)> {
        let Encoded { matrix, unseen } = encoder.encode(&dataset.inputs, rows)?;
        let encoded = Self {
            inputs: matrix,
            target: dataset.target.select(rows),
            groups: select_groups(dataset.groups.as_deref(), rows),
        };
        Ok((encoded, unseen))
    }

    fn select(&self, rows: &[usize]) -> Self {
        Self {
            inputs: self.inputs.select(Axis(0), rows),
            target: self.target.select(rows),
            groups: select_groups(self.groups.as_deref(), rows),
        }
    }

    /// The rows to train members on, and about `share` of the rows to select them on.
    pub fn hold_out(&self, share: f64, seed: u64) -> Result<(Self, Self)> {
        let split = hold_out(layout(&self.target, self.groups.as_deref()), share, seed)
            .context("cannot hold out rows for pruning")?;
        Ok((self.select(&split.train), self.select(&split.test)))
    }

    /// The rows as a learner takes them.
    pub fn samples(&self) -> Result<Samples<'_>> {
        Ok(Samples::new(self.inputs.view(), self.target.as_target())?)
    }

    /// The best of the candidates, by cross-validation on these rows.
    pub fn tune(&self, candidates: &[Learner], seed: u64, watch: Option<Watch>) -> Result<Learner> {
        let tuning = Tuning { groups: self.groups.as_deref(), watch, ..Tuning::default() };
        Ok(secateur_learner::tune(candidates, &self.samples()?, &tuning, seed)?.learner)
    }

    /// What each member of `pool` predicts for these rows.
    pub fn predict(&self, pool: &Pool) -> Result<Outputs<'_>> {
        let target = match &self.target {
            Outcome::Values(values) => Target::Values(values),
            Outcome::Classes { labels, .. } => Target::Classes(labels),
        };
        Ok(Outputs { outputs: pool.predict(self.inputs.view())?, target })
    }
}

fn select_groups(groups: Option<&[usize]>, rows: &[usize]) -> Option<Vec<usize>> {
    groups.map(|groups| rows.iter().map(|&row| groups[row]).collect())
}

/// Every member's predictions for some rows, beside the truth.
pub struct Outputs<'a> {
    /// Members by rows by outputs.
    pub outputs: Array3<f64>,
    /// The truth.
    pub target: Target<'a>,
}

impl Outputs<'_> {
    /// The predictions as a selection takes them.
    pub fn predictions(&self) -> Predictions<'_> {
        Predictions::from_outputs(self.outputs.view(), self.target.task())
    }

    /// The problem of selecting members on these rows.
    pub fn problem(&self) -> Result<Problem<'_>> {
        Ok(Problem::new(self.predictions(), self.target)?)
    }
}
