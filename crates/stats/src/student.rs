//! The paired t-test, plain and corrected for overlapping training sets, and its Bayesian form.

use crate::special::Student;
use crate::{Alpha, Differences, Error, Interval, Odds, Rope};

/// The result of a paired t-test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TTest {
    /// The mean difference.
    pub mean: f64,
    /// The mean difference over its standard error: 0 if all differences are zero, and infinite
    /// if all have one other value.
    pub t: f64,
    /// The standard error of the mean difference.
    pub standard_error: f64,
    /// One less than the number of pairs.
    pub degrees_of_freedom: usize,
    /// The two-sided p-value.
    pub p: f64,
}

impl TTest {
    /// The confidence interval for the mean difference. It leaves out zero just when the test is
    /// significant at `alpha`.
    pub fn interval(&self, alpha: Alpha) -> Interval {
        let reach = self.distribution().critical(alpha.get()) * self.standard_error;
        Interval { low: self.mean - reach, high: self.mean + reach }
    }

    /// The Bayesian correlated t-test of Corani and Benavoli: the posterior chances that the mean
    /// difference is below, within and above the region.
    pub fn odds(&self, rope: Rope) -> Odds {
        let beyond = |mean: f64| match self.standard_error {
            0.0 => f64::from(mean > rope.get()),
            error => self.distribution().below((mean - rope.get()) / error),
        };
        let (below, above) = (beyond(-self.mean), beyond(self.mean));
        Odds { below, within: (1.0 - (below + above)).max(0.0), above }
    }

    /// The density of that posterior at a difference. It is NaN if the differences do not vary.
    pub fn density(&self, difference: f64) -> f64 {
        let t = (difference - self.mean) / self.standard_error;
        self.distribution().density(t) / self.standard_error
    }

    fn distribution(&self) -> Student {
        Student(self.degrees_of_freedom as f64)
    }
}

impl Differences {
    /// The paired t-test, for scores from independent draws of the data.
    pub fn paired_t(&self) -> Result<TTest, Error> {
        self.corrected_t(0.0)
    }

    /// The corrected resampled t-test of Nadeau and Bengio, for scores from splits of one data set.
    ///
    /// The variance of the mean of J differences is taken as their variance times
    /// `1 / J + test_to_train`. That ratio of test rows to training rows is `1 / (k - 1)` in k-fold
    /// cross-validation.
    pub fn corrected_t(&self, test_to_train: f64) -> Result<TTest, Error> {
        let pairs = self.0.len();
        if pairs < 2 {
            return Err(Error::TooFewPairs(pairs));
        }
        if !(0.0..f64::INFINITY).contains(&test_to_train) {
            return Err(Error::Overlap(test_to_train));
        }
        let freedom = (pairs - 1) as f64;
        let mean = self.mean();
        if !mean.is_finite() {
            return Err(Error::NotFinite(mean));
        }
        // Unlike a sum of squares, hypot neither overflows nor underflows in any unit.
        let spread = self.values().fold(0.0, |sum, value| libm::hypot(value - mean, sum));
        let standard_error = spread * ((1.0 / pairs as f64 + test_to_train) / freedom).sqrt();
        let t = if mean == 0.0 { 0.0 } else { mean / standard_error };
        Ok(TTest {
            mean,
            t,
            standard_error,
            degrees_of_freedom: pairs - 1,
            p: Student(freedom).beyond(t),
        })
    }
}
