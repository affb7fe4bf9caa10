//! Which rows train the saved model, and which estimate its error.

use anyhow::{Context, Result};
use secateur_core::Seed;
use secateur_core::split::Split;

use crate::{Dataset, Pipeline};

const FOLDS: usize = 5;
/// Once this many rows are tested, further folds are not worth a whole run each.
const ENOUGH_TEST_ROWS: usize = 1_000;
/// From this many rows on, a tenth can be spared for good, and one run is enough.
const ROWS_TO_SPARE: usize = 10 * ENOUGH_TEST_ROWS;
const MOST_HELD_OUT: usize = 10_000;

/// Which rows train a model, and which estimate its error.
#[derive(Clone, Debug)]
pub struct TestPlan {
    /// The rows behind the model, and those on which the model itself is tested, if any.
    pub model: Split,
    /// The folds in which the whole pipeline is run again and tested.
    pub folds: Vec<Split>,
    /// Whether the folds that the model's own teams were trained in serve as the test.
    pub uses_teams: bool,
}

impl TestPlan {
    /// With `folds`, that many folds, or no test for 0. Otherwise the cheapest test that is sound.
    pub fn new(
        dataset: &Dataset,
        pipeline: &Pipeline,
        folds: Option<usize>,
        seed: Seed,
    ) -> Result<Self> {
        dataset.check_size()?;
        let (layout, seed) = (dataset.layout(), seed.with("estimate"));
        let (rows, units) = (dataset.rows(), layout.units());
        let model = Split { train: (0..rows).collect(), test: Vec::new() };
        let mut plan = Self { model, folds: Vec::new(), uses_teams: false };
        match folds {
            Some(0) => {}
            Some(folds) => plan.folds = layout.k_fold(folds, seed).context("--folds")?,
            // The model itself must learn from the latest rows, so another run is tested on them.
            None if dataset.times.is_some() => {
                plan.folds = vec![layout.hold_out(1.0 / FOLDS as f64, seed)?]
            }
            None if pipeline.folds.is_some() => plan.uses_teams = true,
            None if units >= ROWS_TO_SPARE => {
                let share = (rows / 10).min(MOST_HELD_OUT) as f64 / rows as f64;
                plan.model = layout.hold_out(share, seed)?;
            }
            None => {
                plan.folds = layout.k_fold(FOLDS, seed)?;
                plan.folds.truncate((FOLDS * ENOUGH_TEST_ROWS).div_ceil(units));
            }
        }
        Ok(plan)
    }

    /// The number of rows in each run of the pipeline.
    pub fn runs(&self) -> impl Iterator<Item = usize> {
        self.folds.iter().chain([&self.model]).map(|split| split.train.len())
    }
}
