//! The centring of the sparse columns, which is left out of the rows and moved into the biases.
//!
//! Both functions take the hidden layer, which ends with the biases and then the sparse columns.

use crate::simd::for_each_tile;

/// Adds to each unit's bias its sparse weights times their `offsets`.
pub(super) fn shift(weights: &mut [f32], units: usize, offsets: &[f32]) {
    let (dense, sparse) = weights.split_at_mut(weights.len() - offsets.len() * units);
    let first_bias = dense.len() - units;
    for_each_tile!(units, 8, |unit, T| {
        let mut sums = [0.0; T];
        for (column, offset) in offsets.iter().enumerate() {
            let weights = &sparse[column * units + unit..][..T];
            for t in 0..T {
                sums[t] += offset * weights[t];
            }
        }
        let biases = &mut dense[first_bias + unit..][..T];
        for t in 0..T {
            biases[t] += sums[t];
        }
    });
}

/// Turns the gradient for shifted weights into that for the weights, each of which also moves a bias.
pub(super) fn unshift(gradient: &mut [f32], units: usize, offsets: &[f32]) {
    let (dense, sparse) = gradient.split_at_mut(gradient.len() - offsets.len() * units);
    let first_bias = dense.len() - units;
    for_each_tile!(units, 8, |unit, T| {
        let biases: [f32; T] = std::array::from_fn(|t| dense[first_bias + unit + t]);
        for (column, offset) in offsets.iter().enumerate() {
            let slopes = &mut sparse[column * units + unit..][..T];
            for t in 0..T {
                slopes[t] += offset * biases[t];
            }
        }
    });
}
