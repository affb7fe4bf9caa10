//! Encoded rows, as learners train on them and members predict them.

use anyhow::{Result, ensure};
use ndarray::{Array2, Array3, Axis};
use secateur_core::split::Layout;
use secateur_core::{Truth, Watch, pick};
use secateur_learner::{Pool, Samples};
use secateur_pruning::{Predictions, Problem};
use secateur_table::{Encoded, Encoder, Unseen};

use crate::Dataset;

/// Encoded rows with their targets.
#[derive(Clone, Debug)]
pub struct Cases {
    /// Rows by inputs, unscaled.
    pub inputs: Array2<f64>,
    /// For each input, the number of levels whose codes it holds, or 0.
    pub levels: Vec<usize>,
    /// The target of each row.
    pub target: Truth,
    /// The group of each row, if groups must stay together.
    pub groups: Option<Vec<usize>>,
    /// The time of each row, if splits follow it.
    pub times: Option<Vec<f64>>,
}

impl Cases {
    /// Independent rows of numbers.
    pub fn new(inputs: Array2<f64>, target: Truth) -> Self {
        Self { levels: vec![0; inputs.ncols()], inputs, target, groups: None, times: None }
    }

    /// Training rows of a data set, and the encoder that is learnt from them alone. It is
    /// [`raw`](Encoder::raw) for a pipeline that [takes that](crate::Pipeline::takes_raw_inputs).
    pub fn training(dataset: &Dataset, rows: &[usize], raw: bool) -> Result<(Self, Encoder)> {
        let encoder = Encoder::new(&dataset.inputs, rows, raw)?;
        ensure!(encoder.width() > 0, "no input varies in the training rows");
        Ok((Self::encode(dataset, &encoder, rows)?.0, encoder))
    }

    /// Any rows of a data set as `encoder` codes them, and the levels that it does not know.
    pub fn encode(
        dataset: &Dataset,
        encoder: &Encoder,
        rows: &[usize],
    ) -> Result<(Self, Vec<Unseen>)> {
        let Encoded { matrix, unseen } = encoder.encode(&dataset.inputs, rows)?;
        let groups = dataset.groups.as_ref().map(|groups| pick(groups, rows));
        let times = dataset.times.as_ref().map(|times| pick(times, rows));
        let (levels, target) = (encoder.levels(), dataset.target.select(rows));
        Ok((Self { inputs: matrix, levels, target, groups, times }, unseen))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.inputs.nrows()
    }

    /// A copy of the given rows.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            inputs: self.inputs.select(Axis(0), rows),
            levels: self.levels.clone(),
            target: self.target.select(rows),
            times: self.times.as_ref().map(|times| pick(times, rows)),
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
        }
    }

    /// What a split of the rows must respect.
    pub fn layout(&self) -> Layout<'_> {
        self.times
            .as_deref()
            .map_or(Layout::of(self.target.view(), self.groups.as_deref()), Layout::Timed)
    }

    /// The rows as a learner takes them.
    pub fn samples(&self) -> Result<Samples<'_>> {
        Ok(Samples::with_levels(self.inputs.view(), &self.levels, self.target.view())?)
    }

    /// What each member of `pool` predicts for these rows.
    pub fn predict(&self, pool: &Pool) -> Result<Outputs<'_>> {
        Ok(Outputs { outputs: pool.predict(self.inputs.view())?, cases: self })
    }
}

/// Every member's predictions for some rows.
pub struct Outputs<'a> {
    /// Members by rows by outputs.
    pub outputs: Array3<f64>,
    /// The rows.
    pub cases: &'a Cases,
}

impl Outputs<'_> {
    /// The predictions as a selection takes them.
    pub fn predictions(&self) -> Predictions<'_> {
        Predictions::from_outputs(self.outputs.view(), self.cases.target.task())
    }

    /// The problem of selecting members on these rows.
    pub fn problem<'a>(&'a self, watch: Watch<'a>) -> Result<Problem<'a>> {
        let problem = Problem::new(self.predictions(), self.cases.target.view())?;
        Ok(problem.grouped(self.cases.groups.as_deref())?.watched(watch))
    }
}
