//! A study in parts, for a cluster.
//!
//! A shard leaves a copy of its manifest in the shared cache and then does its units. Whether it is
//! finished is told from the cache, so a shard can be killed, requeued or run twice.

use std::collections::BTreeSet;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use secateur_table::write_hastily;

use super::cache::{Cache, Company};
use super::plan::{Plan, Unit};
use super::results::write_results;
use super::store::to_json;
use super::work::jobs;
use super::{Manifest, Timings};
use crate::Catalogue;
use crate::ledger::remove;

const MAX_SHARDS: usize = 100_000;
/// Whoever submits shards leaves a file of this name among them, so that old results cannot pass for
/// theirs if none starts.
const AWAITED: &str = "awaited";

/// One of several equal parts of a study, written `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    count: usize,
    /// From 1.
    number: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text, "/").ok_or_else(|| {
            format!("write I/N, such as 2/8, with I from 1 to N and N up to {MAX_SHARDS}")
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl Shard {
    fn parse(text: &str, separator: &str) -> Option<Self> {
        let (number, count) = text.split_once(separator)?;
        let (number, count) = (number.parse().ok()?, count.parse().ok()?);
        (count <= MAX_SHARDS && (1..=count).contains(&number)).then_some(Self { count, number })
    }

    /// This shard's units. They are dealt out in order of cost, which evens the shards out.
    pub(super) fn deal(self, units: &[Unit]) -> Vec<Unit> {
        units.iter().skip(self.number - 1).step_by(self.count).cloned().collect()
    }

    /// Records that this shard works on the study that `manifest` describes.
    pub(super) fn announce(self, cache: &Cache, manifest: &Manifest) -> Result<()> {
        Ok(write_hastily(&self.path(cache), to_json(manifest)?)?)
    }

    fn path(self, cache: &Cache) -> PathBuf {
        cache.shards().join(format!("{}-of-{}.json", self.number, self.count))
    }
}

/// The shards that have started since the results were last written, in order.
fn announced(cache: &Cache) -> Result<Vec<Shard>> {
    let folder = cache.shards();
    let mut shards = Vec::new();
    if folder.is_dir() {
        for entry in
            fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))?
        {
            let name = entry?.file_name();
            let stem = name.to_str().and_then(|name| name.strip_suffix(".json"));
            shards.extend(stem.and_then(|stem| Shard::parse(stem, "-of-")));
        }
    }
    shards.sort_unstable();
    Ok(shards)
}

/// Forgets the shards, so that they are not joined over newer results.
pub(super) fn dismiss(cache: &Cache) -> Result<()> {
    announced(cache)?.into_iter().try_for_each(|shard| remove(&shard.path(cache)))?;
    remove(&cache.shards().join(AWAITED))
}

/// Writes the results of the shards that ran into `dir`. If none did, nothing happens.
pub fn join_shards(dir: &Path, catalogue: &Catalogue) -> Result<()> {
    let cache = Cache::of(dir);
    let shards = announced(&cache)?;
    let Some((&last, others)) = shards.split_last() else {
        let awaited = cache.shards().join(AWAITED);
        ensure!(
            !awaited.exists(),
            "shards were submitted for {}, and none has started: see the logs in {}. To report the \
             earlier results, delete {}",
            dir.display(),
            cache.root().join("logs").display(),
            awaited.display()
        );
        return Ok(());
    };
    let manifest = Manifest::read_file(&last.path(&cache))?;
    for shard in others {
        if let Some(setting) = difference(&Manifest::read_file(&shard.path(&cache))?, &manifest)? {
            bail!(
                "shards {shard} and {last} in {} come from different settings: they differ in `{setting}`. \
                 Run the outdated shards again, or delete their files in {}",
                dir.display(),
                cache.shards().display()
            );
        }
    }

    let plan = Plan::new(&manifest, catalogue)?;
    let units = plan.units();
    let left =
        BTreeSet::from_iter(jobs(&plan, &cache, units.clone()).into_iter().map(|job| job.unit));
    let missing: Vec<_> = (1..=last.count)
        .map(|number| Shard { number, ..last })
        .filter(|shard| shard.deal(&units).iter().any(|unit| left.contains(unit)))
        .map(|shard| shard.to_string())
        .collect();
    ensure!(
        missing.is_empty(),
        "shards missing or unfinished in {}: {}. Run each with `secateur run --shard`, then report again",
        dir.display(),
        missing.join(", ")
    );
    let _hold = cache.hold(Company::Nobody)?;
    write_results(&plan, &cache, dir, Timings::default(), true)?;
    dismiss(&cache)
}

/// The first setting in which two manifests differ, such as `config.seed`.
fn difference(a: &Manifest, b: &Manifest) -> Result<Option<String>> {
    if a == b {
        return Ok(None);
    }
    let (a, b) = (serde_json::to_value(a)?, serde_json::to_value(b)?);
    let (mut a, mut b, mut path) = (&a, &b, Vec::new());
    while let Some((key, value)) =
        a.as_object().and_then(|a| a.iter().find(|&(key, value)| *value != b[key]))
    {
        (a, b) = (value, &b[key]);
        path.push(key.as_str());
    }
    Ok((a != b).then(|| path.join(".")))
}
