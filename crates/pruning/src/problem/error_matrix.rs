//! The matrix on which the regression pruners work.

use std::ops::Range;

use rayon::prelude::*;
use secateur_core::simd::{add_scaled, dot};

use super::gram::ResidualBlock;
use super::positions::blocks;
use crate::{Error, Watch};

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

    /// The mean over rows of the products of residuals. `fill` makes a block of those of some
    /// rows: members x (rows x `outputs`).
    pub(crate) fn from_blocks(
        members: usize,
        rows: usize,
        outputs: usize,
        watch: Watch,
        fill: impl Fn(Range<usize>, &mut ResidualBlock) + Sync,
    ) -> Result<Self, Error> {
        let mut entries = sum_over_stripes(members, rows, members * members, |rows, sums| {
            let mut block = ResidualBlock::default();
            for rows in blocks(rows, 256_usize.div_ceil(outputs)) {
                watch.checkpoint()?;
                fill(rows, &mut block);
                block.add_own_products(sums);
            }
            Ok(())
        })?;
        for j in 0..members {
            for i in j..members {
                entries[j * members + i] /= rows as f64;
                entries[i * members + j] = entries[j * members + i];
            }
        }
        Ok(Self { members, entries })
    }

    /// The sum of these matrices, at least one, each times its weight.
    pub(crate) fn weighted_sum(terms: &[(f64, &Self)]) -> Self {
        let members = terms[0].1.members;
        let mut entries = vec![0.0; members * members];
        terms
            .iter()
            .for_each(|(weight, matrix)| add_scaled(&mut entries, *weight, &matrix.entries));
        Self { members, entries }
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
        (0..self.members).map(|member| self.get(member, member)).collect()
    }

    /// `wᵀ C w`, from little more than half of the matrix.
    #[inline(always)]
    pub(crate) fn quadratic_form(&self, weights: &[f64]) -> f64 {
        const LANES: usize = 16;
        let (groups, rest) = weights.as_chunks::<LANES>();
        let mut total = 0.0;
        for (index, group) in groups.iter().enumerate() {
            let first = index * LANES;
            let mut sums = [0.0; LANES];
            let rows = self.entries.chunks_exact(self.members).zip(weights).enumerate().skip(first);
            for (member, (row, &weight)) in rows {
                // Entries below the group's own square stand for their mirror images too.
                let weight = if member < first + LANES { weight } else { 2.0 * weight };
                add_scaled(&mut sums, weight, &row[first..][..LANES]);
            }
            // As in `sum_pairs`, this keeps the lanes in whole registers.
            total += dot(&std::hint::black_box(sums), group);
        }
        let first = weights.len() - rest.len();
        let corner = (first..)
            .zip(rest)
            .map(|(member, weight)| weight * dot(rest, &self.row(member)[first..]));
        total + corner.sum::<f64>()
    }

    /// The mean squared error of the plain average of `subset`.
    pub fn mse(&self, subset: &[usize]) -> f64 {
        let row_sum = |&i: &usize| subset.iter().map(|&j| self.get(i, j)).sum::<f64>();
        subset.iter().map(row_sum).sum::<f64>() / (subset.len() * subset.len()) as f64
    }
}

/// Adds up `len` sums over stripes of the rows, in parallel.
///
/// The stripes depend on the sizes alone, so rounding does not depend on the threads, and their
/// sums take at most a quarter of the memory of the predictions.
pub(crate) fn sum_over_stripes(
    members: usize,
    rows: usize,
    len: usize,
    add: impl Fn(Range<usize>, &mut [f64]) -> Result<(), Error> + Sync,
) -> Result<Vec<f64>, Error> {
    let count = (members * rows / (4 * len).max(1 << 20)).clamp(1, 16);
    let stripes: Vec<_> = blocks(0..rows, rows.div_ceil(count)).collect();
    let sum_stripe = |rows| {
        let mut sums = vec![0.0; len];
        add(rows, &mut sums).map(|()| sums)
    };
    if count == 1 {
        return sum_stripe(0..rows);
    }
    let mut sums: Vec<_> = stripes.into_par_iter().map(sum_stripe).collect::<Result<_, _>>()?;
    let mut total = sums.remove(0);
    sums.iter().for_each(|sums| add_scaled(&mut total, 1.0, sums));
    Ok(total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quadratic_form_is_the_plain_double_sum() {
        for members in 1..52 {
            let matrix = ErrorMatrix::from_fn(members, |i, j| ((i * 31 + j * j) % 11) as f64);
            let weights = Vec::from_iter((0..members).map(|i| (i % 5) as f64));
            let term = |k: usize| weights[k / members] * matrix.entries[k] * weights[k % members];
            assert_eq!(
                matrix.quadratic_form(&weights),
                (0..members * members).map(term).sum::<f64>()
            );
        }
    }
}
