//! Averages.

/// The arithmetic mean, or NaN if there are no values.
///
/// The sum is compensated, so the same values in another order tie in a rank test.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (mut sum, mut lost, mut count) = (0.0, 0.0, 0.0);
    for value in values {
        let next = sum + value;
        let added = next - sum;
        lost += (sum - (next - added)) + (value - added);
        sum = next;
        count += 1.0;
    }
    (sum + lost) / count
}

/// The geometric mean of positive values, or NaN if there are none.
pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    libm::exp(mean(values.into_iter().map(libm::log)))
}

/// The median, or NaN if there are no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    match sorted.len() {
        0 => f64::NAN,
        count => sorted[(count - 1) / 2].midpoint(sorted[count / 2]),
    }
}
