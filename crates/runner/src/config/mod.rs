//! A study's settings, with every default filled in. The manifest stores them in this form.

mod amount;
mod dataset;
mod draft;
mod file;
mod learner;
mod methods;
mod recipe;
mod source;
mod variant;

use std::fmt;

use secateur_core::{Metric, Settings};
use secateur_learner::Grid;
use secateur_table::Reading;
use serde::{Deserialize, Serialize};

pub use amount::Amount;
pub use draft::{Draft, Overrides};
pub(crate) use methods::ALL;
pub use methods::Found;
pub(crate) use recipe::{BASELINES, EXTERNAL};
pub use recipe::{Builder, Recipe, Selector};
pub use source::{DataFiles, Request};

/// Everything that decides a study's results and how they are reported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    /// What is measured.
    pub study: StudyKind,
    /// The heading of the report. By default, the config file's name.
    pub title: String,
    /// A paragraph for the top of the report.
    pub description: Option<String>,
    /// The paper whose claims the report checks against this study.
    pub paper: Option<Paper>,
    /// The root of every random choice.
    pub seed: u64,
    /// How the rows are split.
    pub validation: Validation,
    /// The kinds of pool that are built on every data set. There is at least one.
    pub variants: Vec<Variant>,
    /// The methods, and how they are tested against each other.
    pub compare: Compare,
    /// The data sets that the study covers, in the file's order.
    pub datasets: Vec<DatasetEntry>,
}

/// What a study measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StudyKind {
    /// Each method's error in every fold.
    #[default]
    Comparison,
    /// How close each pruner comes to the best subset, at every size.
    Optimality,
    /// The squared bias, variance and covariance of the kept members, at every size.
    Decomposition,
}

impl fmt::Display for StudyKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Comparison => "comparison",
            Self::Optimality => "optimality",
            Self::Decomposition => "decomposition",
        })
    }
}

/// A paper whose claims Secateur knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Paper {
    /// Hernández-Lobato, Martínez-Muñoz and Suárez (2011), on pruning for regression.
    #[serde(rename = "hernandez-lobato-2011")]
    HernandezLobato2011,
    /// Dai et al. (2015), on Reverse Reduce-Error pruning.
    #[serde(rename = "dai-2015")]
    Dai2015,
}

/// Repeated k-fold cross-validation.
///
/// A generated data set is drawn afresh for each fold. In a decomposition each repeat is one
/// realisation, which holds out the share `1 / folds` of the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validation {
    /// The number of parts that the rows are cut into.
    pub folds: usize,
    /// How often they are cut, unless a data set has its own [`DatasetEntry::repeats`].
    pub repeats: usize,
    /// Whether copies of a row stay together, in a file that names no groups.
    #[serde(default)]
    pub group_copies: bool,
}

/// One way to build the pool: a learner and the sizes of the ensemble.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    /// Absent when the config has no `[[variants]]`, and this is the only one.
    pub name: Option<String>,
    /// The members' model. If its settings have several combinations, cross-validation inside each
    /// training part chooses among them.
    pub learner: Grid,
    /// The further learners of a mixed pool, which all share evenly.
    #[serde(default)]
    pub mixed_with: Vec<Grid>,
    /// The sizes before and after pruning.
    pub ensemble: Ensemble,
    /// The sweep of a comparison that these sizes are one point of.
    pub sweep: Option<Sweep>,
}

/// The variants that come from one table whose `members` or `keep` is a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sweep {
    /// The name that the config gives them.
    pub variant: Option<String>,
}

/// The sizes of an ensemble.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ensemble {
    /// The size of the pool.
    pub members: usize,
    /// The size after pruning, for the methods that take one. A decomposition tabulates this size.
    pub keep: usize,
    /// That size as the config gives it, if it does.
    pub asked: Option<Amount>,
    /// The share of the training part that is held out for selection. If absent it depends on the
    /// task: [`Scenario::pruning_share`](crate::study::Scenario::pruning_share) has the value used.
    pub pruning_share: Option<f64>,
    /// If set, the pruners' pool is trained in so many folds, and selected from out of fold.
    pub out_of_fold: Option<usize>,
    /// Whether learners that take categories and missing cells as they are get them so.
    #[serde(default)]
    pub raw_inputs: bool,
}

