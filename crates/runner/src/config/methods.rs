//! A study's list of methods, completed and checked once the data are read.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use secateur_core::{Metric, Task};
use secateur_pruning::{METHODS, Method};

use super::{BASELINES, Builder, Compare, Config, Ensemble, MethodEntry, Recipe, StudyKind};
use crate::Catalogue;

/// In a list of methods, stands for every built-in one that suits the study and is not listed.
pub const ALL: &str = "all";

/// What the methods must know of a data set.
#[derive(Clone, Copy)]
pub struct Found {
    /// What is predicted.
    pub task: Task,
    /// The number of members, if it is a table of their predictions.
    pub stored: Option<usize>,
}

impl Compare {
    /// The listed metrics that suit a task.
    pub fn metrics_for(&self, task: Task) -> impl Iterator<Item = Metric> {
        self.metrics.iter().copied().filter(move |metric| metric.task() == task)
    }

    /// The first of those, or else the error.
    pub fn metric_for(&self, task: Task) -> Metric {
        self.metrics_for(task).next().unwrap_or(Metric::plain_error(task))
    }
}

pub(super) fn complete(config: &mut Config, found: &[Found], catalogue: &Catalogue) -> Result<()> {
    for metric in &config.compare.metrics {
        let suits = found.iter().any(|found| found.task == metric.task());
        // A config for both tasks must still run when `--only` leaves one of them.
        if !suits && config.compare.metrics_for(found[0].task).next().is_none() {
            metric.check_task(found[0].task)?;
        }
    }
    if config.compare.methods.is_empty() {
        config.compare.methods = usual(config, found).into_iter().map(MethodEntry::named).collect();
    }
    let mut holds_out = false;
    for variant in &config.variants {
        let pipeline = variant.pipeline(catalogue)?;
        for &Found { task, .. } in found.iter().filter(|found| found.stored.is_none()) {
            let context = variant.name.as_ref().map(|name| format!("variant `{name}`"));
            pipeline.check_pool(task).with_context(|| context.unwrap_or("the pool".into()))?;
            holds_out |= pipeline.pruning_share(task, 1) > 0.0 || pipeline.folds.is_some();
        }
    }
    expand_all(config, found, catalogue);
    add_implied(config, holds_out, catalogue)?;
    check(config, found, catalogue)
}

fn usual(config: &Config, found: &[Found]) -> Vec<&'static str> {
    let task = found[0].task;
    let is_one_task = found.iter().all(|found| found.task == task);
    // As in `fit`, whose members give probabilities too.
    let metric = config.compare.metrics_for(task).next().unwrap_or(Metric::default_for(task, true));
    let pruner = Method::default_name(metric);
    let is_stored = found.iter().any(|found| found.stored.is_some());
    let is_mixed = config.variants.iter().any(|variant| !variant.mixed_with.is_empty());
    match config.study {
        StudyKind::Comparison => vec![
            if is_stored || is_mixed { "best-single" } else { "single" },
            if is_stored { "unpruned" } else { "bagging" },
            if is_one_task { pruner } else { "greedy" },
        ],
        _ if is_one_task && task == Task::Regression => vec!["bagging", "ordered", "sdp"],
        _ => vec!["bagging", "ordered"],
    }
}

fn expand_all(config: &mut Config, found: &[Found], catalogue: &Catalogue) {
    let listed = &config.compare.methods;
    let Some(position) = listed.iter().position(|method| method.name == ALL) else { return };
    // `unpruned` is added where it differs from `bagging`.
    let baselines = BASELINES.iter().map(|(name, _)| *name).filter(|&name| name != "unpruned");
    let names = baselines.chain(METHODS.iter().map(|info| info.name.as_str()));
    let unlisted = names.filter(|&name| listed.iter().all(|method| method.label != name));
    let suits = |method: &MethodEntry| check_method(method, config, found, catalogue).is_ok();
    let all = Vec::from_iter(unlisted.map(MethodEntry::named).filter(suits));
    config.compare.methods.splice(position..=position, all);
}

/// Adds what the listed methods are measured against.
fn add_implied(config: &mut Config, holds_out: bool, catalogue: &Catalogue) -> Result<()> {
    let Compare { methods, diversity, .. } = &mut config.compare;
    let recipes =
        methods.iter().map(|method| Recipe::new(method, catalogue)).collect::<Result<Vec<_>>>()?;
    if config.study == StudyKind::Optimality && !recipes.iter().any(Recipe::is_exact) {
        methods.push(MethodEntry::named("exact"));
    }
    let is_bagged = recipes.iter().any(|recipe| recipe.builder == Builder::Bagging);
    let is_listed = methods.iter().any(|method| method.name == "unpruned");
    if let Some(position) = recipes.iter().position(Recipe::prunes)
        && !is_listed
        && (holds_out || *diversity && !is_bagged)
    {
        methods.insert(position, MethodEntry::named("unpruned"));
    }
    Ok(())
}

fn check(config: &Config, found: &[Found], catalogue: &Catalogue) -> Result<()> {
    let study = config.study;
    for (dataset, &Found { task, stored }) in config.datasets.iter().zip(found) {
        let name = &dataset.name;
        ensure!(
            study != StudyKind::Optimality || task == Task::Regression,
            "the data set `{name}` is for {task}, and a study of {study} needs regression"
        );
        ensure!(
            study != StudyKind::Decomposition
                || stored.is_none() && dataset.source.splitting().is_none(),
            "a decomposition trains pools on many random splits, which `{name}` does not allow"
        );
    }
    for &Ensemble { keep, members, .. } in config.variants.iter().map(|variant| &variant.ensemble) {
        let is_valid = study != StudyKind::Decomposition || (1..=members).contains(&keep);
        ensure!(is_valid, "cannot keep {keep} of {members} members");
    }
    let mut methods = config.compare.methods.iter();
    methods.try_for_each(|method| check_method(method, config, found, catalogue))
}

fn check_method(
    method: &MethodEntry,
    config: &Config,
    found: &[Found],
    catalogue: &Catalogue,
) -> Result<()> {
    let (recipe, label) = (Recipe::new(method, catalogue)?, &method.label);
    for (dataset, &Found { task, .. }) in config.datasets.iter().zip(found) {
        recipe.check_task(task).with_context(|| {
            format!("the method `{label}` cannot run on `{}`, a {task} data set", dataset.name)
        })?;
    }
    let pools = BTreeSet::from_iter(found.iter().map(|found| found.stored));
    for variant in &config.variants {
        let check = |&stored| recipe.check_pool(config.study, variant, stored);
        pools.iter().try_for_each(check).with_context(|| match &variant.name {
            Some(name) => format!("method `{label}` in variant `{name}`"),
            None => format!("method `{label}`"),
        })?;
    }
    Ok(())
}
