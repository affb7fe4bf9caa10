//! Checked training data.

use ndarray::{ArrayView2, Axis};
use secateur_core::{Target, pick};

use crate::Error;
use crate::error::require;

/// Finite inputs, one row a case, with a target for each. Nothing needs scaling beforehand.
#[derive(Clone, Copy, Debug)]
pub struct Samples<'a> {
    pub(crate) inputs: ArrayView2<'a, f64>,
    pub(crate) target: Target<'a>,
}

impl<'a> Samples<'a> {
    /// Checks that there are rows, that each has a target, and that every number is finite.
    pub fn new<'i: 'a>(inputs: ArrayView2<'i, f64>, target: Target<'a>) -> Result<Self, Error> {
        let rows = match target {
            Target::Values(values) => {
                let usable = |value: &f64| value.abs() <= 1e150;
                if let Some(row) = values.iter().position(|value| !usable(value)) {
                    return Err(Error::TargetOutOfRange { row, value: values[row] });
                }
                values.len()
            }
            Target::Classes { labels, count } => {
                require(
                    (2..=100_000).contains(&count),
                    "the number of classes",
                    count as f64,
                    "from 2 to 100000",
                )?;
                if let Some(row) = labels.iter().position(|&label| label >= count) {
                    return Err(Error::UnknownClass { row, label: labels[row], count });
                }
                labels.len()
            }
        };
        if rows != inputs.nrows() {
            return Err(Error::RowCount { inputs: inputs.nrows(), other: "target", rows });
        }
        if rows == 0 {
            return Err(Error::NoRows);
        }
        check_finite(inputs)?;
        Ok(Samples { inputs: inputs.reborrow(), target })
    }

    /// Rows by inputs.
    pub fn inputs(&self) -> ArrayView2<'a, f64> {
        self.inputs
    }

    /// The right answer for each row.
    pub fn target(&self) -> Target<'a> {
        self.target
    }

    /// The number of cases.
    pub fn rows(&self) -> usize {
        self.inputs.nrows()
    }

    /// Lends a copy of the given rows to `work`.
    pub(crate) fn with_rows<R>(&self, rows: &[usize], work: impl FnOnce(&Samples) -> R) -> R {
        let inputs = self.inputs.select(Axis(0), rows);
        let (picked_values, picked_labels);
        let target = match self.target {
            Target::Values(values) => {
                picked_values = pick(values, rows);
                Target::Values(&picked_values)
            }
            Target::Classes { labels, count } => {
                picked_labels = pick(labels, rows);
                Target::Classes { labels: &picked_labels, count }
            }
        };
        work(&Samples { inputs: inputs.view(), target })
    }
}

pub(crate) fn check_finite(inputs: ArrayView2<f64>) -> Result<(), Error> {
    if inputs.fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(());
    }
    let first = inputs.indexed_iter().find(|(_, value)| !value.is_finite());
    first
        .map_or(Ok(()), |((row, column), &value)| Err(Error::InputNotFinite { row, column, value }))
}
