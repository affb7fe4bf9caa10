//! One view of columns, whether they come from a file or lie in the caller's memory.

use std::collections::HashMap;

use anyhow::{Error, Result, anyhow, bail, ensure};
use ndarray::{
    Array1, Array2, ArrayView1, ArrayView2, ArrayView3, Axis, CowArray, Ix1, Ix2, aview1,
};
use secateur_core::{Classes, hint, pick};
use secateur_table::{Labels, Place, Table, Values, listed, quoted};

/// Arrays that are read where they lie.
#[derive(Clone, Debug)]
pub struct Arrays<'a> {
    /// The name of each column, or of each member for probabilities. By default 0, 1, ...
    pub names: Option<Vec<String>>,
    /// The cells.
    pub block: Block<'a>,
    /// The name of each row, such as the index of a frame.
    pub index: Option<Cells<'a>>,
}

/// The cells of [`Arrays`].
#[derive(Clone, Debug)]
pub enum Block<'a> {
    /// Columns x rows.
    Numbers(ArrayView2<'a, f64>),
    /// Levels, and columns x rows of positions among them.
    Labels(&'a [String], ArrayView2<'a, i64>),
    /// Members x rows x classes.
    Probabilities(ArrayView3<'a, f64>),
    /// Columns of any kinds.
    Columns(Vec<Cells<'a>>),
}

/// One column of [`Arrays`].
#[derive(Clone, Copy, Debug)]
pub enum Cells<'a> {
    /// NaN is missing.
    Numbers(ArrayView1<'a, f64>),
    /// Levels, and each row's position among them. Any other position is missing.
    Labels(&'a [String], ArrayView1<'a, i64>),
}

impl Cells<'_> {
    fn rows(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Labels(_, codes) => codes.len(),
        }
    }
}

impl<'a> Arrays<'a> {
    /// The columns and the rows.
    fn shape(&self) -> (usize, usize) {
        match &self.block {
            Block::Numbers(numbers) => numbers.dim(),
            Block::Labels(_, codes) => codes.dim(),
            Block::Probabilities(cube) => (cube.dim().0, cube.dim().1),
            Block::Columns(columns) => (columns.len(), columns.first().map_or(0, Cells::rows)),
        }
    }

    fn cells(&self, column: usize) -> Option<Cells<'a>> {
        match &self.block {
            _ if column == ROW_NAMES => self.index,
            Block::Numbers(numbers) => {
                Some(Cells::Numbers(numbers.index_axis_move(Axis(0), column)))
            }
            Block::Labels(levels, codes) => {
                Some(Cells::Labels(levels, codes.index_axis_move(Axis(0), column)))
            }
            Block::Probabilities(_) => None,
            Block::Columns(columns) => Some(columns[column]),
        }
    }
}

/// Stands for a column where the names of the rows are meant.
pub(crate) const ROW_NAMES: usize = usize::MAX;

/// A column as labels: the distinct cells, and each row's position among them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Coded {
    pub levels: Vec<String>,
    pub codes: Vec<usize>,
}

impl Coded {
    pub const MISSING: usize = usize::MAX;

    fn of_numbers(numbers: ArrayView1<f64>) -> Self {
        let (mut levels, mut small, mut other) = (Vec::new(), [Self::MISSING; 256], HashMap::new());
        let code = |&number: &f64| {
            let known = match number as u8 {
                byte if f64::from(byte) == number => &mut small[usize::from(byte)],
                _ if number.is_nan() => return Self::MISSING,
                _ => other.entry(number.to_bits()).or_insert(Self::MISSING),
            };
            if *known == Self::MISSING {
                *known = levels.len();
                levels.push((number + 0.0).to_string());
            }
            *known
        };
        let codes = numbers.iter().map(code).collect();
        Self { levels, codes }
    }

    fn of_labels(labels: &Labels, rows: impl Iterator<Item = usize>) -> Self {
        Self::used(labels.levels(), rows.map(|row| labels.code(row).unwrap_or(Self::MISSING)))
    }

    fn used(all: &[String], codes: impl Iterator<Item = usize>) -> Self {
        let (mut levels, mut renumbered) = (Vec::new(), vec![Self::MISSING; all.len()]);
        let code = |code: usize| {
            let Some(new) = renumbered.get_mut(code) else { return Self::MISSING };
            if *new == Self::MISSING {
                *new = levels.len();
                levels.push(all[code].clone());
            }
            *new
        };
        let codes = codes.map(code).collect();
        Self { levels, codes }
    }

    pub fn first_missing(&self) -> Option<usize> {
        self.codes.iter().position(|&code| code == Self::MISSING)
    }

