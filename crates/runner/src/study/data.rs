//! A study's data sets in memory, and the training and test parts that are cut from them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use secateur_core::split::Split;
use secateur_core::{Seed, Task, Truth};
use secateur_ensemble::{Cases, Dataset};
use secateur_learner::Generator;
use secateur_table::{Encoder, Unseen};

use super::cache::checksum;
use super::plan::Position;
use super::{DatasetFacts, Profile};
use crate::Monitor;
use crate::config::{Config, DataFile, Request, Source, StudyKind};

pub enum Data {
    Table(Box<Dataset>),
    Generated { generator: Generator, train: usize, test: usize, noise: f64 },
}

/// The rows of one fold, encoded as its training part alone decides.
pub struct Parts {
    pub train: Cases,
    pub test: Cases,
    /// The test part's levels that the training part lacks.
    pub unseen: Vec<Unseen>,
    /// For each test row, its position among all the rows that are ever tested.
    pub tested: Vec<usize>,
}

impl Data {
    pub fn load(request: &Request, monitor: &dyn Monitor) -> Result<(Self, DatasetFacts)> {
        let name = request.dataset.name.clone();
        match (&request.dataset.source, &request.file) {
            (&Source::Generated { generator, train, test, noise }, _) => {
                let facts = DatasetFacts {
                    name,
                    task: Task::Regression,
                    rows: None,
                    attributes: generator.inputs(),
                    inputs: generator.inputs(),
                    classes: None,
                    sha256: None,
                    profile: Some(Profile::of_generated(generator, noise)),
                };
                Ok((Self::Generated { generator, train, test, noise }, facts))
            }
            (Source::File { .. }, file) => {
                Self::read(name, file.as_ref().context("it has no file")?, monitor)
            }
        }
    }

    fn read(name: String, file: &DataFile, monitor: &dyn Monitor) -> Result<(Self, DatasetFacts)> {
        let dataset = Dataset::read(&file.path, &file.roles).map_err(in_terms_of_keys)?;
        for remark in dataset.notes() {
            monitor.note(&format!("{name}: {remark}"));
        }
        let rows: Vec<_> = (0..dataset.rows()).collect();
        let facts = DatasetFacts {
            name,
            task: dataset.target.task(),
            rows: Some(rows.len()),
            attributes: dataset.inputs.columns().len(),
            inputs: Encoder::fit(&dataset.inputs, &rows)?.width(),
            classes: dataset.target.view().classes(),
            sha256: Some(fingerprint(&file.path)?),
            profile: Some(Profile::of(&dataset)),
        };
        Ok((Self::Table(Box::new(dataset)), facts))
    }

    /// Cuts the parts of one fold. `seed` is the data set's.
    pub fn parts(&self, config: &Config, seed: Seed, position: Position) -> Result<Parts> {
        let is_decomposition = config.study == StudyKind::Decomposition;
        match *self {
            Self::Table(ref dataset) => {
                let layout = dataset.layout();
                let seed = seed.with("split").index(position.repeat);
                let folds = config.validation.folds;
                let split = if is_decomposition {
                    layout.hold_out(1.0 / folds as f64, seed)?
                } else {
                    layout.k_fold(folds, seed)?.swap_remove(position.fold)
                };
                encode(dataset, split)
            }
            Self::Generated { generator, train, test, noise } => {
                let draw = |rows, seed: Seed| {
                    let (inputs, values) = generator.draw(rows, noise, seed.get());
                    Cases { inputs, target: Truth::Values(values), groups: None }
                };
                let own = position.seed(seed);
                // Bias and variance are taken at fixed points, so realisations share a test set.
                let test_seed = if is_decomposition { seed } else { own };
                Ok(Parts {
                    train: draw(train, own.with("train")),
                    test: draw(test, test_seed.with("test")),
                    unseen: Vec::new(),
                    tested: (0..test).collect(),
                })
            }
        }
    }
}

fn encode(dataset: &Dataset, split: Split) -> Result<Parts> {
    let (train, encoder) = Cases::training(dataset, &split.train)?;
    let (test, unseen) = Cases::encode(dataset, &encoder, &split.test)?;
    Ok(Parts { train, test, unseen, tested: split.test })
}

/// The checksum of a file, or that of the names and checksums of a folder's parts.
fn fingerprint(path: &Path) -> Result<String> {
    if !path.is_dir() {
        return Ok(checksum(&fs::read(path)?));
    }
    let mut lines = String::new();
    for part in secateur_table::parts(path)? {
        let name = part.strip_prefix(path)?.to_string_lossy().replace('\\', "/");
        lines += &format!("{}  {name}\n", fingerprint(&part)?);
    }
    Ok(checksum(lines.as_bytes()))
}

/// The reader's messages name options of the command line, which `run` does not have.
fn in_terms_of_keys(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(error) = error.downcast_mut::<secateur_table::Error>()
        && let Some((_, rest)) = error.message.split_once(" --")
    {
        let option = rest.split(|c: char| !c.is_ascii_lowercase() && c != '-').next().unwrap_or("");
        error.message +=
            &format!(" (--{option} is the key `{}` of [[datasets]])", option.replace('-', "_"));
    }
    error
}
