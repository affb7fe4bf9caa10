//! Turns columns into model inputs, having learned from the training rows alone.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use ndarray::Array2;

use crate::number::Notation;
use crate::table::Names;
use crate::{Error, Labels, Table, Values, limits, listed, quoted};

/// Turns the columns of a table into a matrix of finite, unscaled numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoder {
    /// The columns that it reads, in the order of the matrix.
    pub inputs: Vec<Input>,
}

/// One column that an [`Encoder`] reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// The name by which the column is found.
    pub name: String,
    /// How its cells become numbers.
    pub coding: Coding,
}

/// How the cells of a column become numbers.
#[derive(Clone, Debug, PartialEq)]
pub enum Coding {
    /// The number itself.
    Number {
        /// Stands in for a missing cell: the median of the training rows.
        fill: f64,
    },
    /// A column of 0 and 1 for each level but the first.
    Levels {
        /// The levels of the training rows.
        levels: Vec<String>,
        /// Stands in for a missing cell or an unknown level: the commonest level's index.
        fill: usize,
    },
}

/// Encoded rows.
#[derive(Clone, Debug)]
pub struct Encoded {
    /// Rows by inputs.
    pub matrix: Array2<f64>,
    /// One warning for each column that held levels which training did not see.
    pub unseen: Vec<Unseen>,
}

/// Levels of one column that training did not see. Displays as a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unseen {
    /// The column's name.
    pub column: String,
    /// The new levels.
    pub levels: Vec<String>,
    /// How many rows hold one.
    pub rows: usize,
}

impl fmt::Display for Unseen {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "column {} holds levels that training did not see ({}) in {} of its rows; \
             they count as its commonest level",
            quoted(&self.column),
            listed(&self.levels),
            self.rows
        )
    }
}

impl Encoder {
    /// Learns a coding for every column of `table` from `rows`, and from no other row.
    pub fn fit(table: &Table, rows: &[usize]) -> Result<Self, Error> {
        let mut inputs = Vec::new();
        for (index, column) in table.columns().iter().enumerate() {
            let coding = match &column.values {
                Values::Text(labels) => Coding::of_labels(&labels.select(rows)),
                _ => Coding::of_numbers(&table.numbers(index)?, rows),
            };
            inputs.push(Input {
                name: column.name.clone(),
                coding,
            });
        }
        let encoder = Self { inputs };
        let width = encoder.width();
        limits::check_size(rows.len(), width.min(limits::INPUTS))
            .map_err(|limit| table.error(limit))?;
        if width > limits::INPUTS {
            return Err(table.error(format!(
                "the columns make {width} inputs, past the limit of {}; drop some, first those \
                 with many levels",
                limits::INPUTS
            )));
        }
        Ok(encoder)
    }

    /// The number of columns in the matrix.
    pub fn width(&self) -> usize {
        self.inputs.iter().map(|input| input.coding.width()).sum()
    }

    /// Encodes `rows` of a table that has the training table's columns, in any order.
    pub fn encode(&self, table: &Table, rows: &[usize]) -> Result<Encoded, Error> {
        limits::check_size(rows.len(), self.width()).map_err(|limit| table.error(limit))?;
        let bound = self.bind(table)?;
        Ok(Encoded {
            matrix: bound.matrix(rows),
            unseen: bound.unseen(rows),
        })
    }

    /// Finds and checks the columns once, so that a large table can be encoded in blocks.
    pub fn bind<'a>(&'a self, table: &'a Table) -> Result<Bound<'a>, Error> {
        let cells = (self.inputs.iter().zip(self.find_columns(table)?))
            .map(|(input, column)| match &input.coding {
                &Coding::Number { fill } => Ok(Cells::Numbers(table.numbers(column)?, fill)),
                Coding::Levels { levels, fill } => {
                    let labels = table.labels(column)?;
                    let known = match_levels(labels.levels(), levels, table.notation);
                    Ok(Cells::Labels {
                        labels,
                        known,
                        fill: *fill,
                    })
                }
            })
            .collect::<Result<_, Error>>()?;
        Ok(Bound {
            encoder: self,
            cells,
        })
    }

    fn find_columns(&self, table: &Table) -> Result<Vec<usize>, Error> {
        let columns = Names::new(table.columns().iter().map(|column| &column.name));
        let inputs = Names::new(self.inputs.iter().map(|input| &input.name));
        let (mut found, mut absent) = (Vec::new(), Vec::new());
        for (index, Input { name, .. }) in self.inputs.iter().enumerate() {
            // Where two inputs differ only by case, one must not stand in for the other.
            let is_ours =
                |&column: &usize| inputs.find(&table.columns()[column].name) == Some(index);
            match columns.find(name).filter(is_ours) {
                Some(column) => found.push(column),
                None => absent.push(name),
            }
        }
        if absent.is_empty() {
            return Ok(found);
        }
        Err(table.error(format!(
            "the model needs columns that are missing: {}",
            listed(absent)
        )))
    }
}

