//! A Cholesky factor that gains and loses one variable at a time.

use secateur_core::simd::{add_scaled, dot};

/// The pivot given to a variable that depends on the others. The next step then runs along the
/// dependence until one of them drops out.
const LEAST_PIVOT: f64 = 1e-13;

/// The lower triangular factor of a correlation matrix, by rows.
#[derive(Default)]
pub(super) struct Cholesky {
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    /// Adds a variable of unit variance that has these correlations with the others.
    #[inline(always)]
    pub fn push(&mut self, mut correlations: Vec<f64>) {
        self.forward(&mut correlations);
        let pivot = 1.0 - dot(&correlations, &correlations);
        correlations.push(pivot.max(LEAST_PIVOT).sqrt());
        self.rows.push(correlations);
    }

    /// Removes a variable, and rotates the rows after it back into a triangle.
    pub fn remove(&mut self, variable: usize) {
        self.rows.remove(variable);
        for column in variable..self.rows.len() {
            let (a, b) = (self.rows[column][column], self.rows[column][column + 1]);
            let length = (a * a + b * b).sqrt();
            let (cos, sin) = (a / length, b / length);
            for row in &mut self.rows[column..] {
                let (a, b) = (row[column], row[column + 1]);
                (row[column], row[column + 1]) = (cos * a + sin * b, cos * b - sin * a);
            }
            self.rows[column].pop();
        }
    }

    /// Multiplies `x` by the inverse of the matrix.
    #[inline(always)]
    pub fn solve(&self, x: &mut [f64]) {
        self.forward(x);
        for (i, row) in self.rows.iter().enumerate().rev() {
            let solved = x[i] / row[i];
            x[i] = solved;
            add_scaled(&mut x[..i], -solved, row);
        }
    }

    #[inline(always)]
    fn forward(&self, x: &mut [f64]) {
        for (i, row) in self.rows.iter().enumerate() {
            x[i] = (x[i] - dot(&x[..i], row)) / row[i];
        }
    }
}
