//! From a config file and the command line to a [`Config`], in two steps: the methods' defaults and
//! checks depend on the tasks, which are known only once the data are read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use secateur_core::hint::Unknown;
use secateur_stats::{Alpha, Rope};

use super::file::{ConfigFile, VariantTable, read_method};
use super::methods::{self, Found};
use super::source::file_name;
use super::{Compare, Config, DatasetEntry, EXTERNAL, Request, StudyKind, Validation, Variant};
use crate::Catalogue;

/// The most folds of all data sets together.
const MAX_FOLDS: usize = 10_000_000;

/// What the command line changes in a config.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// The data sets to run, or all if empty.
    pub only: Vec<String>,
    /// The repeats of every data set.
    pub repeats: Option<usize>,
    /// The seed.
    pub seed: Option<u64>,
}

/// A config whose data sets have not been read yet.
pub struct Draft {
    /// The data sets to read.
    pub requests: Vec<Request>,
    /// The folder for the results, unless the command line names one.
    pub output: PathBuf,
    /// Whether the command line left out part of the study.
    pub partial: bool,
    /// Keys that are set but have no effect.
    pub idle_keys: Vec<&'static str>,
    /// Complete but for the data sets, and the methods and baselines if the file names none.
    config: Config,
}

impl Draft {
    /// Reads and checks a config file.
    pub fn read(path: &Path, overrides: &Overrides, catalogue: &Catalogue) -> Result<Self> {
        let file = ConfigFile::read(path, catalogue)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::new(file, &stem, overrides, catalogue).with_context(|| path.display().to_string())
    }

    fn new(
        file: ConfigFile,
        stem: &str,
        overrides: &Overrides,
        catalogue: &Catalogue,
    ) -> Result<Self> {
        let study = file.study.unwrap_or_default();
        let (folds, repeats) = if study == StudyKind::Decomposition { (3, 100) } else { (10, 10) };
        let folds = file.validation.folds.unwrap_or(folds);
        ensure!(folds >= 2, "`folds` is {folds}: it must be at least 2");
        let repeats = file.validation.repeats.unwrap_or(repeats);
        let (requests, partial) = requests(&file, repeats, overrides)?;
        let total = requests.iter().map(|request| request.dataset.repeats).sum::<usize>();
        ensure!(
            total.saturating_mul(folds) <= MAX_FOLDS,
            "the study has more than {MAX_FOLDS} folds in all"
        );
        let idle_keys = idle_keys(&file, study);
        let variants = variants(&file, study, catalogue)?;
        let methods = file.compare.methods;
        ensure!(!methods.as_ref().is_some_and(Vec::is_empty), "`methods` is empty");
        ensure!(
            !file.compare.baselines.as_ref().is_some_and(Vec::is_empty),
            "`baselines` is empty"
        );
        file.compare.alpha.map(Alpha::new).transpose().context("`alpha`")?;
        file.compare.rope.map(Rope::new).transpose().context("`rope`")?;
        let is_comparison = study == StudyKind::Comparison;
        let metrics = file.compare.metrics.filter(|_| is_comparison);
        let config = Config {
            study,
            title: file.title.unwrap_or_else(|| stem.to_owned()),
            description: file.description,
            paper: file.paper,
            seed: overrides.seed.or(file.seed).unwrap_or(1),
            validation: Validation {
                folds,
                repeats: overrides.repeats.unwrap_or(repeats),
                group_copies: file.validation.group_copies.unwrap_or(true),
            },
            variants,
            compare: Compare {
                methods: methods
                    .iter()
                    .flatten()
                    .map(|entry| read_method(entry.get_ref()))
                    .collect::<Result<_>>()?,
                metrics: metrics.map(|metrics| metrics.0).unwrap_or_default(),
                diversity: is_comparison && file.compare.diversity == Some(true),
                baselines: file.compare.baselines.unwrap_or_default(),
                test: file.compare.test.unwrap_or_default(),
                control: file.compare.control,
                alpha: file.compare.alpha,
                rope: file.compare.rope,
            },
            datasets: Vec::new(),
        };
        let output = file.output.unwrap_or_else(|| Path::new("results").join(stem));
        Ok(Self { requests, output, partial, idle_keys, config })
    }

    /// How the rows are to be split.
    pub fn validation(&self) -> Validation {
        self.config.validation
    }

    /// The label and the file of each method whose selections another program makes.
    pub fn external(&self) -> impl Iterator<Item = (&str, &Path)> {
        let methods = self.config.compare.methods.iter().filter(|method| method.name == EXTERNAL.0);
        methods.filter_map(|method| {
            Some((method.label.as_str(), Path::new(method.options.get("selections")?.as_str()?)))
        })
    }

