//! Ranks in which values that differ only by rounding tie.

/// How far a score may be from its true value, relative to its size.
pub(crate) const ROUNDING: f64 = 2.0 * f64::EPSILON;

/// A computed value, with a bound on its rounding error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rounded {
    pub value: f64,
    pub slack: f64,
}

/// The rank of each value, from 1 for the lowest. Tied values share the mean of their ranks.
pub(crate) fn ranks(values: &[Rounded]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].value.total_cmp(&values[b].value));
    let mut ranks = vec![0.0; values.len()];
    let mut start = 0;
    while start < order.len() {
        // Measuring from the first of a group keeps a chain of small steps from tying.
        let first = values[order[start]];
        let ties = |&&i: &&usize| values[i].value - first.value <= values[i].slack + first.slack;
        let end = start + order[start..].iter().take_while(ties).count();
        for &i in &order[start..end] {
            ranks[i] = (start + end + 1) as f64 / 2.0;
        }
        start = end;
    }
    ranks
}
