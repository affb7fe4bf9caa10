//! The rows to shrink on.

use ndarray::ArrayView2;
use secateur_core::Target;

use super::ShrinkError;

/// The rows that trees were trained on.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// A row of inputs for each, in any layout. NaN is missing.
    pub inputs: ArrayView2<'a, f64>,
    /// The right answers.
    pub target: Target<'a>,
    /// How much each row counts. Only their ratios matter.
    pub weights: Option<&'a [f64]>,
    /// Each row's group, whose rows stay together while the penalty is chosen.
    pub groups: Option<&'a [usize]>,
}

impl<'a> Rows<'a> {
    /// Independent rows that count equally.
    pub fn new(inputs: ArrayView2<'a, f64>, target: Target<'a>) -> Self {
        Self { inputs, target, weights: None, groups: None }
    }

    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// Checks the rows, and lists those whose weight is above 0.
    pub fn counted(&self) -> Result<Vec<usize>, ShrinkError> {
        let rows = self.inputs.nrows();
        let counts = [
            ("targets", Some(self.target.rows())),
            ("weights", self.weights.map(<[_]>::len)),
            ("groups", self.groups.map(<[_]>::len)),
        ];
        for (what, found) in counts {
            if let Some(found) = found.filter(|&found| found != rows) {
                return Err(ShrinkError::RowCounts { rows, found, what });
            }
        }
        if u32::try_from(rows).is_err() {
            return Err(ShrinkError::TooManyRows { rows });
        }
        if self.target.classes().is_some_and(|count| count < 2) {
            return Err(ShrinkError::OneClass);
        }
        for row in 0..rows {
            let bad = |what, value, expected| ShrinkError::BadValue { what, row, value, expected };
            match self.target {
                Target::Values(values) if !values[row].is_finite() => {
                    return Err(bad("target", values[row], "a finite number"));
                }
                Target::Classes { labels, count } if labels[row] >= count => {
                    return Err(bad("target", labels[row] as f64, "one of the classes"));
                }
                _ if !(0.0..f64::INFINITY).contains(&self.weight(row)) => {
                    return Err(bad("weight", self.weight(row), "finite and at least 0"));
                }
                _ => {}
            }
        }
        let counted = Vec::from_iter((0..rows).filter(|&row| self.weight(row) > 0.0));
        if counted.is_empty() { Err(ShrinkError::NoRows) } else { Ok(counted) }
    }
}