/// The methods of a study and their statistical comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compare {
    /// In the order of the table's columns.
    pub methods: Vec<MethodEntry>,
    /// What is scored besides the error. The first that suits a data set is selected by, ranked and
    /// tested.
    #[serde(default)]
    pub metrics: Vec<Metric>,
    /// Whether the diversity of each method's members is measured.
    #[serde(default)]
    pub diversity: bool,
    /// The labels of the methods that the others are tested against.
    pub baselines: Vec<String>,
    /// The test that marks the table.
    pub test: PairedTest,
    /// The label that the effect sizes and the Bayesian tests refer to, if not the first baseline.
    pub control: Option<String>,
    /// The significance level, if not 0.05.
    pub alpha: Option<f64>,
    /// The region of practical equivalence, if not 5% of an MSE or one point of an error rate.
    pub rope: Option<f64>,
}

/// A test of two methods over the folds of one data set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PairedTest {
    /// The resampled t-test, corrected for the overlap of the training parts.
    #[default]
    CorrectedT,
    /// Wilcoxon's signed-rank test.
    Wilcoxon,
}

/// One method of a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodEntry {
    /// Which method it is, such as `ordered`.
    pub name: String,
    /// What the results call it. Unique in a study.
    pub label: String,
    /// Whether it takes part in the ranks and in the verdicts on a paper's claims.
    pub ranked: bool,
    /// The options that the config sets for it, such as `keep` or `voting`.
    pub options: Settings,
}

impl MethodEntry {
    /// The method of this name, with no options set.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            label: name.to_owned(),
            ranked: true,
            options: Settings::new(),
        }
    }
}

/// One data set of a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetEntry {
    /// Unique in a study.
    pub name: String,
    /// Where it comes from, for the table of data sets.
    pub origin: Option<String>,
    /// The repeats of the cross-validation, or the realisations of a decomposition.
    pub repeats: usize,
    /// Where its rows come from.
    pub source: Source,
}

/// Where a data set's rows come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// A table in a file.
    File {
        /// The file's name without its folder, so that results name no machine.
        file: String,
        /// The column to predict.
        target: String,
        /// Columns that are read as categories although they look like numbers.
        categorical: Vec<String>,
        /// Columns that are read as numbers although they look like identifiers.
        numeric: Vec<String>,
        /// Columns that are not inputs.
        drop: Vec<String>,
        /// The column whose equal values keep rows in one fold.
        group: Option<String>,
        /// How the file is read.
        #[serde(default, skip_serializing_if = "Reading::is_default")]
        reading: Box<Reading>,
        /// How the rows are split, if not at random.
        splitting: Option<Splitting>,
    },
    /// The predictions of a pool that was trained elsewhere.
    Predictions {
        /// The file's name without its folder.
        file: String,
        /// Likewise the file that holds the target, if another does.
        truth: Option<String>,
        /// The column of true values.
        target: Option<String>,
        /// Columns that are not members.
        drop: Vec<String>,
        /// Columns that are members although they look like bookkeeping.
        member: Vec<String>,
        /// The column whose equal values keep rows in one fold.
        group: Option<String>,
        /// The column by which the rows of the two files are matched.
        id: Option<String>,
        /// The classes, in the order of the members' probabilities.
        classes: Option<Vec<String>>,
        /// How the file is read.
        #[serde(default, skip_serializing_if = "Reading::is_default")]
        reading: Box<Reading>,
    },
    /// A synthetic problem.
    Generated {
        /// Which problem.
        generator: secateur_learner::Generator,
        /// The rows in each training set.
        train: usize,
        /// The rows in each test set.
        test: usize,
        /// The standard deviation of the noise on the target.
        noise: f64,
    },
}

/// A split of a file that is not drawn at random.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Splitting {
    /// All rows train, and those of the file of this name test.
    TestFile(String),
    /// This column has each row's fold.
    FoldColumn(String),
    /// This column has each row's time, and each fold is tested after training on earlier rows.
    Time(String),
}
