//! The one way to split rows: into folds, or into two parts.

mod times;
mod units;

use self::times::{cuts, moments, stretches};
use self::units::Units;
use crate::{Seed, Target, pick};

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
        Ok(pick(&units.folds(folds, self.labels()), &units.of_row))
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

fn distinct(groups: &[usize]) -> Vec<usize> {
    let mut distinct = groups.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    distinct
}
