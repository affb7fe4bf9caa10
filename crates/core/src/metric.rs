//! How predictions are scored.

use crate::{Target, Task};

/// A measure of how far predictions are from the truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// The mean squared error.
    Mse,
    /// The share of the rows that are misclassified.
    Error,
}

impl Metric {
    /// The metric to use when the user names none.
    pub fn default_for(task: Task) -> Self {
        match task {
            Task::Regression => Self::Mse,
            Task::Classification => Self::Error,
        }
    }

    /// What it is called at the start of a sentence, or on an axis.
    pub fn title(self) -> &'static str {
        match self {
            Self::Mse => "Mean squared error",
            Self::Error => "Error rate",
        }
    }

    /// Whether it is a share, which reads best as a percentage.
    pub fn is_share(self) -> bool {
        self == Self::Error
    }

    /// The loss on each row, whose mean is the metric. `None` if the answers are of another task.
    pub fn losses(self, answers: Target, truth: Target) -> Option<Vec<f64>> {
        match (self, answers, truth) {
            (Self::Mse, Target::Values(answers), Target::Values(truth)) => {
                Some(answers.iter().zip(truth).map(|(f, y)| (f - y) * (f - y)).collect())
            }
            (
                Self::Error,
                Target::Classes { labels, .. },
                Target::Classes { labels: truth, .. },
            ) => Some(labels.iter().zip(truth).map(|(h, y)| f64::from(h != y)).collect()),
            _ => None,
        }
    }
}
