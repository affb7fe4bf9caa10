//! A Cholesky factor that gains and loses one variable at a time.

use secateur_core::simd::{add_combination, dot};

/// The pivot given to a variable that depends on the others. The next step then runs along the
/// dependence until one of them drops out.
const LEAST_PIVOT: f64 = 1e-13;
/// Solving goes by blocks of so many variables. Only within one must each wait for the last.
const BLOCK: usize = 8;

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
        for (index, rows) in self.rows.chunks(BLOCK).enumerate().rev() {
            let (earlier, block) = x.split_at_mut(index * BLOCK);
            for (i, row) in rows.iter().enumerate().rev() {
                let column = earlier.len() + i;
                let later = block[i + 1..].iter().zip(&rows[i + 1..]).rev();
                let rest = later.fold(block[i], |rest, (x, row)| rest - x * row[column]);
                block[i] = rest * row[column].recip();
            }
            add_combination(earlier, block.iter().zip(rows).map(|(x, row)| (-x, &row[..])));
        }
    }

    #[inline(always)]
    fn forward(&self, x: &mut [f64]) {
        // After an entry, only the last few numbers are not 0.
        let zeros = x.iter().take_while(|&&x| x == 0.0).count();
        let x = &mut x[zeros..];
        for (index, rows) in self.rows[zeros..].chunks(BLOCK).enumerate() {
            let (earlier, block) = x.split_at_mut(index * BLOCK);
            for (x, row) in block.iter_mut().zip(rows) {
                *x -= dot(earlier, &row[zeros..]);
            }
            for (i, row) in rows.iter().enumerate() {
                let row = &row[zeros + earlier.len()..];
                let rest = block[..i].iter().zip(row).fold(block[i], |rest, (x, y)| rest - x * y);
                block[i] = rest * row[i].recip();
            }
        }
    }
}
