//! Which rows train the saved model, and which estimate its error.

use anyhow::{Context, Result};
use secateur_learner::resample::{Split, hold_out, k_fold};

use crate::dataset::Dataset;
use crate::ensemble::layout;

const FOLDS: usize = 5;
/// Once this many rows are tested, further folds are not worth a whole run each.
const ENOUGH_TEST_ROWS: usize = 1_000;
/// From this many rows on, a tenth can be spared for good, and one run is enough.
const ROWS_TO_SPARE: usize = 10 * ENOUGH_TEST_ROWS;
const MOST_HELD_OUT: usize = 10_000;

pub struct Plan {
    /// The rows behind the saved model.
    pub final_rows: Vec<usize>,
    /// The rows on which the saved model itself is tested.
    pub held_out: Vec<usize>,
    /// The folds in which the whole procedure is run again and tested.
    pub folds: Vec<Split>,
}

impl Plan {
    pub fn new(dataset: &Dataset, folds: Option<usize>, seed: u64) -> Result<Self> {
        let rows = dataset.rows();
        let units = dataset.units();
        dataset.check_size()?;
        let layout = layout(&dataset.target, dataset.groups.as_deref());
        let folds = match folds {
            Some(0) => Vec::new(),
            Some(folds) => k_fold(layout, folds, seed).context("--folds")?,
            None if units >= ROWS_TO_SPARE => {
                let share = (rows / 10).min(MOST_HELD_OUT) as f64 / rows as f64;
                let Split { train, test } = hold_out(layout, share, seed)?;
                return Ok(Self { final_rows: train, held_out: test, folds: Vec::new() });
            }
            None => {
                let mut folds = k_fold(layout, FOLDS, seed)?;
                folds.truncate((FOLDS * ENOUGH_TEST_ROWS).div_ceil(units));
                folds
            }
        };
        Ok(Self { final_rows: (0..rows).collect(), held_out: Vec::new(), folds })
    }

    /// Whether any row is tested.
    pub fn estimates(&self) -> bool {
        !(self.held_out.is_empty() && self.folds.is_empty())
    }
}
