//! Some of the training rows, as the search reads them.

use ndarray::ArrayView2;
use secateur_core::tree::{Side, Split, Test, partition, score_count};
use secateur_core::{Target, simd};

use super::Rows;
use super::fresh::Bins;
use super::questions::Questions;

/// Some of the rows, by column.
pub(super) struct Sample<'a> {
    pub columns: SampleColumns,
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

        let columns = SampleColumns::of(rows.inputs, chosen, questions.inputs());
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
pub(super) struct SampleColumns(Vec<Vec<f64>>);

impl SampleColumns {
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
        spare.resize(spare.len().max(rows.len()), 0);
        let cells = self.cells(split.input);
        let cell = |row: u32| cells[row as usize];
        match (&split.test, split.missing) {
            (&Test::AtMost(most), Side::High) => partition(rows, spare, |row| cell(row) <= most),
            (&Test::AtMost(most), Side::Low) => {
                partition(rows, spare, |row| (cell(row) <= most) | cell(row).is_nan())
            }
            _ => partition(rows, spare, |row| split.side(cell(row)) == Side::Low),
        }
    }
}