impl Coding {
    /// The number of columns that it makes.
    pub fn width(&self) -> usize {
        match self {
            Self::Number { .. } => 1,
            Self::Levels { levels, .. } => levels.len().saturating_sub(1),
        }
    }

    fn of_numbers(numbers: &[f64], rows: &[usize]) -> Self {
        let mut known: Vec<_> = rows
            .iter()
            .map(|&r| numbers[r])
            .filter(|x| !x.is_nan())
            .collect();
        if known.is_empty() {
            return Self::Number { fill: 0.0 };
        }
        let count = known.len();
        let mut nth = |n| *known.select_nth_unstable_by(n, f64::total_cmp).1;
        Self::Number {
            fill: nth((count - 1) / 2).midpoint(nth(count / 2)),
        }
    }

    fn of_labels(labels: &Labels) -> Self {
        let mut counts = vec![0_usize; labels.levels().len()];
        labels.codes().flatten().for_each(|code| counts[code] += 1);
        let fill = (0..counts.len())
            .rev()
            .max_by_key(|&code| counts[code])
            .unwrap_or(0);
        Self::Levels {
            levels: labels.levels().to_vec(),
            fill,
        }
    }
}

/// The index in `known` of each of `levels`. Spreadsheets and pandas respell `01` as `1` or `1.0`
/// and `true` as `TRUE`, so such a level also matches the only known one of the same value.
fn match_levels(levels: &[String], known: &[String], notation: Notation) -> Vec<Option<usize>> {
    let value = |level: &str, notation: Notation| {
        let truth = level
            .to_ascii_lowercase()
            .parse::<bool>()
            .ok()
            .map(f64::from);
        // Longer codes may differ beyond the digits that a float holds.
        let number = notation.parse(level).filter(|x| x.abs() < 1e15);
        truth.or(number).map(f64::to_bits)
    };
    let by_spelling: HashMap<_, _> = known.iter().zip(0..).collect();
    let mut by_value = HashMap::new();
    for (index, level) in known.iter().enumerate() {
        if let Some(value) = value(level, Notation::PLAIN) {
            by_value
                .entry(value)
                .and_modify(|only| *only = None)
                .or_insert(Some(index));
        }
    }
    let respelled = |level| *by_value.get(&value(level, notation)?)?;
    levels
        .iter()
        .map(|l| by_spelling.get(l).copied().or_else(|| respelled(l)))
        .collect()
}

/// An [`Encoder`] with its columns found in one table.
#[derive(Debug)]
pub struct Bound<'a> {
    encoder: &'a Encoder,
    cells: Vec<Cells<'a>>,
}

#[derive(Debug)]
enum Cells<'a> {
    Numbers(Cow<'a, [f64]>, f64),
    Labels {
        labels: Cow<'a, Labels>,
        known: Vec<Option<usize>>,
        fill: usize,
    },
}

impl Bound<'_> {
    /// The matrix of `rows` by inputs.
    pub fn matrix(&self, rows: &[usize]) -> Array2<f64> {
        let mut matrix = Array2::zeros((rows.len(), self.encoder.width()));
        for (mut encoded, &row) in matrix.outer_iter_mut().zip(rows) {
            let mut start = 0;
            for (cells, input) in self.cells.iter().zip(&self.encoder.inputs) {
                match cells {
                    Cells::Numbers(numbers, fill) => {
                        encoded[start] = if numbers[row].is_nan() {
                            *fill
                        } else {
                            numbers[row]
                        };
                    }
                    Cells::Labels {
                        labels,
                        known,
                        fill,
                    } => {
                        let level = labels
                            .code(row)
                            .and_then(|code| known[code])
                            .unwrap_or(*fill);
                        if level > 0 {
                            encoded[start + level - 1] = 1.0;
                        }
                    }
                }
                start += input.coding.width();
            }
        }
        matrix
    }

    /// One warning for each column in which `rows` hold levels that training did not see.
    pub fn unseen(&self, rows: &[usize]) -> Vec<Unseen> {
        let warning = |(cells, input): (&Cells, &Input)| {
            let Cells::Labels { labels, known, .. } = cells else {
                return None;
            };
            let is_new = |&row: &usize| labels.code(row).is_some_and(|code| known[code].is_none());
            let new: Vec<_> = rows.iter().copied().filter(is_new).collect();
            (!new.is_empty()).then(|| Unseen {
                column: input.name.clone(),
                levels: labels.select(&new).levels().to_vec(),
                rows: new.len(),
            })
        };
        self.cells
            .iter()
            .zip(&self.encoder.inputs)
            .filter_map(warning)
            .collect()
    }
}
