//! The paired differences from which the tests of two methods are made.

use std::cmp::Ordering;
use std::fmt;

use crate::ties::{ROUNDING, Rounded};
use crate::{Error, mean, median};

/// What is subtracted when two scores are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// The scores themselves: right when all are in one unit, as error rates are.
    Raw,
    /// Their logarithms: right when each pair has its own unit, as the mean squared errors of
    /// different data sets have.
    Log,
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Raw => "raw",
            Self::Log => "log",
        })
    }
}

impl Scale {
    pub(crate) fn apply(self, score: f64) -> Result<Rounded, Error> {
        let (value, size) = match self {
            _ if !score.is_finite() => return Err(Error::NotFinite(score)),
            Self::Raw => (score, score.abs()),
            Self::Log if score > 0.0 => {
                let logarithm = libm::log(score);
                (logarithm, 1.0 + logarithm.abs())
            }
            Self::Log => return Err(Error::NotPositive(score)),
        };
        let slack = ROUNDING * size;
        Ok(Rounded { value, slack })
    }
}

/// The differences between two methods' paired scores, from which the paired tests are made.
#[derive(Clone, Debug, PartialEq)]
pub struct Differences(pub(crate) Vec<Rounded>);

impl Differences {
    /// Takes `first - second`, pair by pair. A difference within the scores' rounding is zero.
    pub fn new(first: &[f64], second: &[f64], scale: Scale) -> Result<Self, Error> {
        if first.len() != second.len() {
            return Err(Error::Lengths(first.len(), second.len()));
        }
        let subtract = |(&a, &b)| {
            let (a, b) = (scale.apply(a)?, scale.apply(b)?);
            let (value, slack) = (a.value - b.value, a.slack + b.slack);
            if !value.is_finite() {
                return Err(Error::NotFinite(value));
            }
            let value = if value.abs() <= slack { 0.0 } else { value };
            Ok(Rounded { value, slack })
        };
        let differences: Result<_, _> = first.iter().zip(second).map(subtract).collect();
        differences.map(Self)
    }

    /// The mean difference. On the log scale, its exponential is the geometric mean of the ratios.
    pub fn mean(&self) -> f64 {
        mean(self.values())
    }

    /// The median difference.
    pub fn median(&self) -> f64 {
        median(self.values())
    }

    /// The number of pairs in which the first score is less than, equal to or greater than the
    /// second.
    pub fn count(&self, side: Ordering) -> usize {
        let on_side = |value: &f64| value.partial_cmp(&0.0) == Some(side);
        self.values().filter(on_side).count()
    }

    /// The same, from the side of the second method.
    pub fn reversed(&self) -> Self {
        // Unlike a minus sign, subtraction leaves a zero without one.
        let reversed = |&Rounded { value, slack }| Rounded { value: 0.0 - value, slack };
        Self(self.0.iter().map(reversed).collect())
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = f64> + Clone {
        self.0.iter().map(|difference| difference.value)
    }
}
