//! The principal axes of the inputs.
//!
//! Turning the inputs and the hidden weights alike changes neither the outputs nor the penalty. On
//! their principal axes the inputs are uncorrelated, so each weight can take a step of its own size.

use secateur_core::simd::{add_combination, dot, vectorised};

/// Inputs are turned in groups of at most so many, which keeps the work linear in their number.
const GROUP: usize = 64;
/// Axes whose correlation is below this are left as they are.
const UNCORRELATED: f64 = 0.05;
/// A variance, of standardised inputs, below which an axis holds next to nothing.
const EMPTY: f64 = 1e-4;
/// Jacobi's method takes about five.
const MAX_SWEEPS: usize = 12;

/// The default turns nothing.
#[derive(Default)]
pub(super) struct Axes {
    /// For each group of inputs, its orthonormal axes.
    groups: Vec<Vec<Vec<f32>>>,
    variances: Vec<f32>,
}

impl Axes {
    /// Turns rows of `width` numbers, the last of which is the bias, onto their principal axes.
    pub fn turn(rows: &mut [f32], width: usize) -> Self {
        let (mut found, inputs) = (Axes::default(), width - 1);
        // With fewer rows than inputs, their correlations are mostly chance.
        if rows.len() / width < inputs {
            return found;
        }
        vectorised(
            #[inline(always)]
            || {
                for first in (0..inputs).step_by(GROUP) {
                    found.turn_group(rows, width, first, GROUP.min(inputs - first));
                }
            },
        );
        found
    }

    #[inline(always)]
    fn turn_group(&mut self, rows: &mut [f32], width: usize, first: usize, size: usize) {
        let (axes, variances) = eigenvectors(covariance(rows, width, first, size));
        self.variances.extend(variances.iter().map(|&variance| variance as f32));
        self.groups
            .push(axes.iter().map(|axis| axis.iter().map(|&x| x as f32).collect()).collect());

        let by_input =
            Vec::from_iter((0..size).map(|input| padded(axes.iter().map(|axis| axis[input]))));
        for row in rows.chunks_mut(width) {
            let (inputs, mut turned) = (&mut row[first..][..size], [0.0; GROUP]);
            let terms = inputs.iter().zip(&by_input).map(|(&x, axes)| (x.into(), &axes[..]));
            add_combination(&mut turned[..size.next_multiple_of(STRIP)], terms);
            inputs.iter_mut().zip(&turned).for_each(|(x, &value)| *x = value as f32);
        }
    }

    /// The variance of one of the kernel's columns.
    pub fn variance(&self, column: usize) -> f32 {
        self.variances.get(column).copied().unwrap_or(1.0)
    }

    /// Turns weights, `units` to an input, onto the axes.
    pub fn turn_forward(&self, weights: &mut [f32], units: usize) {
        self.multiply(weights, units, |axes, to, from| axes[to][from]);
    }

    /// The inverse of [`Self::turn_forward`].
    pub fn turn_back(&self, weights: &mut [f32], units: usize) {
        self.multiply(weights, units, |axes, to, from| axes[from][to]);
    }

    fn multiply(
        &self,
        weights: &mut [f32],
        units: usize,
        entry: impl Fn(&[Vec<f32>], usize, usize) -> f32,
    ) {
        for (axes, weights) in self.groups.iter().zip(weights.chunks_mut(GROUP * units)) {
            let before = weights[..axes.len() * units].to_vec();
            for (to, sums) in weights.chunks_mut(units).take(axes.len()).enumerate() {
                sums.fill(0.0);
                for (from, terms) in before.chunks(units).enumerate() {
                    let entry = entry(axes, to, from);
                    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += entry * term);
                }
            }
        }
    }
}

/// The numbers of a group's inputs, followed by zeros.
type Padded = [f64; GROUP];
/// Sums run on into the zeros up to a multiple of this, which spares them a ragged end.
const STRIP: usize = 16;

#[inline(always)]
fn padded(numbers: impl Iterator<Item = f64>) -> Padded {
    let mut padded = [0.0; GROUP];
    padded.iter_mut().zip(numbers).for_each(|(slot, number)| *slot = number);
    padded
}

