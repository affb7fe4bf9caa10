//! Whether a study's CSV files are still as the run wrote them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::store::{read_csv, text};
use super::{
    Choice, CurvePoint, Manifest, MeanDiversity, MemberPair, Overlap, Record, Score, Search, Terms,
};
use crate::config::StudyKind;
use crate::ledger::text_checksum;

impl Manifest {
    /// Every CSV file that a study may have.
    pub const CSV_FILES: [&str; 8] = [
        Score::FILE,
        Choice::FILE,
        Search::FILE,
        CurvePoint::FILE,
        MeanDiversity::FILE,
        MemberPair::FILE,
        Overlap::FILE,
        Terms::FILE,
    ];

    /// Those that this study has.
    pub fn csv_files(&self) -> Vec<&'static str> {
        let mut files = match self.config.study {
            StudyKind::Comparison => {
                vec![Score::FILE, Choice::FILE, Search::FILE, CurvePoint::FILE]
            }
            StudyKind::Optimality => vec![Choice::FILE, CurvePoint::FILE, Overlap::FILE],
            StudyKind::Decomposition => vec![Terms::FILE],
        };
        if self.config.compare.diversity {
            files.extend([MeanDiversity::FILE, MemberPair::FILE]);
        }
        files
    }

    /// Refuses CSV files in `dir` that were cut, edited or added to.
    pub fn verify(&self, dir: &Path) -> Result<()> {
        self.csv_files().into_iter().try_for_each(|name| self.verify_file(dir, name))
    }

    pub(super) fn verify_file(&self, dir: &Path, name: &str) -> Result<()> {
        let path = dir.join(name);
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let check = || {
            if self.format == 1 {
                ensure!(bytes.ends_with(b"\n"), "its last line is cut");
                return self.check_rows(name, &read_csv(&path)?);
            }
            let is_intact = self.files.get(name) == Some(&text_checksum(&bytes));
            ensure!(is_intact, "its checksum is not the one in {}", Self::FILE);
            Ok(())
        };
        check().with_context(|| {
            format!(
                "{} was cut or edited, so restore it, or delete it and run the study again \
                 (`secateur compare` tests scores of your own)",
                path.display()
            )
        })
    }

    /// Format 1 has no checksums, but a row that is lost or added shows in the counts.
    fn check_rows(&self, file: &str, rows: &[RowKey]) -> Result<()> {
        let mut counts = BTreeMap::from_iter(self.problems.iter().map(|p| (&p.name, 0)));
        let methods = &self.config.compare.methods;
        let mut seen = BTreeSet::new();
        for row @ RowKey { dataset, method, .. } in rows {
            *counts.get_mut(dataset).with_context(|| format!("the study has no `{dataset}`"))? += 1;
            let is_known = file == Choice::FILE || methods.iter().any(|own| own.label == *method);
            ensure!(is_known, "the study has no method `{method}`");
            ensure!(seen.insert(row), "a row of `{dataset}` is repeated");
        }
        for scenario in &self.problems {
            let folds =
                self.folds(scenario.dataset) * self.config.datasets[scenario.dataset].repeats;
            let alike = self.problems.iter().filter(|other| other.variant == scenario.variant);
            let found = counts[&scenario.name];
            let expected = match file {
                Score::FILE => folds * methods.len(),
                Choice::FILE => folds,
                Search::FILE => found,
                _ => alike.map(|other| counts[&other.name]).max().unwrap_or(0),
            };
            ensure!(found == expected, "it has {found} of {expected} rows of `{}`", scenario.name);
        }
        Ok(())
    }
}

/// What tells a row of any of the files from the others.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct RowKey {
    #[serde(with = "text")]
    dataset: String,
    #[serde(default, with = "text")]
    method: String,
    repeat: Option<usize>,
    fold: Option<usize>,
    size: Option<usize>,
}