    /// The first row whose label is none of `classes`, and that label in quotes.
    pub fn first_outside(&self, classes: &Classes) -> Option<(usize, String)> {
        let level = self.levels.iter().position(|name| classes.position(name).is_none())?;
        let row = self.codes.iter().position(|&code| code == level)?;
        Some((row, quoted(&self.levels[level])))
    }

    /// The class of each row, where none is missing and `classes` has them all.
    pub fn among(&self, classes: &Classes) -> impl Iterator<Item = usize> {
        let position = |level: &String| classes.position(level).expect("every level is a class");
        let of_level: Vec<usize> = self.levels.iter().map(position).collect();
        self.codes.iter().map(move |&code| of_level[code])
    }
}

/// Where the rows of a [`Sheet`] came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub source: String,
    /// The position in the source of each row, unless they are all in their order.
    pub kept: Option<Vec<usize>>,
    /// The line of each row of a file.
    places: Vec<Place>,
}

impl Origin {
    pub fn position(&self, row: usize) -> usize {
        self.kept.as_ref().map_or(row, |kept| kept[row])
    }

    /// Files count their lines from 1, and arrays their rows from 0.
    pub fn place(&self, row: usize) -> Place {
        let position = self.position(row);
        self.places.get(position).copied().unwrap_or(Place::Row(position))
    }
}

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
        ensure!(
            self.cube().is_none(),
            self.error("members x rows x classes have no columns to name")
        );
        self.find(name).ok_or_else(|| {
            let hint = hint::nearest(name, &self.names)
                .map(|nearest| format!("did you mean {}?", quoted(nearest)))
                .unwrap_or_else(|| format!("the columns are {}", listed(&self.names)));
            self.error(format!("there is no column {}; {hint}", quoted(name)))
        })
    }

    /// Keeps these of the present rows, in this order.
    pub fn keep_rows(&mut self, rows: &[usize]) {
        if !rows.iter().copied().eq(0..self.rows) {
            self.origin.kept = Some(rows.iter().map(|&row| self.origin.position(row)).collect());
            self.rows = rows.len();
        }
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
        match &self.store {
            Store::File(table) => match table.columns().get(column).or(table.row_names()) {
                Some(stored) if column == ROW_NAMES => {
                    if let Values::Text(labels) = &stored.values {
                        return Ok(Coded::of_labels(labels, rows));
                    }
                }
                // Longer numbers than a float holds are kept as labels too.
                _ if self.stored_numbers(column).is_some_and(|all| all.iter().all(is_short)) => {}
                _ => return Ok(Coded::of_labels(&*table.labels(column)?, rows)),
            },
            Store::Memory(arrays) => {
                if let Some(Cells::Labels(levels, codes)) = arrays.cells(column) {
                    return Ok(Coded::used(levels, rows.map(|row| codes[row] as usize)));
                }
            }
        }
        ensure!(self.stored_numbers(column).is_some(), self.error("the row names cannot be read"));
        Ok(Coded::of_numbers(self.numbers(column)?.view()))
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

    /// An error about the whole source.
    pub fn error(&self, message: impl AsRef<str>) -> Error {
        anyhow!("{}: {}", self.origin.source, message.as_ref())
    }

    /// An error about one column.
    pub fn column_error(&self, column: usize, message: impl AsRef<str>) -> Error {
        anyhow!("{}{}: {}", self.origin.source, self.mention(column), message.as_ref())
    }

    /// An error about one cell.
    pub fn cell_error(&self, row: usize, column: usize, message: impl AsRef<str>) -> Error {
        let (source, place) = (&self.origin.source, self.origin.place(row));
        anyhow!("{source}, {place}{}: {}", self.mention(column), message.as_ref())
    }

    /// The error for a cell that must not be missing.
    pub fn missing(&self, row: usize, column: usize) -> Error {
        self.column_error(column, format!("the value in {} is missing", self.origin.place(row)))
    }

    /// The words for a column in an error, unless it is all that the source holds.
    fn mention(&self, column: usize) -> String {
        match self.names.get(column) {
            Some(name) if *name != self.origin.source => format!(", column {}", quoted(name)),
            _ => String::new(),
        }
    }
}

/// Whether each number is one more than the last.
pub(crate) fn count_up(numbers: ArrayView1<f64>) -> bool {
    numbers.iter().zip(numbers.iter().skip(1)).all(|(last, next)| next - last == 1.0)
}

pub(crate) fn is_fraction(number: f64) -> bool {
    number.abs() < 1e15 && number != (number as i64) as f64
}

fn is_short(number: &f64) -> bool {
    number.is_nan() || number.abs() < 1e15
}

/// At most `most` of `0..count`, spread evenly but not in step with any period that they have.
pub(crate) fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let taken = count.min(most);
    (0..taken).map(move |index| {
        let (start, end) = (index * count / taken, (index + 1) * count / taken);
        start + (index.wrapping_mul(0x9e37_79b9) >> 16) % (end - start)
    })
}
