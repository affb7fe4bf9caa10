//! From a config file and the command line to a [`Config`], in two steps: the methods' defaults and
//! checks depend on the tasks, which are known only once the data are read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use secateur_core::hint::Unknown;
use secateur_core::{Metric, Task};
use secateur_pruning::Method;
use secateur_stats::{Alpha, Rope};

use super::file::{ConfigFile, VariantTable, read_method};
use super::learner::LearnerTable;
use super::{
    Compare, Config, DatasetEntry, Ensemble, MethodEntry, Recipe, Request, Selector, StudyKind,
    Validation, Variant,
};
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
        let config = Config {
            study,
            title: file.title.unwrap_or_else(|| stem.to_owned()),
            description: file.description,
            paper: file.paper,
            seed: overrides.seed.or(file.seed).unwrap_or(1),
            validation: Validation { folds, repeats: overrides.repeats.unwrap_or(repeats) },
            variants,
            compare: Compare {
                methods: methods
                    .iter()
                    .flatten()
                    .map(|entry| read_method(entry.get_ref()))
                    .collect::<Result<_>>()?,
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

    /// Completes the config with the data sets that were found, and the task of each.
    pub fn finish(
        self,
        datasets: Vec<DatasetEntry>,
        tasks: &[Task],
        catalogue: &Catalogue,
    ) -> Result<Config> {
        let mut config = Config { datasets, ..self.config };
        if config.compare.methods.is_empty() {
            config.compare.methods =
                usual_methods(config.study, tasks).into_iter().map(MethodEntry::named).collect();
        }
        let mut holds_out = false;
        for variant in &config.variants {
            let pipeline = variant.pipeline(catalogue)?;
            for &task in tasks {
                let context = variant.name.as_ref().map(|name| format!("variant `{name}`"));
                pipeline.check_pool(task).with_context(|| context.unwrap_or("the pool".into()))?;
                holds_out |= pipeline.pruning_share(task, 1) > 0.0;
            }
        }
        add_implied_methods(&mut config, holds_out, catalogue)?;
        check_methods(&config, tasks, catalogue)?;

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
        let asked = table.repeats.unwrap_or(repeats);
        let request = Request::resolve(table.clone(), overrides.repeats.unwrap_or(asked))
            .with_context(|| format!("data set `{}`", table.name))?;
        let wanted = overrides.only.is_empty() || overrides.only.contains(&table.name);
        partial |= !wanted || request.dataset.repeats < asked;
        requests.extend(wanted.then_some(request));
    }
    Ok((requests, partial))
}

fn variants(file: &ConfigFile, study: StudyKind, catalogue: &Catalogue) -> Result<Vec<Variant>> {
    let tables = file.variants.as_deref().unwrap_or_default();
    if tables.is_empty() {
        return Ok(vec![Variant::new(None, file.learner.grid(catalogue)?, file.ensemble, study)]);
    }
    check_names("variant", "name", &Vec::from_iter(tables.iter().map(|table| &table.name)))?;
    let variant = |VariantTable { name, learner, ensemble }| {
        let context = format!("variant `{name}`");
        ensure!(!name.contains('/'), "{context}: its name cannot hold `/`");
        let learner =
            LearnerTable::over(learner, file.learner.clone()).grid(catalogue).context(context)?;
        Ok(Variant::new(Some(name), learner, ensemble.over(file.ensemble), study))
    };
    tables.iter().cloned().map(variant).collect()
}

/// A config that extends a comparison inherits these, so they cannot be refused.
fn idle_keys(file: &ConfigFile, study: StudyKind) -> Vec<&'static str> {
    let variants = file.variants.iter().flatten();
    let mut ensembles = variants.map(|variant| variant.ensemble).chain([file.ensemble]);
    let keys = [
        (
            "keep",
            study == StudyKind::Optimality && ensembles.any(|ensemble| ensemble.keep.is_some()),
        ),
        ("baselines", file.compare.baselines.is_some()),
        ("test", file.compare.test.is_some()),
        ("control", file.compare.control.is_some()),
        ("alpha", file.compare.alpha.is_some()),
        ("rope", file.compare.rope.is_some()),
    ];
    let idle = keys.into_iter().filter(|&(_, is_set)| is_set && study != StudyKind::Comparison);
    idle.map(|(key, _)| key).collect()
}

fn usual_methods(study: StudyKind, tasks: &[Task]) -> [&'static str; 3] {
    let has = |task| tasks.contains(&task);
    match (study, has(Task::Regression), has(Task::Classification)) {
        (StudyKind::Comparison, true, true) => ["single", "bagging", "greedy"],
        (StudyKind::Comparison, ..) => {
            ["single", "bagging", Method::default_name(Metric::plain_error(tasks[0]))]
        }
        _ => ["bagging", "ordered", "sdp"],
    }
}

/// Adds what the listed methods are measured against.
fn add_implied_methods(config: &mut Config, holds_out: bool, catalogue: &Catalogue) -> Result<()> {
    let methods = &mut config.compare.methods;
    let recipes =
        methods.iter().map(|method| Recipe::new(method, catalogue)).collect::<Result<Vec<_>>>()?;
    if config.study == StudyKind::Optimality && !recipes.iter().any(Recipe::is_exact) {
        methods.push(MethodEntry::named("exact"));
    }
    let first_pruner =
        recipes.iter().position(|recipe| matches!(recipe.selector, Selector::Pruner(_)));
    let is_listed = methods.iter().any(|method| method.name == "unpruned");
    if let Some(position) = first_pruner
        && !is_listed
        && holds_out
    {
        methods.insert(position, MethodEntry::named("unpruned"));
    }
    Ok(())
}

fn check_methods(config: &Config, tasks: &[Task], catalogue: &Catalogue) -> Result<()> {
    let datasets = || config.datasets.iter().map(|dataset| &dataset.name).zip(tasks);
    for (name, &task) in datasets() {
        ensure!(
            config.study == StudyKind::Comparison || task == Task::Regression,
            "the data set `{name}` is for {task}, and a study of {} needs regression",
            config.study
        );
    }
    for &Ensemble { keep, members, .. } in config.variants.iter().map(|variant| &variant.ensemble) {
        let is_valid = config.study != StudyKind::Decomposition || (1..=members).contains(&keep);
        ensure!(is_valid, "cannot keep {keep} of {members} members");
    }
    for method in &config.compare.methods {
        let (recipe, label) = (Recipe::new(method, catalogue)?, &method.label);
        for (name, &task) in datasets() {
            let context =
                || format!("the method `{label}` cannot run on `{name}`, a {task} data set");
            recipe.check_task(task).with_context(context)?;
        }
        for variant in &config.variants {
            recipe.check_variant(config.study, variant).with_context(|| match &variant.name {
                Some(name) => format!("method `{label}` in variant `{name}`"),
                None => format!("method `{label}`"),
            })?;
        }
    }
    Ok(())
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
