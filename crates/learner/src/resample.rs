//! Folds, hold-outs and bootstrap samples.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::Rng;
use rand::seq::SliceRandom;

use crate::error::require;
use crate::{Error, Seed};

/// Rows to learn from and rows to test on, each in increasing order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The others.
    pub test: Vec<usize>,
}

impl Split {
    fn testing(rows: usize, is_test: impl Fn(usize) -> bool) -> Self {
        let (test, train) = (0..rows).partition(|&row| is_test(row));
        Split { train, test }
    }
}

/// What a split must respect.
#[derive(Clone, Copy, Debug)]
pub enum Layout<'a> {
    /// This many interchangeable rows.
    Plain(usize),
    /// Each row's class: every part gets its share of each.
    Stratified(&'a [usize]),
    /// Each row's group: a group's rows stay together.
    Grouped(&'a [usize]),
}

impl Layout<'_> {
    fn rows(&self) -> usize {
        match *self {
            Layout::Plain(rows) => rows,
            Layout::Stratified(keys) | Layout::Grouped(keys) => keys.len(),
        }
    }

    /// The sets of rows that cannot be parted, shuffled, with each class in one run.
    pub(crate) fn shuffled_units(&self, seed: u64) -> Vec<Vec<usize>> {
        let mut units: Vec<Vec<usize>> = match self {
            Layout::Grouped(groups) => {
                let mut rows_of = BTreeMap::<usize, Vec<usize>>::new();
                for (row, &group) in groups.iter().enumerate() {
                    rows_of.entry(group).or_default().push(row);
                }
                rows_of.into_values().collect()
            }
            _ => (0..self.rows()).map(|row| vec![row]).collect(),
        };
        units.shuffle(&mut Seed::new(seed).with("split").rng());
        if let Layout::Stratified(labels) = self {
            units.sort_by_key(|unit| labels[unit[0]]);
        }
        units
    }

    fn units_for(&self, parts: usize, seed: u64) -> Result<Vec<Vec<usize>>, Error> {
        let units = self.shuffled_units(seed);
        if units.len() < parts {
            let unit = if matches!(self, Layout::Grouped(_)) { "groups" } else { "rows" };
            return Err(Error::TooFewToSplit { parts, unit, found: units.len() });
        }
        Ok(units)
    }
}

/// Splits for cross-validation, in which every row is tested once.
///
/// Without groups, the folds differ in size by at most one row, in all and in each class.
pub fn k_fold(layout: Layout, folds: usize, seed: u64) -> Result<Vec<Split>, Error> {
    require(folds >= 2, "folds", folds as f64, "at least 2")?;
    let mut units = layout.units_for(folds, seed)?;
    // Large groups go first, so that the small ones can even the folds out. Those of about the
    // same size keep their shuffled order, or every repeat would draw the same folds.
    units.sort_by_key(|unit| Reverse((unit.len() * folds * 2 / layout.rows()).min(2)));
    let mut sizes = vec![0; folds];
    let mut fold_of = vec![0; layout.rows()];
    for unit in units {
        let smallest = (0..folds).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
        sizes[smallest] += unit.len();
        unit.into_iter().for_each(|row| fold_of[row] = smallest);
    }
    Ok((0..folds).map(|fold| Split::testing(layout.rows(), |row| fold_of[row] == fold)).collect())
}

/// One split that tests on about `share` of the rows, and leaves neither side empty.
pub fn hold_out(layout: Layout, share: f64, seed: u64) -> Result<Split, Error> {
    require(share > 0.0 && share < 1.0, "the held-out share", share, "between 0 and 1")?;
    let units = layout.units_for(2, seed)?;
    // Taking a unit whenever the test side falls behind its share spreads it over the classes.
    let (mut seen, mut taken) = (0, 0);
    let mut tested: Vec<bool> = units
        .iter()
        .map(|unit| {
            seen += unit.len();
            let take = taken as f64 + unit.len() as f64 / 2.0 <= share * seen as f64;
            taken += if take { unit.len() } else { 0 };
            take
        })
        .collect();
    if tested.iter().all(|&take| take == tested[0]) {
        tested[0] = !tested[0];
    }
    let mut is_test = vec![false; layout.rows()];
    for (unit, take) in units.iter().zip(tested) {
        unit.iter().for_each(|&row| is_test[row] = take);
    }
    Ok(Split::testing(layout.rows(), |row| is_test[row]))
}

/// How often each of `rows` rows occurs in the sample of one member of [`bag`](crate::bag).
///
/// A row with a count of 0 is out of that member's bag.
pub fn bootstrap(rows: usize, seed: u64, member: usize) -> Vec<u32> {
    let mut rng = Seed::new(seed).with("bootstrap").index(member).rng();
    let row = rand::distributions::Uniform::new(0, rows.max(1) as u64);
    let mut counts = vec![0; rows];
    for _ in 0..rows {
        counts[rng.sample(row) as usize] += 1;
    }
    counts
}

/// Each row as often as `counts` says.
pub(crate) fn rows_of(counts: &[u32]) -> Vec<usize> {
    let repeats = |(row, &count): (usize, &u32)| std::iter::repeat_n(row, count as usize);
    counts.iter().enumerate().flat_map(repeats).collect()
}
