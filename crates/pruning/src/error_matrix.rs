//! The matrix on which the regression pruners work.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatRef, Par};

use crate::Error;
use crate::residuals::Residuals;

/// The symmetric matrix `C[i][j] = mean over rows of (f_i - y)(f_j - y)`.
///
/// The mean squared error of an average of `u` members is the sum of their block of it over `u²`.
#[derive(Clone, Debug, PartialEq)]
pub struct ErrorMatrix {
    members: usize,
    entries: Vec<f64>,
}

impl ErrorMatrix {
    /// Builds a symmetric matrix from its lower triangle: `entry(i, j)` is asked for `j <= i`.
    pub fn from_fn(members: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut entries = vec![0.0; members * members];
        for j in 0..members {
            for i in j..members {
                let value = entry(i, j);
                entries[i * members + j] = value;
                entries[j * members + i] = value;
            }
        }
        Self { members, entries }
    }

    pub(crate) fn of(residuals: &Residuals) -> Result<Self, Error> {
        let (members, rows) = residuals.values.dim();
        let mut sums = Mat::zeros(members, members);
        for block in residuals.blocks() {
            let block = block?;
            let entries = block.as_slice().expect("blocks are in standard layout");
            let block = MatRef::from_row_major_slice(entries, members, block.ncols());
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            matmul(
                &mut sums,
                lower,
                Accum::Add,
                block,
                full,
                block.transpose(),
                full,
                1.0,
                Par::Seq,
            );
        }
        Ok(Self::from_fn(members, |i, j| sums[(i, j)] / rows as f64))
    }

    /// The number of members, which is the order of the matrix.
    pub fn members(&self) -> usize {
        self.members
    }

    /// One row, which is also that column.
    pub fn row(&self, member: usize) -> &[f64] {
        &self.entries[member * self.members..][..self.members]
    }

    /// One entry.
    pub fn get(&self, i: usize, j: usize) -> f64 {
        self.row(i)[j]
    }

    /// All entries, row after row.
    pub fn as_slice(&self) -> &[f64] {
        &self.entries
    }

    /// The diagonal: each member's own mean squared error.
    pub fn diagonal(&self) -> Vec<f64> {
        (0..self.members)
            .map(|member| self.get(member, member))
            .collect()
    }

    /// The mean squared error of the plain average of `subset`.
    pub fn mse(&self, subset: &[usize]) -> f64 {
        let row_sum = |&i: &usize| subset.iter().map(|&j| self.get(i, j)).sum::<f64>();
        subset.iter().map(row_sum).sum::<f64>() / (subset.len() * subset.len()) as f64
    }
}
