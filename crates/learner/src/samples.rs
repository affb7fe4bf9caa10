//! Checked training data.

use ndarray::{ArrayView2, Axis};
use secateur_core::{Target, pick};

use crate::Error;
use crate::error::require;

/// Inputs, one row a case, with a target for each. Nothing needs scaling beforehand.
#[derive(Clone, Copy, Debug)]
pub struct Samples<'a> {
    pub(crate) inputs: ArrayView2<'a, f64>,
    pub(crate) target: Target<'a>,
    levels: &'a [usize],
    /// Whether there are missing cells or level codes.
    is_raw: bool,
}

impl<'a> Samples<'a> {
    /// Checks that there are rows, that each has a target, and that every number is finite.
    pub fn new<'i: 'a>(inputs: ArrayView2<'i, f64>, target: Target<'a>) -> Result<Self, Error> {
        let samples = Samples { inputs: inputs.reborrow(), target, levels: &[], is_raw: false };
        samples.check_target()?;
        check_cells(inputs, false).map(|()| samples)
    }

    /// As [`Self::new`], but NaN is a missing cell, and an input whose entry in `levels` is not 0
    /// holds the codes of so many levels, from 0.
    ///
    /// Only learners that [take raw inputs](crate::Learner::takes_raw_inputs) learn from either.
    /// They treat a code that they have not seen as missing.
    pub fn with_levels<'i: 'a>(
        inputs: ArrayView2<'i, f64>,
        levels: &'a [usize],
        target: Target<'a>,
    ) -> Result<Self, Error> {
        if levels.len() != inputs.ncols() {
            return Err(Error::InputCount { expected: levels.len(), found: inputs.ncols() });
        }
        let is_raw = levels.iter().any(|&levels| levels > 0) || inputs.iter().any(|x| x.is_nan());
        let samples = Samples { inputs: inputs.reborrow(), target, levels, is_raw };
        samples.check_target()?;
        check_cells(inputs, true)?;
        for (column, &levels) in levels.iter().enumerate().filter(|&(_, &levels)| levels > 0) {
            let is_code = |cell: f64| f64::from(cell as u32) == cell && (cell as usize) < levels;
            let mut cells = inputs.column(column).into_iter().enumerate();
            if let Some((row, &value)) = cells.find(|&(_, &cell)| !cell.is_nan() && !is_code(cell))
            {
                return Err(Error::UnknownLevel { row, column, value, levels });
            }
        }
        Ok(samples)
    }

    fn check_target(&self) -> Result<(), Error> {
        let Self { inputs, target, .. } = *self;
        match target {
            Target::Values(values) => {
                let usable = |value: &f64| value.abs() <= 1e150;
                if let Some(row) = values.iter().position(|value| !usable(value)) {
                    return Err(Error::TargetOutOfRange { row, value: values[row] });
                }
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
            }
        }
        let rows = target.rows();
        if rows != inputs.nrows() {
            return Err(Error::RowCount { inputs: inputs.nrows(), other: "target", rows });
        }
        if rows == 0 { Err(Error::NoRows) } else { Ok(()) }
    }

    /// Refuses missing cells and level codes.
    pub(crate) fn require_plain(&self) -> Result<(), Error> {
        let needs = "numbers as inputs, with no missing cells or level codes";
        if self.is_raw { Err(Error::Unsupported { method: "this learner", needs }) } else { Ok(()) }
    }

    /// For each input, its number of levels or 0. It is empty unless [given](Self::with_levels).
    pub fn levels(&self) -> &'a [usize] {
        self.levels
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
        work(&Samples { inputs: inputs.view(), target, levels: self.levels, is_raw: self.is_raw })
    }
}

/// Refuses infinities, and NaN unless cells may be missing.
pub(crate) fn check_cells(inputs: ArrayView2<f64>, may_be_missing: bool) -> Result<(), Error> {
    let is_usable = |value: &f64| value.is_finite() | (may_be_missing & value.is_nan());
    if inputs.fold(true, |usable, value| usable & is_usable(value)) {
        return Ok(());
    }
    let first = inputs.indexed_iter().find(|(_, value)| !is_usable(value));
    first
        .map_or(Ok(()), |((row, column), &value)| Err(Error::InputNotFinite { row, column, value }))
}
