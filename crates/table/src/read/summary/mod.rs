//! Finds the rows that hold totals or means of other rows.
//!
//! A word such as "Total" is not enough, since it may be a name, and neither is a number that fits,
//! since it may do so by chance. A row is sure where the evidence rules out both, and doubtful
//! where there is some.

mod evidence;
mod label;

use rayon::prelude::*;

use super::builder::RawTable;
use crate::number::Notation;
use evidence::{Agreement, Body, RawColumn};
pub use label::is_summary_label;
use label::{Label, Statistic};

/// The columns of numbers that are tested. More would add no evidence.
const MOST_COLUMNS: usize = 32;
/// The most summary rows at the end of a table.
const TAIL: usize = 8;
/// Above a row without a label. In a shorter table, any sum could be a coincidence.
const FEWEST_ROWS: usize = 5;
/// A chance below which a fit is no coincidence, for a row whose label points to it.
const UNLIKELY: f64 = 0.01;
/// The same for any row.
const RARE: f64 = 1e-4;

#[derive(Default)]
pub(super) struct Summaries {
    pub sure: Vec<usize>,
    pub doubtful: Vec<usize>,
}

/// How strongly a row is suspected of being a summary.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suspicion {
    None,
    /// It fits its label, as a person called Max may: sure beside a sure row, and otherwise data.
    Companion,
    Doubtful,
    /// It fits its label well: sure beside a sure row, and otherwise doubtful.
    Likely,
    Sure,
}

struct Search<'a> {
    rows: usize,
    columns: &'a [RawColumn<'a>],
    /// The columns that a summary would sum up.
    measures: &'a [&'a RawColumn<'a>],
}

/// Only the columns for which `may_measure` holds can be summed up; any can hold a label.
pub(super) fn find(rows: &RawTable, may_measure: &[bool], notation: Notation) -> Summaries {
    let filled = rows.columns.par_iter().zip(may_measure).filter(|(cells, _)| !cells.is_empty());
    let (columns, may_measure): (Vec<_>, Vec<bool>) =
        filled.map(|(cells, may)| (RawColumn::new(cells, notation), may)).unzip();
    let measures =
        columns.iter().zip(may_measure).filter(|(column, may)| *may && column.holds_numbers());
    let measures: Vec<_> = measures.map(|(column, _)| column).take(MOST_COLUMNS).collect();
    let search = Search { rows: rows.positions.len(), columns: &columns, measures: &measures };

    let mut suspicions = vec![Suspicion::None; search.rows];
    if !measures.is_empty() {
        for column in columns.iter().filter(|column| column.has_labels()).take(MOST_COLUMNS) {
            search.judge_labelled(column, &mut suspicions);
        }
        for column in columns.iter().filter(|column| column.is_categorical()).take(MOST_COLUMNS) {
            search.judge_gaps(column, &mut suspicions);
        }
        search.judge_tail(&mut suspicions);
        search.judge_top(&mut suspicions);
    }
    let rows_with =
        |suspicion| (0..search.rows).filter(|&row| suspicions[row] == suspicion).collect();
    Summaries { sure: rows_with(Suspicion::Sure), doubtful: rows_with(Suspicion::Doubtful) }
}

