//! Columns that are in memory already, such as those of a Python frame.

use super::Source;
use super::cells::{Cell, Cells};
use super::columnar::Columnar;
use super::mode::Declared;
use crate::{Error, Options, Table, TimeKind, quoted};

/// The cells of a column for [`Table::from_columns`]. `None` is missing.
#[derive(Clone, Debug)]
pub enum Data {
    /// Floats; NaN is missing.
    Numbers(Vec<f64>),
    /// Whole numbers, which stay exact as labels.
    Whole(Vec<Option<i128>>),
    /// Truth values, which become the levels `False` and `True`.
    Truths(Vec<Option<bool>>),
    /// Strings, which become times if they spell times, and otherwise levels.
    Text(Vec<Option<String>>),
    /// Categories.
    Levels {
        /// The names of the categories.
        levels: Vec<String>,
        /// The index in `levels` of each row.
        codes: Vec<Option<usize>>,
    },
    /// Dates or durations, as counts of a unit.
    Times {
        /// Whether they count from the start of 1970.
        kind: TimeKind,
        /// The unit, in nanoseconds.
        unit: i64,
        /// The count of each row.
        counts: Vec<Option<i64>>,
    },
}

impl Table {
    /// Copies named columns of equal length, which give the table that their Parquet file would.
    /// Errors call it `name`.
    ///
    /// ```
    /// use secateur_table::{Data, Options, Table};
    ///
    /// let columns = [
    ///     ("size".into(), Data::Numbers(vec![1.5, f64::NAN])),
    ///     ("city".into(), Data::Text(vec![Some("Lyon".into()), None])),
    /// ];
    /// let table = Table::from_columns("houses", &columns, &Options::default())?;
    /// assert_eq!(table.labels(1)?.get(0), Some("Lyon"));
    /// # Ok::<(), secateur_table::Error>(())
    /// ```
    pub fn from_columns(
        name: &str,
        columns: &[(String, Data)],
        options: &Options,
    ) -> Result<Self, Error> {
        let source = Source::in_memory(name.as_ref(), Vec::new());
        let rows = columns.first().map_or(0, |(_, data)| data.shape().0);
        if let Some((name, data)) = columns.iter().find(|(_, data)| data.shape().0 != rows) {
            let (first, count) = (quoted(&columns[0].0), data.shape().0);
            return Err(source
                .error(format!("it has {count} rows, but {first} has {rows}"))
                .in_column(name));
        }
        let columnar = Columnar {
            fields: columns
                .iter()
                .map(|(name, data)| (name.clone(), Some(data.shape().1)))
                .collect(),
            index: Vec::new(),
            rows,
            is_file: false,
            copy: Box::new(|field, _, cells| {
                columns[field].1.copy(cells);
                Ok(())
            }),
        };
        columnar.read(&source, options)
    }
}

impl Data {
    fn shape(&self) -> (usize, Declared) {
        match self {
            Self::Numbers(cells) => (cells.len(), Declared::Numbers),
            Self::Whole(cells) => (cells.len(), Declared::Numbers),
            Self::Truths(cells) => (cells.len(), Declared::Levels),
            Self::Text(cells) => (cells.len(), Declared::Strings),
            Self::Levels { codes, .. } => (codes.len(), Declared::Levels),
            Self::Times { kind, counts, .. } => (counts.len(), Declared::Times(*kind)),
        }
    }

    fn copy(&self, cells: &mut Cells) {
        fn each<'a, T>(
            cells: &mut Cells,
            items: &'a [Option<T>],
            cell: impl Fn(&'a T) -> Cell<'a>,
        ) {
            for (row, item) in items.iter().enumerate() {
                cells.set_cell(row, item.as_ref().map_or(Cell::Missing, &cell));
            }
        }
        match self {
            Self::Numbers(numbers) => cells.set_numbers(0, numbers.iter().copied()),
            Self::Whole(items) => each(cells, items, |&whole| Cell::Whole(whole)),
            Self::Truths(items) => each(cells, items, |&truth| Cell::truth(truth)),
            Self::Text(items) => each(cells, items, |text| Cell::Text(text.into())),
            Self::Levels { levels, codes } => each(cells, codes, |&code| match levels.get(code) {
                Some(level) => Cell::Text(level.into()),
                None => Cell::Faulty("the code is past the last level"),
            }),
            Self::Times { kind, unit, counts } => {
                each(cells, counts, |&count| Cell::time(*kind, count, *unit))
            }
        }
    }
}
