//! What a pool predicts in one fold. It is all that the methods see, wherever the pool came from.

use anyhow::Result;
use ndarray::Array3;
use secateur_core::{Truth, Watch, pick};
use secateur_ensemble::Cases;
use secateur_pruning::{Predictions, Problem};
use serde::{Deserialize, Serialize};

/// Every member's predictions for some rows, and the truth.
pub struct Predicted {
    /// Members by rows by outputs.
    pub outputs: Array3<f64>,
    pub truth: Truth,
    pub groups: Option<Vec<usize>>,
}

impl Predicted {
    pub fn new(outputs: Array3<f64>, cases: &Cases) -> Self {
        Self { outputs, truth: cases.target.clone(), groups: cases.groups.clone() }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        // ndarray's `select` would put the rows outermost, and pruners read a member at a time.
        let (members, _, outputs) = self.outputs.dim();
        let cell = |(member, row, output): (usize, usize, usize)| {
            self.outputs[[member, rows[row], output]]
        };
        Self {
            outputs: Array3::from_shape_fn((members, rows.len(), outputs), cell),
            truth: self.truth.select(rows),
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
        }
    }

    pub fn predictions(&self) -> Predictions<'_> {
        Predictions::from_outputs(self.outputs.view(), self.truth.task())
    }

    pub fn problem<'a>(&'a self, watch: Watch<'a>) -> Result<Problem<'a>> {
        let problem = Problem::new(self.predictions(), self.truth.view())?;
        Ok(problem.grouped(self.groups.as_deref())?.watched(watch))
    }
}

pub struct PredictedFold {
    /// The whole training part.
    pub train: Predicted,
    /// Predictions for training rows by members that did not learn from them, if there are any.
    pub held_out: Option<Predicted>,
    pub test: Predicted,
    pub training: Training,
}

impl PredictedFold {
    /// What the members are selected on.
    pub fn selection(&self) -> &Predicted {
        self.held_out.as_ref().unwrap_or(&self.train)
    }
}

/// How the training of a pool went.
#[derive(Default, Serialize, Deserialize)]
pub struct Training {
    pub members: usize,
    pub boosting: Option<Boosting>,
    pub seconds: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Boosting {
    pub weights: Vec<f64>,
    pub early_stop: Option<String>,
}
