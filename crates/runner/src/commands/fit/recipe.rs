//! One run of the procedure: encode, tune, bag and prune.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use secateur_learner::{Learner, Pool, Seed, Tuning, bag_watched};
use secateur_pruning::{Method, Selection};
use secateur_table::Encoder;

use crate::dataset::Dataset;
use crate::ensemble::{Rows, default_pruning_share};
use crate::progress::Progress;

/// More held-out rows than this would serve the members better than the selection.
const MOST_PRUNING_ROWS: usize = 10_000;

pub struct Recipe {
    pub candidates: Vec<Learner>,
    pub members: usize,
    pub method: Method,
    pub keep: usize,
}

pub struct Trained {
    pub encoder: Encoder,
    pub learner: Learner,
    pub pool: Pool,
    pub selection: Selection,
    /// How many rows the members were trained on.
    pub training_rows: usize,
    /// How many other rows they were selected on, if not on the same.
    pub pruning_rows: Option<usize>,
}

impl Recipe {
    /// About how many members one run on this many rows trains.
    pub fn fits(&self, rows: usize) -> usize {
        Tuning::default().fits(self.candidates.len(), rows) + self.members
    }

    /// Runs the procedure on `rows`, and looks at no other row.
    pub fn train(
        &self,
        dataset: &Dataset,
        rows: &[usize],
        seed: Seed,
        progress: &Progress,
    ) -> Result<Trained> {
        let encoder = Encoder::fit(&dataset.inputs, rows)?;
        ensure!(encoder.width() > 0, "no input varies in the training rows");
        let (all, _) = Rows::encode(dataset, &encoder, rows)?;
        let share = default_pruning_share(dataset.target.task(), &self.candidates[0])
            .min(MOST_PRUNING_ROWS as f64 / rows.len() as f64);
        let (training, pruning) = if share > 0.0 {
            let (training, pruning) = all.hold_out(share, seed.with("pruning rows").get())?;
            (training, Some(pruning))
        } else {
            (all, None)
        };

        let watch = || {
            progress.advance(1);
            ControlFlow::Continue(())
        };
        let learner = training.tune(&self.candidates, seed.with("tune").get(), Some(&watch))?;
        let samples = training.samples()?;
        let pool = bag_watched(&learner, &samples, self.members, seed.with("bag").get(), &watch)?;
        let outputs = pruning.as_ref().unwrap_or(&training).predict(&pool)?;
        let outcome =
            self.method.prune(&outputs.problem()?, Some(self.keep), seed.with("prune").get())?;
        if outcome.search_finished == Some(false) {
            progress.warn(format_args!(
                "`{}` reached its work limit; its best selection so far is kept",
                self.method.name()
            ));
        }
        Ok(Trained {
            encoder,
            learner,
            pool,
            selection: outcome.selection,
            training_rows: training.inputs.nrows(),
            pruning_rows: pruning.as_ref().map(|rows| rows.inputs.nrows()),
        })
    }
}
