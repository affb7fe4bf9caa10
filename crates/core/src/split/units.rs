//! Dealing rows, or whole groups of them, at random.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::seq::SliceRandom;

use super::{Layout, SplitError, distinct};
use crate::{Seed, lowest};

/// The sets of rows that cannot be parted.
pub(super) struct Units {
    pub of_row: Vec<usize>,
    pub sizes: Vec<usize>,
    /// Shuffled, with each class in one run. A group goes by the rarest class in it.
    pub order: Vec<usize>,
}

impl Units {
    pub fn shuffled(layout: Layout, parts: usize, seed: Seed) -> Result<Self, SplitError> {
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

    /// Each unit's fold. Single rows are dealt in turn.
    pub fn folds(&self, folds: usize, labels: Option<&[usize]>) -> Vec<usize> {
        if self.sizes.len() < self.of_row.len() {
            return self.balanced_folds(folds, labels);
        }
        let mut fold_of = vec![0; self.sizes.len()];
        self.order.iter().zip((0..folds).cycle()).for_each(|(&unit, fold)| fold_of[unit] = fold);
        fold_of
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
