//! A config as its file spells it, before any default is applied.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use secateur_learner::Generator;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::hint::reword;
use super::{Method, PairedTest, Paper, Recipe, StudyKind};
use crate::dataset::Task;

/// A longer chain of `extends` is taken for a circle.
const MAX_DEPTH: usize = 16;

/// `own`, with each of the listed fields taken from `base` where it is unset.
macro_rules! inherit {
    ($own:expr, $base:expr, $($field:ident),+) => {{
        let mut own = $own;
        $(own.$field = own.$field.or($base.$field);)+
        own
    }};
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigFile {
    extends: Option<PathBuf>,
    pub study: Option<StudyKind>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub paper: Option<Paper>,
    pub output: Option<PathBuf>,
    pub seed: Option<u64>,
    pub validation: ValidationTable,
    pub learner: LearnerTable,
    pub ensemble: EnsembleTable,
    pub variants: Option<Vec<VariantTable>>,
    pub compare: CompareTable,
    pub datasets: Option<Vec<DatasetTable>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ValidationTable {
    pub folds: Option<usize>,
    pub repeats: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LearnerKind {
    #[default]
    Mlp,
    Tree,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a number in this setting's range, or a list of them")]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LearnerTable {
    pub kind: Option<LearnerKind>,
    pub hidden: Option<OneOrMany<usize>>,
    pub decay: Option<OneOrMany<f64>>,
    pub max_iterations: Option<usize>,
    pub scale_target: Option<bool>,
    pub max_depth: Option<OneOrMany<u16>>,
    pub min_leaf: Option<OneOrMany<usize>>,
    pub feature_share: Option<OneOrMany<f64>>,
}

impl LearnerTable {
    /// Fills unset keys from `base`, unless that is about another kind of learner.
    pub fn over(self, base: Self) -> Self {
        if self.kind.is_some_and(|kind| kind != base.kind.unwrap_or_default()) {
            return self;
        }
        let own = inherit!(self, base, kind, hidden, decay, max_iterations, scale_target);
        inherit!(own, base, max_depth, min_leaf, feature_share)
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnsembleTable {
    pub members: Option<usize>,
    pub keep: Option<usize>,
    pub pruning_share: Option<f64>,
}

impl EnsembleTable {
    pub fn over(self, base: Self) -> Self {
        inherit!(self, base, members, keep, pruning_share)
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VariantTable {
    pub name: String,
    #[serde(default)]
    pub learner: LearnerTable,
    #[serde(default)]
    pub ensemble: EnsembleTable,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CompareTable {
    pub methods: Option<Vec<MethodEntry>>,
    pub baselines: Option<Vec<String>>,
    pub test: Option<PairedTest>,
}

/// A method's name or table. It is checked while it is read, so that a fault gets a line number.
#[derive(Deserialize)]
pub struct MethodEntry(#[serde(deserialize_with = "read_method")] pub Method);

fn read_method<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Method, D::Error> {
    #[derive(Deserialize)]
    struct Table {
        name: String,
        label: Option<String>,
        ranked: Option<bool>,
        #[serde(flatten)]
        options: Map<String, Value>,
    }
    let method = match Value::deserialize(deserializer)? {
        Value::String(name) => Method::named(&name),
        entry @ Value::Object(_) => {
            let table = Table::deserialize(entry).map_err(D::Error::custom)?;
            Method {
                label: table.label.unwrap_or_else(|| table.name.clone()),
                name: table.name,
                ranked: table.ranked.unwrap_or(true),
                options: table.options,
            }
        }
        _ => {
            return Err(D::Error::custom("expected a method's name, or a table with a `name`"));
        }
    };
    Recipe::new(&method).map_err(|error| D::Error::custom(format!("{error:#}")))?;
    Ok(method)
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DatasetTable {
    pub name: String,
    pub origin: Option<String>,
    pub repeats: Option<usize>,
    pub path: Option<PathBuf>,
    pub optional: Option<bool>,
    pub target: Option<String>,
    pub task: Option<Task>,
    pub categorical: Option<Vec<String>>,
    pub numeric: Option<Vec<String>>,
    pub drop: Option<Vec<String>>,
    pub group: Option<String>,
    pub generator: Option<Generator>,
    pub train: Option<usize>,
    pub test: Option<usize>,
    pub noise: Option<f64>,
}

impl ConfigFile {
    /// Reads a config and those that it extends. Its paths then lead from the working directory.
    pub fn read(path: &Path) -> Result<Self> {
        let mut config = Self::read_alone(path)?;
        for _ in 0..MAX_DEPTH {
            if let Some(base) = config.extends.take() {
                config = config.over(Self::read_alone(&base)?);
            }
        }
        ensure!(config.extends.is_none(), "{}: `extends` goes round in a circle", path.display());
        Ok(config)
    }

    fn read_alone(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path)
            .with_context(|| format!("cannot read the config {}", path.display()))?;
        let mut config: Self = toml::from_str(&text).map_err(|error| {
            let place = error.span().map(|span| place(&text, span.start));
            anyhow!("{}{}: {}", path.display(), place.unwrap_or_default(), reword(error.message()))
        })?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let data_paths = config.datasets.iter_mut().flatten().map(|dataset| &mut dataset.path);
        for path in data_paths.chain([&mut config.extends, &mut config.output]).flatten() {
            *path = folder.join(&*path);
        }
        Ok(config)
    }

    /// What names a study and its folder is not inherited, so that two studies never share them.
    fn over(self, base: Self) -> Self {
        let mut own = inherit!(self, base, extends, study, seed, variants, datasets);
        own.validation = inherit!(own.validation, base.validation, folds, repeats);
        own.compare = inherit!(own.compare, base.compare, methods, baselines, test);
        own.learner = own.learner.over(base.learner);
        own.ensemble = own.ensemble.over(base.ensemble);
        own
    }
}

fn place(text: &str, offset: usize) -> String {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    format!(", line {line}, column {column}")
}

/// Refuses the first of `keys` that is set, since it does not apply to `what`.
pub fn refuse_set(keys: &[(&str, bool)], what: &str) -> Result<()> {
    let set = keys.iter().find(|(_, is_set)| *is_set);
    set.map_or(Ok(()), |(key, _)| Err(anyhow!("`{key}` does not apply to {what}: remove it")))
}
