//! What a study was run on and with.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use secateur_core::{Metric, Task};
use secateur_table::write_atomically;
use serde::{Deserialize, Serialize};

use super::Profile;
use super::store::{read_json, to_json};
use crate::config::{Compare, Config, Ensemble, Source, Splitting, Variant};

/// The description of a study's results, stored as `manifest.json` beside them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the layout of this file and of the CSV files.
    pub format: u32,
    /// The version of Secateur that ran the study.
    pub version: String,
    /// Whether `--only` or `--repeats` left out part of what the config asks for.
    pub partial: bool,
    /// Optional data sets whose files were absent. They appear nowhere else.
    pub missing: Vec<String>,
    /// The settings, as the command line left them.
    pub config: Config,
    /// One entry for each of `config.datasets`, in the same order.
    pub datasets: Vec<DatasetFacts>,
    /// Each data set under each variant, variant by variant: the order of the CSV files.
    pub problems: Vec<Scenario>,
    /// The SHA-256 of each CSV file, by name. Format 1 has none.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
}

/// What a data set was found to hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetFacts {
    /// The data set's name.
    pub name: String,
    /// What is predicted.
    pub task: Task,
    /// The rows that have a target. Absent for a generated data set, whose draws are independent.
    pub rows: Option<usize>,
    /// The input columns, before categories are coded.
    pub attributes: usize,
    /// The inputs after categories are coded.
    pub inputs: usize,
    /// The number of classes.
    pub classes: Option<usize>,
    /// The file's checksum, followed by that of the test file or the file of targets.
    pub sha256: Option<String>,
    /// Its groups, gaps and classes. Format 1 lacks this.
    pub profile: Option<Profile>,
    /// The number of folds, if the data set brings its own.
    pub folds: Option<usize>,
    /// The rows of its test file, which are not among `rows`.
    pub test_rows: Option<usize>,
    /// The number of members, if it is a table of their predictions.
    pub members: Option<usize>,
}

impl DatasetFacts {
    /// Those of a nameless data set of numeric inputs that is drawn afresh.
    pub(super) fn new(task: Task, attributes: usize, profile: Profile) -> Self {
        Self {
            name: String::new(),
            task,
            rows: None,
            attributes,
            inputs: attributes,
            classes: None,
            sha256: None,
            profile: Some(profile),
            folds: None,
            test_rows: None,
            members: None,
        }
    }
}

/// One data set under one variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// Its name in the column `dataset` of the CSV files: the data set's name, followed by `/` and
    /// the variant's if that has one.
    pub name: String,
    /// The position in `Manifest::datasets` and in `Config::datasets`.
    pub dataset: usize,
    /// The position in `Config::variants`.
    pub variant: usize,
    /// The share of each training part that was held out for selection.
    pub pruning_share: f64,
}

impl Manifest {
    /// The file's name in an output folder.
    pub const FILE: &str = "manifest.json";
    /// The newest format that this version reads, and the one that it writes.
    pub const FORMAT: u32 = 2;

    /// Reads the manifest of the study in `dir`.
    pub fn read(dir: &Path) -> Result<Self> {
        Self::read_file(&dir.join(Self::FILE))
    }

    pub(super) fn read_file(path: &Path) -> Result<Self> {
        // The format is read first, since a newer one need not fit our fields.
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let Header { format } = read_json(path)?;
        ensure!(
            format <= Self::FORMAT,
            "{} has format {format}, and this version of Secateur reads up to {}: upgrade it",
            path.display(),
            Self::FORMAT
        );
        let manifest: Self = read_json(path)?;
        manifest.check().with_context(|| format!("{} is damaged", path.display()))?;
        Ok(manifest)
    }

    /// Writes the manifest into `dir`.
    pub fn write(&self, dir: &Path) -> Result<()> {
        Ok(write_atomically(&dir.join(Self::FILE), to_json(self)?)?)
    }

    /// The facts about a scenario's data set.
    pub fn facts(&self, scenario: &Scenario) -> &DatasetFacts {
        &self.datasets[scenario.dataset]
    }

    /// A scenario's learner and ensemble sizes.
    pub fn variant(&self, scenario: &Scenario) -> &Variant {
        &self.config.variants[scenario.variant]
    }

