//! From the cache to the files of an output folder. Plain runs and shards both end here.

use std::path::Path;

use anyhow::Result;

use super::cache::Cache;
use super::plan::Plan;
use super::stock::{Results, Stock};
use super::store::remove;
use super::{Manifest, MethodTime, Record, comparison, decomposition, optimality};
use crate::config::StudyKind;

/// Writes the manifest and the CSV files into `dir`, and returns the methods' times.
pub fn publish(plan: &Plan, cache: &Cache, dir: &Path) -> Result<Vec<MethodTime>> {
    let stock = Stock::new(plan, cache);
    let mut results = Results::default();
    let study = plan.manifest.config.study;
    match study {
        StudyKind::Comparison => comparison::collect(&stock, &mut results)?,
        StudyKind::Optimality => optimality::collect(&stock, &mut results)?,
        StudyKind::Decomposition => decomposition::collect(&stock, &mut results)?,
    }

    // The manifest goes first and comes last, so it never describes another study's files.
    let replaces_study = remove(&dir.join(Manifest::FILE))?;
    let files = Files { dir, replaces_study };
    files.set(&results.scores, study == StudyKind::Comparison)?;
    files.set(&results.searches, study == StudyKind::Comparison)?;
    files.set(&results.choices, study != StudyKind::Decomposition)?;
    files.set(&results.curves, study != StudyKind::Decomposition)?;
    files.set(&results.overlaps, study == StudyKind::Optimality)?;
    files.set(&results.terms, study == StudyKind::Decomposition)?;
    plan.manifest.write(dir)?;
    Ok(results.times)
}

struct Files<'a> {
    dir: &'a Path,
    replaces_study: bool,
}

impl Files<'_> {
    /// Writes a file that this kind of study has, or removes one that an earlier study left.
    fn set<R: Record>(&self, rows: &[R], belongs: bool) -> Result<()> {
        if belongs {
            R::write(self.dir, rows)?;
        } else if self.replaces_study {
            remove(&self.dir.join(R::FILE))?;
        }
        Ok(())
    }
}
