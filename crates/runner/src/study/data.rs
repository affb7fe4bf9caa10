//! A study's data sets in memory, and the training and test parts that are cut from them.

use std::fs;
use std::path::Path;

use anyhow::Result;
use ndarray::{Array3, Axis};
use secateur_core::split::{Layout, Split};
use secateur_core::{Seed, Task, Truth};
use secateur_ensemble::predictions::PredictionFiles;
use secateur_ensemble::{Cases, Dataset, PredictionTable, Roles};
use secateur_learner::Generator;
use secateur_pruning::Predictions;
use secateur_table::{Encoder, Unseen};

use super::given::{Given, TestFile, read_folds};
use super::plan::Position;
use super::predicted::Predicted;
use super::{DatasetFacts, Profile};
use crate::Monitor;
use crate::config::{Config, DataFiles, Request, Source, Splitting, StudyKind, Validation};
use crate::ledger::checksum;

pub enum StudyData {
    Table(Box<Dataset>, Option<Given>),
    Generated { generator: Generator, train: usize, test: usize, noise: f64 },
    Predictions(Box<Predicted>),
}

/// The rows of one fold.
pub struct FoldParts<'a> {
    pub rows: FoldRows<'a>,
    /// The test part's levels that the training part lacks.
    pub unseen: Vec<Unseen>,
    /// For each test row, its position among all the rows that are ever tested.
    pub tested: Vec<usize>,
}

pub enum FoldRows<'a> {
    /// The training and the test part, encoded as the first alone decides.
    Encoded(Box<[Cases; 2]>),
    /// Stored predictions, and how they are split.
    Predicted(&'a Predicted, Split),
}

impl StudyData {
    pub fn load(
        request: &Request,
        validation: Validation,
        monitor: &dyn Monitor,
    ) -> Result<(Self, DatasetFacts)> {
        let name = &request.dataset.name;
        let note = |remark: &str| monitor.note(&format!("{name}: {remark}"));
        let (data, facts) = match (&request.dataset.source, &request.files) {
            (&Source::Generated { generator, train, test, noise }, _) => {
                let profile = Profile::of_generated(generator, noise);
                let facts = DatasetFacts::new(Task::Regression, generator.inputs(), profile);
                (Self::Generated { generator, train, test, noise }, facts)
            }
            (source, Some(DataFiles::Table { path, test_path, roles })) => Self::read(
                path,
                test_path.as_deref(),
                roles,
                source.splitting(),
                validation,
                &note,
            )?,
            (_, Some(DataFiles::Predictions(files))) => Self::read_predictions(files, &note)?,
            (_, None) => unreachable!("only a generated data set has no file"),
        };
        let sums = request.paths().into_iter().map(fingerprint).collect::<Result<Vec<_>>>()?;
        let sha256 = sums.into_iter().reduce(|first, second| first + " " + &second);
        Ok((data, DatasetFacts { name: name.clone(), sha256, ..facts }))
    }

    fn read(
        path: &Path,
        test_path: Option<&Path>,
        roles: &Roles,
        splitting: Option<&Splitting>,
        validation: Validation,
        note: &dyn Fn(&str),
    ) -> Result<(Self, DatasetFacts)> {
        let (mut dataset, mut given) = match splitting {
            Some(Splitting::FoldColumn(column)) => {
                read_folds(path, roles, column).map(|(dataset, folds)| (dataset, Some(folds)))?
            }
            _ => (Dataset::read(path, roles)?, None),
        };
        dataset.notes().iter().for_each(|remark| note(remark));
        if validation.group_copies && splitting.is_none() {
            dataset.group_copies().inspect(|remark| note(remark));
        }
        if let Some(path) = test_path {
            given = Some(Given::TestFile(TestFile::read(path, &dataset, roles, note)?));
        }
        let (folds, test_rows) = match &given {
            Some(Given::Folds(splits)) => (Some(splits.len()), None),
            Some(Given::TestFile(file)) => (Some(1), Some(file.rows())),
            None => (None, None),
        };
        let (task, attributes) = (dataset.target.task(), dataset.inputs.columns().len());
        let facts = DatasetFacts {
            rows: Some(dataset.rows()),
            inputs: Encoder::fit(&dataset.inputs, &Vec::from_iter(0..dataset.rows()))?.width(),
            classes: dataset.target.view().classes(),
            folds,
            test_rows,
            ..DatasetFacts::new(task, attributes, Profile::of(&dataset))
        };
        Ok((Self::Table(Box::new(dataset), given), facts))
    }

