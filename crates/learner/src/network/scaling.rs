//! Standardisation, learnt from the training rows alone.

use secateur_core::maths::square;
use secateur_core::simd::vectorised;

use crate::{Samples, Target};

/// A standardised input beyond this is clamped, so that no sum in the kernel overflows.
const FARTHEST: f64 = 1e12;

/// The centre and spread of one column. A constant column has spread 0, and scales to 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    pub mean: f64,
    pub deviation: f64,
}

impl Scale {
    const IDENTITY: Scale = Scale { mean: 0.0, deviation: 1.0 };

    pub fn of(column: &[f64]) -> Self {
        Self::of_columns(column, 1)[0]
    }

    /// The scales of a matrix that is given row by row, and is read in that order.
    fn of_columns(cells: &[f64], width: usize) -> Vec<Self> {
        let rows = (cells.len() / width.max(1)) as f64;
        let lows = fold_columns(cells, width, f64::MAX, |low, x, _| if x < low { x } else { low });
        let highs = fold_columns(cells, width, f64::MIN, |top, x, _| if x > top { x } else { top });
        let halves = lows.iter().zip(highs).map(|(low, high)| (low / 2.0, high / 2.0));
        let (middles, reaches): (Vec<f64>, Vec<f64>) =
            halves.map(|(low, high)| (low + high, high - low)).unzip();
        // In units of the range, neither a large offset nor an extreme scale costs any digits.
        let (middles, reaches) = (&middles[..width], &reaches[..width]);
        let unit = move |x: f64, column: usize| (x - middles[column]) / reaches[column];
        let mut means =
            fold_columns(cells, width, 0.0, move |sum, x, column| sum + unit(x, column));
        means.iter_mut().for_each(|sum| *sum /= rows);
        let means = &means[..width];
        let squares = fold_columns(cells, width, 0.0, move |sum, x, column| {
            sum + square(unit(x, column) - means[column])
        });
        let scale = |column: usize| {
            let (middle, reach) = (middles[column], reaches[column]);
            if reach <= 2.0 * f64::EPSILON * middle.abs() {
                return Scale { mean: middle, deviation: 0.0 };
            }
            let deviation = (reach * (squares[column] / (rows - 1.0)).sqrt()).min(f64::MAX);
            Scale { mean: middle + reach * means[column], deviation }
        };
        (0..width).map(scale).collect()
    }

    pub fn is_constant(self) -> bool {
        self.deviation == 0.0
    }

    #[inline(always)]
    pub fn apply(self, value: f64) -> f32 {
        if self.is_constant() {
            return 0.0;
        }
        ((value - self.mean) / self.deviation).clamp(-FARTHEST, FARTHEST) as f32
    }

    pub fn undo(self, scaled: f32) -> f64 {
        self.mean + self.deviation * f64::from(scaled)
    }
}

/// Folds each column from `start`. A `step` takes the result so far, a cell and its column.
fn fold_columns(
    cells: &[f64],
    width: usize,
    start: f64,
    step: impl Fn(f64, f64, usize) -> f64,
) -> Vec<f64> {
    let mut results = vec![start; width];
    let folded = &mut results[..];
    vectorised(
        #[inline(always)]
        move || {
            for row in cells.chunks_exact(width.max(1)) {
                for (column, (folded, &cell)) in folded.iter_mut().zip(row).enumerate() {
                    *folded = step(*folded, cell, column);
                }
            }
        },
    );
    results
}

/// The scales that all the networks of a pool share.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scaling {
    pub inputs: Vec<Scale>,
    pub target: Scale,
}

impl Scaling {
    pub fn of(samples: &Samples, scale_target: bool) -> Self {
        let target = match samples.target {
            Target::Values(values) if scale_target => Scale::of(values),
            _ => Scale::IDENTITY,
        };
        let inputs = samples.inputs.as_standard_layout();
        let cells = inputs.as_slice().expect("the layout is standard");
        Scaling { inputs: Scale::of_columns(cells, inputs.ncols()), target }
    }
}
