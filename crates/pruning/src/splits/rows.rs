//! The rows to shrink on: as they are given, and as the search reads them.

use ndarray::ArrayView2;
use secateur_core::tree::{Side, Split, Test};
use secateur_core::{Target, simd};

use super::ShrinkError;
use super::fresh::{Bins, Questions};
use super::loss::score_count;

/// The rows that trees were trained on.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// A row of inputs for each, in any layout. NaN is missing.
    pub inputs: ArrayView2<'a, f64>,
    /// The right answers.
    pub target: Target<'a>,
    /// How much each row counts. Only their ratios matter.
    pub weights: Option<&'a [f64]>,
    /// Each row's group, whose rows stay together while the penalty is chosen.
    pub groups: Option<&'a [usize]>,
}

impl<'a> Rows<'a> {
    /// Independent rows that count equally.
    pub fn new(inputs: ArrayView2<'a, f64>, target: Target<'a>) -> Self {
        Self { inputs, target, weights: None, groups: None }
    }

    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// Checks the rows, and lists those whose weight is above 0.
    pub fn counted(&self) -> Result<Vec<usize>, ShrinkError> {
        let rows = self.inputs.nrows();
        let counts = [
            ("targets", Some(self.target.rows())),
            ("weights", self.weights.map(<[_]>::len)),
            ("groups", self.groups.map(<[_]>::len)),
        ];
        for (what, found) in counts {
            if let Some(found) = found.filter(|&found| found != rows) {
                return Err(ShrinkError::RowCounts { rows, found, what });
            }
        }
        if u32::try_from(rows).is_err() {
            return Err(ShrinkError::TooManyRows { rows });
        }
        if self.target.classes().is_some_and(|count| count < 2) {
            return Err(ShrinkError::OneClass);
        }
        for row in 0..rows {
            let bad = |what, value, expected| ShrinkError::BadValue { what, row, value, expected };
            match self.target {
                Target::Values(values) if !values[row].is_finite() => {
                    return Err(bad("target", values[row], "a finite number"));
                }
                Target::Classes { labels, count } if labels[row] >= count => {
                    return Err(bad("target", labels[row] as f64, "one of the classes"));
                }
                _ if !(0.0..f64::INFINITY).contains(&self.weight(row)) => {
                    return Err(bad("weight", self.weight(row), "finite and at least 0"));
                }
                _ => {}
            }
        }
        let counted = Vec::from_iter((0..rows).filter(|&row| self.weight(row) > 0.0));
        if counted.is_empty() { Err(ShrinkError::NoRows) } else { Ok(counted) }
    }
}

/// Some of the rows, by column.
pub(super) struct Sample<'a> {
    pub columns: Columns,
    pub bins: Bins<'a>,
    pub classes: Option<usize>,
    /// Their mean is 1.
    pub weights: Vec<f64>,
    /// For each score, the number or the probability that each row should get.
    pub aims: Vec<Vec<f64>>,
    /// What an aim of 1 stands for. In this unit, squares cannot overflow.
    pub unit: f64,
}

impl<'a> Sample<'a> {
    pub fn of(rows: &Rows, chosen: &[usize], questions: &'a Questions) -> Self {
        let classes = rows.target.classes();
        let largest = |of: &dyn Fn(usize) -> f64| {
            chosen.iter().fold(f64::MIN_POSITIVE, |largest, &row| of(row).abs().max(largest))
        };
        let unit = match rows.target {
            Target::Values(values) => largest(&|row| values[row]),
            Target::Classes { .. } => 1.0,
        };
        let aims = (0..score_count(classes)).map(|score| {
            let output = if classes == Some(2) { 1 } else { score };
            chosen.iter().map(|&row| rows.target.ideal(row, output) / unit).collect()
        });

        let heaviest = largest(&|row| rows.weight(row));
        // The floor keeps every curvature above 0.
        let relative = |&row: &usize| (rows.weight(row) / heaviest).max(1e-100);
        let mut weights = Vec::from_iter(chosen.iter().map(relative));
        let mean = simd::sum(&weights) / chosen.len() as f64;
        weights.iter_mut().for_each(|weight| *weight /= mean);

        let columns = Columns::of(rows.inputs, chosen, questions.inputs());
        let bins = Bins::of(questions, &columns, chosen.len());
        Self { columns, bins, classes, weights, aims: aims.collect(), unit }
    }

    pub fn rows(&self) -> usize {
        self.weights.len()
    }

    /// Moves the aims by `share` of the way to `answers`, which has a row for each score.
    pub fn pull_aims(&mut self, answers: &[Vec<f64>], share: f64) {
        let widest = answers.iter().flatten().fold(self.unit, |unit, x| x.abs().max(unit));
        let unit = if self.classes.is_some() { 1.0 } else { widest };
        for (aim, answer) in self.aims.iter_mut().flatten().zip(answers.iter().flatten()) {
            *aim = (1.0 - share) * *aim * (self.unit / unit) + share * (answer / unit);
        }
        self.unit = unit;
    }
}

/// The cells of each input that a split asks for. The other columns are empty.
pub(super) struct Columns(Vec<Vec<f64>>);

impl Columns {
    fn of(inputs: ArrayView2<f64>, chosen: &[usize], used: impl Iterator<Item = usize>) -> Self {
        let used = Vec::from_iter(used);
        let mut columns = vec![Vec::new(); inputs.ncols()];
        used.iter().for_each(|&input| columns[input] = vec![0.0; chosen.len()]);
        // In blocks of rows, so that either layout is read from the cache.
        const BLOCK: usize = 64;
        for (block, rows) in chosen.chunks(BLOCK).enumerate() {
            for &input in &used {
                let cells = columns[input][block * BLOCK..].iter_mut();
                cells.zip(rows).for_each(|(cell, &row)| *cell = inputs[[row, input]]);
            }
        }
        Self(columns)
    }

    pub fn cells(&self, input: u32) -> &[f64] {
        &self.0[input as usize]
    }

    /// Moves the rows that go low to the front, keeping their order, and counts them.
    pub fn part(&self, rows: &mut [u32], split: &Split, spare: &mut Vec<u32>) -> usize {
        let cells = self.cells(split.input);
        match (&split.test, split.missing) {
            (&Test::AtMost(most), Side::High) => part(rows, spare, |row| cells[row] <= most),
            (&Test::AtMost(most), Side::Low) => {
                part(rows, spare, |row| (cells[row] <= most) | cells[row].is_nan())
            }
            _ => part(rows, spare, |row| split.side(cells[row]) == Side::Low),
        }
    }
}

/// Writes each row to both sides and advances one, since a branch would often be mispredicted.
#[inline(always)]
fn part(rows: &mut [u32], spare: &mut Vec<u32>, is_low: impl Fn(usize) -> bool) -> usize {
    spare.resize(spare.len().max(rows.len()), 0);
    let mut low = 0;
    for at in 0..rows.len() {
        let row = rows[at];
        (rows[low], spare[at - low]) = (row, row);
        low += usize::from(is_low(row as usize));
    }
    let high = &mut rows[low..];
    high.copy_from_slice(&spare[..high.len()]);
    low
}