    /// What a report calls a scenario: its data set, and its variant if that has a name.
    pub fn title(&self, scenario: &Scenario) -> String {
        match (&self.facts(scenario).name, &self.variant(scenario).name) {
            (dataset, Some(variant)) => format!("{dataset}/{variant}"),
            (dataset, None) => dataset.clone(),
        }
    }

    /// A scenario's sizes, which are its variant's unless the data set brings its own pool.
    pub fn ensemble(&self, scenario: &Scenario) -> Ensemble {
        self.variant(scenario).ensemble.for_pool(self.facts(scenario).members)
    }

    /// The metric that a scenario is ranked and tested by.
    pub fn metric(&self, scenario: &Scenario) -> Metric {
        self.config.compare.metric_for(self.facts(scenario).task)
    }

    /// The metrics that the config lists for a scenario's task.
    pub fn metrics(&self, scenario: &Scenario) -> Vec<Metric> {
        self.config.compare.metrics_for(self.facts(scenario).task).collect()
    }

    /// The number of folds in each repeat of a data set.
    pub fn folds(&self, dataset: usize) -> usize {
        self.datasets[dataset].folds.unwrap_or(self.config.validation.folds)
    }

    /// The ratio of test rows to training rows by which a test over a data set's folds is
    /// corrected, or `None` if no such test is sound.
    pub fn test_to_train(&self, dataset: usize) -> Option<f64> {
        let entry = &self.config.datasets[dataset];
        match (&entry.source, entry.source.splitting()) {
            // Fresh draws share no rows.
            (Source::Generated { .. }, _) if self.datasets[dataset].rows.is_none() => Some(0.0),
            // Repeats of one split vary only the seed, and stretches of time are not exchangeable.
            (_, Some(Splitting::TestFile(_) | Splitting::Time(_))) => None,
            (_, Some(Splitting::FoldColumn(_))) if entry.repeats > 1 => None,
            _ => Some(1.0 / (self.folds(dataset) as f64 - 1.0)),
        }
    }

    /// How a data set is split, in a sentence, if that is not at random.
    pub fn splitting(&self, dataset: usize) -> Option<String> {
        let (entry, folds) = (&self.config.datasets[dataset], self.folds(dataset));
        let how = match entry.source.splitting()? {
            Splitting::TestFile(file) => format!("is tested on {file}"),
            Splitting::FoldColumn(column) => {
                format!("has its {folds} folds in the column {column}")
            }
            Splitting::Time(column) => format!(
                "is cut by {column} into {} stretches, and each but the first is tested after \
                 training on the earlier ones",
                folds + 1
            ),
        };
        let untested = match self.test_to_train(dataset) {
            Some(_) => "",
            None => " No test of significance suits its splits, so none is made over them.",
        };
        Some(format!("The data set {} {how}.{untested}", entry.name))
    }

    /// How many rows of a data set the training parts, and the test parts, are taken from.
    pub(super) fn rows(&self, dataset: usize) -> (usize, usize) {
        let facts = &self.datasets[dataset];
        match (&self.config.datasets[dataset].source, facts.rows.unwrap_or(0)) {
            (&Source::Generated { train, test, .. }, _) => (train, test),
            (_, rows) => (rows, facts.test_rows.unwrap_or(rows)),
        }
    }

    /// About how many rows the training part and the test part of one fold have.
    pub(super) fn part_sizes(&self, dataset: usize) -> (usize, usize) {
        match self.datasets[dataset] {
            DatasetFacts { rows: Some(rows), test_rows: None, .. } => {
                let test = rows / self.folds(dataset);
                (rows - test, test)
            }
            _ => self.rows(dataset),
        }
    }

    fn check(&self) -> Result<()> {
        let (datasets, variants) = (self.datasets.len(), self.config.variants.len());
        ensure!(
            datasets == self.config.datasets.len(),
            "its two lists of data sets differ in length"
        );
        ensure!(!self.problems.is_empty(), "it lists no problems");
        let Compare { methods, baselines, .. } = &self.config.compare;
        ensure!(
            !methods.is_empty() && !baselines.is_empty(),
            "it lists no methods or no baselines"
        );
        for scenario in &self.problems {
            ensure!(
                scenario.dataset < datasets && scenario.variant < variants,
                "the scenario `{}` refers to a data set or variant that is not listed",
                scenario.name
            );
        }
        Ok(())
    }
}
