//! What can go wrong.

use secateur_core::Cancelled;
use secateur_core::settings::SettingError;
use secateur_core::split::SplitError;

/// Why a learner refused its data or its settings.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to learn from.
    #[error("there are no rows to learn from")]
    NoRows,
    /// The inputs and the target (or the groups) differ in length.
    #[error("the inputs have {inputs} rows but the {other} has {rows}")]
    RowCount {
        /// Rows of the inputs.
        inputs: usize,
        /// What the inputs were compared with.
        other: &'static str,
        /// Its rows.
        rows: usize,
    },
    /// An input is NaN or infinite. Positions count from 0, and from 1 in the message.
    #[error("input {} of row {} is {value}; inputs must be finite", column + 1, row + 1)]
    InputNotFinite {
        /// Its row.
        row: usize,
        /// Its column.
        column: usize,
        /// The value.
        value: f64,
    },
    /// An input that is to hold level codes holds something else.
    #[error("input {} of row {} is {value}, but must be a whole number below {levels}", column + 1, row + 1)]
    UnknownLevel {
        /// Its row.
        row: usize,
        /// Its column.
        column: usize,
        /// The value.
        value: f64,
        /// The number of levels.
        levels: usize,
    },
    /// A target is NaN, infinite or too large to square.
    #[error("the target of row {} is {value:e}; targets must be finite and within ±1e150", row + 1)]
    TargetOutOfRange {
        /// Its row.
        row: usize,
        /// The value.
        value: f64,
    },
    /// A label is not below the number of classes.
    #[error("row {} has class {label}, but there are only {count} classes", row + 1)]
    UnknownClass {
        /// Its row.
        row: usize,
        /// The label.
        label: usize,
        /// The number of classes.
        count: usize,
    },
    /// A target is too large for a network that does not standardise it.
    #[error("the target reaches {0:e}, too large to learn unscaled; set scale_target = true")]
    TargetNeedsScaling(f64),
    /// A setting is outside its range.
    #[error("{name} is {value}, but must be {range}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The values it may take.
        range: &'static str,
    },
    /// A setting is unknown, or of the wrong type.
    #[error(transparent)]
    Unreadable(#[from] SettingError),
    /// The rows cannot be split for tuning.
    #[error(transparent)]
    Split(#[from] SplitError),
    /// The rows to predict are not as wide as the rows learnt from.
    #[error("the model has {expected} inputs but the data has {found}")]
    InputCount {
        /// Inputs in training.
        expected: usize,
        /// Inputs given.
        found: usize,
    },
    /// A method was given a task or a kind of member that it does not handle.
    #[error("{method} needs {needs}")]
    Unsupported {
        /// The method.
        method: &'static str,
        /// What it works on.
        needs: &'static str,
    },
    /// Stored bytes are not a pool.
    #[error("the stored members are damaged: {0}")]
    Damaged(&'static str),
    /// Stored bytes have a layout that this release does not know.
    #[error("the stored members have layout {0}, which needs a newer release of Secateur")]
    NewerLayout(u32),
    /// Stored bytes have a kind of member that this release does not know.
    #[error("the stored members are of kind {0}, which needs a newer release of Secateur")]
    NewerKind(u32),
    /// Another library's members have no stored form.
    #[error("members from another library cannot be stored")]
    NotStorable,
    /// Another library failed.
    #[error(transparent)]
    Foreign(crate::ForeignError),
    /// Another library's member gave answers of the wrong kind or number.
    #[error("a member's answers do not suit {rows} rows of {outputs} outputs")]
    Answers {
        /// The rows that it was asked about.
        rows: usize,
        /// 1 for regression, or the number of classes.
        outputs: usize,
    },
    /// A [`Watch`](crate::Watch) asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// An error of linfa, as its `Fit` trait requires.
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}

/// Refuses a setting unless it is `valid`.
pub(crate) fn require(
    valid: bool,
    name: &'static str,
    value: f64,
    range: &'static str,
) -> Result<(), Error> {
    if valid { Ok(()) } else { Err(Error::Setting { name, value, range }) }
}
