//! From the scores of a sum of trees to what it predicts.

use crate::maths::exp;

/// The number of scores for so many classes. Two share the log odds of the second, and regression has one.
#[inline]
pub fn score_count(classes: Option<usize>) -> usize {
    classes.filter(|&classes| classes > 2).unwrap_or(1)
}

/// The probability with these log odds.
#[inline(always)]
pub fn logistic(score: f64) -> f64 {
    1.0 / (1.0 + exp(-score))
}

/// Turns the scores at the start of `row` into its value, or into a probability for each class.
pub fn link(row: &mut [f64]) {
    match row {
        [_] => {}
        [first, second] => (*first, *second) = (logistic(-*first), logistic(*first)),
        _ => {
            let highest = row.iter().copied().fold(f64::MIN, f64::max);
            row.iter_mut().for_each(|score| *score = exp(*score - highest));
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|share| *share /= total);
        }
    }
}
