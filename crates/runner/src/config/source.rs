//! One entry of `[[datasets]]`: its defaults and its checks.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use secateur_ensemble::Roles;

use super::file::{DatasetTable, refuse_set};
use super::{DatasetEntry, Source};

/// The most rows in a generated training or test set.
const MAX_DRAWN_ROWS: usize = 10_000_000;
const MAX_REPEATS: usize = 1_000_000;

/// A data set that a config asks for, with what is needed to read it.
pub struct Request {
    /// What the manifest says of it.
    pub dataset: DatasetEntry,
    /// Absent for a generated data set.
    pub file: Option<DataFile>,
}

/// A data set's file on this machine.
pub struct DataFile {
    /// The path from the working directory.
    pub path: PathBuf,
    /// What the config says about the columns.
    pub roles: Roles,
    /// Whether the study goes on if the file is absent.
    pub optional: bool,
}

impl Request {
    pub(super) fn resolve(table: DatasetTable, repeats: usize) -> Result<Self> {
        ensure!(
            (1..=MAX_REPEATS).contains(&repeats),
            "`repeats` is {repeats}: it must be from 1 to {MAX_REPEATS}"
        );
        let (name, origin) = (table.name.clone(), table.origin.clone());
        let (source, file) = match (table.path.clone(), table.generator) {
            (Some(path), None) => {
                let file = data_file(path, table)?;
                (file.source(), Some(file))
            }
            (None, Some(generator)) => (generated(generator, &table)?, None),
            (None, None) => bail!("give it a `path` and a `target`, or a `generator`"),
            (Some(_), Some(_)) => bail!("give it a `path` or a `generator`, not both"),
        };
        let dataset = DatasetEntry { name, origin, repeats, source };
        Ok(Self { dataset, file })
    }
}

impl DataFile {
    fn source(&self) -> Source {
        let Roles { target, categorical, numeric, drop, group, reading, .. } = self.roles.clone();
        let file = self.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Source::File { file, target, categorical, numeric, drop, group, reading: reading.into() }
    }
}

fn data_file(path: PathBuf, table: DatasetTable) -> Result<DataFile> {
    let generator_keys = [
        ("train", table.train.is_some()),
        ("test", table.test.is_some()),
        ("noise", table.noise.is_some()),
    ];
    refuse_set(&generator_keys, "a file")?;
    let roles = Roles {
        reading: table.reading(),
        target: table.target.context("name the column to predict with `target`")?,
        task: table.task,
        categorical: table.categorical.unwrap_or_default(),
        numeric: table.numeric.unwrap_or_default(),
        drop: table.drop.unwrap_or_default(),
        group: table.group,
    };
    let optional = table.optional.unwrap_or(false);
    Ok(DataFile { path, roles, optional })
}

fn generated(generator: secateur_learner::Generator, table: &DatasetTable) -> Result<Source> {
    let file_keys = [
        ("optional", table.optional.is_some()),
        ("target", table.target.is_some()),
        ("task", table.task.is_some()),
        ("categorical", table.categorical.is_some()),
        ("numeric", table.numeric.is_some()),
        ("drop", table.drop.is_some()),
        ("group", table.group.is_some()),
    ];
    refuse_set(&file_keys, "a generator")?;
    let reading = toml::Table::try_from(table.reading())?;
    refuse_set(&Vec::from_iter(reading.keys().map(|key| (key.as_str(), true))), "a generator")?;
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
