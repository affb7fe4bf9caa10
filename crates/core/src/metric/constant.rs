//! The best prediction that looks at no input.

use std::cmp::Reverse;

use crate::{Metric, Target, lowest};

/// One prediction for every row.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// A number.
    Value(f64),
    /// A class.
    Class {
        /// The class that is given.
        label: usize,
        /// The probability of each class.
        probabilities: Vec<f64>,
    },
}

impl Metric {
    /// The constant that scores best on `seen`, which has at least one row: its mean, its median for
    /// the absolute error, or its commonest class with the classes' shares.
    pub fn constant(self, seen: Target) -> Constant {
        let rows = seen.rows();
        match seen {
            Target::Values(values) if self == Self::Mae => {
                let mut sorted = values.to_vec();
                sorted.sort_unstable_by(f64::total_cmp);
                Constant::Value(sorted[(rows - 1) / 2].midpoint(sorted[rows / 2]))
            }
            Target::Values(values) => Constant::Value(values.iter().sum::<f64>() / rows as f64),
            Target::Classes { labels, count } => {
                let mut counts = vec![0_usize; count];
                labels.iter().for_each(|&label| counts[label] += 1);
                // Every constant has an AUC of a half. Shares that differ from fold to fold would
                // not, once the folds are pooled.
                let share = |&rows_of_class: &usize| match self {
                    Self::Auc => 1.0 / count as f64,
                    _ => rows_of_class as f64 / rows as f64,
                };
                Constant::Class {
                    label: lowest(counts.iter().map(Reverse).enumerate()),
                    probabilities: counts.iter().map(share).collect(),
                }
            }
        }
    }
}
