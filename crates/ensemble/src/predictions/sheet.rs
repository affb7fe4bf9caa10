//! One view of columns, whether they come from a file or lie in the caller's memory.

use anyhow::{Result, bail, ensure};
use ndarray::{Array1, Array2, ArrayView1, ArrayView3, CowArray, Ix1, Ix2, aview1};
use secateur_core::pick;
use secateur_table::{Column, Table, Values, no_column, quoted};

use super::clues::{count_up, is_fraction};
use super::coded::Coded;
use super::origin::Origin;
use super::{Arrays, Block, Cells};

/// Stands for a column where the names of the rows are meant.
pub(crate) const ROW_NAMES: usize = usize::MAX;

const NO_COLUMNS: &str = "members x rows x classes have no columns to name";

/// Named columns on some of their rows.
pub(crate) struct Sheet<'a> {
    store: Store<'a>,
    pub names: Vec<String>,
    pub origin: Origin,
    rows: usize,
}

enum Store<'a> {
    File(Box<Table>),
    Memory(Arrays<'a>),
}

impl<'a> Sheet<'a> {
    pub fn of_table(table: Table) -> Self {
        let places = (0..table.rows()).map(|row| table.place(row)).collect();
        Self {
            names: table.columns().iter().map(|column| column.name.clone()).collect(),
            origin: Origin { source: table.path().display().to_string(), kept: None, places },
            rows: table.rows(),
            store: Store::File(Box::new(table)),
        }
    }

    /// Messages call the arrays `source`.
    pub fn of_arrays(source: &str, mut arrays: Arrays<'a>) -> Result<Self> {
        let (width, rows) = arrays.shape();
        let names = arrays.names.take();
        let names = names.unwrap_or_else(|| (0..width).map(|column| column.to_string()).collect());
        ensure!(names.len() == width, "{source}: {} names for {width} columns", names.len());
        if let Block::Columns(columns) = &arrays.block
            && let Some(column) = columns.iter().position(|cells| cells.rows() != rows)
        {
            let (name, first, count) = (quoted(&names[column]), quoted(&names[0]), columns[column]);
            bail!("{source}: {name} has {} rows, but {first} has {rows}", count.rows());
        }
        let is_indexed = arrays.index.is_none_or(|index| index.rows() == rows);
        ensure!(is_indexed, "{source}: the index does not have one name a row");
        let origin = Origin { source: source.into(), ..Origin::default() };
        Ok(Self { store: Store::Memory(arrays), names, origin, rows })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn width(&self) -> usize {
        self.names.len()
    }

    pub fn table(&self) -> Option<&Table> {
        match &self.store {
            Store::File(table) => Some(table),
            Store::Memory(_) => None,
        }
    }

    /// The probabilities, if these are members x rows x classes and have no columns.
    pub fn cube(&self) -> Option<ArrayView3<'a, f64>> {
        match self.store {
            Store::Memory(Arrays { block: Block::Probabilities(cube), .. }) => Some(cube),
            _ => None,
        }
    }

    /// Whether the names are mere positions, as an array's are.
    pub fn is_numbered(&self) -> bool {
        let is_number = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        self.names.first().is_some_and(|first| first == "0" || first == "0:0")
            && self.names.iter().all(|name| name.split(':').all(is_number))
            && (self.names[0] != "0"
                || self.names[self.width() - 1].parse() == Ok(self.width() - 1))
    }

    /// The number of columns that the same array has in a file.
    pub fn numbered_width(&self) -> usize {
        self.width() * self.cube().map_or(1, |cube| cube.dim().2)
    }

    pub fn has_row_names(&self) -> bool {
        match &self.store {
            Store::File(table) => table.row_names().is_some(),
            Store::Memory(arrays) => arrays.index.is_some(),
        }
    }

    /// Whether the file itself says that a column names the rows.
    pub fn is_index(&self, column: usize) -> bool {
        self.table().is_some_and(|table| table.columns()[column].is_index)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        match &self.store {
            Store::File(table) => table.find(name),
            Store::Memory(_) if self.cube().is_some() => None,
            Store::Memory(_) => self.names.iter().position(|known| known == name),
        }
    }

    /// As [`find`](Self::find), with an error that suggests the nearest name.
    pub fn index(&self, name: &str) -> Result<usize> {
        ensure!(self.cube().is_none(), self.error(NO_COLUMNS));
        self.find(name).ok_or_else(|| self.error(no_column(name, self.names.iter())))
    }

    /// Keeps these of the present rows, in this order.
    pub fn keep_rows(&mut self, rows: &[usize]) {
        if !rows.iter().copied().eq(0..self.rows) {
            self.origin.kept = Some(rows.iter().map(|&row| self.origin.position(row)).collect());
            self.rows = rows.len();
        }
    }

    /// Whether a row of a file has no values.
    pub fn is_empty_row(&self, row: usize) -> bool {
        self.table().is_some_and(|table| table.is_empty_row(self.origin.position(row)))
    }

    /// Whether a column is meant as numbers, even if it was read as text or has a faulty cell.
    pub fn is_numeric(&self, column: usize) -> bool {
        match &self.store {
            Store::File(table) if column != ROW_NAMES => table.is_mostly_numbers(column),
            _ => self.stored_numbers(column).is_some(),
        }
    }

