//! Why a pruning request was refused.

use crate::Task;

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
    #[error("the predictions are for {predictions} but the target is for {target}")]
    TargetTask { predictions: Task, target: Task },
    #[error("the target is {value} in row {row}: it must be {expected}")]
    BadTarget { row: usize, value: f64, expected: &'static str },
    #[error("member {member} predicts {value} in row {row}: it must be {expected}")]
    BadPrediction { member: usize, row: usize, value: f64, expected: &'static str },
    #[error("cannot keep {keep} of {members} members: keep between 1 and {most}")]
    Keep { keep: usize, members: usize, most: usize },
    #[error(
        "cannot cross-validate with {folds} folds on {rows} rows: this needs from {least} to {most} folds, and a row for each"
    )]
    Folds { folds: usize, rows: usize, least: usize, most: usize },
    #[error("{what} does not work for {task}")]
    WrongTask { what: &'static str, task: Task },
    #[error("unknown method `{name}`; {hint}")]
    UnknownMethod { name: String, hint: String },
    #[error("method `{method}` has no option `{option}`; {hint}")]
    UnknownOption { method: &'static str, option: String, hint: String },
    #[error("option `{option}`: {reason}")]
    BadOption { option: String, reason: String },
    #[error("the selection is not valid: {reason}")]
    BadSelection { reason: String },
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn bad_label(member: usize, row: usize, label: usize) -> Self {
        Self::BadPrediction { member, row, value: label as f64, expected: "one of the classes" }
    }

    /// Refuses the value of an option.
    pub(crate) fn bad_option(option: &str, reason: impl ToString) -> Self {
        Self::BadOption { option: option.into(), reason: reason.to_string() }
    }
}
