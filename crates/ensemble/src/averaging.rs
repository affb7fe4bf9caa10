//! What a team gains by averaging its models, which predictions from single folds do not show.

use anyhow::Result;
use ndarray::Axis;
use secateur_core::maths::{exp, ln};
use secateur_core::{Metric, Scorecard};
use secateur_pruning::Selection;

use crate::{Cases, OutOfFold, Outputs};

impl OutOfFold {
    /// The factor by which the loss falls if each team averages so many `models`.
    ///
    /// `tests` are selections, each with rows that it was not made on. A mean of n models sheds
    /// 1 - 1/n of what sets them apart, so the paired ones among those rows show half of it. They
    /// are too few for a metric that counts classes or ranks rows, whose factor is 1.
    pub(crate) fn averaging_factor<'a>(
        &self,
        cases: &Cases,
        metric: Metric,
        tests: impl IntoIterator<Item = (&'a Selection, &'a [usize])>,
        models: f64,
    ) -> Result<f64> {
        let Some(loss) = metric.smooth_loss() else { return Ok(1.0) };
        let [mut single, mut pair] = [loss; 2].map(Scorecard::new);
        for (selection, rows) in tests {
            let place = |row: &usize| Some((*row, self.paired.binary_search(row).ok()?));
            let (rows, places): (Vec<_>, Vec<_>) = rows.iter().filter_map(place).unzip();
            if rows.is_empty() {
                continue;
            }
            let cases = &cases.select(&rows);
            let record = |card: &mut Scorecard, outputs| {
                let combined = selection.predict(Outputs { outputs, cases }.predictions())?;
                anyhow::Ok(card.add(combined.forecast(), cases.target.view())?)
            };
            let first = self.outputs.select(Axis(1), &rows);
            let second = self.second.select(Axis(1), &places);
            record(&mut pair, (&first + &second) / 2.0)?;
            record(&mut single, first)?;
            record(&mut single, second)?;
        }
        // Not a number without paired rows, or without any loss on them.
        let ratio = pair.score() / single.score();
        Ok(if ratio > 0.0 { exp(2.0 * (1.0 - 1.0 / models) * ln(ratio)) } else { 1.0 })
    }
}

/// The one number of models a team that would shed as much as these teams' own `sizes` do. A team
/// counts by the square of its weight, as its variance does.
pub(crate) fn effective_size(selection: &Selection, sizes: &[usize]) -> f64 {
    let squares = || selection.weights.iter().map(|weight| weight * weight);
    let left = squares().zip(&selection.members).map(|(square, &team)| square / sizes[team] as f64);
    squares().sum::<f64>() / left.sum::<f64>()
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, Array3};
    use secateur_core::maths::standard_normal;
    use secateur_core::{Seed, Truth};
    use secateur_pruning::Rule;

    use super::*;

    #[test]
    fn pairs_foretell_the_loss_of_teams_of_any_size() {
        let (rows, sizes, mut rng) = (20_000, [5, 2], Seed::new(1).rng());
        let truth = (0..rows).map(|_| standard_normal(&mut rng)).collect();
        let cases = Cases::new(Array2::zeros((rows, 0)), Truth::Values(truth));
        let models: [_; 5] = std::array::from_fn(|_| {
            Array3::from_shape_simple_fn((2, rows, 1), || standard_normal(&mut rng))
        });
        let selection =
            Selection { weights: vec![0.7, 0.3], ..Selection::uniform(0..2, Rule::Sum) };
        let loss = |outputs| {
            let combined =
                selection.predict(Outputs { outputs, cases: &cases }.predictions()).unwrap();
            Metric::Mse.score(combined.forecast(), cases.target.view()).unwrap()
        };
        let means = Array3::from_shape_fn((2, rows, 1), |cell @ (team, ..)| {
            models[..sizes[team]].iter().map(|model| model[cell]).sum::<f64>() / sizes[team] as f64
        });

        let [outputs, second, ..] = models;
        let teams = OutOfFold { outputs, paired: (0..rows).collect(), second };
        let (tests, size) = ([(&selection, &teams.paired[..])], effective_size(&selection, &sizes));
        let factor = teams.averaging_factor(&cases, Metric::Rmse, tests, size).unwrap();
        let true_factor = loss(means) / loss(teams.outputs);
        assert!(
            true_factor < 0.75 && (factor - true_factor).abs() < 0.02,
            "{factor}, {true_factor}"
        );
    }
}
