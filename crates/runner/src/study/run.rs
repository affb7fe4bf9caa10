//! A study from its config file to its results.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indicatif::FormattedDuration;
use secateur_table::limits::CELLS;
use secateur_table::write_atomically;

use super::cache::Cache;
use super::data::Data;
use super::plan::{Plan, Position};
use super::results::publish;
use super::shards::dismiss;
use super::work::{jobs, work};
use super::{DatasetFacts, Manifest, Scenario, Shard, Timings};
use crate::config::{Config, DataFile, Draft, Overrides, Source};
use crate::{Catalogue, Monitor};

/// A checked config with its data in memory.
pub struct Study {
    /// The folder for the results and the cache.
    pub output: PathBuf,
    manifest: Manifest,
    data: Vec<Data>,
    catalogue: Catalogue,
}

impl Study {
    /// Reads a config and its data sets. Faults in either are found here, before any training.
    pub fn load(
        path: &Path,
        overrides: &Overrides,
        catalogue: Catalogue,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let draft = Draft::read(path, overrides, &catalogue)?;
        for key in &draft.idle_keys {
            monitor.warn(&format!("`{key}` has no effect in this kind of study"));
        }
        let (mut datasets, mut data, mut facts, mut missing) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for request in &draft.requests {
            let name = &request.dataset.name;
            if let Some(DataFile { path, optional: true, .. }) = &request.file
                && !path.exists()
            {
                monitor.warn(&format!(
                    "going on without the data set `{name}`: there is no {}",
                    path.display()
                ));
                missing.push(name.clone());
                continue;
            }
            let (rows, found) =
                Data::load(request, monitor).with_context(|| format!("data set `{name}`"))?;
            datasets.push(request.dataset.clone());
            data.push(rows);
            facts.push(found);
        }
        ensure!(!data.is_empty(), "none of the data sets is present");

        let (output, partial) = (draft.output.clone(), draft.partial);
        let tasks: Vec<_> = facts.iter().map(|facts| facts.task).collect();
        let config = draft
            .finish(datasets, &tasks, &catalogue)
            .with_context(|| path.display().to_string())?;
        let manifest = Manifest {
            format: Manifest::FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            partial,
            missing,
            problems: scenarios(&config, &facts, &catalogue)?,
            config,
            datasets: facts,
        };
        let study = Self { output, manifest, data, catalogue };
        let plan = Plan::new(&study.manifest, &study.catalogue)?;
        for (index, facts) in study.manifest.datasets.iter().enumerate() {
            study.check(&plan, index).with_context(|| format!("data set `{}`", facts.name))?;
        }
        Ok(study)
    }

    /// Refuses a data set that is too large for its pools, or that cannot be split.
    fn check(&self, plan: &Plan, dataset: usize) -> Result<()> {
        let config = &self.manifest.config;
        let sizes = config.variants.iter().map(|variant| variant.ensemble.members);
        let members = sizes.max().unwrap_or(0);
        let (train, test) = self.manifest.rows(dataset);
        let rows = self.manifest.datasets[dataset].rows.unwrap_or(train + test);
        let outputs = self.manifest.datasets[dataset].classes.unwrap_or(1);
        ensure!(
            members.saturating_mul(rows * outputs) <= CELLS,
            "the predictions of {members} members for {rows} rows are more than the limit of {CELLS} numbers"
        );
        let first = Position { repeat: 0, fold: 0 };
        self.data[dataset].parts(config, plan.seed(dataset), first).map(drop)
    }

