//! The error of AdaBoost.R2 after each round.

use ndarray::ArrayView2;
use secateur_core::maths::square;

/// For each number of members, the mean squared error of their weighted median.
///
/// A row is sorted once, and its median then moves a few places with each member.
pub fn staged_errors(predictions: ArrayView2<f64>, weights: &[f64], target: &[f64]) -> Vec<f64> {
    let members = weights.len();
    let (mut errors, mut sorted) = (vec![0.0; members], Vec::with_capacity(members));
    let (mut place_of, mut weight_at) = (vec![0; members], vec![0.0; members]);
    for (row, truth) in predictions.columns().into_iter().zip(target) {
        sorted.clear();
        sorted.extend(row.iter().copied().zip(0..members));
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        sorted.iter().enumerate().for_each(|(place, &(_, member))| place_of[member] = place);
        weight_at.fill(0.0);
        // `below` is the weight at the places before `median`.
        let (mut median, mut below, mut half) = (place_of[0], 0.0, 0.0);
        for ((&place, &weight), error) in place_of.iter().zip(weights).zip(&mut errors) {
            weight_at[place] = weight;
            half += weight / 2.0;
            below += if place < median { weight } else { 0.0 };
            while below >= half && median > 0 {
                median -= 1;
                below -= weight_at[median];
            }
            while below + weight_at[median] < half && median + 1 < members {
                below += weight_at[median];
                median += 1;
            }
            *error += square(sorted[median].0 - truth);
        }
    }
    errors.into_iter().map(|sum| sum / target.len() as f64).collect()
}

#[cfg(test)]
mod tests {
    use secateur_learner::Generator;
    use secateur_pruning::{Predictions, Problem, Rule, Selection, Target};

    use super::*;

    #[test]
    fn each_stage_has_the_error_of_its_own_weighted_median() {
        // Thirty members on ten rows, with ties among them.
        let (predictions, weights) = Generator::Friedman1.draw(30, 0.0, 1);
        let (predictions, target) = (predictions.mapv(|x| (x * 20.0).round()), [9.0; 10]);
        let problem =
            Problem::new(Predictions::Values(predictions.view()), Target::Values(&target)).unwrap();
        let staged = staged_errors(predictions.view(), &weights, &target);
        for size in 1..=30 {
            let weights = weights[..size].to_vec();
            let first = Selection { weights, ..Selection::uniform(0..size, Rule::WeightedMedian) };
            assert_eq!(staged[size - 1], first.error(&problem).unwrap());
        }
    }
}
