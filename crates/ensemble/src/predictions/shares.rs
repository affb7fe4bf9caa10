//! Gathers columns of probabilities as members x rows x classes.

use anyhow::{Result, bail};
use ndarray::Array3;

use super::Held;
use super::sheet::Sheet;

/// For each class, the column of its probability. Of two classes, one may have none.
pub(crate) type ByClass = Vec<Option<usize>>;

impl Sheet<'_> {
    /// The probabilities in each member's columns.
    pub fn probabilities<'a>(&self, members: &[ByClass], classes: usize) -> Result<Held<'a>> {
        let mut cube = Array3::zeros((members.len(), self.rows(), classes));
        for (mut shares, columns) in cube.outer_iter_mut().zip(members) {
            for (class, column) in columns.iter().enumerate() {
                let Some(column) = *column else { continue };
                let numbers = self.numbers(column)?;
                if let Some(row) = numbers.iter().position(|share| share.is_nan()) {
                    bail!(self.missing(row, column));
                }
                shares.column_mut(class).assign(&numbers);
                if columns.contains(&None) {
                    shares
                        .column_mut(1 - class)
                        .zip_mut_with(&numbers, |rest, x| *rest = 1.0 - x.clamp(0.0, 1.0));
                }
            }
        }
        Ok(Held::Probabilities(cube.into()))
    }
}
