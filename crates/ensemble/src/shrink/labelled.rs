//! Rows with their answers and weights.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Result, ensure};
use ndarray::{Array2, Axis};
use secateur_core::{Forecast, Metric, Scorecard, Target, Truth, pick};
use secateur_pruning::splits::Rows;

/// Rows as a model takes them, with their answers.
#[derive(Clone, Debug)]
pub struct Labelled {
    /// A row of inputs for each. NaN is missing.
    pub inputs: Array2<f64>,
    /// The right answers.
    pub truth: Truth,
    /// How much each row counts.
    pub weights: Option<Vec<f64>>,
}

impl Labelled {
    /// The rows as the pruner takes them.
    pub fn rows(&self) -> Rows<'_> {
        Rows {
            weights: self.weights.as_deref(),
            ..Rows::new(self.inputs.view(), self.truth.view())
        }
    }

    /// Multiplies each row's weight by that of its class.
    pub fn weigh(&mut self, classes: &[f64]) {
        if let Truth::Classes { labels, .. } = &self.truth {
            let weights = self.weights.get_or_insert_with(|| vec![1.0; labels.len()]);
            for (weight, &label) in weights.iter_mut().zip(labels) {
                *weight *= classes.get(label).unwrap_or(&1.0);
            }
        }
    }

    /// The mean squared error, or the Brier score.
    pub fn metric(&self) -> Metric {
        Metric::default_for(self.truth.task(), true)
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        Self {
            inputs: self.inputs.select(Axis(0), rows),
            truth: self.truth.select(rows),
            weights: self.weights.as_ref().map(|weights| pick(weights, rows)),
        }
    }

    /// The weights, with a mean of 1.
    fn shares(&self) -> Vec<f64> {
        let rows = self.inputs.nrows();
        let Some(weights) = &self.weights else { return vec![1.0; rows] };
        let mean: f64 = weights.iter().map(|weight| weight / rows as f64).sum();
        weights.iter().map(|weight| weight / mean).collect()
    }

    /// Each row's loss times its weight, so that their plain mean is the weighted one.
    pub(super) fn losses(&self, answers: &[f64]) -> Result<Vec<f64>> {
        let forecast = match self.truth.view() {
            Target::Values(_) => Forecast::Values(answers),
            // The Brier score reads no labels.
            Target::Classes { labels, .. } => Forecast::Classes { labels, probabilities: answers },
        };
        let mut card = Scorecard::new(self.metric());
        card.add(forecast, self.truth.view())?;
        let losses = card.losses().unwrap_or_default().iter();
        Ok(losses.zip(self.shares()).map(|(loss, share)| loss * share).collect())
    }

    /// The best constant answer.
    pub(super) fn mean_answer(&self) -> Vec<f64> {
        let (target, shares) = (self.truth.view(), self.shares());
        let mean = |output| {
            let parts =
                shares.iter().enumerate().map(|(row, share)| share * target.ideal(row, output));
            parts.sum::<f64>() / shares.len() as f64
        };
        (0..target.classes().unwrap_or(1)).map(mean).collect()
    }

    /// Refuses held-out rows that are among these far more often than these repeat each other.
    pub(super) fn check_apart_from(&self, held_out: &Self) -> Result<()> {
        let seen = HashSet::<u64>::from_iter(self.fingerprints());
        let repeated = 1.0 - seen.len() as f64 / self.inputs.nrows() as f64;
        let copies = held_out.fingerprints().filter(|row| seen.contains(row)).count();
        let rows = held_out.inputs.nrows();
        // A fresh row is a copy at most about twice as often as a training row is a repeat.
        ensure!(
            copies <= 3 || copies as f64 / rows as f64 <= 0.1 + 2.5 * repeated,
            "{copies} of the {rows} held-out rows are among the training rows; hold out rows that \
             the model has not seen"
        );
        Ok(())
    }

    fn fingerprints(&self) -> impl Iterator<Item = u64> {
        self.inputs.rows().into_iter().enumerate().map(|(row, cells)| {
            let mut hasher = DefaultHasher::new();
            cells.iter().for_each(|cell| cell.to_bits().hash(&mut hasher));
            match self.truth.view() {
                Target::Values(values) => values[row].to_bits().hash(&mut hasher),
                Target::Classes { labels, .. } => labels[row].hash(&mut hasher),
            }
            hasher.finish()
        })
    }
}
