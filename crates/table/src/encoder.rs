//! Turns columns into model inputs, having learned from the training rows alone.

use ndarray::Array2;

use crate::{
    CalendarPart, Error, Labels, Options, Reading, SummaryRows, Table, TimeKind, Unseen, Values,
    limits, number,
};

/// Only so many levels get a column each. The rarer ones count as one.
const MOST_DUMMIES: usize = 256;

/// Turns the columns of a table into a matrix of unscaled numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoder {
    /// The columns that it reads, in the order of the matrix.
    pub inputs: Vec<Input>,
    /// Whether a category is one column of codes, and a missing cell or an unknown level is NaN.
    /// Otherwise every cell is filled, and a category is a column for each level but the first.
    pub raw: bool,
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
    /// The lowest and the highest number in the training rows, if that is known.
    pub range: Option<[f64; 2]>,
}

/// How the cells of a column become numbers.
#[derive(Clone, Debug, PartialEq)]
pub enum Coding {
    /// The number itself.
    Number {
        /// Stands in for a missing cell: the median of the training rows.
        fill: f64,
    },
    /// The seconds of a date or a duration, followed by a date's parts.
    Time {
        /// Which of the two.
        kind: TimeKind,
        /// The parts of a date.
        parts: Vec<CalendarPart>,
        /// Stands in for a missing cell: the median of the training rows.
        fill: f64,
    },
    /// A category.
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
        Self::new(table, rows, false)
    }

    /// [`fit`](Self::fit), for a matrix that may be [`raw`](Self::raw).
    pub fn new(table: &Table, rows: &[usize], raw: bool) -> Result<Self, Error> {
        let mut inputs = Vec::new();
        for (index, column) in table.columns().iter().enumerate() {
            let (coding, range) = match &column.values {
                Values::Text(labels) => (Coding::of_labels(&labels.select(rows), raw), None),
                &Values::Times(kind, ref seconds) => {
                    let (known, range) = known(seconds, rows);
                    let dates = range.filter(|_| kind == TimeKind::Date);
                    let parts =
                        dates.map_or(Vec::new(), |range| CalendarPart::worth_using(&known, range));
                    (Coding::Time { kind, parts, fill: fill(known) }, range)
                }
                _ => {
                    let (known, range) = known(&table.numbers(index)?, rows);
                    (Coding::Number { fill: fill(known) }, range)
                }
            };
            inputs.push(Input { name: column.name.clone(), coding, range });
        }
        let encoder =
            Self { inputs, raw, missing: table.reading.missing.clone(), unitless_times: false };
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
            unitless_times: self.unitless_times,
            ..Options::default()
        }
    }

    /// The number of columns in the matrix.
    pub fn width(&self) -> usize {
        self.inputs.iter().map(|input| input.coding.width(self.raw)).sum()
    }

    /// For each column of the matrix, the number of levels whose codes it holds, or 0.
    pub fn levels(&self) -> Vec<usize> {
        let levels = |input: &Input| match &input.coding {
            Coding::Levels { levels, .. } if self.raw => vec![levels.len()],
            Coding::Time { parts, .. } if self.raw => {
                [0].into_iter().chain(parts.iter().map(|part| part.levels())).collect()
            }
            coding => vec![0; coding.width(self.raw)],
        };
        self.inputs.iter().flat_map(levels).collect()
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
    pub fn width(&self, raw: bool) -> usize {
        match self {
            Self::Time { parts, .. } => 1 + parts.len(),
            Self::Levels { levels, .. } if !raw => levels.len().saturating_sub(1),
            _ => 1,
        }
    }

    fn of_labels(labels: &Labels, raw: bool) -> Self {
        let (counts, mut levels) = (labels.counts(), labels.levels().to_vec());
        let mut commonest: Vec<usize> = (0..counts.len()).collect();
        commonest.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
        if raw || levels.len() <= MOST_DUMMIES {
            return Self::Levels { levels, fill: commonest.first().copied().unwrap_or(0) };
        }
        // The first has no column, so it is one of the rare ones and stands in for the others.
        levels = commonest[..MOST_DUMMIES].iter().rev().map(|&code| levels[code].clone()).collect();
        Self::Levels { levels, fill: 0 }
    }
}

/// The numbers in the given rows that are not missing, and their range.
fn known(numbers: &[f64], rows: &[usize]) -> (Vec<f64>, Option<[f64; 2]>) {
    let known: Vec<_> = rows.iter().map(|&row| numbers[row]).filter(|x| !x.is_nan()).collect();
    let range = known.iter().map(|&x| [x, x]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    (known, range)
}

/// The median, or 0 if all are missing.
fn fill(known: Vec<f64>) -> f64 {
    if known.is_empty() { 0.0 } else { number::median(known) }
}
