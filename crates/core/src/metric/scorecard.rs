//! What a metric needs to know of each row, gathered from any number of folds.

use super::{MetricError, Scorer};
use crate::maths::ln;
use crate::{Constant, Metric, Target};

/// A prediction for each row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Forecast<'a> {
    /// Numbers.
    Values(&'a [f64]),
    /// Classes.
    Classes {
        /// The class that each row is given.
        labels: &'a [usize],
        /// Rows x classes. It may be empty unless the metric
        /// [reads probabilities](Metric::reads_probabilities).
        probabilities: &'a [f64],
    },
}

/// One predictor's record on some rows, from which its score follows.
#[derive(Clone, Debug, PartialEq)]
pub struct Scorecard {
    pub(super) metric: Metric,
    /// Each row's loss. The root mean squared error and R² keep the squared error.
    pub(super) losses: Vec<f64>,
    /// For R², each row's target.
    pub(super) targets: Vec<f64>,
    /// For the metrics that go class by class: how many there are, and each row's true one.
    pub(super) classes: usize,
    pub(super) truth: Vec<usize>,
    /// For the balanced error and F1, the class that each row is given.
    pub(super) labels: Vec<usize>,
    /// For the AUC, rows x classes.
    pub(super) probabilities: Vec<f64>,
}

impl Scorecard {
    /// A record of no rows.
    pub fn new(metric: Metric) -> Self {
        Self {
            metric,
            losses: Vec::new(),
            targets: Vec::new(),
            classes: 0,
            truth: Vec::new(),
            labels: Vec::new(),
            probabilities: Vec::new(),
        }
    }

    /// What it is scored by.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.losses.len().max(self.truth.len())
    }

    /// Each row's loss, if the metric is the [mean](Metric::is_mean) of those.
    pub fn losses(&self) -> Option<&[f64]> {
        self.metric.is_mean().then_some(&self.losses)
    }

    /// Records more rows.
    pub fn add(&mut self, forecast: Forecast, truth: Target) -> Result<(), MetricError> {
        self.metric.check_task(truth.task())?;
        match (forecast, truth) {
            (Forecast::Values(values), Target::Values(truth)) if values.len() == truth.len() => {
                self.add_values(values, truth);
                Ok(())
            }
            (
                Forecast::Classes { labels, probabilities },
                Target::Classes { labels: truth, count },
            ) if labels.len() == truth.len()
                && labels.iter().chain(truth).all(|&label| label < count)
                && (self.truth.is_empty() || self.classes == count)
                && (probabilities.len() == truth.len() * count
                    || !self.metric.reads_probabilities()) =>
            {
                self.add_classes(labels, probabilities, truth, count);
                Ok(())
            }
            _ => Err(MetricError::Mismatch),
        }
    }

    /// Records more rows, which are all given `constant`.
    pub fn add_constant(&mut self, constant: &Constant, truth: Target) -> Result<(), MetricError> {
        let rows = truth.rows();
        match constant {
            Constant::Value(value) => self.add(Forecast::Values(&vec![*value; rows]), truth),
            Constant::Class { label, probabilities } => {
                let copies = if self.metric.reads_probabilities() { rows } else { 0 };
                let (labels, probabilities) = (&vec![*label; rows], &probabilities.repeat(copies));
                self.add(Forecast::Classes { labels, probabilities }, truth)
            }
        }
    }

    /// Records more rows by their losses.
    ///
    /// # Panics
    /// Unless the metric is the [mean](Metric::is_mean) of those.
    pub fn add_losses(&mut self, losses: impl IntoIterator<Item = f64>) {
        assert!(self.metric.is_mean(), "`{}` has no loss a row", self.metric);
        self.losses.extend(losses);
    }

    /// Multiplies each row's [loss](Metric::smooth_loss).
    pub fn scale_losses(&mut self, factor: f64) {
        self.losses.iter_mut().for_each(|loss| *loss *= factor);
    }

    /// The score on all the rows together, which is not a number if there are none.
    pub fn score(&self) -> f64 {
        self.scorer().score(|_| 1.0)
    }

    /// Prepares to score the rows under many weightings.
    pub fn scorer(&self) -> Scorer<'_> {
        Scorer::new(self)
    }

    fn add_values(&mut self, values: &[f64], truth: &[f64]) {
        let residuals = values.iter().zip(truth).map(|(f, y)| f - y);
        match self.metric {
            Metric::Mae => self.losses.extend(residuals.map(f64::abs)),
            _ => self.losses.extend(residuals.map(|residual| residual * residual)),
        }
        if self.metric == Metric::R2 {
            self.targets.extend(truth);
        }
    }

    fn add_classes(
        &mut self,
        labels: &[usize],
        probabilities: &[f64],
        truth: &[usize],
        classes: usize,
    ) {
        let rows = || truth.iter().zip(probabilities.chunks_exact(classes.max(1)));
        match self.metric {
            Metric::Error => {
                self.losses.extend(labels.iter().zip(truth).map(|(h, y)| f64::from(h != y)))
            }
            Metric::LogLoss => self
                .losses
                .extend(rows().map(|(&y, row)| 0.0 - ln(row[y].max(Metric::PROBABILITY_FLOOR)))),
            Metric::Brier => self.losses.extend(rows().map(|(&y, row)| {
                let residuals = row.iter().enumerate().map(|(class, p)| p - f64::from(class == y));
                residuals.map(|residual| residual * residual).sum::<f64>()
            })),
            Metric::Auc => self.probabilities.extend(probabilities),
            _ => self.labels.extend(labels),
        }
        if !self.metric.is_mean() {
            self.classes = classes;
            self.truth.extend(truth);
        }
    }
}
