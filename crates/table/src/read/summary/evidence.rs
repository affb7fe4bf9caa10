//! How well the numbers of one row fit a statistic of other rows, and how likely that is by chance.

use std::ops::Range;

use secateur_core::maths::square;
use secateur_core::simd;

use super::label::{Label, Statistic};
use crate::missing::is_missing_number;
use crate::number::Notation;
use crate::read::cells::Cells;

/// A match that is likelier than this says nothing: a 0 matches the rounded mean of many flags.
const TELLING: f64 = 0.05;
/// Rows that are added to the statistics together.
const RUN: usize = 256;

/// A column whose type is not yet known.
pub(super) struct RawColumn<'a> {
    cells: &'a Cells,
    levels: Vec<Level>,
}

struct Level {
    /// NaN if it is no number.
    value: f64,
    label: Option<Label>,
    rows: usize,
    /// Whether it is neither a number nor a word for missing.
    is_text: bool,
}

impl<'a> RawColumn<'a> {
    pub fn new(cells: &'a Cells, notation: Notation) -> Self {
        let level = |(text, rows): (&String, usize)| match notation.parse(text) {
            Some(value) => Level { value, label: None, rows, is_text: false },
            None => Level {
                value: f64::NAN,
                label: Label::of(text),
                rows,
                is_text: !is_missing_number(text),
            },
        };
        Self { cells, levels: cells.levels.iter().zip(cells.counts()).map(level).collect() }
    }

    pub fn holds_numbers(&self) -> bool {
        let numbers = self.levels.iter().filter(|level| !level.value.is_nan()).count();
        self.cells.time.is_none()
            && (2 * numbers > self.levels.len() || !self.cells.numbers.is_empty())
    }

    pub fn has_labels(&self) -> bool {
        self.levels.iter().any(|level| level.label.is_some())
    }

    #[inline]
    pub fn number(&self, row: usize) -> Option<f64> {
        let parsed = self.cells.numbers.get(row).copied().filter(|x| !x.is_nan());
        parsed.or_else(|| Some(self.levels[self.cells.code(row)?].value)).filter(|x| x.is_finite())
    }

    pub fn label(&self, row: usize) -> Option<Label> {
        self.levels[self.cells.code(row)?].label
    }

    /// How many rows hold this row's text, if it holds text.
    pub fn repeats(&self, row: usize) -> Option<usize> {
        let level = &self.levels[self.cells.code(row)?];
        level.is_text.then_some(level.rows)
    }

    pub fn is_blank(&self, row: usize) -> bool {
        self.number(row).is_none() && self.repeats(row).is_none()
    }

    /// Whether the column is text that repeats.
    pub fn is_categorical(&self) -> bool {
        !self.holds_numbers() && self.levels.iter().any(|level| level.rows > 1)
    }
}

/// Running statistics of some cells.
#[derive(Clone, Copy, Default)]
struct Running {
    count: f64,
    sum: f64,
    least: f64,
    most: f64,
    first: f64,
    /// The sum of squared distances from the first cell, which keeps digits that squares lose.
    squares: f64,
}

impl Running {
    #[inline]
    fn with(mut self, x: f64) -> Self {
        if self.count == 0.0 {
            (self.least, self.most, self.first) = (x, x, x);
        }
        Self {
            count: self.count + 1.0,
            sum: self.sum + x,
            least: if x < self.least { x } else { self.least },
            most: if x > self.most { x } else { self.most },
            first: self.first,
            squares: self.squares + square(x - self.first),
        }
    }

    /// With many cells at once, if all are numbers within the range so far.
    fn with_all(self, cells: &[f64]) -> Option<Self> {
        let is_within = |x: f64| (self.least <= x) & (x <= self.most);
        (self.count > 0.0 && cells.iter().fold(true, |all, &x| all & is_within(x))).then(|| Self {
            count: self.count + cells.len() as f64,
            sum: self.sum + simd::sum(cells),
            squares: self.squares + simd::sum_pairs(cells, cells, |x, _| square(x - self.first)),
            ..self
        })
    }

    fn deviation(&self, divisor: f64) -> f64 {
        let shift = self.sum / self.count - self.first;
        ((self.squares - self.count * shift * shift).max(0.0) / divisor).sqrt()
    }
}

/// The rows of which another may be a summary: those in a range that are not excluded.
pub(super) struct Body<'a> {
    columns: &'a [&'a RawColumn<'a>],
    excluded: &'a [bool],
    range: Range<usize>,
    running: Vec<Running>,
}

/// How a row fits a [`Body`].
#[derive(Clone, Copy)]
pub(super) struct Agreement {
    pub matches: usize,
    pub misses: usize,
    /// The matches that are unlikely by chance.
    pub telling: usize,
    /// The matches with a sum that is far larger than any cell.
    pub outlying: usize,
    /// The chance of all the telling matches, if the columns were independent.
    pub chance: f64,
    /// The chance of the most telling match alone.
    pub least_chance: f64,
}

