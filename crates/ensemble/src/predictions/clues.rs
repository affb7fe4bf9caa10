//! Quick looks at numbers, on which the guesses about a table rest.

use ndarray::ArrayView1;

/// Whether each number is one more than the last.
pub(super) fn count_up(numbers: ArrayView1<f64>) -> bool {
    numbers.iter().zip(numbers.iter().skip(1)).all(|(last, next)| next - last == 1.0)
}

pub(super) fn is_fraction(number: f64) -> bool {
    number.abs() < 1e15 && number != (number as i64) as f64
}

/// At most `most` of `0..count`, spread evenly but not in step with any period that they have.
pub(super) fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let taken = count.min(most);
    (0..taken).map(move |index| {
        let (start, end) = (index * count / taken, (index + 1) * count / taken);
        start + (index.wrapping_mul(0x9e37_79b9) >> 16) % (end - start)
    })
}

/// Pearson's correlation, or 0 if either side is constant.
pub(super) fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let mean =
        |numbers: &[f64]| numbers.iter().map(|x| x - numbers[0]).sum::<f64>() / a.len() as f64;
    let (a_mean, b_mean) = (mean(a), mean(b));
    let (mut ab, mut aa, mut bb) = (0.0, 0.0, 0.0);
    for (x, y) in a.iter().zip(b) {
        let (x, y) = (x - a[0] - a_mean, y - b[0] - b_mean);
        (ab, aa, bb) = (ab + x * y, aa + x * x, bb + y * y);
    }
    if aa > 0.0 && bb > 0.0 { ab / aa.sqrt() / bb.sqrt() } else { 0.0 }
}
