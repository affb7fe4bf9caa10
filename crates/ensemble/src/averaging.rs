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
        let Some(loss) = metric.smooth_loss().filter(|_| !self.paired.is_empty()) else {
            return Ok(1.0);
        };
        let [mut all, mut single, mut pair] = [loss; 3].map(Scorecard::new);
        for (selection, rows) in tests {
            let record = |card: &mut Scorecard, rows: &[usize], outputs| {
                let cases = &cases.select(rows);
                let combined = selection.predict(Outputs { outputs, cases }.predictions())?;
                anyhow::Ok(card.add(combined.forecast(), cases.target.view())?)
            };
            record(&mut all, rows, self.outputs.select(Axis(1), rows))?;
            let place = |row: &usize| Some((*row, self.paired.binary_search(row).ok()?));
            let (rows, places): (Vec<_>, Vec<_>) = rows.iter().filter_map(place).unzip();
            if rows.is_empty() {
                continue;
            }
            let first = self.outputs.select(Axis(1), &rows);
            let second = self.second.select(Axis(1), &places);
            record(&mut pair, &rows, (&first + &second) / 2.0)?;
            record(&mut single, &rows, first)?;
            record(&mut single, &rows, second)?;
        }
        let [all, single, pair] = [all, single, pair].map(|card| card.score());
        if pair == 0.0 || single == 0.0 {
            return Ok(1.0);
        }
        let shed = 1.0 - exp(2.0 * (1.0 - 1.0 / models) * ln(pair / single));
        // Outliers that the paired rows lack are a part of the loss that averaging does not touch.
        Ok(1.0 - shed * (single / all).min(1.0))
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

    #[test]
    fn an_outlier_among_the_other_rows_is_not_averaged_away() {
        let truth = Truth::Values(vec![0.0, 0.0, 1000.0]);
        let cases = Cases::new(Array2::zeros((3, 0)), truth);
        let (outputs, second) = (Array3::from_elem((1, 3, 1), 1.0), Array3::zeros((1, 2, 1)));
        let teams = OutOfFold { outputs, paired: vec![0, 1], second };
        let tests = [(&Selection::uniform([0], Rule::Sum), &[0, 1, 2][..])];
        let factor = teams.averaging_factor(&cases, Metric::Mse, tests, 5.0).unwrap();
        assert!((0.999..1.0).contains(&factor), "{factor}");
    }
}