    /// The numbers of a column that holds nothing else, on every row of the source.
    fn stored_numbers(&self, column: usize) -> Option<ArrayView1<'_, f64>> {
        match &self.store {
            Store::File(table) => {
                match &table.columns().get(column).or(table.row_names())?.values {
                    Values::Numbers(numbers) => Some(aview1(numbers)),
                    _ => None,
                }
            }
            Store::Memory(arrays) => match arrays.cells(column)? {
                Cells::Numbers(numbers) => Some(numbers.reborrow()),
                Cells::Labels(..) => None,
            },
        }
    }

    /// A column's numbers on some rows, if it holds nothing else.
    pub fn numbers_on(
        &self,
        column: usize,
        rows: impl IntoIterator<Item = usize>,
    ) -> Option<impl Iterator<Item = f64>> {
        let numbers = self.stored_numbers(column)?;
        Some(rows.into_iter().map(move |row| numbers[self.origin.position(row)]))
    }

    /// Whether a column may hold a value twice. It does not if its numbers only rise.
    pub fn may_repeat(&self, column: usize) -> bool {
        !self.stored_numbers(column).is_some_and(|all| all.iter().is_sorted_by(|a, b| a < b))
    }

    /// Whether a column's numbers count the rows of the source.
    pub fn counts_rows(&self, column: usize) -> bool {
        self.stored_numbers(column).is_some_and(count_up)
    }

    /// Whether any of these columns has a number that is not whole.
    pub fn has_fractions(&self, columns: &[usize]) -> bool {
        // A block of rows at a time stays in the cache in any memory order, and ends early.
        (0..self.rows).step_by(256).any(|start| {
            let rows = start..self.rows.min(start + 256);
            let mut cells = columns.iter().filter_map(|&c| self.numbers_on(c, rows.clone()));
            cells.any(|mut numbers| numbers.any(is_fraction))
        })
    }

    /// A column as numbers, with NaN where a cell is missing.
    pub fn numbers(&self, column: usize) -> Result<CowArray<'_, f64, Ix1>> {
        let all: CowArray<f64, Ix1> = match (self.stored_numbers(column), &self.store) {
            (Some(numbers), _) => numbers.into(),
            (None, Store::File(table)) if column != ROW_NAMES => {
                Array1::from(table.numbers(column)?.into_owned()).into()
            }
            (None, _) => return Ok(self.parsed(column)?.into()),
        };
        Ok(match &self.origin.kept {
            Some(kept) => Array1::from_iter(kept.iter().map(|&row| all[row])).into(),
            None => all,
        })
    }

    fn parsed(&self, column: usize) -> Result<Array1<f64>> {
        let Coded { levels, codes } = self.labels(column)?;
        let number = |(row, &code): (usize, &usize)| match levels.get(code) {
            None => Ok(f64::NAN),
            Some(level) => level.parse().map_err(|_| {
                self.cell_error(
                    row,
                    column,
                    format!("expected real numbers, not {}", quoted(level)),
                )
            }),
        };
        codes.iter().enumerate().map(number).collect()
    }

    /// A column as labels.
    pub fn labels(&self, column: usize) -> Result<Coded> {
        let rows = (0..self.rows).map(|row| self.origin.position(row));
        // Longer numbers than a float holds are kept as labels too.
        let are_short = self.stored_numbers(column).is_some_and(|all| all.iter().all(is_short));
        let labels = match &self.store {
            Store::File(_) if are_short => None,
            Store::File(table) if column == ROW_NAMES => {
                let names = table.row_names().and_then(Column::labels);
                Some(names.ok_or_else(|| self.error("the row names cannot be read"))?)
            }
            Store::File(table) => Some(table.labels(column)?),
            Store::Memory(arrays) => match arrays.cells(column) {
                Some(Cells::Labels(levels, codes)) => {
                    return Ok(Coded::used(levels, rows.map(|row| codes[row] as usize)));
                }
                Some(Cells::Numbers(_)) => None,
                None => bail!(self.error(NO_COLUMNS)),
            },
        };
        Ok(match labels {
            Some(labels) => Coded::of_labels(&labels, rows),
            None => Coded::of_numbers(self.numbers(column)?.view()),
        })
    }

    /// A column as labels, of which none may be missing.
    pub fn complete_labels(&self, column: usize) -> Result<Coded> {
        let labels = self.labels(column)?;
        match labels.first_missing() {
            Some(row) => Err(self.missing(row, column)),
            None => Ok(labels),
        }
    }

    /// Distinct columns as a matrix with a row for each. It is no copy if it is the whole array.
    pub fn into_matrix(self, columns: &[usize]) -> Result<CowArray<'a, f64, Ix2>> {
        let is_whole = self.origin.kept.is_none() && columns.iter().copied().eq(0..self.width());
        match self.store {
            Store::Memory(Arrays { block: Block::Numbers(numbers), .. }) if is_whole => {
                Ok(numbers.into())
            }
            Store::Memory(_) => {
                let mut matrix = Array2::zeros((columns.len(), self.rows));
                for (mut cells, &column) in matrix.rows_mut().into_iter().zip(columns) {
                    cells.assign(&self.numbers(column)?);
                }
                Ok(matrix.into())
            }
            Store::File(mut table) => {
                table.keep_columns(columns);
                if let Some(kept) = &self.origin.kept {
                    table.keep_rows(kept)?;
                }
                Ok(table.into_matrix(&Vec::from_iter(0..columns.len()))?.into())
            }
        }
    }

    pub fn names_of(&self, columns: &[usize]) -> Vec<String> {
        pick(&self.names, columns)
    }
}

fn is_short(number: &f64) -> bool {
    number.is_nan() || number.abs() < 1e15
}
