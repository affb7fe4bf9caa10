//! The targets of one node, in the form that splits are scored on.
//!
//! Gini impurity is the squared error of a 0 or 1 for each class. So for either task a split gains
//! the sum, over the outputs, of `excess² / (low × high)`: `low` and `high` are the weights of the
//! sides, and an excess is the low side's amount less its share of the node's.

use std::ops::Range;

use secateur_core::Target;
use secateur_core::tree::Leaf;

use super::pairs::FEW;
use crate::tree::sum::{Sum, unit_for, whole};

pub(super) struct Targets<'a> {
    target: Target<'a>,
    counts: &'a [u32],
    /// Each row's weight, and its amount of the first output.
    pub rows: Vec<Sum>,
    pub weight: i32,
    /// The first output's amount for each unit of weight.
    pub mean: f32,
    /// The outputs after the first. Two classes need none, since one mirrors the other.
    pub others: Vec<Class>,
    /// The amounts and weights of `rows` again, if they are few.
    pub few: Vec<[f32; 2]>,
    values: Vec<f64>,
}

/// A class whose rows have their weight as their amount.
pub(super) struct Class {
    pub rows: Range<usize>,
    pub mean: f32,
}

impl<'a> Targets<'a> {
    /// For classes, the rows of every node must be in the order of their labels.
    pub fn new(target: Target<'a>, counts: &'a [u32]) -> Self {
        Self {
            target,
            counts,
            rows: vec![],
            weight: 0,
            mean: 0.0,
            others: vec![],
            few: vec![],
            values: vec![],
        }
    }

    /// Turns to the node with these rows, unless their targets are all the same.
    pub fn read(&mut self, rows: &[u32]) -> bool {
        let differ = match self.target {
            Target::Values(values) => self.read_values(rows, values),
            Target::Classes { labels, .. } => self.read_classes(rows, labels),
        };
        self.few.clear();
        if differ && rows.len() <= FEW {
            self.few.extend(self.rows.iter().map(|row| [row.amount() as f32, row.weight() as f32]));
        }
        differ
    }

    fn read_weights(&mut self, rows: &[u32]) {
        let counts = self.counts;
        self.rows.clear();
        self.rows.extend(rows.iter().map(|&row| Sum::new(0, counts[row as usize] as i32)));
        self.weight = weight_of(&self.rows);
    }

    /// Centres and scales the values, so that neither an offset nor a unit does harm.
    fn read_values(&mut self, rows: &[u32], values: &[f64]) -> bool {
        self.read_weights(rows);
        let first = values[rows[0] as usize];
        self.values.clear();
        self.values.extend(rows.iter().map(|&row| values[row as usize] - first));
        let weighed =
            self.values.iter().zip(&self.rows).map(|(y, row)| y * f64::from(row.weight()));
        let (mean, mut spread) = (weighed.sum::<f64>() / f64::from(self.weight), 0.0);
        for (value, row) in self.values.iter_mut().zip(&self.rows) {
            *value = (*value - mean) * f64::from(row.weight());
            spread += value.abs();
        }
        let unit = unit_for(spread);
        for (row, value) in self.rows.iter_mut().zip(&self.values) {
            *row = *row + Sum::new(whole(value * unit), 0);
        }
        spread > 0.0
    }

    fn read_classes(&mut self, rows: &[u32], labels: &[usize]) -> bool {
        let label = |&row: &u32| labels[row as usize];
        if label(&rows[0]) == label(&rows[rows.len() - 1]) {
            return false;
        }
        self.read_weights(rows);
        self.others.clear();
        let mut start = 0;
        while let Some(class) = rows.get(start).map(label) {
            let end = start + rows[start..].partition_point(|row| label(row) == class);
            let mean = weight_of(&self.rows[start..end]) as f32 / self.weight as f32;
            self.others.push(Class { rows: start..end, mean });
            start = end;
        }
        // The commonest class comes first: it is counted with the weights, and it orders levels.
        let commonest =
            secateur_core::lowest(self.others.iter().map(|class| -class.mean).enumerate());
        let Class { rows, mean } = self.others.swap_remove(commonest);
        self.rows[rows].iter_mut().for_each(|row| *row = Sum::new(row.weight(), row.weight()));
        self.mean = mean;
        if self.others.len() == 1 {
            self.others.clear();
        }
        true
    }

    /// Each row's excess of the first output, and its weight.
    pub fn leanings(&self) -> impl Iterator<Item = (f32, f32)> {
        let parts = self.rows.iter().map(|row| (row.amount() as f32, row.weight() as f32));
        parts.map(|(amount, weight)| (amount - weight * self.mean, weight))
    }

    /// The mean of these rows, or the frequency of each class among them.
    pub fn leaf(&self, rows: &[u32]) -> Leaf {
        let count = |&row: &u32| f64::from(self.counts[row as usize]);
        match self.target {
            Target::Values(values) => {
                let (mut mean, mut weight) = (0.0, 0.0);
                for row in rows {
                    weight += count(row);
                    // A running mean gives a pure leaf its value exactly.
                    mean += count(row) / weight * (values[*row as usize] - mean);
                }
                Leaf::one(0, mean)
            }
            Target::Classes { labels, .. } => {
                let label = |&row: &u32| labels[row as usize];
                if label(&rows[0]) == label(&rows[rows.len() - 1]) {
                    return Leaf::one(label(&rows[0]), 1.0);
                }
                let weight = |rows: &[u32]| rows.iter().map(count).sum::<f64>();
                let total = weight(rows);
                let classes = rows.chunk_by(|a, b| label(a) == label(b));
                Leaf::new(&Vec::from_iter(
                    classes.map(|own| (label(&own[0]) as u32, weight(own) / total)),
                ))
            }
        }
    }
}

fn weight_of(rows: &[Sum]) -> i32 {
    rows.iter().map(|row| row.weight()).sum()
}
