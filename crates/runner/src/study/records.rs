//! The rows of a study's CSV files.
//!
//! | Study | Files |
//! |---|---|
//! | comparison | [`Score`], [`Choice`], [`Search`], [`CurvePoint`], and if asked [`MeanDiversity`] and [`MemberPair`] |
//! | optimality | [`CurvePoint`], [`Overlap`], [`Choice`] |
//! | decomposition | [`Terms`] |
//!
//! `dataset` is a [`Scenario`](super::Scenario)'s name and `method` a label. Repeats and folds count
//! from 1. Rows are in the manifest's order of scenarios, then of methods, then by repeat and fold or
//! by size. Errors are mean squared errors or shares misclassified; a training error is on the whole
//! training part, the pruning rows included.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use secateur_core::{Metric, Settings};
use secateur_table::write_atomically;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::store::{read_csv, text, to_csv};

/// A row of one of the CSV files in an output folder.
pub trait Record: Default + Serialize + DeserializeOwned {
    /// The file's name.
    const FILE: &'static str;

    /// Reads all rows from the study in `dir`.
    fn read(dir: &Path) -> Result<Vec<Self>> {
        read_csv(&dir.join(Self::FILE))
    }

    /// Replaces the file in `dir`. A report refuses it unless the manifest has its checksum.
    fn write(dir: &Path, rows: &[Self]) -> Result<()> {
        Ok(write_atomically(&dir.join(Self::FILE), to_csv(rows)?)?)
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
    /// A column `test_NAME` for each metric that the config lists. See [`Self::test`].
    #[serde(flatten)]
    pub metrics: Settings,
}

impl Score {
    /// The score on the test part by a metric of the data set's task. Absent if the config does not
    /// list it, or it is not defined in this fold, as the AUC is not on one class.
    pub fn test(&self, metric: Metric) -> Option<f64> {
        if metric == Metric::plain_error(metric.task()) {
            return Some(self.test_error);
        }
        self.metrics.get(&format!("test_{metric}"))?.as_f64()
    }

    /// The error rate has its column already.
    pub(super) fn columns(listed: &[Metric], scores: &BTreeMap<Metric, f64>) -> Settings {
        let column = |metric| (format!("test_{metric}"), scores.get(metric).copied().into());
        listed.iter().filter(|&&metric| metric != Metric::Error).map(column).collect()
    }
}

impl Record for Score {
    const FILE: &'static str = "scores.csv";
}

/// One learner's settings in one fold. A mixed pool has a row for each of its learners.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// The scenario.
    #[serde(with = "text")]
    pub dataset: String,
    /// The repeat.
    pub repeat: usize,
    /// The fold.
    pub fold: usize,
    /// A column for each setting of any learner in the study, which is empty where it is not set.
    #[serde(flatten)]
    pub settings: Settings,
    /// The kind of learner. Format 1 lacks it.
    #[serde(default, with = "text")]
    pub learner: String,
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
    /// The MSE or Brier score on the rows that the members were chosen on. Given with `lower_bound`.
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
/// A comparison has these for `bagging`, `unpruned` and the methods that order the pool, and for
/// AdaBoost.R2 after each round; an optimality study for all its methods.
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

/// How much the members that a method keeps differ on the test rows: means over their pairs, and
/// then over the folds that have a pair. The first four are for classes, and the rest for numbers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MeanDiversity {
    /// The scenario.
    #[serde(with = "text")]
    pub dataset: String,
    /// The method.
    #[serde(with = "text")]
    pub method: String,
    /// The share of the rows on which two members disagree.
    pub disagreement: Option<f64>,
    /// The share on which both are wrong.
    pub double_fault: Option<f64>,
    /// Yule's Q of their being right.
    pub q: Option<f64>,
    /// Cohen's kappa of their answers.
    pub kappa: Option<f64>,
    /// The correlation of their errors.
    pub correlation: Option<f64>,
    /// The mean squared distance of a member from the members' average.
    pub ambiguity: Option<f64>,
}

impl Record for MeanDiversity {
    const FILE: &'static str = "diversity.csv";
}

/// A point of a kappa-error diagram: two of a method's classifiers on the first fold's test rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MemberPair {
    /// The scenario.
    #[serde(with = "text")]
    pub dataset: String,
    /// The method.
    #[serde(with = "text")]
    pub method: String,
    /// Cohen's kappa of their answers.
    pub kappa: f64,
    /// The mean of their error rates.
    pub error: f64,
}

impl Record for MemberPair {
    const FILE: &'static str = "kappa-error.csv";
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
    /// The mean squared error of their average, which for classes is the Brier score.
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
