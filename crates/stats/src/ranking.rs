//! Several methods on several data sets, compared by rank.

use crate::special::{beta_below, chi_squared_above};
use crate::ties::{Rounded, ranks};
use crate::{Alpha, Error, Scale, studentised_range};

/// A test's statistic and p-value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// The statistic.
    pub statistic: f64,
    /// The chance of one at least as large if the methods do not differ.
    pub p: f64,
}

/// The methods' ranks over the data sets, and the tests on them.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    datasets: f64,
    mean_ranks: Vec<f64>,
    // Both sums of squares are multiplied by the number of data sets, which makes them exact.
    between_methods: f64,
    total: f64,
}

impl Ranking {
    /// Ranks the methods in each row, which holds one data set's scores. The lowest score has rank
    /// 1, and tied scores share their mean rank.
    pub fn new(rows: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        if rows.len() < 2 {
            return Err(Error::TooFewDatasets(rows.len()));
        }
        let methods = rows[0].as_ref().len();
        if methods < 2 {
            return Err(Error::TooFewMethods(methods));
        }
        let datasets = rows.len() as f64;
        let middle = (methods + 1) as f64 / 2.0;
        let mut sums = vec![0.0; methods];
        let (mut total, square) = (0.0, |x: f64| x * x);
        for row in rows.iter().map(AsRef::as_ref) {
            if row.len() != methods {
                return Err(Error::Lengths(methods, row.len()));
            }
            let scores = row.iter().map(|&score| Scale::Raw.apply(score));
            let scores: Vec<Rounded> = scores.collect::<Result<_, _>>()?;
            for (sum, rank) in sums.iter_mut().zip(ranks(&scores)) {
                *sum += rank;
                total += datasets * square(rank - middle);
            }
        }
        Ok(Self {
            datasets,
            mean_ranks: sums.iter().map(|sum| sum / datasets).collect(),
            between_methods: sums.iter().map(|sum| square(sum - datasets * middle)).sum(),
            total,
        })
    }

    /// Each method's mean rank, in the order of the columns.
    pub fn mean_ranks(&self) -> &[f64] {
        &self.mean_ranks
    }

    /// Friedman's chi-squared test that all methods rank alike, corrected for ties.
    pub fn friedman(&self) -> Test {
        if self.between_methods == 0.0 {
            return Test { statistic: 0.0, p: 1.0 };
        }
        let statistic = self.datasets * self.freedom() * self.between_methods / self.total;
        let p = chi_squared_above(statistic, self.mean_ranks.len() - 1);
        Test { statistic, p }
    }

    /// Iman and Davenport's F form of Friedman's test, which is less conservative.
    ///
    /// It is undefined when every data set ranks the methods in the same way.
    pub fn iman_davenport(&self) -> Option<Test> {
        let residual = self.total - self.between_methods;
        (residual > 0.0).then(|| {
            let residual_freedom = self.freedom() * (self.datasets - 1.0);
            Test {
                statistic: (self.datasets - 1.0) * self.between_methods / residual,
                p: beta_below(
                    residual_freedom / 2.0,
                    self.freedom() / 2.0,
                    residual,
                    self.between_methods,
                ),
            }
        })
    }

    /// The gap between two mean ranks beyond which Nemenyi's test is significant at `level`.
    pub fn critical_difference(&self, level: f64) -> Result<f64, Error> {
        let level = Alpha::new(level)?.get();
        Ok(studentised_range::critical_range(level, self.mean_ranks.len()) * self.standard_error())
    }

    /// The p-value of Nemenyi's test for the methods in two columns.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn nemenyi(&self, first: usize, second: usize) -> f64 {
        let gap = (self.mean_ranks[first] - self.mean_ranks[second]).abs();
        studentised_range::upper_tail(gap / self.standard_error(), self.mean_ranks.len())
    }

    fn freedom(&self) -> f64 {
        (self.mean_ranks.len() - 1) as f64
    }

    fn standard_error(&self) -> f64 {
        let methods = self.mean_ranks.len() as f64;
        (methods * (methods + 1.0) / (12.0 * self.datasets)).sqrt()
    }
}
