//! LightGBM's text file: a header of `key=value` lines, a block of them for each tree, the
//! parameters of training, and the levels of a pandas frame.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

use super::Input;

/// LightGBM takes a cell of at most this size for 0.
const ZERO: f64 = 1e-35_f32 as f64;

/// The bits of a node's `decision_type`.
const IS_CATEGORICAL: u8 = 1;
const MISSING_GOES_LEFT: u8 = 2;
/// With neither of these two, NaN counts as 0.
const ZERO_IS_MISSING: u8 = 4;
const NAN_IS_MISSING: u8 = 8;

/// All of a file but its trees.
#[derive(Clone, Debug)]
pub(super) struct Shell {
    /// The lines before the trees, but those that describe them.
    pub header: Vec<String>,
    /// The trees in a round.
    pub groups: usize,
    /// What a sum is multiplied by to give a logit.
    pub sigmoid: f64,
    /// Each is `[name: value]`.
    pub parameters: Vec<String>,
    /// The levels of each column that was a pandas category, as JSON. It does not say which those are.
    pub frame_levels: serde_json::Value,
}

pub(super) fn prepared(cell: f64, input: &Input) -> f64 {
    if input.is_categorical {
        cell.trunc()
    } else if cell.abs() > ZERO || cell.is_nan() {
        cell
    } else if input.zero_is_missing {
        f64::NAN
    } else {
        0.0
    }
}

/// A column's name as LightGBM stores it.
pub(super) fn stored_name(name: &str) -> String {
    name.replace(' ', "_")
}

/// The name that it gives a column of an array.
pub(super) fn default_name(input: usize) -> String {
    format!("Column_{input}")
}
