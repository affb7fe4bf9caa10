//! Losses on rows that tuning, training and selection did not see.

use std::collections::BTreeMap;

use anyhow::Result;
use secateur_pruning::Selection;

use super::recipe::Trained;
use crate::dataset::{Dataset, Outcome};
use crate::ensemble::Rows;

/// The loss of three predictors on each tested row.
#[derive(Default)]
pub struct Losses {
    pub pruned: Vec<f64>,
    pub full: Vec<f64>,
    /// Of always predicting the mean, or the commonest class.
    pub constant: Vec<f64>,
    /// Each row's group, or the row itself: what is independent of the others.
    units: Vec<usize>,
}

/// A mean with its standard error.
pub struct Mean {
    pub value: f64,
    pub error: f64,
}

impl Losses {
    /// Tests on `test` an ensemble that was made from `train`.
    pub fn add(
        &mut self,
        dataset: &Dataset,
        trained: &Trained,
        train: &[usize],
        test: &[usize],
    ) -> Result<()> {
        let (rows, _) = Rows::encode(dataset, &trained.encoder, test)?;
        let outputs = rows.predict(&trained.pool)?;
        let losses = |selection: &Selection| {
            selection.predict(outputs.predictions())?.losses(outputs.target)
        };
        let rule = trained.selection.rule;
        self.pruned.extend(losses(&trained.selection)?);
        self.full.extend(losses(&Selection::uniform(0..trained.pool.len(), rule))?);
        self.constant.extend(constant_losses(&dataset.target, train, test));
        self.units.extend(test.iter().map(|&row| dataset.groups.as_ref().map_or(row, |g| g[row])));
        Ok(())
    }

    /// The mean of one number for each tested row. The rows of a group count as one observation.
    pub fn mean(&self, losses: &[f64]) -> Mean {
        let rows = losses.len() as f64;
        let value = losses.iter().sum::<f64>() / rows;
        let mut deviations = BTreeMap::new();
        for (unit, loss) in self.units.iter().zip(losses) {
            *deviations.entry(unit).or_insert(0.0) += loss - value;
        }
        let units = deviations.len() as f64;
        let spread = deviations.into_values().fold(0.0, f64::hypot);
        Mean { value, error: spread * (units / (units - 1.0)).sqrt() / rows }
    }

    /// The pruned ensemble's error less the full one's.
    pub fn change(&self) -> Mean {
        let changes: Vec<_> = self.pruned.iter().zip(&self.full).map(|(p, f)| p - f).collect();
        self.mean(&changes)
    }
}

fn constant_losses(target: &Outcome, train: &[usize], test: &[usize]) -> Vec<f64> {
    match target {
        Outcome::Values(values) => {
            let mean = train.iter().map(|&row| values[row]).sum::<f64>() / train.len() as f64;
            test.iter().map(|&row| (values[row] - mean).powi(2)).collect()
        }
        Outcome::Classes { labels, names } => {
            let mut counts = vec![0_usize; names.len()];
            train.iter().for_each(|&row| counts[labels[row]] += 1);
            let commonest = (0..counts.len()).max_by_key(|&class| counts[class]);
            test.iter().map(|&row| f64::from(Some(labels[row]) != commonest)).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_a_row_within_its_group_do_not_shrink_the_standard_error() {
        let error = |units: &[usize], losses: &[f64]| {
            Losses { units: units.to_vec(), ..Losses::default() }.mean(losses).error
        };
        // R: sd(c(1, 2, 6)) / sqrt(3)
        let expected = 1.527_525_231_651_947;
        assert!((error(&[0, 1, 2], &[1.0, 2.0, 6.0]) - expected).abs() < 1e-12);
        assert!(
            (error(&[0, 0, 1, 1, 2, 2], &[1.0, 1.0, 2.0, 2.0, 6.0, 6.0]) - expected).abs() < 1e-12
        );
    }
}
