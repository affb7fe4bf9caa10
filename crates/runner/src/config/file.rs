//! A config as its file spells it, before any default is applied.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use secateur_core::hint::reword;
use secateur_core::{Metric, Settings};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, Deserializer, Error as TomlError};

use super::amount::Tried;
use super::dataset::{self, DatasetTable};
use super::learner::LearnerTables;
use super::methods::ALL;
use super::{Amount, EXTERNAL, MethodEntry, PairedTest, Paper, Recipe, StudyKind};
use crate::Catalogue;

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
    pub learner: LearnerTables,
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
    pub group_copies: Option<bool>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnsembleTable {
    pub members: Option<Tried<usize>>,
    pub keep: Option<Tried<Amount>>,
    pub pruning_share: Option<f64>,
    pub out_of_fold: Option<usize>,
    pub raw_inputs: Option<bool>,
}

impl EnsembleTable {
    pub fn over(self, base: Self) -> Self {
        // Either way to find rows to select on replaces the other.
        let has_way = self.pruning_share.is_some() || self.out_of_fold.is_some();
        let base =
            if has_way { Self { pruning_share: None, out_of_fold: None, ..base } } else { base };
        inherit!(self, base, members, keep, pruning_share, out_of_fold, raw_inputs)
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VariantTable {
    pub name: String,
    #[serde(default)]
    pub learner: LearnerTables,
    #[serde(default)]
    pub ensemble: EnsembleTable,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CompareTable {
    pub methods: Option<Vec<Spanned<Value>>>,
    pub metrics: Option<Tried<Metric>>,
    pub diversity: Option<bool>,
    pub baselines: Option<Vec<String>>,
    pub test: Option<PairedTest>,
    pub control: Option<String>,
    pub alpha: Option<f64>,
    pub rope: Option<f64>,
}

/// Reads an entry of `methods`: a name, or a table.
pub fn read_method(entry: &Value) -> Result<MethodEntry> {
    #[derive(Deserialize)]
    struct Fields {
        name: String,
        label: Option<String>,
        ranked: Option<bool>,
        #[serde(flatten)]
        options: Settings,
    }
    match entry {
        Value::String(name) => Ok(MethodEntry::named(name)),
        Value::Object(_) => {
            let Fields { name, label, ranked, options } = Fields::deserialize(entry)?;
            let label = label.unwrap_or_else(|| name.clone());
            Ok(MethodEntry { name, label, ranked: ranked.unwrap_or(true), options })
        }
        _ => bail!("expected a method's name, or a table with a `name`"),
    }
}

impl ConfigFile {
    /// Reads a config and those that it extends. Its paths then lead from the working directory.
    pub fn read(path: &Path, catalogue: &Catalogue) -> Result<Self> {
        let mut config = Self::read_alone(path, catalogue)?;
        for _ in 0..MAX_DEPTH {
            if let Some(base) = config.extends.take() {
                config = config.over(Self::read_alone(&base, catalogue)?);
            }
        }
        ensure!(config.extends.is_none(), "{}: `extends` goes round in a circle", path.display());
        Ok(config)
    }

    fn read_alone(path: &Path, catalogue: &Catalogue) -> Result<Self> {
        let text = fs::read_to_string(path)
            .with_context(|| format!("cannot read the config {}", path.display()))?;
        let at = |span: Option<Range<usize>>| {
            let place = span.map(|span| place(&text, span.start));
            format!("{}{}", path.display(), place.unwrap_or_default())
        };
        let placed =
            |error: TomlError| anyhow!("{}: {}", at(error.span()), reword(error.message()));
        let root = DeTable::parse(&text).map_err(placed)?;
        let tables = dataset::tables(root.get_ref());
        for key in tables.iter().flat_map(DeTable::keys) {
            dataset::check_key(key.get_ref()).with_context(|| at(Some(key.span())))?;
        }
        let mut config = Self::deserialize(Deserializer::from(root)).map_err(placed)?;
        for (dataset, table) in config.datasets.iter_mut().flatten().zip(tables) {
            dataset.complete(table).map_err(placed)?;
        }
        // These are checked here, while the line of a fault is known.
        for entry in config.compare.methods.iter().flatten().filter(|entry| entry.get_ref() != ALL)
        {
            let recipe =
                read_method(entry.get_ref()).and_then(|entry| Recipe::new(&entry, catalogue));
            recipe.with_context(|| at(Some(entry.span())))?;
        }
        let variants = config.variants.iter().flatten().map(|variant| &variant.learner);
        for learner in variants.chain([&config.learner]) {
            learner.check(catalogue).map_err(|(span, error)| error.context(at(Some(span))))?;
        }
        config.anchor_paths(path.parent().unwrap_or(Path::new("")));
        Ok(config)
    }

    /// Makes the paths, which lead from the file's `folder`, lead from the working directory.
    fn anchor_paths(&mut self, folder: &Path) {
        let data_paths = self.datasets.iter_mut().flatten().flat_map(|dataset| {
            [
                &mut dataset.path,
                &mut dataset.test_path,
                &mut dataset.predictions,
                &mut dataset.truth,
            ]
        });
        for path in data_paths.chain([&mut self.extends, &mut self.output]).flatten() {
            *path = folder.join(&*path);
        }
        for entry in self.compare.methods.iter_mut().flatten().map(Spanned::get_mut) {
            if entry["name"] == EXTERNAL.0
                && let Some(Value::String(path)) = entry.get_mut("selections")
            {
                *path = folder.join(&*path).to_string_lossy().into_owned();
            }
        }
    }

    /// What names a study and its folder is not inherited, so that two studies never share them.
    fn over(self, base: Self) -> Self {
        let mut own = inherit!(self, base, extends, study, seed, variants, datasets);
        own.validation = inherit!(own.validation, base.validation, folds, repeats, group_copies);
        own.compare = inherit!(
            own.compare,
            base.compare,
            methods,
            metrics,
            diversity,
            baselines,
            test,
            control,
            alpha,
            rope
        );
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
