//! Where the results of two runs of a study differ.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use indexmap::IndexMap;

use super::Manifest;
use super::store::read_csv;

type Row = BTreeMap<String, String>;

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
            let mut pairs: IndexMap<(String, String), [Option<Row>; 2]> = IndexMap::new();
            for (side, path) in [before, now].map(|dir| dir.join(file)).iter().enumerate() {
                for row in if path.exists() { read_csv::<Row>(path)? } else { Vec::new() } {
                    let dataset = row
                        .get("dataset")
                        .with_context(|| format!("{} has no column `dataset`", path.display()))?;
                    let place = (dataset.clone(), place(&row));
                    pairs.entry(place).or_default()[side] = Some(row);
                }
            }
            pairs.retain(|(dataset, _), pair| {
                let is_of_a_fold =
                    |row: &Option<Row>| row.as_ref().is_some_and(|row| row.contains_key("fold"));
                let is_skipped = |name: &String| {
                    dataset
                        .strip_prefix(name)
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                };
                !agreement.skipped.iter().any(is_skipped)
                    && (!is_partial || pair.iter().all(is_of_a_fold))
            });
            agreement.rows += pairs.len();
            for ((dataset, place), pair) in pairs {
                if let Some(change) = change(&pair) {
                    agreement.add(file, dataset, format!("{place}: {change}"));
                }
            }
        }
        Ok(agreement)
    }

    fn add(&mut self, file: &'static str, dataset: String, first: String) {
        match self
            .differences
            .iter_mut()
            .find(|known| known.file == file && known.dataset == dataset)
        {
            Some(known) => known.rows += 1,
            None => self.differences.push(Difference { file, dataset, rows: 1, first }),
        }
    }
}

/// What tells a row from the others of its data set.
fn place(row: &Row) -> String {
    let columns: &[&str] =
        if row.contains_key("fold") { &["method", "repeat", "fold"] } else { &["method", "size"] };
    let cells = columns.iter().filter_map(|&column| Some(format!("{column} {}", row.get(column)?)));
    Vec::from_iter(cells).join(", ")
}

/// The first cell that differs, among the columns that both runs have.
fn change(pair: &[Option<Row>; 2]) -> Option<String> {
    match pair {
        [Some(before), Some(now)] => before.iter().find_map(|(column, before)| {
            let now = now.get(column).filter(|&now| now != before)?;
            Some(format!("{column} was `{before}` and is `{now}`"))
        }),
        [Some(_), None] => Some("the row is gone".into()),
        [None, _] => Some("the row is new".into()),
    }
}
