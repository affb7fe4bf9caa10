//! A model's predictions for a whole table.

use std::ops::Range;

use anyhow::{Result, bail};
use rayon::prelude::*;
use secateur_core::Classes;
use secateur_pruning::Combined;
use secateur_table::{Table, Unseen};

use super::Model;

/// A block holds about this many inputs and members' outputs, so that it stays in the cache.
const BLOCK_CELLS: usize = 1 << 16;

impl Model {
    /// Predicts blocks of rows in parallel, and gives what `finish` makes of each, in order. Also
    /// gives a warning for each column with unknown levels or with values far out of range.
    pub fn predict_table<T: Send>(
        &self,
        table: &Table,
        finish: impl Fn(Range<usize>, Combined) -> Result<T> + Sync,
    ) -> Result<(Vec<T>, Vec<String>)> {
        let inputs = self.encoder.bind(table)?;
        let rows: Vec<usize> = (0..table.rows()).collect();
        let outputs = self.members() * self.classes().map_or(1, Classes::count);
        let block_rows = (BLOCK_CELLS / (1 + self.encoder.width() + outputs)).max(256);
        let predict = |rows: &[usize]| {
            let combined = self.predict(inputs.matrix(rows).view())?;
            if let Some(row) = first_overflow(&combined) {
                let place = table.place(rows[row]);
                bail!(table.error(format!("the inputs on {place} are too large to predict from")));
            }
            finish(rows[0]..rows[0] + rows.len(), combined)
        };
        // Gathered first, so that the error is that of the first bad row.
        let blocks: Vec<Result<T>> = rows.par_chunks(block_rows).map(predict).collect();
        let unseen = inputs.unseen(&rows);
        let warnings = unseen.iter().map(Unseen::to_string).chain(inputs.far_outside(table));
        Ok((blocks.into_iter().collect::<Result<_>>()?, warnings.collect()))
    }
}

fn first_overflow(combined: &Combined) -> Option<usize> {
    match combined {
        Combined::Values(values) => values.iter().position(|value| !value.is_finite()),
        Combined::Classes { probabilities, .. } => {
            probabilities.rows().into_iter().position(|row| row.iter().any(|x| !x.is_finite()))
        }
    }
}
