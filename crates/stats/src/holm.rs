//! The correction for many comparisons.

/// Holm's adjustment of p-values for multiple comparisons, in the order given.
///
/// Rejecting where the adjusted value is below a level keeps the chance of any false rejection
/// below that level. A NaN stays NaN.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut adjusted = p_values.to_vec();
    let known = |&i: &usize| !p_values[i].is_nan();
    let mut order: Vec<usize> = (0..p_values.len()).filter(known).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut highest = 0.0_f64;
    for (rejected, &i) in order.iter().enumerate() {
        highest = highest.max(p_values[i] * (order.len() - rejected) as f64);
        adjusted[i] = highest.min(1.0);
    }
    adjusted
}