    /// Does the work that the cache lacks and writes the results. Returns the folder they are in.
    pub fn run(&self, monitor: &dyn Monitor) -> Result<PathBuf> {
        let start = Instant::now();
        let mut dir = self.output.clone();
        let steps_aside = self.would_replace_more()?;
        if steps_aside {
            dir.push("partial");
            monitor.note(&format!(
                "{} holds a complete study, so this part goes to {}",
                self.output.display(),
                dir.display()
            ));
            hide_from_git(&dir)?;
        }
        let (plan, cache) = (Plan::new(&self.manifest, &self.catalogue)?, self.open_cache()?);
        let resumed = !cache.is_empty();
        let before = Manifest::read(&dir).ok();
        let units_done = self.work(&plan, &cache, None, monitor)?;
        let methods = publish(&plan, &cache, &dir)?;
        // A run that only finds the study finished leaves the time that it took.
        if units_done > 0 || before != Some(Manifest::read(&dir)?) {
            let wall_seconds = Some(start.elapsed().as_secs_f64());
            let threads = Some(rayon::current_num_threads());
            Timings { wall_seconds, threads, resumed, methods }.write(&dir)?;
        }
        if !steps_aside {
            dismiss(&cache)?;
        }
        Ok(dir)
    }

    /// Does one shard's part of the work, for [`join_shards`](super::join_shards) to collect.
    pub fn run_shard(&self, shard: Shard, monitor: &dyn Monitor) -> Result<()> {
        ensure!(
            !self.would_replace_more()?,
            "{} holds a complete study, which a part of it must not replace: name another folder with -o",
            self.output.display()
        );
        let (plan, cache) = (Plan::new(&self.manifest, &self.catalogue)?, self.open_cache()?);
        shard.announce(&cache, &self.manifest)?;
        self.work(&plan, &cache, Some(shard), monitor).map(drop)
    }

    /// Whether this run is partial and the output folder holds a complete study. A manifest that
    /// cannot be read may be someone else's file or a newer study, so it is never replaced.
    fn would_replace_more(&self) -> Result<bool> {
        if !self.output.join(Manifest::FILE).exists() {
            return Ok(false);
        }
        let existing = Manifest::read(&self.output)
            .context("the output folder holds something that this run will not replace; name another with -o")?;
        Ok(self.manifest.partial && !existing.partial)
    }

    fn open_cache(&self) -> Result<Cache> {
        let cache = Cache::of(&self.output);
        hide_from_git(cache.root())?;
        Ok(cache)
    }

    /// Returns how many units there were to do.
    fn work(
        &self,
        plan: &Plan,
        cache: &Cache,
        shard: Option<Shard>,
        monitor: &dyn Monitor,
    ) -> Result<usize> {
        let start = Instant::now();
        let mut units = plan.units();
        if let Some(shard) = shard {
            units = shard.deal(&units);
        }
        let total = units.len();
        let jobs = jobs(plan, cache, units);
        let title = &self.manifest.config.title;
        monitor.note(&format!(
            "{title}: {total} units of work, {} of them in the cache",
            total - jobs.len()
        ));
        let trained = work(plan, &self.data, cache, &jobs, monitor)?;
        monitor.note(&format!(
            "{title}: trained {trained} pools, done in {}",
            FormattedDuration(start.elapsed())
        ));
        Ok(jobs.len())
    }
}

fn scenarios(
    config: &Config,
    facts: &[DatasetFacts],
    catalogue: &Catalogue,
) -> Result<Vec<Scenario>> {
    let mut scenarios = Vec::new();
    for (position, variant) in config.variants.iter().enumerate() {
        let pipeline = variant.pipeline(catalogue)?;
        for (index, (dataset, facts)) in config.datasets.iter().zip(facts).enumerate() {
            let rows = facts.rows.unwrap_or(0);
            let training_rows = match dataset.source {
                Source::Generated { train, .. } => train,
                Source::File { .. } => rows - rows / config.validation.folds,
            };
            scenarios.push(Scenario {
                name: match &variant.name {
                    Some(variant) => format!("{}/{variant}", dataset.name),
                    None => dataset.name.clone(),
                },
                dataset: index,
                variant: position,
                pruning_share: pipeline.pruning_share(facts.task, training_rows),
            });
        }
    }
    Ok(scenarios)
}

/// Makes a folder that git ignores wherever it is.
fn hide_from_git(dir: &Path) -> Result<()> {
    Ok(write_atomically(&dir.join(".gitignore"), "*\n")?)
}