impl Agreement {
    /// Whether the numbers agree with a label. A row of totals may also hold a year or a ratio.
    pub fn bears_out(&self) -> bool {
        self.matches >= self.misses.max(1)
    }
}

impl<'a> Body<'a> {
    pub fn new(
        columns: &'a [&'a RawColumn<'a>],
        excluded: &'a [bool],
        range: Range<usize>,
    ) -> Self {
        let running = vec![Running::default(); columns.len()];
        let mut body = Self { columns, excluded, range: range.start..range.start, running };
        body.extend_to(range.end);
        body
    }

    pub fn extend_to(&mut self, end: usize) {
        for start in (self.range.end..end).step_by(RUN) {
            let rows = start..end.min(start + RUN);
            let is_whole = !self.excluded[rows.clone()].contains(&true);
            for (running, column) in self.running.iter_mut().zip(self.columns) {
                let cells = column.cells.numbers.get(rows.clone()).filter(|_| is_whole);
                *running = cells.and_then(|cells| running.with_all(cells)).unwrap_or_else(|| {
                    let rows = rows.clone().filter(|&row| !self.excluded[row]);
                    rows.filter_map(|row| column.number(row)).fold(*running, Running::with)
                });
            }
        }
        self.range.end = end;
    }

    fn numbers(&self, column: usize) -> impl Iterator<Item = f64> {
        let rows = self.range.clone().filter(|&row| !self.excluded[row]);
        rows.filter_map(move |row| self.columns[column].number(row))
    }

    /// Tests a row against the statistic that its label names, or else against sums and means.
    pub fn fit(&self, row: usize, label: Option<Label>) -> Agreement {
        let mut fit = Agreement {
            matches: 0,
            misses: 0,
            telling: 0,
            outlying: 0,
            chance: 1.0,
            least_chance: 1.0,
        };
        for (index, (column, running)) in self.columns.iter().zip(&self.running).enumerate() {
            let Some(cell) = column.number(row).filter(|_| running.count > 0.0) else {
                continue;
            };
            let is_outlying = cell.abs() > 2.0 * running.most.max(-running.least);
            // Cells that were rounded for display do not quite add up.
            let share = if label.is_some() {
                1e-3
            } else if is_outlying {
                1e-4
            } else {
                1e-9
            };
            let slack = last_digit(cell) + share * cell.abs();
            let values = self.statistics(index, label.map(|label| label.statistic));
            if !values.iter().any(|value| (value - cell).abs() <= slack) {
                // A column that counts the rows counts this one too.
                fit.misses += usize::from(cell != running.most + 1.0 || running.count > cell);
                continue;
            }
            let chance = if is_outlying {
                2.0 * slack / cell.abs() / running.count
            } else {
                self.chance_near(index, cell, slack)
            };
            fit.matches += 1;
            if chance < TELLING || (label.is_some() && chance < 1.0) {
                fit.telling += 1;
                fit.outlying += usize::from(is_outlying);
                fit.chance *= chance;
                fit.least_chance = fit.least_chance.min(chance);
            }
        }
        fit
    }

    fn statistics(&self, column: usize, statistic: Option<Statistic>) -> [f64; 2] {
        let running @ Running { count, sum, least, most, .. } = self.running[column];
        match statistic {
            // A row of totals often has the mean of a rate.
            None | Some(Statistic::Sum) => [sum, sum / count],
            Some(Statistic::Mean) => [sum / count; 2],
            Some(Statistic::Median) => [crate::number::median(self.numbers(column).collect()); 2],
            Some(Statistic::Least) => [least; 2],
            Some(Statistic::Most) => [most; 2],
            Some(Statistic::Deviation) => {
                [running.deviation(count), running.deviation(count - 1.0)]
            }
            Some(Statistic::Count) => [count; 2],
        }
    }

    /// The chance that a real cell falls this near a value: by the height of a bell curve, or by
    /// the share of the cells that do, if that is more.
    fn chance_near(&self, column: usize, value: f64, slack: f64) -> f64 {
        let running = self.running[column];
        let smooth = (2.0 * slack / (2.5 * running.deviation(running.count))).min(1.0);
        if smooth >= TELLING {
            return smooth;
        }
        let near = self.numbers(column).filter(|x| (x - value).abs() <= slack).count();
        smooth.max(near as f64 / running.count)
    }
}

/// How far rounding may have moved a number: a half if it is whole, or else one in its last digit.
fn last_digit(number: f64) -> f64 {
    match number.to_string().split_once('.') {
        Some((_, decimals)) => decimals.bytes().fold(1.0, |unit, _| unit / 10.0),
        None => 0.5,
    }
}
