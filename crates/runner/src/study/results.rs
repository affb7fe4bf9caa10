//! From the cache to the files of an output folder. Plain runs and shards both end here.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use secateur_report::File;

use super::cache::Cache;
use super::plan::Plan;
use super::stock::{Results, Stock};
use super::store::{to_csv, to_json};
use super::{Manifest, Record, Timings, comparison, decomposition, optimality};
use crate::config::StudyKind;
use crate::ledger::{Ledger, text_checksum};

/// Writes the manifest, the CSV files and the timings into `dir`.
///
/// Unless the run `has_worked`, an unchanged study keeps the time that it took.
pub fn write_results(
    plan: &Plan,
    cache: &Cache,
    dir: &Path,
    run: Timings,
    has_worked: bool,
) -> Result<()> {
    let stock = Stock { plan, cache };
    let mut results = Results::default();
    match plan.manifest.config.study {
        StudyKind::Comparison => comparison::collect(&stock, &mut results)?,
        StudyKind::Optimality => optimality::collect(&stock, &mut results)?,
        StudyKind::Decomposition => decomposition::collect(&stock, &mut results)?,
    }
    let mut files = vec![
        file(&results.scores)?,
        file(&results.searches)?,
        file(&results.choices)?,
        file(&results.curves)?,
        file(&results.diversities)?,
        file(&results.pairs)?,
        file(&results.overlaps)?,
        file(&results.terms)?,
    ];
    files.retain(|file| plan.manifest.csv_files().contains(&file.path.as_str()));
    let entry = |file: &File| (file.path.clone(), text_checksum(file.contents.as_bytes()));
    let manifest = Manifest { files: files.iter().map(entry).collect(), ..plan.manifest.clone() };

    let is_same = !has_worked && Manifest::read(dir).is_ok_and(|before| before == manifest);
    let timings = match Timings::read(dir) {
        Some(before) if is_same => before,
        _ => Timings { methods: results.times, ..run },
    };
    // The manifest goes first: if the run is killed now, its checksums expose the old files.
    files.insert(0, File { path: Manifest::FILE.into(), contents: to_json(&manifest)? });
    files.push(File { path: Timings::FILE.into(), contents: to_json(&timings)? });
    ledger(dir).replace(&files)
}

/// Refuses a folder in which the results would replace one of the study's `inputs`, or any file
/// that no study wrote.
pub fn check_folder(manifest: &Manifest, dir: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let inputs = Vec::from_iter(inputs.iter().filter_map(|path| fs::canonicalize(path).ok()));
    let ledger = ledger(dir);
    for name in Manifest::CSV_FILES.into_iter().chain([Timings::FILE]) {
        let is_written = name == Timings::FILE || manifest.csv_files().contains(&name);
        let path = dir.join(name);
        ensure!(
            !(is_written || ledger.lists(name))
                || !fs::canonicalize(&path).is_ok_and(|path| inputs.contains(&path)),
            "{} is an input, and the results would replace it: use another folder",
            path.display()
        );
        if is_written {
            ledger.check_unlisted(name)?;
        }
    }
    Ok(())
}

fn file<R: Record>(rows: &[R]) -> Result<File> {
    Ok(File { path: R::FILE.into(), contents: to_csv(rows)? })
}

/// The files that a run listed, and those that a manifest vouches for, since a copy has no cache.
fn ledger(dir: &Path) -> Ledger {
    let mut ledger = Ledger::open(dir, &format!("{}/results", Cache::FOLDER));
    if let Ok(manifest) = Manifest::read(dir) {
        ledger.adopt(Manifest::FILE);
        Timings::read(dir).inspect(|_| ledger.adopt(Timings::FILE));
        for name in manifest.csv_files() {
            match manifest.files.get(name) {
                Some(checksum) => ledger.list(name, checksum),
                None if manifest.verify_file(dir, name).is_ok() => ledger.adopt(name),
                None => {}
            }
        }
    }
    ledger
}
