//! Reads the table of predictions, and the target from it or from a file of its own.

use std::path::{Path, PathBuf};

use anyhow::Result;
use secateur_core::Task;
use secateur_table::{Column, Options, Reading, Table, Values};

use super::PredictionRoles;
use super::sheet::Sheet;

/// Where an ensemble's predictions and their target are.
#[derive(Clone, Debug, Default)]
pub struct PredictionFiles {
    /// The members' predictions.
    pub predictions: PathBuf,
    /// Another file that holds the target.
    pub truth: Option<PathBuf>,
    /// How to read the files.
    pub reading: Reading,
    /// What their columns are.
    pub roles: PredictionRoles,
}

impl PredictionFiles {
    /// The files that are read.
    pub fn paths(&self) -> Vec<&Path> {
        [&self.predictions].into_iter().chain(&self.truth).map(PathBuf::as_path).collect()
    }

    /// The predictions, and the file of the target if it has one.
    pub(super) fn read(
        &self,
        notes: &mut Vec<String>,
    ) -> Result<(Sheet<'static>, Option<Sheet<'static>>)> {
        let PredictionRoles { target, task, classes, id, group, .. } = &self.roles;
        let has_classes = *task == Some(Task::Classification) || classes.is_some();
        let labels = id.iter().chain(group).chain(target.iter().filter(|_| has_classes));
        let mut options = Options {
            text: labels.cloned().collect(),
            target: target.clone(),
            reading: self.reading.clone(),
            // Between two files an empty row is a missing target; skipping it would shift the rest.
            keep_empty_rows: self.truth.is_some(),
            ..Options::default()
        };
        let truth = self.truth.as_ref().map(|path| Table::read_with(path, &options)).transpose()?;
        if let Some(truth) = &truth {
            notes.extend_from_slice(truth.notes());
            // Among the predictions, a number names a member and no copy of the target.
            let is_name = |name: &String| name.parse::<usize>().is_err();
            options.text.retain(is_name);
            options.target = options.target.filter(is_name);
        }
        let mut table = Table::read_with(&self.predictions, &options)?;
        let is_mixed = |column: &&Column| matches!(column.values, Values::Mixed { .. });
        let mixed: Vec<String> =
            table.columns().iter().filter(is_mixed).map(|column| column.name.clone()).collect();
        if has_classes && !mixed.is_empty() {
            // Classes such as 1, 2 and `other` are labels, not numbers with mistakes among them.
            options.text.extend(mixed);
            table = Table::read_with(&self.predictions, &options)?;
        }
        notes.extend_from_slice(table.notes());
        Ok((Sheet::of_table(table), truth.map(Sheet::of_table)))
    }
}
