//! Typed columns that remember where they came from.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ndarray::{Array2, aview1};

use crate::number::{self, Notation};
use crate::text::composed;
use crate::{Column, Error, Labels, Place, Values, listed, quoted};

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
        self.find(name).ok_or_else(|| {
            let names = || self.columns.iter().map(|column| &column.name);
            let hint = secateur_core::hint::nearest(name, names())
                .map(|nearest| format!("did you mean {}?", quoted(nearest)))
                .unwrap_or_else(|| format!("the columns are {}", listed(names())));
            self.error(format!("there is no column {}; {hint}", quoted(name)))
        })
    }

    /// A column as finite numbers, with NaN where a cell is missing.
    pub fn numbers(&self, column: usize) -> Result<Cow<'_, [f64]>, Error> {
        let not_a_number = |row, cell| self.cell_error(row, column, number::complaint(cell));
        let numbers = match &self.columns[column].values {
            Values::Numbers(numbers) => Cow::from(numbers),
            Values::Mixed { row, cell } => return Err(not_a_number(*row, cell)),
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

    /// A column as labels. Numbers lose their spelling (`01` is `1`) unless the column was named
    /// in [`Options::text`](crate::Options::text).
    pub fn labels(&self, column: usize) -> Result<Cow<'_, Labels>, Error> {
        match &self.columns[column].values {
            Values::Text(labels) => Ok(Cow::Borrowed(labels)),
            _ => Ok(Cow::Owned(Labels::from_numbers(&self.numbers(column)?))),
        }
    }

    /// Whether more than half of the filled cells of a column are numbers, even if it was asked
    /// for as text. Never so where the file declares the column as text.
    pub fn is_mostly_numbers(&self, column: usize) -> bool {
        let Values::Text(labels) = &self.columns[column].values else {
            return true;
        };
        !labels.is_declared
            && number::are_mostly_numbers(0, labels.levels(), labels.codes().flatten())
    }

    /// Makes [`Values::Numbers`] of a column, if it holds nothing else.
    pub fn convert_to_numbers(&mut self, column: usize) -> Result<(), Error> {
        self.columns[column].values = Values::Numbers(self.numbers(column)?.into_owned());
        Ok(())
    }

    /// Distinct columns of complete numbers as a matrix with **a row for each column**.
    ///
    /// Each column is freed as soon as it is copied.
    pub fn into_matrix(mut self, columns: &[usize]) -> Result<Array2<f64>, Error> {
        for &column in columns {
            self.complete_numbers(column)?;
        }
        let mut matrix = Array2::zeros((columns.len(), self.rows()));
        // Last to first, since an allocator gives memory back from the end of its heap.
        for (index, &column) in columns.iter().enumerate().rev() {
            matrix.row_mut(index).assign(&aview1(&self.numbers(column)?));
            self.columns[column].values = Values::Numbers(Vec::new());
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

    /// A copy of one column, as a table that knows the same file and lines.
    pub fn column_alone(&self, column: usize) -> Self {
        Self {
            path: self.path.clone(),
            columns: vec![self.columns[column].clone()],
            row_names: None,
            positions: self.positions.clone(),
            notes: Vec::new(),
            ..*self
        }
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
            match &mut column.values {
                Values::Numbers(numbers) => *numbers = rows.iter().map(|&r| numbers[r]).collect(),
                Values::Text(labels) => *labels = labels.select(rows),
                Values::Mixed { .. } => {}
            }
        }
        self.positions = rows.iter().map(|&row| self.positions[row]).collect();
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

/// Finds names as [`Table::find`] does, each in constant time.
pub(crate) struct Names<'a> {
    exact: HashMap<&'a str, usize>,
    /// `None` where several names share the lower-case form.
    recased: HashMap<String, Option<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a String>) -> Self {
        let (mut exact, mut recased) = (HashMap::new(), HashMap::new());
        for (index, name) in names.into_iter().enumerate() {
            exact.entry(name.as_str()).or_insert(index);
            recased
                .entry(name.to_lowercase())
                .and_modify(|only| *only = None)
                .or_insert(Some(index));
        }
        Self { exact, recased }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let name = &*composed(name.trim());
        self.exact.get(name).copied().or_else(|| *self.recased.get(&name.to_lowercase())?)
    }
}
