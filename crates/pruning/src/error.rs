//! Why a pruning request was refused.

use secateur_core::hint::Unknown;
use secateur_core::settings::SettingError;
use secateur_core::split::SplitError;
use secateur_core::{Cancelled, MetricError, Task};

/// Why a pruning request was refused. Members, rows and classes count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("pruning needs at least one member and one row, but got {members} and {rows}")]
    Empty { members: usize, rows: usize },
    #[error("{count} {what} are more than the limit of {limit}")]
    TooMany { what: &'static str, count: usize, limit: usize },
    #[error("the predictions have {predictions} rows but the target has {target}")]
    RowCounts { predictions: usize, target: usize },
    #[error("there are {rows} rows but {groups} have a group")]
    GroupCount { rows: usize, groups: usize },
    #[error("the predictions are for {predictions} but the target is for {target}")]
    TargetTask { predictions: Task, target: Task },
    #[error("the target is {value} in row {row}: it must be {expected}")]
    BadTarget { row: usize, value: f64, expected: &'static str },
    #[error("member {member} predicts {value} in row {row}: it must be {expected}")]
    BadPrediction { member: usize, row: usize, value: f64, expected: &'static str },
    #[error("cannot keep {keep} of {members} members: keep between 1 and {most}")]
    Keep { keep: usize, members: usize, most: usize },
    #[error(
        "cannot cross-validate with {folds} folds on {rows} rows or groups: this needs from {least} to {most} folds, and one for each"
    )]
    Folds { folds: usize, rows: usize, least: usize, most: usize },
    #[error("the predictions are for {predictions} classes but the target has {target}")]
    ClassCounts { predictions: usize, target: usize },
    #[error("{what} does not work for {task}")]
    WrongTask { what: String, task: Task },
    #[error(transparent)]
    UnknownMethod(#[from] Unknown),
    #[error(transparent)]
    BadOption(#[from] SettingError),
    #[error("the selection is not valid: {reason}")]
    BadSelection { reason: String },
    #[error(transparent)]
    Metric(#[from] MetricError),
    #[error("the AUC needs rows of two classes, but all are of one; choose another metric")]
    OneClass,
    /// A pruner from outside this crate failed.
    #[error("{0}")]
    Outside(String),
    #[error(transparent)]
    Split(#[from] SplitError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Error {
    pub(crate) fn bad_label(member: usize, row: usize, label: usize) -> Self {
        Self::BadPrediction { member, row, value: label as f64, expected: "one of the classes" }
    }

    /// Refuses the value of an option.
    pub fn bad_option(option: &str, reason: impl ToString) -> Self {
        SettingError::value(option, reason).into()
    }

    /// Refuses a task that `what` does not serve.
    pub fn wrong_task(what: impl ToString, task: Task) -> Self {
        Self::WrongTask { what: what.to_string(), task }
    }
}
