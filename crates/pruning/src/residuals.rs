//! Passes over the residuals of a regression problem, a block of rows at a time.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, s};

use crate::problem::checkpoint;
use crate::{Error, Watch};

/// Prediction minus target, members x rows, never held whole.
pub(crate) struct Residuals<'a> {
    pub values: ArrayView2<'a, f64>,
    pub target: &'a [f64],
    pub watch: Option<Watch<'a>>,
}

impl Residuals<'_> {
    pub fn blocks(&self) -> impl Iterator<Item = Result<Array2<f64>, Error>> {
        let rows = self.target.len();
        (0..rows)
            .step_by(512)
            .map(move |start| self.block(start..rows.min(start + 512)))
    }

    fn block(&self, rows: Range<usize>) -> Result<Array2<f64>, Error> {
        checkpoint(self.watch)?;
        let block =
            &self.values.slice(s![.., rows.clone()]) - &ArrayView1::from(&self.target[rows]);
        Ok(block.as_standard_layout().into_owned())
    }

    pub fn mean_squares(&self) -> Result<Vec<f64>, Error> {
        let mean_square = |(member, values): (usize, ArrayView1<f64>)| {
            let mut sum = 0.0;
            for (row, (&value, y)) in values.iter().zip(self.target).enumerate() {
                sum += (value - y) * (value - y);
                if !sum.is_finite() {
                    return Err(Error::BadPrediction {
                        member,
                        row,
                        value,
                        expected: "a finite number",
                    });
                }
            }
            Ok(sum / self.target.len() as f64)
        };
        self.values
            .axis_iter(Axis(0))
            .enumerate()
            .map(mean_square)
            .collect()
    }
}
