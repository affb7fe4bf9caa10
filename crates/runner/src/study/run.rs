//! A study from its data to its results.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indicatif::FormattedDuration;

use super::cache::{Cache, Company, Hold, hide_from_git};
use super::data::StudyData;
use super::exchange::{self, Returned};
use super::plan::Plan;
use super::results::{check_folder, write_results};
use super::shards::dismiss;
use super::work::{Workshop, jobs};
use super::{Manifest, Shard, Timings};
use crate::config::StudyKind;
use crate::ledger::Ledger;
use crate::publish::Published;
use crate::{Catalogue, Monitor};

/// A checked config with its data in memory.
pub struct Study {
    /// The folder for the results and the cache.
    pub output: PathBuf,
    pub(super) manifest: Manifest,
    pub(super) data: Vec<StudyData>,
    pub(super) catalogue: Catalogue,
    /// The files that it reads.
    pub(super) inputs: Vec<PathBuf>,
    /// The label and the file of each method whose selections another program makes.
    pub(super) external: Vec<(String, PathBuf)>,
}

impl Study {
    /// Does the work that the cache lacks and writes the results. Returns the folder they are in.
    pub fn run(&self, monitor: &dyn Monitor) -> Result<PathBuf> {
        Ok(self.run_holding(monitor)?.0)
    }

    /// [`run`](Self::run), and then the report, with no other run in between.
    pub fn run_and_report(&self, monitor: &dyn Monitor) -> Result<Published> {
        let (dir, _hold) = self.run_holding(monitor)?;
        crate::publish::study(&dir)
    }

    fn run_holding(&self, monitor: &dyn Monitor) -> Result<(PathBuf, Hold)> {
        let start = Instant::now();
        let (plan, cache) = (Plan::new(&self.manifest, &self.catalogue)?, Cache::of(&self.output));
        let returned = self.returned(&plan)?;
        let hold = cache.hold(Company::Nobody)?;
        let mut dir = self.output.clone();
        let steps_aside = self.would_replace_more(&dir)?;
        if steps_aside {
            dir.push("partial");
            monitor.note(&format!(
                "{} holds a complete study, so this part goes to {}",
                self.output.display(),
                dir.display()
            ));
            ensure!(!self.would_replace_more(&dir)?, "{} holds one too", dir.display());
            if !dir.exists() {
                hide_from_git(&dir)?;
            }
        }
        check_folder(&self.manifest, &dir, &self.inputs)?;
        let resumed = !cache.is_empty();
        let units_done = self.work(&plan, &cache, None, &returned, monitor)?;
        let timings = Timings {
            wall_seconds: Some(start.elapsed().as_secs_f64()),
            threads: Some(rayon::current_num_threads()),
            resumed,
            methods: Vec::new(),
        };
        write_results(&plan, &cache, &dir, timings, units_done > 0)?;
        if !steps_aside {
            dismiss(&cache)?;
        }
        Ok((dir, hold))
    }

    /// Does one shard's part of the work, for [`join_shards`](super::join_shards) to collect.
    pub fn run_shard(&self, shard: Shard, monitor: &dyn Monitor) -> Result<()> {
        let (plan, cache) = (Plan::new(&self.manifest, &self.catalogue)?, Cache::of(&self.output));
        let returned = self.returned(&plan)?;
        let _hold = cache.hold(Company::Shards)?;
        ensure!(
            !self.would_replace_more(&self.output)?,
            "{} holds a complete study, which a part of it must not replace: name another folder with -o",
            self.output.display()
        );
        check_folder(&self.manifest, &self.output, &self.inputs)?;
        shard.announce(&cache, &self.manifest)?;
        self.work(&plan, &cache, Some(shard), &returned, monitor).map(drop)
    }

    /// Writes into `dir` what the pool predicts in every fold, for another program to select from.
    /// Returns the file that lists them. The pools stay in the output folder's cache.
    pub fn export(&self, dir: &Path, monitor: &dyn Monitor) -> Result<PathBuf> {
        ensure!(self.manifest.config.study == StudyKind::Comparison, "only a comparison exports");
        let (plan, cache) = (Plan::new(&self.manifest, &self.catalogue)?, Cache::of(&self.output));
        let _hold = cache.hold(Company::Nobody)?;
        let ledger = Ledger::open(dir, ".export-files");
        ledger.check_unlisted(exchange::INDEX)?;
        let start = Instant::now();
        let workshop = Workshop::new(&plan, &self.data, &cache, monitor);
        workshop.visit(|fold| exchange::export(fold, dir))?;
        self.sign_off(workshop.trained(), start, monitor);
        ledger.replace(&[exchange::index(&plan)?])?;
        Ok(dir.join(exchange::INDEX))
    }

    fn returned(&self, plan: &Plan) -> Result<Returned> {
        let mut returned = Returned::default();
        for (label, path) in &self.external {
            returned.read(label, path, plan).with_context(|| format!("method `{label}`"))?;
        }
        Ok(returned)
    }

    /// Whether this run is partial and `dir` holds a complete study. A manifest that cannot be read
    /// may be someone else's file or a newer study, so it is never replaced.
    fn would_replace_more(&self, dir: &Path) -> Result<bool> {
        if !dir.join(Manifest::FILE).exists() {
            return Ok(false);
        }
        let existing = Manifest::read(dir)
            .context("the output folder holds something that this run will not replace; name another with -o")?;
        Ok(self.manifest.partial && !existing.partial)
    }

    /// Returns how many units there were to do.
    fn work(
        &self,
        plan: &Plan,
        cache: &Cache,
        shard: Option<Shard>,
        returned: &Returned,
        monitor: &dyn Monitor,
    ) -> Result<usize> {
        let start = Instant::now();
        let mut units = plan.units();
        if let Some(shard) = shard {
            units = shard.deal(&units);
        }
        let total = units.len();
        let jobs = jobs(plan, cache, units);
        monitor.note(&format!(
            "{}: {total} units of work, {} of them in the cache",
            self.manifest.config.title,
            total - jobs.len()
        ));
        let workshop = Workshop::new(plan, &self.data, cache, monitor);
        workshop.measure(&jobs, returned)?;
        self.sign_off(workshop.trained(), start, monitor);
        Ok(jobs.len())
    }

    fn sign_off(&self, trained: usize, start: Instant, monitor: &dyn Monitor) {
        let (title, time) = (&self.manifest.config.title, FormattedDuration(start.elapsed()));
        monitor.note(&format!("{title}: trained {trained} pools, done in {time}"));
    }
}
