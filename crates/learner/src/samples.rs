//! Checked training data.

use ndarray::{ArrayView2, Axis};

use crate::Error;
use crate::error::require;

/// What a learner is to predict.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// A number for each row.
    Values(&'a [f64]),
    /// A class for each row. A class need not occur, and is scored all the same.
    Classes {
        /// Each row's class, from 0.
        labels: &'a [usize],
        /// The number of classes.
        count: usize,
    },
}

impl Target<'_> {
    pub(crate) fn classes(&self) -> Option<usize> {
        match *self {
            Target::Values(_) => None,
            Target::Classes { count, .. } => Some(count),
        }
    }

    /// What a perfect member would give as `output` on `row`.
    pub(crate) fn ideal(&self, row: usize, output: usize) -> f64 {
        match self {
            Target::Values(values) => values[row],
            Target::Classes { labels, .. } => f64::from(labels[row] == output),
        }
    }
}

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

pub(crate) fn pick<T: Clone>(values: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| values[position].clone()).collect()
}

pub(crate) fn check_finite(inputs: ArrayView2<f64>) -> Result<(), Error> {
    if inputs.fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(());
    }
    let first = inputs.indexed_iter().find(|(_, value)| !value.is_finite());
    first
        .map_or(Ok(()), |((row, column), &value)| Err(Error::InputNotFinite { row, column, value }))
}
