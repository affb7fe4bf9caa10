//! Reads the table of predictions, and the target from it or from a file of its own.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use secateur_pruning::Task;
use secateur_table::{Column, Options, Reading, Table, Values};

/// Where an ensemble's predictions and their target are.
#[derive(Clone, Debug, Default)]
pub struct PredictionFiles {
    /// The members' predictions.
    pub predictions: PathBuf,
    /// The column of true values.
    pub target: Option<String>,
    /// Another file that holds the target for the same rows.
    pub truth: Option<PathBuf>,
    /// The task. By default it is told from the table.
    pub task: Option<Task>,
    /// Columns that are not members.
    pub drop: Vec<String>,
    /// How to read the files.
    pub reading: Reading,
}

impl PredictionFiles {
    /// The files that are read.
    pub fn paths(&self) -> Vec<&Path> {
        [&self.predictions].into_iter().chain(&self.truth).map(PathBuf::as_path).collect()
    }

    /// A table of the members alone, and one of the target alone, both on the rows that have one.
    pub(super) fn read(&self, notes: &mut Vec<String>) -> Result<(Table, Table)> {
        // In a file of its own an empty row is a missing target, and skipping it would shift the rest.
        let mut options = Options {
            text: Vec::from_iter(self.target.clone()),
            reading: self.reading.clone(),
            keep_empty_rows: self.truth.is_some(),
            ..Options::default()
        };
        let mut table = Table::read_with(&self.predictions, &options)?;
        let is_mixed = |column: &&Column| matches!(column.values, Values::Mixed { .. });
        let mixed: Vec<String> =
            table.columns().iter().filter(is_mixed).map(|column| column.name.clone()).collect();
        if self.task == Some(Task::Classification) && !mixed.is_empty() {
            // Classes such as 1, 2 and `other` are labels, not numbers with mistakes among them.
            options.text.extend(mixed);
            table = Table::read_with(&self.predictions, &options)?;
        }
        notes.extend_from_slice(table.notes());
        let mut left_out =
            self.drop.iter().map(|name| table.index(name)).collect::<Result<Vec<_>, _>>()?;
        left_out.extend((0..table.columns().len()).filter(|&c| table.columns()[c].is_index));

        let mut truth = if let Some(path) = &self.truth {
            let other = Table::read_with(path, &options)?;
            notes.extend_from_slice(other.notes());
            let counts = format!(
                "it has {} rows, but {} has {}",
                other.rows(),
                table.path().display(),
                table.rows()
            );
            ensure!(other.rows() == table.rows(), other.error(counts));
            // A copy of the target would be the best member. A number names no copy, only a position.
            left_out.extend(
                self.target
                    .iter()
                    .filter(|name| name.parse::<usize>().is_err())
                    .filter_map(|name| table.find(name)),
            );
            other.column_alone(self.target_in(&other)?)
        } else {
            let column = self.target_in(&table)?;
            left_out.push(column);
            table.column_alone(column)
        };
        table.keep_columns(&Vec::from_iter(
            (0..table.columns().len()).filter(|column| !left_out.contains(column)),
        ));
        let cells = truth.labels(0)?;
        let rows: Vec<usize> = (0..truth.rows()).filter(|&row| cells.code(row).is_some()).collect();
        ensure!(!rows.is_empty(), truth.column_error(0, "no row has a value for the target"));
        if rows.len() < table.rows() {
            notes.push(format!(
                "left out {} of {} rows, which have no target",
                table.rows() - rows.len(),
                table.rows()
            ));
            table.keep_rows(&rows)?;
            truth.keep_rows(&rows)?;
        }
        Ok((table, truth))
    }

    fn target_in(&self, table: &Table) -> Result<usize> {
        match &self.target {
            Some(name) => Ok(table.index(name)?),
            None if table.columns().len() == 1 => Ok(0),
            None => bail!(table.error("it has several columns; name one with --target")),
        }
    }
}
