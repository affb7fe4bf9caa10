//! Reads the table of predictions, and the target from it or from a file of its own.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use secateur_pruning::Task;
use secateur_table::{Column, Labels, Options, Place, Table, Values};

use crate::dataset::task_parser;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The members' predictions: CSV, TSV, xlsx, Parquet, ARFF or npy
    predictions: PathBuf,
    /// The column of true values; an npy file's columns are 0, 1, ...
    #[arg(long, value_name = "COLUMN", required_unless_present = "truth")]
    target: Option<String>,
    /// Another file that holds the target for the same rows; if it has several columns, --target
    /// names one
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// The task [default: told from the table]
    #[arg(long, value_parser = task_parser())]
    pub task: Option<Task>,
    /// Columns that are not members
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    drop: Vec<String>,
}

impl Args {
    pub fn files(&self) -> Vec<&Path> {
        [&self.predictions]
            .into_iter()
            .chain(&self.truth)
            .map(PathBuf::as_path)
            .collect()
    }

    /// A table of the members alone, and the target, both on the rows that have one.
    pub fn read(&self, notes: &mut Vec<String>) -> Result<(Table, Truth)> {
        // In a file of its own an empty row is a missing target, and skipping it would shift the rest.
        let mut options = Options {
            text: Vec::from_iter(self.target.clone()),
            keep_empty_rows: self.truth.is_some(),
            ..Options::default()
        };
        let mut table = Table::read_with(&self.predictions, &options)?;
        let is_mixed = |column: &&Column| matches!(column.values, Values::Mixed { .. });
        let mixed: Vec<String> = table
            .columns()
            .iter()
            .filter(is_mixed)
            .map(|column| column.name.clone())
            .collect();
        if self.task == Some(Task::Classification) && !mixed.is_empty() {
            // Classes such as 1, 2 and `other` are labels, not numbers with mistakes among them.
            options.text.extend(mixed);
            table = Table::read_with(&self.predictions, &options)?;
        }
        notes.extend_from_slice(table.notes());
        let mut left_out = self
            .drop
            .iter()
            .map(|name| table.index(name))
            .collect::<Result<Vec<_>, _>>()?;

        let (truth, rows) = if let Some(path) = &self.truth {
            let other = Table::read_with(path, &options)?;
            notes.extend_from_slice(other.notes());
            let counts = format!(
                "it has {} rows, but {} has {}",
                other.rows(),
                table.path().display(),
                table.rows()
            );
            ensure!(other.rows() == table.rows(), other.error(counts));
            // A copy of the target among the members would be the best of them.
            left_out.extend(
                self.target
                    .iter()
                    .filter(|name| name.parse::<usize>().is_err())
                    .filter_map(|name| table.find(name)),
            );
            Truth::of(&other, self.target_in(&other)?)?
        } else {
            let column = self.target_in(&table)?;
            left_out.push(column);
            Truth::of(&table, column)?
        };
        table.keep_columns(&Vec::from_iter(
            (0..table.columns().len()).filter(|column| !left_out.contains(column)),
        ));
        if rows.len() < table.rows() {
            notes.push(format!(
                "left out {} of {} rows, which have no target",
                table.rows() - rows.len(),
                table.rows()
            ));
            table.keep_rows(&rows)?;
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

/// The target, read both ways since the task is not yet known.
pub struct Truth {
    pub labels: Labels,
    pub is_mostly_numbers: bool,
    numbers: Result<Vec<f64>, String>,
    pub origin: Origin,
}

impl Truth {
    /// The filled cells of a column, and the rows that they are in.
    fn of(table: &Table, column: usize) -> Result<(Self, Vec<usize>)> {
        let cells = table.labels(column)?;
        let rows: Vec<usize> = (0..table.rows())
            .filter(|&row| cells.code(row).is_some())
            .collect();
        ensure!(
            !rows.is_empty(),
            table.column_error(column, "no row has a value for the target")
        );
        let numbers = table
            .numbers(column)
            .map(|all| rows.iter().map(|&row| all[row]).collect());
        let truth = Self {
            labels: cells.select(&rows),
            is_mostly_numbers: table.is_mostly_numbers(column),
            numbers: numbers.map_err(|error| error.to_string()),
            origin: Origin::of(table, rows.iter().copied()),
        };
        Ok((truth, rows))
    }

    pub fn numbers(&self) -> Result<&[f64]> {
        self.numbers
            .as_deref()
            .map_err(|message| anyhow!("{message}"))
    }
}

/// Where some rows came from, for messages once their table is gone.
pub struct Origin {
    pub path: PathBuf,
    places: Vec<Place>,
}

impl Origin {
    pub fn of(table: &Table, rows: impl Iterator<Item = usize>) -> Self {
        Self {
            path: table.path().into(),
            places: rows.map(|row| table.place(row)).collect(),
        }
    }

    pub fn error(&self, row: usize, message: String) -> anyhow::Error {
        anyhow!("{}, {}: {message}", self.path.display(), self.places[row])
    }
}
