//! The rows of a study's CSV files.
//!
//! | Study | Files |
//! |---|---|
//! | comparison | [`Score`], [`Choice`], [`Search`], [`CurvePoint`] |
//! | optimality | [`CurvePoint`], [`Overlap`], [`Choice`] |
//! | decomposition | [`Terms`] |
//!
//! `dataset` is a [`Scenario`](super::Scenario)'s name and `method` a label. Repeats and folds count
//! from 1. Rows are in the manifest's order of problems, then of methods, then by repeat and fold or
//! by size. Errors are mean squared errors or shares misclassified; a training error is on the whole
//! training part, the pruning rows included.

use std::path::Path;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::store::{read_csv, text, write_csv};

/// A row of one of the CSV files in an output folder.
pub trait Record: Default + Serialize + DeserializeOwned {
    /// The file's name.
    const FILE: &'static str;

    /// Reads all rows from the study in `dir`.
    fn read(dir: &Path) -> Result<Vec<Self>> {
        read_csv(&dir.join(Self::FILE))
    }

    /// Replaces the file in `dir`.
    fn write(dir: &Path, rows: &[Self]) -> Result<()> {
        write_csv(&dir.join(Self::FILE), rows)
    }
}

/// One method's result in one fold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The scenario.
    #[serde(with = "text")]
    pub dataset: String,
    /// The method.
    #[serde(with = "text")]
    pub method: String,
    /// The repeat.
    pub repeat: usize,
    /// The fold.
    pub fold: usize,
    /// The number of distinct members used.
    pub size: usize,
    /// The error on the training part.
    pub train_error: f64,
    /// The error on the test part.
    pub test_error: f64,
}

impl Record for Score {
    const FILE: &'static str = "scores.csv";
}

/// The learner's settings in one fold. Those of the other kind of learner are absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// The scenario.
    #[serde(with = "text")]
    pub dataset: String,
    /// The repeat.
    pub repeat: usize,
    /// The fold.
    pub fold: usize,
    /// A network's hidden units.
    pub hidden: Option<usize>,
    /// A network's weight decay.
    pub decay: Option<f64>,
    /// A tree's limit on depth, if it has one.
    pub max_depth: Option<u16>,
    /// The fewest rows in a tree's leaf.
    pub min_leaf: Option<usize>,
    /// The share of the inputs that a tree sees.
    pub feature_share: Option<f64>,
}

impl Record for Choice {
    const FILE: &'static str = "tuning.csv";
}

/// How a method's search ended in one fold. There is a row only if it gives a bound, says whether
/// it has a proof, or stopped early.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Search {
    /// The scenario.
    #[serde(with = "text")]
    pub dataset: String,
    /// The method.
    #[serde(with = "text")]
    pub method: String,
    /// The repeat.
    pub repeat: usize,
    /// The fold.
    pub fold: usize,
    /// The error on the rows that the members were chosen on. Given with `lower_bound`.
    pub error: Option<f64>,
    /// No subset of this size has a lower `error`.
    pub lower_bound: Option<f64>,
    /// Whether the subset is proved to be the best one.
    pub proved_optimal: Option<bool>,
    /// Why the method stopped before it was done, as AdaBoost.R2 may.
    pub early_stop: Option<String>,
}

impl Record for Search {
    const FILE: &'static str = "searches.csv";
}

/// A method's mean error over all folds when it keeps `size` members.
///
/// A comparison has these for `bagging`, `unpruned` and the methods that order the pool; an
/// optimality study for all its methods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    /// The scenario.
    #[serde(with = "text")]
    pub dataset: String,
    /// The method.
    #[serde(with = "text")]
    pub method: String,
    /// The number of members.
    pub size: usize,
    /// The mean error on the training parts.
    pub train_error: f64,
    /// The mean error on the test parts.
    pub test_error: f64,
}

impl Record for CurvePoint {
    const FILE: &'static str = "curves.csv";
}

/// How much a pruner's subset has in common with that of `exact`, which has no rows of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    /// The scenario.
    #[serde(with = "text")]
    pub dataset: String,
    /// The method.
    #[serde(with = "text")]
    pub method: String,
    /// The number of members.
    pub size: usize,
    /// The share of them, from 0 to 1, that `exact` keeps too: the mean over all folds.
    pub overlap: f64,
    /// The share of the folds in which `exact` proved its subset of this size optimal.
    pub proved: f64,
}

impl Record for Overlap {
    const FILE: &'static str = "overlap.csv";
}

/// The terms of `error = variance / size + (1 - 1 / size) covariance + squared_bias`, averaged over
/// the test rows.
///
/// The standard errors are from a jackknife over blocks of realisations, and absent if there is
/// only one realisation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// The scenario.
    #[serde(with = "text")]
    pub dataset: String,
    /// The method.
    #[serde(with = "text")]
    pub method: String,
    /// The number of members.
    pub size: usize,
    /// The mean squared error of their average.
    pub error: f64,
    /// Its standard error.
    pub error_se: Option<f64>,
    /// The squared bias, which includes the noise.
    pub squared_bias: f64,
    /// Its standard error.
    pub squared_bias_se: Option<f64>,
    /// The variance of a member.
    pub variance: f64,
    /// Its standard error.
    pub variance_se: Option<f64>,
    /// The covariance of two members. Absent at size 1.
    pub covariance: Option<f64>,
    /// Its standard error.
    pub covariance_se: Option<f64>,
}

impl Record for Terms {
    const FILE: &'static str = "decomposition.csv";
}
