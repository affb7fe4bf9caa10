//! How predictions are scored.

mod constant;
mod scorecard;
mod scorer;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use self::constant::Constant;
pub use self::scorecard::{Forecast, Scorecard};
pub use self::scorer::{Confusion, Scorer};
use crate::hint::Unknown;
use crate::{Target, Task};

/// A measure of how well predictions match the truth.
///
/// ```
/// use secateur_core::{Forecast, Metric, Target};
///
/// let metric: Metric = "mae".parse()?;
/// assert_eq!(metric.score(Forecast::Values(&[1.0, 5.0]), Target::Values(&[2.0, 2.0]))?, 2.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum Metric {
    /// The mean squared error.
    Mse,
    /// Its square root.
    Rmse,
    /// The mean absolute error.
    Mae,
    /// One less the mean squared error over the target's variance. With no variance it is 1 for
    /// perfect predictions, and otherwise 0.
    R2,
    /// The share of the rows that are misclassified.
    Error,
    /// The mean of that share over the classes that occur.
    BalancedError,
    /// The mean F1 score of the classes that occur or are predicted.
    F1,
    /// The area under the ROC curve of each class that occurs against the rest, averaged. Equal
    /// probabilities count half. It is not a number unless two classes occur.
    Auc,
    /// Minus the mean logarithm of the true class's probability, from [`Self::PROBABILITY_FLOOR`].
    LogLoss,
    /// The mean squared error of the probabilities, summed over the classes, also for two.
    Brier,
}

/// Why a metric cannot score some predictions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MetricError {
    /// The metric is for the other task.
    #[error("the metric `{0}` does not work for {task}; choose from {names}", task = .0.task().other(), names = names_for(.0.task().other()))]
    WrongTask(Metric),
    /// The predictions and the truth differ in their task, their rows or their classes.
    #[error("the predictions and the target differ in their task, their rows or their classes")]
    Mismatch,
}

fn names_for(task: Task) -> String {
    let metrics = Metric::ALL.into_iter().filter(|metric| metric.task() == task);
    Vec::from_iter(metrics.map(Metric::name)).join(", ")
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 10] = [
        Self::Mse,
        Self::Rmse,
        Self::Mae,
        Self::R2,
        Self::Error,
        Self::BalancedError,
        Self::F1,
        Self::Auc,
        Self::LogLoss,
        Self::Brier,
    ];

    /// A smaller probability counts as this in the log loss, so that one row cannot make it infinite.
    pub const PROBABILITY_FLOOR: f64 = 1e-15;

    /// What is meant by "the error": the mean squared error, or the error rate.
    pub fn plain_error(task: Task) -> Self {
        match task {
            Task::Regression => Self::Mse,
            Task::Classification => Self::Error,
        }
    }

    /// The squared error, which for classes is the Brier score.
    pub fn squared_error(task: Task) -> Self {
        match task {
            Task::Regression => Self::Mse,
            Task::Classification => Self::Brier,
        }
    }

    /// The metric to use when the user names none. Probabilities get a proper score, since the error
    /// rate does not see a class that is too rare to win a vote.
    pub fn default_for(task: Task, has_probabilities: bool) -> Self {
        if has_probabilities { Self::squared_error(task) } else { Self::plain_error(task) }
    }

    /// The name in configs, in JSON and on the command line.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What it is called at the start of a sentence, or on an axis.
    pub fn title(self) -> &'static str {
        self.words().1
    }

    /// What it is called inside a sentence.
    pub fn noun(self) -> &'static str {
        self.words().2
    }

    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Mse => ("mse", "Mean squared error", "mean squared error"),
            Self::Rmse => ("rmse", "Root mean squared error", "root mean squared error"),
            Self::Mae => ("mae", "Mean absolute error", "mean absolute error"),
            Self::R2 => ("r2", "R²", "R²"),
            Self::Error => ("error", "Error rate", "error rate"),
            Self::BalancedError => ("balanced-error", "Balanced error rate", "balanced error rate"),
            Self::F1 => ("f1", "Macro F1", "macro F1"),
            Self::Auc => ("auc", "AUC", "AUC"),
            Self::LogLoss => ("log-loss", "Log loss", "log loss"),
            Self::Brier => ("brier", "Brier score", "Brier score"),
        }
    }

    /// The task that it is for.
    pub fn task(self) -> Task {
        match self {
            Self::Mse | Self::Rmse | Self::Mae | Self::R2 => Task::Regression,
            _ => Task::Classification,
        }
    }

    /// Refuses the other task.
    pub fn check_task(self, task: Task) -> Result<(), MetricError> {
        if task == self.task() { Ok(()) } else { Err(MetricError::WrongTask(self)) }
    }

    /// Its direction.
    pub fn higher_is_better(self) -> bool {
        matches!(self, Self::R2 | Self::F1 | Self::Auc)
    }

    /// A score with the sign that makes lower better. The loss of a loss is the score again.
    pub fn loss(self, score: f64) -> f64 {
        if self.higher_is_better() { -score } else { score }
    }

    /// Whether it is a share of the rows, which reads best as a percentage.
    pub fn is_share(self) -> bool {
        matches!(self, Self::Error | Self::BalancedError)
    }

    /// Whether it is the mean of one loss a row.
    pub fn is_mean(self) -> bool {
        matches!(self, Self::Mse | Self::Mae | Self::Error | Self::LogLoss | Self::Brier)
    }

    /// The mean of row losses that it follows from, unless it counts classes or ranks rows.
    pub fn smooth_loss(self) -> Option<Self> {
        match self {
            Self::Mse | Self::Rmse | Self::R2 => Some(Self::Mse),
            Self::Mae | Self::LogLoss | Self::Brier => Some(self),
            Self::Error | Self::BalancedError | Self::F1 | Self::Auc => None,
        }
    }

    /// Whether it reads the classes' probabilities, and not only the class that wins.
    pub fn reads_probabilities(self) -> bool {
        matches!(self, Self::Auc | Self::LogLoss | Self::Brier)
    }

    /// The score of some predictions.
    pub fn score(self, forecast: Forecast, truth: Target) -> Result<f64, MetricError> {
        let mut scorecard = Scorecard::new(self);
        scorecard.add(forecast, truth)?;
        Ok(scorecard.score())
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Metric {
    type Err = Unknown;

    fn from_str(name: &str) -> Result<Self, Unknown> {
        let found = Self::ALL.into_iter().find(|metric| metric.name() == name);
        found.ok_or_else(|| Unknown::new("metric", name, Self::ALL.map(Self::name)))
    }
}

impl TryFrom<String> for Metric {
    type Error = Unknown;

    fn try_from(name: String) -> Result<Self, Unknown> {
        name.parse()
    }
}

impl From<Metric> for &str {
    fn from(metric: Metric) -> Self {
        metric.name()
    }
}
