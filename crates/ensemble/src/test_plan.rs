//! Which rows train the saved model, and which estimate its error.

use anyhow::{Context, Result};
use secateur_core::Seed;
use secateur_core::split::Split;

use crate::Dataset;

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
}

impl TestPlan {
    /// With `folds`, that many folds, or no test for 0. Otherwise the number of rows decides.
    pub fn new(dataset: &Dataset, folds: Option<usize>, seed: Seed) -> Result<Self> {
        dataset.check_size()?;
        let (layout, seed) = (dataset.layout(), seed.with("estimate"));
        let (rows, units) = (dataset.rows(), layout.units());
        let folds = match folds {
            Some(0) => Vec::new(),
            Some(folds) => layout.k_fold(folds, seed).context("--folds")?,
            None if units >= ROWS_TO_SPARE => {
                let share = (rows / 10).min(MOST_HELD_OUT) as f64 / rows as f64;
                return Ok(Self { model: layout.hold_out(share, seed)?, folds: Vec::new() });
            }
            None => {
                let mut folds = layout.k_fold(FOLDS, seed)?;
                folds.truncate((FOLDS * ENOUGH_TEST_ROWS).div_ceil(units));
                folds
            }
        };
        Ok(Self { model: Split { train: (0..rows).collect(), test: Vec::new() }, folds })
    }

    /// The number of rows in each run of the pipeline.
    pub fn runs(&self) -> impl Iterator<Item = usize> {
        self.folds.iter().chain([&self.model]).map(|split| split.train.len())
    }
}
