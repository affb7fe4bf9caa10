//! The synthetic regression problems of Friedman (1991) and Breiman (1999).

use std::f64::consts::PI;

use ndarray::Array2;
use rand::Rng;
use secateur_core::maths::{atan2, exp, hypot, sin, square, standard_normal};
use serde::{Deserialize, Serialize};

use crate::Seed;

/// A problem from which any number of cases can be drawn, with the ranges of R's mlbench.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Generator {
    /// `10 sin(π x₁ x₂) + 20 (x₃ − ½)² + 10 x₄ + 5 x₅`, with five more inputs that play no part.
    Friedman1,
    /// The impedance of a series circuit.
    Friedman2,
    /// The phase shift of that circuit.
    Friedman3,
    /// `25 exp(−r² / 2)` at distance `r` from the origin, in 20 dimensions.
    Peak,
}

impl Generator {
    /// The number of inputs.
    pub fn inputs(self) -> usize {
        match self {
            Generator::Friedman1 => 10,
            Generator::Friedman2 | Generator::Friedman3 => 4,
            Generator::Peak => 20,
        }
    }

    /// The customary standard deviation of the noise.
    pub fn default_noise(self) -> f64 {
        match self {
            Generator::Friedman1 => 1.0,
            Generator::Friedman2 => 125.0,
            Generator::Friedman3 => 0.1,
            Generator::Peak => 0.0,
        }
    }

    /// Inputs and targets, with Gaussian noise of standard deviation `noise` on the targets.
    pub fn draw(self, rows: usize, noise: f64, seed: u64) -> (Array2<f64>, Vec<f64>) {
        let mut rng = Seed::new(seed).with("draw").rng();
        let mut inputs = Array2::zeros((rows, self.inputs()));
        let mut case = vec![0.0; self.inputs()];
        let mut targets = Vec::with_capacity(rows);
        for mut row in inputs.rows_mut() {
            let target = self.draw_case(&mut case, &mut rng);
            row.assign(&ndarray::aview1(&case));
            targets.push(target + noise * standard_normal(&mut rng));
        }
        (inputs, targets)
    }

    fn draw_case(self, x: &mut [f64], rng: &mut impl Rng) -> f64 {
        match self {
            Generator::Friedman1 => {
                x.fill_with(|| rng.r#gen());
                10.0 * sin(PI * x[0] * x[1]) + 20.0 * square(x[2] - 0.5) + 10.0 * x[3] + 5.0 * x[4]
            }
            Generator::Friedman2 => hypot(reactance(x, rng), x[0]),
            Generator::Friedman3 => atan2(reactance(x, rng), x[0]),
            Generator::Peak => {
                x.fill_with(|| standard_normal(rng));
                let radius = rng.gen_range(0.0..3.0);
                let length = x.iter().map(|x| x * x).sum::<f64>().sqrt();
                x.iter_mut().for_each(|x| *x *= radius / length);
                25.0 * exp(-radius * radius / 2.0)
            }
        }
    }
}

/// Draws a circuit's resistance, frequency, inductance and capacitance into `x`.
fn reactance(x: &mut [f64], rng: &mut impl Rng) -> f64 {
    let ranges = [0.0..100.0, 40.0 * PI..560.0 * PI, 0.0..1.0, 1.0..11.0];
    for (x, range) in x.iter_mut().zip(ranges) {
        *x = rng.gen_range(range);
    }
    x[1] * x[2] - 1.0 / (x[1] * x[3])
}
