//! A `[[datasets]]` table as the file spells it, and the keys that each kind of data set takes.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;
use secateur_core::Task;
use secateur_core::hint::Unknown;
use secateur_learner::Generator;
use secateur_table::Reading;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

const COMMON: &[&str] = &["name", "origin", "repeats"];
const OF_ANY_FILE: &[&str] = &["optional", "target", "task", "drop", "group"];

/// A kind of data set.
pub struct Kind {
    noun: &'static str,
    keys: &'static [&'static [&'static str]],
}

impl Kind {
    pub const FILE: Self = Self {
        noun: "a file",
        keys: &[
            &["path", "categorical", "numeric", "test_path", "fold", "time"],
            OF_ANY_FILE,
            &Reading::KEYS,
        ],
    };
    pub const PREDICTIONS: Self = Self {
        noun: "stored predictions",
        keys: &[&["predictions", "truth", "id", "member", "classes"], OF_ANY_FILE, &Reading::KEYS],
    };
    pub const GENERATOR: Self =
        Self { noun: "a generator", keys: &[&["generator", "train", "test", "noise"]] };

    fn keys(&self) -> impl Iterator<Item = &'static str> {
        COMMON.iter().chain(self.keys.iter().copied().flatten()).copied()
    }
}

/// Serde's `flatten` would lose the lines of faults, so [`check_key`] and
/// [`complete`](Self::complete) do its work.
#[derive(Deserialize)]
pub struct DatasetTable {
    pub name: String,
    pub origin: Option<String>,
    pub repeats: Option<usize>,
    pub path: Option<PathBuf>,
    #[serde(default)]
    pub optional: bool,
    pub target: Option<String>,
    pub task: Option<Task>,
    #[serde(default)]
    pub categorical: Vec<String>,
    #[serde(default)]
    pub numeric: Vec<String>,
    #[serde(default)]
    pub drop: Vec<String>,
    pub group: Option<String>,
    pub test_path: Option<PathBuf>,
    pub fold: Option<String>,
    pub time: Option<String>,
    pub predictions: Option<PathBuf>,
    pub truth: Option<PathBuf>,
    pub id: Option<String>,
    #[serde(default)]
    pub member: Vec<String>,
    pub classes: Option<Vec<String>>,
    pub generator: Option<Generator>,
    pub train: Option<usize>,
    pub test: Option<usize>,
    pub noise: Option<f64>,
    #[serde(skip)]
    pub reading: Reading,
    /// The keys that are set.
    #[serde(skip)]
    keys: Vec<String>,
}

impl DatasetTable {
    /// Fills in the fields that serde skips.
    pub fn complete(&mut self, table: DeTable) -> Result<(), toml::de::Error> {
        self.keys = table.keys().map(|key| key.get_ref().to_string()).collect();
        let own = table.into_iter().filter(|(key, _)| Reading::KEYS.contains(&&**key.get_ref()));
        self.reading = Reading::deserialize(Deserializer::from(Spanned::new(0..0, own.collect())))?;
        Ok(())
    }

    /// Refuses a key that is for other kinds of data set.
    pub fn check_keys(&self, kind: &Kind) -> Result<()> {
        match self.keys.iter().find(|key| kind.keys().all(|own| own != *key)) {
            Some(key) => bail!("`{key}` does not apply to {}: remove it", kind.noun),
            None => Ok(()),
        }
    }
}

/// The `[[datasets]]` tables of a config.
pub fn tables<'a>(config: &DeTable<'a>) -> Vec<DeTable<'a>> {
    let entries = config.get("datasets").and_then(|entries| entries.get_ref().as_array());
    entries.into_iter().flatten().filter_map(|entry| entry.get_ref().as_table().cloned()).collect()
}

/// Refuses a key that no kind of data set takes.
pub fn check_key(key: &str) -> Result<()> {
    let kinds = [&Kind::FILE, &Kind::PREDICTIONS, &Kind::GENERATOR];
    let known = IndexSet::<&str>::from_iter(kinds.into_iter().flat_map(Kind::keys));
    ensure!(known.contains(key), Unknown::new("key", key, known));
    Ok(())
}