    /// Completes the config with the data sets that are present, what each was found to hold, and
    /// the `checksum` of each [external](Self::external) method's file.
    pub fn finish(
        self,
        datasets: Vec<DatasetEntry>,
        found: &[Found],
        checksum: impl Fn(&Path) -> Option<String>,
        catalogue: &Catalogue,
    ) -> Result<Config> {
        let mut config = Config { datasets, ..self.config };
        for method in config.compare.methods.iter_mut().filter(|method| method.name == EXTERNAL.0) {
            let path = PathBuf::from(method.options["selections"].as_str().unwrap_or_default());
            method.options["selections"] = file_name(&path).into();
            method.options.extend(checksum(&path).map(|sum| ("sha256".into(), sum.into())));
        }
        methods::complete(&mut config, found, catalogue)?;

        let Compare { methods, baselines, control, .. } = &mut config.compare;
        let labels: Vec<_> = methods.iter().map(|method| method.label.as_str()).collect();
        check_names("method", "label", &labels)?;
        if baselines.is_empty() {
            let bagging = methods.iter().find(|method| method.name == "bagging");
            baselines
                .push(control.as_ref().unwrap_or(&bagging.unwrap_or(&methods[0]).label).clone());
        }
        if let Some(label) = control.as_ref().filter(|label| !labels.contains(&label.as_str())) {
            return Err(Unknown::new("control", label, &labels).into());
        }
        check_names("baseline", "label", baselines)?;
        match baselines.iter().find(|label| !labels.contains(&label.as_str())) {
            Some(label) => Err(Unknown::new("baseline", label, &labels).into()),
            None => Ok(config),
        }
    }
}

/// The data sets that the command line leaves, and whether it cuts the study short.
fn requests(
    file: &ConfigFile,
    repeats: usize,
    overrides: &Overrides,
) -> Result<(Vec<Request>, bool)> {
    let tables = file.datasets.as_deref().unwrap_or_default();
    ensure!(
        !tables.is_empty(),
        "there is no data set: add a [[datasets]] table, as `secateur init` prints"
    );
    let names: Vec<_> = tables.iter().map(|table| table.name.as_str()).collect();
    check_names("data set", "name", &names)?;
    if let Some(name) = overrides.only.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(Unknown::new("data set", name, &names)).context("--only");
    }
    let (mut requests, mut partial) = (Vec::new(), false);
    for table in tables {
        let resolve = |overridden| {
            Request::resolve(table, repeats, overridden)
                .with_context(|| format!("data set `{}`", table.name))
        };
        let (asked, request) = (resolve(None)?, resolve(overrides.repeats)?);
        let wanted = overrides.only.is_empty() || overrides.only.contains(&table.name);
        partial |= !wanted || request.dataset.repeats < asked.dataset.repeats;
        requests.extend(wanted.then_some(request));
    }
    Ok((requests, partial))
}

fn variants(file: &ConfigFile, study: StudyKind, catalogue: &Catalogue) -> Result<Vec<Variant>> {
    let tables = file.variants.as_deref().unwrap_or_default();
    if tables.is_empty() {
        return Variant::all(None, &file.learner.grids(catalogue)?, &file.ensemble, study);
    }
    let mut variants = Vec::new();
    for VariantTable { name, learner, ensemble } in tables.iter().cloned() {
        let expand = || {
            ensure!(!name.contains('/'), "its name cannot hold `/`");
            let learners = learner.over(file.learner.clone()).grids(catalogue)?;
            Variant::all(Some(&name), &learners, &ensemble.over(file.ensemble.clone()), study)
        };
        variants.extend(expand().with_context(|| format!("variant `{name}`"))?);
    }
    check_names("variant", "name", &Vec::from_iter(tables.iter().map(|table| &table.name)))?;
    check_names("variant", "name", &Vec::from_iter(variants.iter().flat_map(|each| &each.name)))?;
    Ok(variants)
}

/// A config that extends a comparison inherits these, so they cannot be refused.
fn idle_keys(file: &ConfigFile, study: StudyKind) -> Vec<&'static str> {
    let variants = file.variants.iter().flatten();
    let mut ensembles = variants.map(|variant| &variant.ensemble).chain([&file.ensemble]);
    let keys = [
        (
            "keep",
            study == StudyKind::Optimality && ensembles.any(|ensemble| ensemble.keep.is_some()),
        ),
        ("metrics", file.compare.metrics.is_some()),
        ("diversity", file.compare.diversity.is_some()),
        ("baselines", file.compare.baselines.is_some()),
        ("test", file.compare.test.is_some()),
        ("control", file.compare.control.is_some()),
        ("alpha", file.compare.alpha.is_some()),
        ("rope", file.compare.rope.is_some()),
    ];
    let idle = keys.into_iter().filter(|&(_, is_set)| is_set && study != StudyKind::Comparison);
    idle.map(|(key, _)| key).collect()
}

fn check_names(kind: &str, key: &str, names: &[impl AsRef<str>]) -> Result<()> {
    let mut seen = BTreeSet::new();
    for name in names.iter().map(AsRef::as_ref) {
        let is_plain = !name.is_empty() && name.trim() == name && !name.contains(char::is_control);
        ensure!(
            is_plain,
            "{name:?} cannot be the {key} of a {kind}: give one line of text, not padded"
        );
        ensure!(
            seen.insert(name),
            "the {kind} `{name}` is listed twice: each needs a `{key}` of its own"
        );
    }
    Ok(())
}
