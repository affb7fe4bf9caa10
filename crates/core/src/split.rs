//! The one way to split rows: into folds, or into two parts.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::seq::SliceRandom;

use crate::{Seed, Target, lowest, pick};

/// Why rows cannot be split as asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum SplitError {
    #[error("{parts} parts need at least {parts} {unit}, but there are {found}")]
    TooFew { parts: usize, unit: &'static str, found: usize },
    #[error("folds is {0}, but must be at least 2")]
    Folds(usize),
    #[error("the held-out share is {0}, but must be between 0 and 1")]
    Share(f64),
}

/// Rows to learn from and rows to test on, each in increasing order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The rows to test on.
    pub test: Vec<usize>,
}

impl Split {
    /// A cross-validation whose folds are given: one split for each distinct number, lowest first.
    pub fn of_folds(fold_of: &[usize]) -> Vec<Self> {
        let split = |fold| Self::testing(fold_of.len(), |row| fold_of[row] == fold);
        distinct(fold_of).into_iter().map(split).collect()
    }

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
    /// Both: a group's rows stay together, and every part gets about its share of each class.
    StratifiedGroups {
        /// Each row's group.
        groups: &'a [usize],
        /// Each row's class.
        labels: &'a [usize],
    },
    /// Each row's time: test rows are later than training rows, and rows of one time stay together.
    /// The seed plays no part.
    Timed(&'a [f64]),
}

impl<'a> Layout<'a> {
    /// The groups and the classes, as far as there are any.
    pub fn of(target: Target<'a>, groups: Option<&'a [usize]>) -> Self {
        match (groups, target) {
            (Some(groups), Target::Classes { labels, .. }) => {
                Self::StratifiedGroups { groups, labels }
            }
            (Some(groups), Target::Values(_)) => Self::Grouped(groups),
            (None, Target::Classes { labels, .. }) => Self::Stratified(labels),
            (None, Target::Values(values)) => Self::Plain(values.len()),
        }
    }

    /// The number of groups or of distinct times, and otherwise of rows: what a split can part.
    pub fn units(self) -> usize {
        match self {
            Self::Plain(rows) => rows,
            Self::Stratified(labels) => labels.len(),
            Self::Grouped(groups) | Self::StratifiedGroups { groups, .. } => distinct(groups).len(),
            Self::Timed(times) => moments(times).len(),
        }
    }

    /// The test rows of each fold of a cross-validation, in increasing order.
    ///
    /// Without groups, the folds differ in size by at most one row, in all and in each class.
    /// With times they are consecutive stretches.
    pub fn deal(self, folds: usize, seed: impl Into<Seed>) -> Result<Vec<Vec<usize>>, SplitError> {
        let fold_of = self.fold_of(folds, seed.into())?;
        let mut dealt = vec![Vec::new(); folds];
        fold_of.into_iter().enumerate().for_each(|(row, fold)| dealt[fold].push(row));
        Ok(dealt)
    }

    /// The splits of a cross-validation whose folds are [dealt](Self::deal) with this seed.
    ///
    /// With times there is one more stretch than folds, and each but the first is tested after
    /// training on those before it.
    pub fn k_fold(self, folds: usize, seed: impl Into<Seed>) -> Result<Vec<Split>, SplitError> {
        Ok((0..folds).map(self.splitter(folds, seed.into())?).collect())
    }

    /// The split of [`Self::k_fold`] at `index`, which is below `folds`, without making the others.
    pub fn fold(
        self,
        index: usize,
        folds: usize,
        seed: impl Into<Seed>,
    ) -> Result<Split, SplitError> {
        Ok(self.splitter(folds, seed.into())?(index))
    }

