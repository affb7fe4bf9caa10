//! The tails of distributions. They rest on `libm` alone, so every processor gives the same bits.

use std::f64::consts::{PI, SQRT_2};

use libm::{erfc, exp, lgamma, log, log1p};

/// The continued fraction takes about the square root of its larger parameter in steps.
const MOST_STEPS: u32 = 100_000;

/// The chance that a standard normal draw is below `z`.
pub(crate) fn normal_below(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

/// The chance that chi-squared with `freedom` degrees of freedom exceeds `statistic`, which is
/// above zero. For whole degrees of freedom this is a finite sum.
pub(crate) fn chi_squared_above(statistic: f64, freedom: usize) -> f64 {
    let x = statistic / 2.0;
    let (first, start) = if freedom % 2 == 1 { (erfc(x.sqrt()), 0.5) } else { (0.0, 0.0) };
    let powers = (0..freedom / 2).map(|i| start + i as f64);
    let terms = powers.map(|power| exp(power * log(x) - x - lgamma(power + 1.0)));
    (first + terms.sum::<f64>()).min(1.0)
}

/// The regularised incomplete beta function at `below / (below + above)`. Both parts are given, since
/// one minus that share would lose its digits.
pub(crate) fn beta_below(a: f64, b: f64, below: f64, above: f64) -> f64 {
    let (x, rest) = (1.0 / (1.0 + above / below), 1.0 / (1.0 + below / above));
    if x <= (a + 1.0) / (a + b + 2.0) {
        beta_fraction(a, b, x, rest)
    } else {
        1.0 - beta_fraction(b, a, rest, x)
    }
}

/// The continued fraction 8.17.22 of the NIST Digital Library, evaluated by Lentz's method.
fn beta_fraction(a: f64, b: f64, x: f64, rest: f64) -> f64 {
    let (mut fraction, mut numerators, mut denominators) = (1.0, 1.0, 0.0);
    for step in 1..=MOST_STEPS {
        let (m, top) = (f64::from(step / 2), a + f64::from(step));
        let factor = if step % 2 == 0 { m * (b - m) } else { -(a + m) * (a + b + m) };
        let term = factor * x / (top * (top - 1.0));
        numerators = 1.0 + term / numerators;
        denominators = 1.0 / (1.0 + term * denominators);
        let change: f64 = numerators * denominators;
        fraction *= change;
        if step % 2 == 1 && (change - 1.0).abs() <= 2.0 * f64::EPSILON {
            break;
        }
    }
    exp(a * log(x) + b * log(rest) + lgamma(a + b) - lgamma(a) - lgamma(b)) / (a * fraction)
}

/// Student's t distribution with this many degrees of freedom.
#[derive(Clone, Copy)]
pub(crate) struct Student(pub f64);

impl Student {
    /// The chance of a draw further from zero than `t`, to either side.
    pub fn beyond(self, t: f64) -> f64 {
        beta_below(self.0 / 2.0, 0.5, self.0, t * t)
    }

    pub fn below(self, t: f64) -> f64 {
        let tail = self.beyond(t) / 2.0;
        if t < 0.0 { tail } else { 1.0 - tail }
    }

    pub fn density(self, t: f64) -> f64 {
        let power = (self.0 + 1.0) / 2.0;
        exp(lgamma(power) - lgamma(self.0 / 2.0) - power * log1p(t * t / self.0))
            / (self.0 * PI).sqrt()
    }

    /// The `t` with the chance `level` beyond it. The tail is convex, so Newton's steps from zero
    /// never overshoot.
    pub fn critical(self, level: f64) -> f64 {
        let mut t = 0.0;
        loop {
            let step = (self.beyond(t) - level) / (2.0 * self.density(t));
            t += step;
            if !t.is_finite() || step <= 1e-9 * t {
                return t;
            }
        }
    }
}
