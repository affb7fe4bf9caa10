//! A pruned ensemble with its preprocessing: what `fit` saves and `predict` uses.

mod file;
mod header;
mod predict;
mod shrink;

use anyhow::{Result, ensure};
use ndarray::ArrayView2;
use secateur_core::Classes;
use secateur_learner::Pool;
use secateur_pruning::{Combined, Predictions, Selection};
use secateur_table::Encoder;

/// All that is needed to predict from a table.
#[derive(Clone, Debug)]
pub struct Model {
    target: String,
    classes: Option<Classes>,
    encoder: Encoder,
    pool: Pool,
    selection: Selection,
}

impl Model {
    /// A model of the members that `selection` keeps of `pool`, if the parts fit together.
    ///
    /// `classes` is `None` for regression.
    pub fn new(
        target: String,
        classes: Option<Classes>,
        encoder: Encoder,
        pool: &Pool,
        selection: &Selection,
    ) -> Result<Self> {
        let (width, inputs) = (encoder.width(), pool.inputs());
        ensure!(width == inputs, "the columns make {width} inputs, but the members take {inputs}");
        ensure!(
            classes.as_ref().map(Classes::count) == pool.classes(),
            "the labels are not those of the members' classes"
        );
        selection.check(pool.len(), pool.task())?;
        let pool = pool.subset(&selection.members);
        Ok(Self { target, classes, encoder, pool, selection: selection.renumbered() })
    }

    /// The classes, or `None` for regression.
    pub fn classes(&self) -> Option<&Classes> {
        self.classes.as_ref()
    }

    /// Turns a table into the inputs of [`predict`](Self::predict).
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The kept members.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// How they are combined.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The number of members.
    pub fn members(&self) -> usize {
        self.pool.len()
    }

    /// A prediction for each row of encoded inputs.
    pub fn predict(&self, inputs: ArrayView2<f64>) -> Result<Combined> {
        let outputs = self.pool.predict(inputs)?;
        Ok(self.selection.predict(Predictions::from_outputs(outputs.view(), self.pool.task()))?)
    }
}