    fn splitter(self, folds: usize, seed: Seed) -> Result<impl Fn(usize) -> Split, SplitError> {
        let is_timed = matches!(self, Self::Timed(_)) && folds >= 2;
        let part_of = self.fold_of(folds.saturating_add(is_timed.into()), seed)?;
        Ok(move |fold| {
            let tested = fold + usize::from(is_timed);
            let mut split = Split::testing(part_of.len(), |row| part_of[row] == tested);
            split.train.retain(|&row| !is_timed || part_of[row] < tested);
            split
        })
    }

    fn fold_of(self, folds: usize, seed: Seed) -> Result<Vec<usize>, SplitError> {
        if folds < 2 {
            return Err(SplitError::Folds(folds));
        }
        if let Self::Timed(times) = self {
            return stretches(times, folds);
        }
        let units = Units::shuffled(self, folds, seed)?;
        let mut fold_of = vec![0; units.sizes.len()];
        if units.sizes.len() == units.of_row.len() {
            units
                .order
                .iter()
                .zip((0..folds).cycle())
                .for_each(|(&unit, fold)| fold_of[unit] = fold);
        } else {
            fold_of = units.balanced_folds(folds, self.labels());
        }
        Ok(pick(&fold_of, &units.of_row))
    }

    fn labels(self) -> Option<&'a [usize]> {
        match self {
            Self::Stratified(labels) | Self::StratifiedGroups { labels, .. } => Some(labels),
            _ => None,
        }
    }

    /// One split that tests on about `share` of the rows, and leaves neither side empty.
    pub fn hold_out(self, share: f64, seed: impl Into<Seed>) -> Result<Split, SplitError> {
        if !(share > 0.0 && share < 1.0) {
            return Err(SplitError::Share(share));
        }
        if let Self::Timed(times) = self {
            let first_tested = cuts(times, &[1.0 - share])?[0];
            return Ok(Split::testing(times.len(), |row| times[row] >= first_tested));
        }
        let Units { of_row, sizes, order } = Units::shuffled(self, 2, seed.into())?;
        // Taking a unit whenever the test side falls behind its share spreads it over the classes.
        let (mut seen, mut taken, mut is_test) = (0, 0, vec![false; sizes.len()]);
        for &unit in &order {
            seen += sizes[unit];
            is_test[unit] = taken as f64 + sizes[unit] as f64 / 2.0 <= share * seen as f64;
            taken += if is_test[unit] { sizes[unit] } else { 0 };
        }
        if taken == 0 || taken == seen {
            is_test[order[0]] = taken == 0;
        }
        Ok(Split::testing(of_row.len(), |row| is_test[of_row[row]]))
    }
}

/// The sets of rows that cannot be parted.
struct Units {
    of_row: Vec<usize>,
    sizes: Vec<usize>,
    /// Shuffled, with each class in one run. A group goes by the rarest class in it.
    order: Vec<usize>,
}

impl Units {
    fn shuffled(layout: Layout, parts: usize, seed: Seed) -> Result<Self, SplitError> {
        let (of_row, unit): (Vec<usize>, _) = match layout {
            Layout::Grouped(groups) | Layout::StratifiedGroups { groups, .. } => {
                let known = distinct(groups);
                let unit = |group| known.partition_point(|other| other < group);
                (groups.iter().map(unit).collect(), "groups")
            }
            _ => ((0..layout.units()).collect(), "rows"),
        };
        let found = of_row.iter().max().map_or(0, |last| last + 1);
        if found < parts {
            return Err(SplitError::TooFew { parts, unit, found });
        }
        let mut sizes = vec![0; found];
        of_row.iter().for_each(|&unit| sizes[unit] += 1);
        let mut order: Vec<usize> = (0..found).collect();
        order.shuffle(&mut seed.with("split").rng());
        if let Some(labels) = layout.labels() {
            let (totals, mut rarest) = (class_totals(labels), vec![(usize::MAX, 0); found]);
            for (&unit, &label) in of_row.iter().zip(labels) {
                rarest[unit] = rarest[unit].min((totals[label], label));
            }
            order.sort_by_key(|&unit| rarest[unit].1);
        }
        Ok(Self { of_row, sizes, order })
    }