    fn read_predictions(
        files: &PredictionFiles,
        note: &dyn Fn(&str),
    ) -> Result<(Self, DatasetFacts)> {
        let table = PredictionTable::read(files)?;
        table.notes.iter().for_each(|remark| note(remark));
        let problem = table.problem()?;
        let outputs = match problem.predictions() {
            Predictions::Values(values) => values.insert_axis(Axis(2)).to_owned(),
            Predictions::Probabilities(probabilities) => probabilities.to_owned(),
            Predictions::Labels { labels, classes } => {
                let shape = (problem.members(), problem.rows(), classes);
                Array3::from_shape_fn(shape, |(i, row, class)| f64::from(labels[[i, row]] == class))
            }
        };
        let (truth, groups) = (table.truth().clone(), problem.groups().map(<[_]>::to_vec));
        let facts = DatasetFacts {
            rows: Some(problem.rows()),
            classes: truth.view().classes(),
            members: Some(problem.members()),
            ..DatasetFacts::new(truth.task(), 0, Profile::of_rows(&truth, groups.as_deref()))
        };
        Ok((Self::Predictions(Box::new(Predicted { outputs, truth, groups })), facts))
    }

    /// Cuts the parts of one fold. `seed` is the data set's, and `raw` is for the encoder.
    pub fn parts(
        &self,
        config: &Config,
        seed: Seed,
        position: Position,
        raw: bool,
    ) -> Result<FoldParts<'_>> {
        let is_decomposition = config.study == StudyKind::Decomposition;
        let draw_split = |layout: Layout| {
            let (seed, folds) =
                (seed.with("split").index(position.repeat), config.validation.folds);
            if is_decomposition {
                layout.hold_out(1.0 / folds as f64, seed)
            } else {
                layout.fold(position.fold, folds, seed)
            }
        };
        match self {
            Self::Table(dataset, None) => encode(dataset, draw_split(dataset.layout())?, raw),
            Self::Table(dataset, Some(Given::Folds(splits))) => {
                encode(dataset, splits[position.fold].clone(), raw)
            }
            Self::Table(dataset, Some(Given::TestFile(file))) => {
                let (train, encoder) =
                    Cases::training(dataset, &Vec::from_iter(0..dataset.rows()), raw)?;
                let (test, unseen) = file.encode(&encoder)?;
                Ok(FoldParts::new([train, test], unseen, (0..file.rows()).collect()))
            }
            Self::Predictions(all) => {
                let split = draw_split(Layout::of(all.truth.view(), all.groups.as_deref()))?;
                let tested = split.test.clone();
                Ok(FoldParts { rows: FoldRows::Predicted(all, split), unseen: Vec::new(), tested })
            }
            &Self::Generated { generator, train, test, noise } => {
                let draw = |rows, seed: Seed| {
                    let (inputs, values) = generator.draw(rows, noise, seed.get());
                    Cases::new(inputs, Truth::Values(values))
                };
                let own = position.seed(seed);
                // Bias and variance are taken at fixed points, so realisations share a test set.
                let test_seed = if is_decomposition { seed } else { own };
                let cases = [draw(train, own.with("train")), draw(test, test_seed.with("test"))];
                Ok(FoldParts::new(cases, Vec::new(), (0..test).collect()))
            }
        }
    }
}

impl FoldParts<'_> {
    fn new(cases: [Cases; 2], unseen: Vec<Unseen>, tested: Vec<usize>) -> Self {
        Self { rows: FoldRows::Encoded(Box::new(cases)), unseen, tested }
    }
}

fn encode(dataset: &Dataset, split: Split, raw: bool) -> Result<FoldParts<'static>> {
    let (train, encoder) = Cases::training(dataset, &split.train, raw)?;
    let (test, unseen) = Cases::encode(dataset, &encoder, &split.test)?;
    Ok(FoldParts::new([train, test], unseen, split.test))
}

/// The checksum of a file, or that of the names and checksums of a folder's parts.
pub fn fingerprint(path: &Path) -> Result<String> {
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
pub fn in_terms_of_keys(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(error) = error.downcast_mut::<secateur_table::Error>()
        && let Some((_, rest)) = error.message.split_once(" --")
    {
        let option = rest.split(|c: char| !c.is_ascii_lowercase() && c != '-').next().unwrap_or("");
        error.message +=
            &format!(" (--{option} is the key `{}` of [[datasets]])", option.replace('-', "_"));
    }
    error
}
