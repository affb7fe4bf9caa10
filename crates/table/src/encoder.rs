//! Turns columns into model inputs, having learned from the training rows alone.

use ndarray::Array2;

use crate::{
    Error, Labels, Options, Reading, SummaryRows, Table, TimeKind, Unseen, Values, limits, number,
};

/// Turns the columns of a table into a matrix of finite, unscaled numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoder {
    /// The columns that it reads, in the order of the matrix.
    pub inputs: Vec<Input>,
    /// The words for missing, if they were set for the table that it learned from.
    pub missing: Option<Vec<String>>,
    /// See [`Options::unitless_times`].
    pub unitless_times: bool,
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
    /// The seconds of a date or a duration.
    Time {
        /// Which of the two.
        kind: TimeKind,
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

impl Encoder {
    /// Learns a coding for every column of `table` from `rows`, and from no other row.
    pub fn fit(table: &Table, rows: &[usize]) -> Result<Self, Error> {
        let mut inputs = Vec::new();
        for (index, column) in table.columns().iter().enumerate() {
            let coding = match &column.values {
                Values::Text(labels) => Coding::of_labels(&labels.select(rows)),
                Values::Times(kind, seconds) => {
                    Coding::Time { kind: *kind, fill: fill(seconds, rows) }
                }
                _ => Coding::Number { fill: fill(&table.numbers(index)?, rows) },
            };
            inputs.push(Input { name: column.name.clone(), coding });
        }
        let encoder =
            Self { inputs, missing: table.reading.missing.clone(), unitless_times: false };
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

    /// How to read a table for it: its own columns, as its own types, with its own words for
    /// missing, and every row. What `reading` sets comes first.
    pub fn options(&self, mut reading: Reading) -> Options {
        reading.missing = reading.missing.or_else(|| self.missing.clone());
        reading.summary_rows.get_or_insert(SummaryRows::Keep);
        let levels =
            self.inputs.iter().filter(|input| matches!(input.coding, Coding::Levels { .. }));
        Options {
            reading,
            text: levels.map(|input| input.name.clone()).collect(),
            only: Some(self.inputs.iter().map(|input| input.name.clone()).collect()),
            keep_empty_rows: true,
            known_summaries: None,
            unitless_times: self.unitless_times,
        }
    }

    /// The number of columns in the matrix.
    pub fn width(&self) -> usize {
        self.inputs.iter().map(|input| input.coding.width()).sum()
    }

    /// Encodes `rows` of a table that has the training table's columns, in any order.
    pub fn encode(&self, table: &Table, rows: &[usize]) -> Result<Encoded, Error> {
        limits::check_size(rows.len(), self.width()).map_err(|limit| table.error(limit))?;
        let bound = self.bind(table)?;
        Ok(Encoded { matrix: bound.matrix(rows), unseen: bound.unseen(rows) })
    }
}

impl Coding {
    /// The number of columns that it makes.
    pub fn width(&self) -> usize {
        match self {
            Self::Number { .. } | Self::Time { .. } => 1,
            Self::Levels { levels, .. } => levels.len().saturating_sub(1),
        }
    }

    fn of_labels(labels: &Labels) -> Self {
        let counts = labels.counts();
        let fill = (0..counts.len()).rev().max_by_key(|&code| counts[code]).unwrap_or(0);
        Self::Levels { levels: labels.levels().to_vec(), fill }
    }
}

/// The median of the given rows, or 0 if all are missing.
fn fill(numbers: &[f64], rows: &[usize]) -> f64 {
    let known: Vec<_> = rows.iter().map(|&row| numbers[row]).filter(|x| !x.is_nan()).collect();
    if known.is_empty() { 0.0 } else { number::median(known) }
}
