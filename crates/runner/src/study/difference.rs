//! Where the results of two runs of a study differ.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexMap;

use super::Manifest;
use super::store::read_csv;
use crate::grouped::grouped;

/// A row, by column.
type Cells = BTreeMap<String, String>;
/// A row as it was and as it is.
type Versions = [Option<Cells>; 2];

/// How one run of a study stands to an earlier one.
#[derive(Debug, Default)]
pub struct Agreement {
    /// The rows of the CSV files that were compared.
    pub rows: usize,
    /// Optional data sets that one of the runs lacked.
    pub skipped: Vec<String>,
    /// One entry for each file and data set in which the runs differ.
    pub differences: Vec<Difference>,
}

/// The rows of one data set that differ in one file.
#[derive(Debug)]
pub struct Difference {
    file: &'static str,
    dataset: String,
    rows: usize,
    first: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, dataset, rows, first } = self;
        let more = if *rows > 1 { format!(" (and {} more)", rows - 1) } else { String::new() };
        write!(formatter, "{file}, {dataset}, {first}{more}")
    }
}

impl Agreement {
    /// Compares the study in `now` with the one in `before`, digit for digit.
    ///
    /// If either is partial, only the folds that both have are compared, and no means over folds.
    pub fn between(before: &Path, now: &Path) -> Result<Self> {
        let manifests = [Manifest::read(before)?, Manifest::read(now)?];
        let is_partial = manifests.iter().any(|manifest| manifest.partial);
        let mut agreement = Self::default();
        let [earlier, later] = manifests.map(|manifest| manifest.missing);
        agreement.skipped.extend(earlier.iter().filter(|name| !later.contains(name)).cloned());
        agreement.skipped.extend(later.into_iter().filter(|name| !earlier.contains(name)));
        for file in Manifest::CSV_FILES {
            let mut pairs = paired([before, now].map(|dir| dir.join(file)))?;
            pairs.retain(|(dataset, _), pair| {
                let is_of_a_fold =
                    |row: &Option<Cells>| row.as_ref().is_some_and(|row| row.contains_key("fold"));
                !agreement.skips(dataset) && (!is_partial || pair.iter().all(is_of_a_fold))
            });
            agreement.rows += pairs.len();
            let changes = pairs.into_iter().filter_map(|((dataset, place), pair)| {
                Some((dataset, format!("{place}: {}", change(&pair)?)))
            });
            for (dataset, mut changes) in grouped(changes) {
                let (rows, first) = (changes.len(), changes.swap_remove(0));
                agreement.differences.push(Difference { file, dataset, rows, first });
            }
        }
        Ok(agreement)
    }

    fn skips(&self, scenario: &str) -> bool {
        let mut endings = self.skipped.iter().filter_map(|name| scenario.strip_prefix(name));
        endings.any(|ending| ending.is_empty() || ending.starts_with('/'))
    }
}

/// The rows of two files side by side, by their data set and their place in it.
fn paired(paths: [PathBuf; 2]) -> Result<IndexMap<(String, String), Versions>> {
    let mut pairs = IndexMap::<_, Versions>::new();
    for (side, path) in paths.iter().enumerate().filter(|(_, path)| path.exists()) {
        let named = read_csv::<Cells>(path)?.into_iter();
        let named = named.map(|row| Some(((row.get("dataset")?.clone(), place(&row)), row)));
        let named = Option::<Vec<_>>::from_iter(named)
            .with_context(|| format!("{} has no column `dataset`", path.display()))?;
        // The learners of a mixed pool share a place, and so do a method's pairs of members.
        for ((dataset, place), rows) in grouped(named) {
            for (row, number) in rows.into_iter().zip(1..) {
                let place =
                    if number == 1 { place.clone() } else { format!("{place}, row {number}") };
                pairs.entry((dataset.clone(), place)).or_default()[side] = Some(row);
            }
        }
    }
    Ok(pairs)
}

/// Where a row is among those of its data set.
fn place(row: &Cells) -> String {
    let columns: &[&str] =
        if row.contains_key("fold") { &["method", "repeat", "fold"] } else { &["method", "size"] };
    let cells = columns.iter().filter_map(|&column| Some(format!("{column} {}", row.get(column)?)));
    Vec::from_iter(cells).join(", ")
}

/// The first cell that differs, among the columns that both runs have.
fn change(pair: &Versions) -> Option<String> {
    match pair {
        [Some(before), Some(now)] => before.iter().find_map(|(column, before)| {
            let now = now.get(column).filter(|&now| now != before)?;
            Some(format!("{column} was `{before}` and is `{now}`"))
        }),
        [Some(_), None] => Some("the row is gone".into()),
        [None, _] => Some("the row is new".into()),
    }
}
