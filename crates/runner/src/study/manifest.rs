//! What a study was run on and with.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::Profile;
use super::store::{read_json, write_json};
use crate::config::{Config, Source, Variant};
use secateur_core::Task;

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
    /// The file's checksum.
    pub sha256: Option<String>,
    /// Its groups, gaps and classes. Results of Secateur 0.1 lack this.
    pub profile: Option<Profile>,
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
        write_json(&dir.join(Self::FILE), self)
    }

    /// The facts about a scenario's data set.
    pub fn facts(&self, scenario: &Scenario) -> &DatasetFacts {
        &self.datasets[scenario.dataset]
    }

    /// A scenario's learner and ensemble sizes.
    pub fn variant(&self, scenario: &Scenario) -> &Variant {
        &self.config.variants[scenario.variant]
    }

    /// How many rows of a data set the training parts, and the test parts, are taken from.
    pub(super) fn rows(&self, dataset: usize) -> (usize, usize) {
        let rows = self.datasets[dataset].rows.unwrap_or(0);
        match self.config.datasets[dataset].source {
            Source::Generated { train, test, .. } => (train, test),
            Source::File { .. } => (rows, rows),
        }
    }

    fn check(&self) -> Result<()> {
        let (datasets, variants) = (self.datasets.len(), self.config.variants.len());
        ensure!(
            datasets == self.config.datasets.len(),
            "its two lists of data sets differ in length"
        );
        ensure!(!self.problems.is_empty(), "it lists no problems");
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
