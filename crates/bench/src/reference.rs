//! The pools of 100 networks that the pruners' tests have reference answers for.

use anyhow::Result;
use ndarray::Array2;
use secateur_pruning::{Predictions, Problem, Target};
use secateur_table::Table;

/// Their names.
pub const POOLS: [&str; 4] = ["boston", "friedman1", "pollution", "servo"];
/// Where they are.
pub const FOLDER: &str = "crates/pruning/tests/pools";

/// A pool's predictions for its training rows.
pub struct PoolRows {
    /// Members by rows.
    pub predictions: Array2<f64>,
    /// The right value for each row.
    pub target: Vec<f64>,
}

impl PoolRows {
    /// The file of one of the [`POOLS`], whose first column is the target.
    pub fn path(name: &str) -> String {
        format!("{FOLDER}/{name}.csv")
    }

    /// Reads one of the [`POOLS`].
    pub fn read(name: &str) -> Result<Self> {
        let table = Table::read(Self::path(name))?;
        let target = table.complete_numbers(0)?.into_owned();
        let members = Vec::from_iter(1..table.columns().len());
        Ok(Self { predictions: table.into_matrix(&members)?, target })
    }

    /// What a pruner is given.
    pub fn problem(&self) -> Result<Problem<'_>> {
        let predictions = Predictions::Values(self.predictions.view());
        Ok(Problem::new(predictions, Target::Values(&self.target))?)
    }
}