    /// Each group's fold: the one that has least of its classes so far, and of those the smallest.
    fn balanced_folds(&self, folds: usize, labels: Option<&[usize]>) -> Vec<usize> {
        let labels = labels.map_or_else(|| vec![0; self.of_row.len()], Vec::from);
        let (totals, mut contents) =
            (class_totals(&labels), vec![BTreeMap::new(); self.sizes.len()]);
        for (&unit, label) in self.of_row.iter().zip(labels) {
            *contents[unit].entry(label).or_insert(0) += 1;
        }
        // Groups with much of a class go first, so that the others can even the folds out. Those of
        // about the same bulk keep their shuffled order, or every repeat would draw the same folds.
        let mut order = self.order.clone();
        order.sort_by_cached_key(|&unit| {
            let bulk = |(&class, rows): (&usize, &usize)| (rows * folds * 2 / totals[class]).min(2);
            Reverse(contents[unit].iter().map(bulk).max())
        });
        let (mut filled, mut sizes) = (vec![vec![0; totals.len()]; folds], vec![0; folds]);
        let mut fold_of = vec![0; self.sizes.len()];
        for unit in order {
            // What the group adds to the sum of the squares of the folds' shares of each class.
            let overlap = |filled: &Vec<usize>| -> f64 {
                let share = |rows: usize, class: usize| rows as f64 / totals[class] as f64;
                let classes = contents[unit].iter();
                classes
                    .map(|(&class, &rows)| share(rows, class) * share(filled[class], class))
                    .sum()
            };
            let fold = lowest(filled.iter().map(overlap).zip(&sizes).enumerate());
            contents[unit].iter().for_each(|(&class, rows)| filled[fold][class] += rows);
            sizes[fold] += self.sizes[unit];
            fold_of[unit] = fold;
        }
        fold_of
    }
}

fn class_totals(labels: &[usize]) -> Vec<usize> {
    let mut totals = vec![0; labels.iter().max().map_or(0, |last| last + 1)];
    labels.iter().for_each(|&label| totals[label] += 1);
    totals
}

fn distinct(groups: &[usize]) -> Vec<usize> {
    let mut distinct = groups.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    distinct
}

/// Each distinct time in order, with the number of earlier rows.
fn moments(times: &[f64]) -> Vec<(usize, f64)> {
    let mut sorted = times.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let mut moments = Vec::from_iter(sorted.into_iter().enumerate());
    moments.dedup_by_key(|&mut (_, time)| time);
    moments
}

/// The times that have about these increasing shares of the rows before them. No part is empty.
fn cuts(times: &[f64], shares: &[f64]) -> Result<Vec<f64>, SplitError> {
    let (moments, parts) = (moments(times), shares.len() + 1);
    if moments.len() < parts {
        return Err(SplitError::TooFew { parts, unit: "distinct times", found: moments.len() });
    }
    let mut last = 0;
    let cut = |(index, share): (usize, &f64)| {
        let miss = |moment: usize| (moments[moment].0 as f64 - share * times.len() as f64).abs();
        let latest = moments.len() - (shares.len() - index);
        last += 1;
        while last < latest && miss(last + 1) < miss(last) {
            last += 1;
        }
        moments[last].1
    };
    Ok(shares.iter().enumerate().map(cut).collect())
}

/// For each row, which of `parts` consecutive stretches of about equal size it is in.
fn stretches(times: &[f64], parts: usize) -> Result<Vec<usize>, SplitError> {
    if times.len() < parts {
        return Err(SplitError::TooFew { parts, unit: "rows", found: times.len() });
    }
    let cuts = cuts(times, &Vec::from_iter((1..parts).map(|part| part as f64 / parts as f64)))?;
    Ok(times.iter().map(|time| cuts.partition_point(|cut| cut <= time)).collect())
}
