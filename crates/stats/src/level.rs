//! Significance levels, and the intervals that go with them.

use std::fmt;

use crate::Error;

/// A significance level: a number from 1e-15 to below 1. The default is 0.05.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alpha(f64);

impl Alpha {
    /// Checks the level.
    pub fn new(level: f64) -> Result<Self, Error> {
        if (1e-15..1.0).contains(&level) { Ok(Self(level)) } else { Err(Error::Level(level)) }
    }

    /// The level.
    pub fn get(self) -> f64 {
        self.0
    }

    /// Whether a p-value is significant.
    pub fn rejects(self, p: f64) -> bool {
        p < self.0
    }
}

impl Default for Alpha {
    fn default() -> Self {
        Self(0.05)
    }
}

impl fmt::Display for Alpha {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A confidence interval for a difference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}
