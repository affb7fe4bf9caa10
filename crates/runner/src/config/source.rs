//! One entry of `[[datasets]]`: its defaults and its checks.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use secateur_ensemble::Roles;
use secateur_ensemble::predictions::{PredictionFiles, PredictionRoles, Spelling};

use super::dataset::{DatasetTable, Kind};
use super::{DatasetEntry, Source, Splitting};

/// The most rows in a generated training or test set.
const MAX_DRAWN_ROWS: usize = 10_000_000;
const MAX_REPEATS: usize = 1_000_000;

/// A data set that a config asks for, with what is needed to read it.
pub struct Request {
    /// What the manifest says of it.
    pub dataset: DatasetEntry,
    /// Absent for a generated data set.
    pub files: Option<DataFiles>,
    /// Whether the study goes on if a file is absent.
    pub optional: bool,
}

/// A data set's files on this machine. The paths lead from the working directory.
pub enum DataFiles {
    /// Inputs and a target.
    Table {
        /// The rows.
        path: PathBuf,
        /// The test rows, if they have a file of their own.
        test_path: Option<PathBuf>,
        /// What the config says about the columns.
        roles: Box<Roles>,
    },
    /// The predictions of a pool that was trained elsewhere.
    Predictions(Box<PredictionFiles>),
}

impl Request {
    /// `repeats` is for a data set that does not set its own. `overridden` replaces either.
    pub(super) fn resolve(
        table: &DatasetTable,
        repeats: usize,
        overridden: Option<usize>,
    ) -> Result<Self> {
        let (source, files) = match (&table.path, &table.predictions, table.generator) {
            (Some(path), None, None) => file(path, table)?,
            (None, Some(path), None) => predictions(path, table)?,
            (None, None, Some(generator)) => (generated(generator, table)?, None),
            (None, None, None) => {
                bail!("give it a `path` and a `target`, or a `generator`, or `predictions`")
            }
            (Some(_), None, Some(_)) => bail!("give it a `path` or a `generator`, not both"),
            _ => bail!("with `predictions` it takes no `path` and no `generator`"),
        };
        // A split that is given would be the same in every repeat.
        let repeats = match (source.splitting(), table.repeats) {
            (Some(_), None) => 1,
            (_, own) => overridden.or(own).unwrap_or(repeats),
        };
        ensure!(
            (1..=MAX_REPEATS).contains(&repeats),
            "`repeats` is {repeats}: it must be from 1 to {MAX_REPEATS}"
        );
        let (name, origin) = (table.name.clone(), table.origin.clone());
        let dataset = DatasetEntry { name, origin, repeats, source };
        Ok(Self { dataset, files, optional: table.optional })
    }

    /// The files that are read.
    pub fn paths(&self) -> Vec<&Path> {
        match &self.files {
            Some(DataFiles::Table { path, test_path, .. }) => {
                [path].into_iter().chain(test_path).map(PathBuf::as_path).collect()
            }
            Some(DataFiles::Predictions(files)) => files.paths(),
            None => Vec::new(),
        }
    }
}

impl Source {
    /// How the rows are split, if not at random.
    pub fn splitting(&self) -> Option<&Splitting> {
        match self {
            Self::File { splitting, .. } => splitting.as_ref(),
            _ => None,
        }
    }
}

/// A file's name without its folder, so that results name no machine.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn file(path: &Path, table: &DatasetTable) -> Result<(Source, Option<DataFiles>)> {
    table.check_keys(&Kind::FILE)?;
    let mut splittings = [
        table.test_path.as_deref().map(file_name).map(Splitting::TestFile),
        table.fold.clone().map(Splitting::FoldColumn),
        table.time.clone().map(Splitting::Time),
    ]
    .into_iter()
    .flatten();
    let splitting = splittings.next();
    ensure!(splittings.next().is_none(), "give it only one of `test_path`, `fold` and `time`");
    let roles = Roles {
        target: table.target.clone().context("name the column to predict with `target`")?,
        task: table.task,
        categorical: table.categorical.clone(),
        numeric: table.numeric.clone(),
        drop: table.drop.clone(),
        group: table.group.clone(),
        time: table.time.clone(),
        reading: table.reading.clone(),
    };
    let Roles { target, categorical, numeric, drop, group, reading, .. } = roles.clone();
    let (file, reading) = (file_name(path), reading.into());
    let source =
        Source::File { file, target, categorical, numeric, drop, group, reading, splitting };
    let (path, test_path) = (path.to_owned(), table.test_path.clone());
    Ok((source, Some(DataFiles::Table { path, test_path, roles: roles.into() })))
}

fn predictions(path: &Path, table: &DatasetTable) -> Result<(Source, Option<DataFiles>)> {
    table.check_keys(&Kind::PREDICTIONS)?;
    let files = PredictionFiles {
        predictions: path.to_owned(),
        truth: table.truth.clone(),
        reading: table.reading.clone(),
        roles: PredictionRoles {
            target: table.target.clone(),
            task: table.task,
            classes: table.classes.clone(),
            id: table.id.clone(),
            group: table.group.clone(),
            drop: table.drop.clone(),
            member: table.member.clone(),
            spelling: Spelling::Config,
        },
    };
    let PredictionRoles { target, classes, id, group, drop, member, .. } = files.roles.clone();
    let (file, truth) = (file_name(path), table.truth.as_deref().map(file_name));
    let reading = table.reading.clone().into();
    let source =
        Source::Predictions { file, truth, target, drop, member, group, id, classes, reading };
    Ok((source, Some(DataFiles::Predictions(files.into()))))
}

fn generated(generator: secateur_learner::Generator, table: &DatasetTable) -> Result<Source> {
    table.check_keys(&Kind::GENERATOR)?;
    let (train, test) = (table.train.unwrap_or(200), table.test.unwrap_or(2000));
    for (key, rows, least) in [("train", train, 2), ("test", test, 1)] {
        ensure!(
            (least..=MAX_DRAWN_ROWS).contains(&rows),
            "`{key}` is {rows}: it must be from {least} to {MAX_DRAWN_ROWS}"
        );
    }
    let noise = table.noise.unwrap_or(generator.default_noise());
    ensure!(noise.is_finite() && noise >= 0.0, "`noise` is {noise}: it must be a number from 0 up");
    Ok(Source::Generated { generator, train, test, noise })
}
