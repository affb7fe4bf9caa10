//! Typed columns that remember where they came from.

use std::borrow::Cow;

use std::path::{Path, PathBuf};

use ndarray::{Array2, aview1};
use secateur_core::pick;

use crate::names::Names;
use crate::number::{self, Notation};
use crate::time::{self, Times};
use crate::{Column, Error, Labels, Place, Reading, TimeKind, Values, no_column};

const CELLS_FREED_AT_ONCE: usize = 1 << 22;

/// Typed columns of equal length, with the file and the line that each row came from.
///
/// Columns are addressed by their index in [`columns`](Self::columns), and rows from 0.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) path: PathBuf,
    pub(crate) columns: Vec<Column>,
    pub(crate) row_names: Option<Column>,
    pub(crate) positions: Vec<usize>,
    pub(crate) place: fn(usize) -> Place,
    pub(crate) notation: Notation,
    pub(crate) reading: Reading,
    pub(crate) notes: Vec<String>,
}

impl Table {
    /// The file that was read.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.positions.len()
    }

    /// The columns in the file's order, without the [`row_names`](Self::row_names).
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The unnamed first column in which R and pandas write row names or numbers.
    pub fn row_names(&self) -> Option<&Column> {
        self.row_names.as_ref()
    }

    /// What the reader passed over or assumed, for the user to see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Whether no column has a value in a row.
    pub fn is_empty_row(&self, row: usize) -> bool {
        self.columns.iter().all(|column| column.values.is_missing(row))
    }

    /// Where a row is in the file.
    pub fn place(&self, row: usize) -> Place {
        (self.place)(self.positions[row])
    }

    /// The column of this name or, failing that, the only one that differs from it by case.
    pub fn find(&self, name: &str) -> Option<usize> {
        let names = || self.columns.iter().map(|column| &column.name);
        names().position(|known| known == name).or_else(|| Names::new(names()).find(name))
    }

    /// As [`find`](Self::find), with an error that suggests the nearest name.
    pub fn index(&self, name: &str) -> Result<usize, Error> {
        let names = self.columns.iter().map(|column| &column.name);
        self.find(name).ok_or_else(|| self.error(no_column(name, names)))
    }

    /// A column as finite numbers, with NaN where a cell is missing. Durations are seconds, and
    /// dates are an error.
    pub fn numbers(&self, column: usize) -> Result<Cow<'_, [f64]>, Error> {
        let not_a_number = |row, cell| self.cell_error(row, column, number::complaint(cell));
        let numbers = match &self.columns[column].values {
            Values::Numbers(numbers) | Values::Times(TimeKind::Duration, numbers) => {
                Cow::from(numbers)
            }
            Values::Times(TimeKind::Date, _) => {
                return Err(self.column_error(column, "it holds dates, where numbers are needed"));
            }
            Values::Mixed { row, problem } => return Err(self.cell_error(*row, column, problem)),
            Values::Text(labels) if are_clocks(labels) => self.times(column)?.1,
            Values::Text(labels) => {
                let levels = labels.levels();
                let parsed: Vec<_> = levels.iter().map(|cell| self.notation.parse(cell)).collect();
                let number = |(row, code): (usize, Option<usize>)| match code {
                    Some(code) => parsed[code].ok_or_else(|| not_a_number(row, &levels[code])),
                    None => Ok(f64::NAN),
                };
                Cow::Owned(labels.codes().enumerate().map(number).collect::<Result<_, _>>()?)
            }
        };
        match numbers.iter().position(|x| x.is_infinite()) {
            Some(row) => Err(self.cell_error(
                row,
                column,
                "the number is infinite; correct it, or leave the cell empty if it is unknown",
            )),
            None => Ok(numbers),
        }
    }

    /// A number within a cell of text, read as the file's numbers are. Where those show no decimal
    /// mark, `80,1` has one reading, and `1,250` is `None`.
    pub fn parse_number(&self, text: &str) -> Option<f64> {
        self.notation.parse_alone(text.trim())
    }

    /// A column as dates or durations, even if it was asked for as text: its seconds, with NaN
    /// where a cell is missing.
    pub fn times(&self, column: usize) -> Result<(TimeKind, Cow<'_, [f64]>), Error> {
        let times = match &self.columns[column].values {
            Values::Times(kind, seconds) => return Ok((*kind, seconds.into())),
            Values::Mixed { row, problem } => Times::Unclear(*row, problem.clone()),
            Values::Text(labels) => Times::of(labels, self.reading.date_order),
            Values::Numbers(_) => Times::No,
        };
        match times {
            Times::All(kind, seconds) => Ok((kind, seconds.into())),
            Times::Unclear(row, problem) => Err(self.cell_error(row, column, problem)),
            Times::No => Err(self.column_error(
                column,
                "it holds no dates or durations; write them as 2024-12-31 or as 36:30:00",
            )),
        }
    }

    /// A column as labels. Numbers lose their spelling (`01` is `1`) unless the column was named
    /// in [`Options::text`](crate::Options::text).
    pub fn labels(&self, column: usize) -> Result<Cow<'_, Labels>, Error> {
        let stored = &self.columns[column];
        if matches!(stored.values, Values::Numbers(_) | Values::Mixed { .. }) {
            self.numbers(column)?;
        }
        Ok(stored.labels().expect("a mixed column has no numbers either"))
    }

    /// Whether most cells of a column, or most distinct ones, are numbers or durations, even if it
    /// was asked for as text. Never so where the file declares the column as text.
    pub fn is_mostly_numbers(&self, column: usize) -> bool {
        match &self.columns[column].values {
            Values::Numbers(_) | Values::Mixed { .. } => true,
            Values::Times(kind, _) => *kind == TimeKind::Duration,
            Values::Text(labels) => {
                let levels = labels.levels().iter().map(String::as_str).zip(labels.counts());
                !labels.is_declared && (number::prevail(&[], levels) || are_clocks(labels))
            }
        }
    }

    /// Makes [`Values::Numbers`] of a column, if it holds nothing else. Times stay times.
    pub fn convert_to_numbers(&mut self, column: usize) -> Result<(), Error> {
        if !matches!(self.columns[column].values, Values::Times(..)) {
            self.columns[column].values = Values::Numbers(self.numbers(column)?.into_owned());
        }
        Ok(())
    }

    /// Distinct columns of complete numbers as a matrix with **a row for each column**.
    ///
    /// Each column is freed as soon as it is copied.
    pub fn into_matrix(mut self, columns: &[usize]) -> Result<Array2<f64>, Error> {
        let mut matrix = Array2::zeros((columns.len(), self.rows()));
        let batch = (CELLS_FREED_AT_ONCE / self.rows().max(1)).max(1);
        for (index, &column) in columns.iter().enumerate() {
            matrix.row_mut(index).assign(&aview1(&self.complete_numbers(column)?));
            self.columns[column].values = Values::Numbers(Vec::new());
            if (index + 1) % batch == 0 {
                release_freed_memory();
            }
        }
        Ok(matrix)
    }

    /// As [`numbers`](Self::numbers), but a missing cell is an error.
    pub fn complete_numbers(&self, column: usize) -> Result<Cow<'_, [f64]>, Error> {
        let numbers = self.numbers(column)?;
        let Some(row) = numbers.iter().position(|x| x.is_nan()) else {
            return Ok(numbers);
        };
        let filled = numbers.iter().filter(|x| !x.is_nan()).count();
        let message = format!(
            "the value is missing; the column has values in {filled} of the {} rows",
            self.rows()
        );
        Err(self.cell_error(row, column, message))
    }

    /// Keeps the given distinct columns, in the given order.
    pub fn keep_columns(&mut self, columns: &[usize]) {
        let mut all: Vec<_> = self.columns.drain(..).map(Some).collect();
        self.columns = columns.iter().filter_map(|&column| all[column].take()).collect();
    }

    /// Keeps the given rows, in the given order. A [`Values::Mixed`] column is an error, since
    /// its cells are not known.
    pub fn keep_rows(&mut self, rows: &[usize]) -> Result<(), Error> {
        let is_mixed = |column: &Column| matches!(column.values, Values::Mixed { .. });
        if let Some(column) = self.columns.iter().position(is_mixed) {
            self.numbers(column)?;
        }
        for column in self.columns.iter_mut().chain(&mut self.row_names) {
            column.exact = column.exact.as_ref().map(|labels| labels.select(rows));
            match &mut column.values {
                Values::Numbers(numbers) | Values::Times(_, numbers) => {
                    *numbers = pick(numbers, rows);
                }
                Values::Text(labels) => *labels = labels.select(rows),
                Values::Mixed { .. } => {}
            }
        }
        self.positions = pick(&self.positions, rows);
        Ok(())
    }

    /// An error about the whole file.
    pub fn error(&self, message: impl ToString) -> Error {
        Error::new(&self.path, message)
    }

    /// An error about one column.
    pub fn column_error(&self, column: usize, message: impl ToString) -> Error {
        self.error(message).in_column(&self.columns[column].name)
    }

    /// An error about one cell, with its file, line and column.
    pub fn cell_error(&self, row: usize, column: usize, message: impl ToString) -> Error {
        self.column_error(column, message).at(self.place(row))
    }
}

/// Glibc keeps freed blocks of a column's size, so that a table and its matrix would add up.
fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is its signature, and it may be called at any time with any argument.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// Whether text is durations such as `01:30:00`.
fn are_clocks(labels: &Labels) -> bool {
    let is_clock = |level: &String| {
        level.contains(':') && matches!(time::parse(level, None), Some((TimeKind::Duration, _)))
    };
    !labels.levels().is_empty() && labels.levels().iter().all(is_clock)
}
