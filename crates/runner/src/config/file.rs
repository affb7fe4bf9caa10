//! A config as its file spells it, before any default is applied.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use secateur_core::hint::reword;
use secateur_core::{Metric, Settings, Task};
use secateur_learner::Generator;
use secateur_table::{DateOrder, Decimal, Quotes, Reading, Separator, SummaryRows};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use super::amount::Tried;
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
    pub test_path: Option<PathBuf>,
    pub fold: Option<String>,
    pub time: Option<String>,
    pub predictions: Option<PathBuf>,
    pub truth: Option<PathBuf>,
    pub id: Option<String>,
    pub member: Option<Vec<String>>,
    pub classes: Option<Vec<String>>,
    // The fields of `Reading`. Flattening it would cost the line of an unknown key.
    pub no_header: Option<bool>,
    pub header_line: Option<usize>,
    pub data_line: Option<usize>,
    pub row_names: Option<bool>,
    pub separator: Option<Separator>,
    pub quotes: Option<Quotes>,
    pub comment: Option<String>,
    pub encoding: Option<String>,
    pub sheet: Option<String>,
    pub missing: Option<Vec<String>>,
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    pub summary_rows: Option<SummaryRows>,
    pub generator: Option<Generator>,
    pub train: Option<usize>,
    pub test: Option<usize>,
    pub noise: Option<f64>,
}

impl DatasetTable {
    pub fn reading(&self) -> Reading {
        let table = self.clone();
        Reading {
            no_header: table.no_header.unwrap_or(false),
            header_line: table.header_line,
            data_line: table.data_line,
            row_names: table.row_names.unwrap_or(false),
            separator: table.separator,
            quotes: table.quotes,
            comment: table.comment,
            encoding: table.encoding,
            sheet: table.sheet,
            missing: table.missing,
            decimal: table.decimal,
            date_order: table.date_order,
            summary_rows: table.summary_rows,
        }
    }

    /// Refuses a key that is set, unless it is among the `keys` of this `kind` of data set.
    pub fn refuse_all_but(&self, keys: &[&str], kind: &str) -> Result<()> {
        macro_rules! set {
            ($($field:ident),+) => { [$(self.$field.as_ref().map(|_| stringify!($field))),+] };
        }
        let set = set![
            optional,
            target,
            task,
            categorical,
            numeric,
            drop,
            group,
            test_path,
            fold,
            time,
            truth,
            id,
            member,
            classes,
            train,
            test,
            noise
        ];
        match set.into_iter().flatten().find(|key| !keys.contains(key)) {
            Some(key) => bail!("`{key}` does not apply to {kind}: remove it"),
            None => Ok(()),
        }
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
        let mut config: Self = toml::from_str(&text)
            .map_err(|error| anyhow!("{}: {}", at(error.span()), reword(error.message())))?;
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
        let folder = path.parent().unwrap_or(Path::new(""));
        let data_paths = config.datasets.iter_mut().flatten().flat_map(|dataset| {
            [
                &mut dataset.path,
                &mut dataset.test_path,
                &mut dataset.predictions,
                &mut dataset.truth,
            ]
        });
        for path in data_paths.chain([&mut config.extends, &mut config.output]).flatten() {
            *path = folder.join(&*path);
        }
        for entry in config.compare.methods.iter_mut().flatten().map(Spanned::get_mut) {
            if entry["name"] == EXTERNAL.0
                && let Some(Value::String(path)) = entry.get_mut("selections")
            {
                *path = folder.join(&*path).to_string_lossy().into_owned();
            }
        }
        Ok(config)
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
