//! Adding a weighted sum of vectors to another.

/// The numbers that stay in registers while every vector is added to them.
const WIDE: usize = 32;
const NARROW: usize = 4;

/// Adds each of `terms`, a weight and a vector at least as long as `sum`, in turn.
#[inline(always)]
pub(super) fn add_combination<'a>(
    sum: &mut [f64],
    terms: impl Iterator<Item = (f64, &'a [f64])> + Clone,
) {
    let done = add_chunks::<WIDE>(sum, 0, &terms);
    let done = add_chunks::<NARROW>(sum, done, &terms);
    add_chunks::<1>(sum, done, &terms);
}

/// Does the whole chunks of `N` numbers from `start` on, and returns where they end.
#[inline(always)]
fn add_chunks<'a, const N: usize>(
    sum: &mut [f64],
    mut start: usize,
    terms: &(impl Iterator<Item = (f64, &'a [f64])> + Clone),
) -> usize {
    while let Some(chunk) = sum[start..].first_chunk_mut::<N>() {
        let mut lanes = *chunk;
        for (weight, vector) in terms.clone() {
            secateur_core::simd::add_scaled(&mut lanes, weight, &vector[start..start + N]);
        }
        *chunk = lanes;
        start += N;
    }
    start
}