impl Search<'_> {
    /// Judges together the rows that one column marks as sums or means, wherever they stand. Each
    /// may sum up the whole table, or the rows between it and the mark before or after it.
    fn judge_labelled(&self, column: &RawColumn, suspicions: &mut [Suspicion]) {
        let is_marked: Vec<_> = (0..self.rows).map(|row| column.label(row).is_some()).collect();
        let body = |range| Body::new(self.measures, &is_marked, range);
        let whole = body(0..self.rows);
        let (mut fitting, mut others, mut chance) = (Vec::new(), Vec::new(), 1.0);
        let mut runs = is_marked.chunk_by(|a, b| a == b).peekable();
        let (mut start, mut above) = (0, body(0..0));
        // Once this many more marks fail than fit, the word is a level like any other.
        while let Some(run) = runs.next().filter(|_| others.len() < fitting.len() + 20) {
            let end = start + run.len();
            if run[0] {
                let below = body(end..end + runs.peek().map_or(0, |next| next.len()));
                for row in start..end {
                    let Some(label) = column.label(row).filter(|l| l.statistic.is_usual()) else {
                        continue;
                    };
                    let fits = [&whole, &above, &below].map(|body| body.fit(row, Some(label)));
                    let list = if fits.iter().any(Agreement::bears_out) {
                        &mut fitting
                    } else {
                        &mut others
                    };
                    list.push(row);
                    // Each of the tries had its chance.
                    let clear = fits.iter().filter(|fit| fit.matches > fit.misses);
                    chance *= clear.map(|fit| fit.chance * fits.len() as f64).fold(1.0, f64::min);
                }
            } else {
                above = body(start..end);
            }
            start = end;
        }
        let mut raise = |rows: &[usize], suspicion| {
            rows.iter().for_each(|&row| suspicions[row] = suspicions[row].max(suspicion));
        };
        if chance < RARE && others.is_empty() {
            raise(&fitting, Suspicion::Sure);
        } else if chance < RARE && fitting.len() > others.len() {
            raise(&fitting, Suspicion::Doubtful);
            others.retain(|&row| column.label(row).is_some_and(Label::is_plain));
            raise(&others, Suspicion::Doubtful);
        } else if self.rows > 2 && column.repeats(0) == Some(1) && self.is_suspect(column, 0) {
            raise(&[0], Suspicion::Doubtful);
        }
    }

    /// Judges as subtotals the rows that lack a level, if each fits the rows since the one before.
    fn judge_gaps(&self, column: &RawColumn, suspicions: &mut [Suspicion]) {
        let is_gap: Vec<_> = (0..self.rows).map(|row| column.is_blank(row)).collect();
        let (mut gaps, mut start, mut chance) = (Vec::new(), 0, 1.0);
        // A gap right after another is the grand total, which is left to the tail.
        for row in (1..self.rows).filter(|&row| is_gap[row] && !is_gap[row - 1]) {
            let fit = Body::new(self.measures, &is_gap, start..row).fit(row, None);
            if fit.matches <= fit.misses {
                return;
            }
            gaps.push(row);
            (start, chance) = (row, chance * fit.chance);
        }
        if gaps.len() > 1 && chance < RARE {
            let suspicion =
                if chance < RARE * RARE { Suspicion::Sure } else { Suspicion::Doubtful };
            gaps.into_iter().for_each(|row| suspicions[row] = suspicions[row].max(suspicion));
        }
    }

    /// Judges the first row by its numbers, against all the data below it.
    fn judge_top(&self, suspicions: &mut [Suspicion]) {
        if self.rows > FEWEST_ROWS {
            let is_excluded: Vec<_> =
                suspicions.iter().map(|&suspicion| suspicion != Suspicion::None).collect();
            let fit = Body::new(self.measures, &is_excluded, 1..self.rows).fit(0, None);
            suspicions[0] = suspicions[0].max(self.judge_numbers(fit, 0));
        }
    }

    /// Whether a label that no other row holds would be out of place in a row of data.
    fn is_suspect(&self, column: &RawColumn, row: usize) -> bool {
        column.label(row).is_some_and(|label| {
            let may_be_level = label.is_grade
                && column.is_categorical()
                && !self.columns.iter().any(|column| column.is_blank(row));
            label.is_plain() && !may_be_level
        })
    }

    /// Judges the last rows, with a label or without, against all the data above them.
    fn judge_tail(&self, suspicions: &mut [Suspicion]) {
        let is_excluded: Vec<_> =
            suspicions.iter().map(|&suspicion| suspicion == Suspicion::Sure).collect();
        let first = self.rows.saturating_sub(TAIL).max(2);
        let mut body = Body::new(self.measures, &is_excluded, 0..0);
        for start in first..self.rows {
            body.extend_to(start);
            let judge = |row: usize| {
                if is_excluded[row] { Suspicion::Sure } else { self.judge(&body, start, row) }
            };
            if judge(start) == Suspicion::None {
                continue;
            }
            let tail: Vec<_> = (start..self.rows).map(judge).collect();
            let strongest = tail.iter().copied().max().unwrap_or(Suspicion::None);
            let is_labelled = |row| self.label(row).is_some();
            // Pandas' `describe` has quartiles between its count and its maximum.
            let is = |row, statistic| {
                self.label(row).is_some_and(|(_, label)| label.statistic == statistic)
            };
            let is_description = is(start, Statistic::Count) && is(self.rows - 1, Statistic::Most);
            // Rows of data follow, so this is no summary of the table, or else it is a subtotal.
            if !is_description
                && (start..)
                    .zip(&tail)
                    .any(|(row, &suspicion)| suspicion == Suspicion::None && !is_labelled(row))
            {
                if tail[0] == Suspicion::Sure && is_labelled(start) {
                    suspicions[start] = Suspicion::Sure;
                }
                continue;
            }
            for (row, suspicion) in (start..).zip(tail) {
                suspicions[row] = suspicions[row].max(match (suspicion, strongest) {
                    (_, Suspicion::Companion) if start + 1 == self.rows => Suspicion::None,
                    (
                        Suspicion::Companion | Suspicion::Likely | Suspicion::Sure,
                        Suspicion::Sure,
                    ) => Suspicion::Sure,
                    _ => Suspicion::Doubtful,
                });
            }
            return;
        }
    }

    /// The first label in a row that no other row holds, with its column.
    fn label(&self, row: usize) -> Option<(&RawColumn<'_>, Label)> {
        let mut unique = self.columns.iter().filter(|column| column.repeats(row) == Some(1));
        unique.find_map(|column| Some((column, column.label(row)?)))
    }

    fn judge(&self, body: &Body, body_rows: usize, row: usize) -> Suspicion {
        let by_numbers = match body_rows {
            FEWEST_ROWS.. => self.judge_numbers(body.fit(row, None), row),
            _ => Suspicion::None,
        };
        let Some((column, label)) = self.label(row) else {
            return by_numbers;
        };
        let fit = body.fit(row, Some(label));
        let (is_suspect, is_telling) = (self.is_suspect(column, row), fit.chance < UNLIKELY);
        by_numbers.max(match fit.bears_out() {
            true if fit.misses == 0 && fit.matches > 1 && fit.chance < RARE => Suspicion::Sure,
            true if is_suspect && is_telling => Suspicion::Sure,
            true if is_suspect || is_telling || (fit.misses == 0 && fit.matches > 1) => {
                Suspicion::Likely
            }
            true => Suspicion::Companion,
            false if is_suspect => Suspicion::Doubtful,
            false => Suspicion::None,
        })
    }

    fn judge_numbers(&self, fit: Agreement, row: usize) -> Suspicion {
        if fit.telling <= fit.misses || (fit.outlying == 0 && fit.chance >= RARE) {
            return Suspicion::None;
        }
        let has_level = self.columns.iter().any(|column| column.repeats(row) > Some(1));
        let stands_out = self.columns.iter().any(|column| column.number(row).is_none());
        // Columns move together, so one match must be convincing by itself.
        let convinces = fit.least_chance < if fit.outlying > 0 { 1e-3 } else { 1e-7 };
        if fit.misses == 0 && !has_level && convinces && (stands_out || fit.outlying > 1) {
            Suspicion::Sure
        } else {
            Suspicion::Doubtful
        }
    }
}
