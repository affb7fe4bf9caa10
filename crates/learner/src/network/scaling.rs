//! Standardisation, learnt from the training rows alone.

use ndarray::{ArrayView1, aview1};
use secateur_core::maths::square;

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

    pub fn of(column: ArrayView1<f64>) -> Self {
        let rows = column.len() as f64;
        let (low, high) =
            column.fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        let (middle, reach) = (low / 2.0 + high / 2.0, high / 2.0 - low / 2.0);
        if reach <= 2.0 * f64::EPSILON * middle.abs() {
            return Scale { mean: middle, deviation: 0.0 };
        }
        // In units of the range, neither a large offset nor an extreme scale costs any digits.
        let unit = |x: f64| (x - middle) / reach;
        let mean = column.iter().map(|&x| unit(x)).sum::<f64>() / rows;
        let squares = column.iter().map(|&x| square(unit(x) - mean)).sum::<f64>();
        let deviation = (reach * (squares / (rows - 1.0)).sqrt()).min(f64::MAX);
        Scale { mean: middle + reach * mean, deviation }
    }

    pub fn is_constant(self) -> bool {
        self.deviation == 0.0
    }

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

/// The scales that all the networks of a pool share.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scaling {
    pub inputs: Vec<Scale>,
    pub target: Scale,
}

impl Scaling {
    pub fn of(samples: &Samples, scale_target: bool) -> Self {
        let target = match samples.target {
            Target::Values(values) if scale_target => Scale::of(aview1(values)),
            _ => Scale::IDENTITY,
        };
        Scaling { inputs: samples.inputs.columns().into_iter().map(Scale::of).collect(), target }
    }
}