/// The covariance of `size` centred columns, from `first` on.
#[inline(always)]
fn covariance(rows: &[f32], width: usize, first: usize, size: usize) -> Vec<Vec<f64>> {
    // Some thousands of rows show the correlations well enough.
    let sample = Vec::from_iter(rows.chunks(width).step_by((rows.len() / width).div_ceil(4096)));
    let (share, mut sums, mut values) =
        (1.0 / sample.len() as f64, vec![[0.0; GROUP]; size], Vec::new());
    // So many rows stay in the cache.
    for rows in sample.chunks(32) {
        values.clear();
        values
            .extend(rows.iter().map(|row| padded(row[first..][..size].iter().map(|&x| x.into()))));
        for (input, sums) in sums.iter_mut().enumerate() {
            let terms = values.iter().map(|row| (share * row[input], &row[..]));
            add_combination(&mut sums[..size.next_multiple_of(STRIP)], terms);
        }
    }
    sums.iter().map(|sums| sums[..size].to_vec()).collect()
}

/// Rough eigenvectors of a symmetric matrix, which are orthonormal all the same, and its values
/// along them, by Jacobi's rotations.
#[inline(always)]
fn eigenvectors(matrix: Vec<Vec<f64>>) -> (Vec<Vec<f64>>, Vec<f64>) {
    let size = matrix.len();
    let mut values: Vec<f64> = (0..size).map(|i| matrix[i][i]).collect();
    let mut vectors: Vec<Vec<f64>> =
        (0..size).map(|i| (0..size).map(|j| f64::from(i == j)).collect()).collect();
    // The matrix times each vector.
    let mut images = matrix;
    for _ in 0..MAX_SWEEPS {
        let mut settled = true;
        for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let shared = dot(&vectors[i], &images[j]);
            if shared * shared
                <= UNCORRELATED * UNCORRELATED * (values[i] + EMPTY) * (values[j] + EMPTY)
            {
                continue;
            }
            let gap = (values[j] - values[i]) / (2.0 * shared);
            let tangent = gap.signum() / (gap.abs() + (gap * gap + 1.0).sqrt());
            let cosine = (tangent * tangent + 1.0).sqrt().recip();
            (values[i], values[j]) = (values[i] - tangent * shared, values[j] + tangent * shared);
            for rows in [&mut vectors, &mut images] {
                let (before, rest) = rows.split_at_mut(i);
                for (a, b) in rest[0].iter_mut().zip(&mut before[j]) {
                    (*a, *b) = (cosine * (*a - tangent * *b), cosine * (*b + tangent * *a));
                }
            }
            settled = false;
        }
        if settled {
            break;
        }
    }
    (vectors, values)
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use secateur_core::Seed;

    use super::*;

    #[test]
    fn turned_inputs_are_uncorrelated_and_give_the_same_sums() {
        let (inputs, mut rng) = (GROUP + 5, Seed::new(1).rng());
        let mut rows = Vec::new();
        for _ in 0..300 {
            let common: f32 = rng.gen_range(-1.0..1.0);
            rows.extend((0..inputs).map(|_| common + rng.gen_range(-0.5..0.5)));
            rows.push(1.0);
        }
        let weights: Vec<f32> = (0..=inputs).map(|_| rng.gen_range(-1.0..1.0)).collect();
        let (mut turned_rows, mut turned_weights) = (rows.clone(), weights.clone());
        let axes = Axes::turn(&mut turned_rows, inputs + 1);
        axes.turn_forward(&mut turned_weights, 1);

        let sum =
            |row: &[f32], weights: &[f32]| row.iter().zip(weights).map(|(x, w)| x * w).sum::<f32>();
        for (row, turned) in rows.chunks(inputs + 1).zip(turned_rows.chunks(inputs + 1)) {
            assert!((sum(row, &weights) - sum(turned, &turned_weights)).abs() < 1e-4);
        }
        let moment = |i: usize, j: usize| {
            turned_rows.chunks(inputs + 1).map(|row| row[i] * row[j]).sum::<f32>() / 300.0
        };
        for i in 0..GROUP {
            assert!((moment(i, i) / axes.variance(i) - 1.0).abs() < 1e-3);
            assert!(
                (0..i).all(|j| moment(i, j).abs() < 0.06 * (moment(i, i) * moment(j, j)).sqrt())
            );
        }
        axes.turn_back(&mut turned_weights, 1);
        assert!(weights.iter().zip(turned_weights).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}
