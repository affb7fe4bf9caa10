//! What a reader must know of a data set to judge its errors.

use secateur_core::Truth;
use secateur_ensemble::Dataset;
use secateur_learner::Generator;
use secateur_stats::mean;
use serde::{Deserialize, Serialize};

/// The rows from which a generated data set is described.
const DRAWN: usize = 20_000;

/// A data set's groups, gaps and classes, and the error of not learning at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The number of groups whose rows stay together in every split.
    pub groups: Option<usize>,
    /// The cells of the inputs that are missing.
    pub missing_cells: usize,
    /// The rows that were left out for want of a target.
    pub rows_without_target: usize,
    /// Each class with its number of rows.
    pub class_rows: Vec<(String, usize)>,
    /// The error of the best constant on all rows: the target's variance, or the share of the rows
    /// outside the commonest class.
    pub constant_error: f64,
}

impl Profile {
    pub(super) fn of(dataset: &Dataset) -> Self {
        let missing = dataset.inputs.columns().iter().map(|column| column.values.missing());
        Self {
            missing_cells: missing.sum(),
            rows_without_target: dataset.rows_without_target,
            ..Self::of_rows(&dataset.target, dataset.groups.as_deref())
        }
    }

    pub(super) fn of_generated(generator: Generator, noise: f64) -> Self {
        Self::of_rows(&Truth::Values(generator.draw(DRAWN, noise, 0).1), None)
    }

    pub(super) fn of_rows(target: &Truth, groups: Option<&[usize]>) -> Self {
        let (class_rows, constant_error) = match target {
            Truth::Values(values) => {
                let centre = mean(values.iter().copied());
                let variance = mean(values.iter().map(|value| (value - centre) * (value - centre)));
                // JSON has no infinity.
                (Vec::new(), variance.min(f64::MAX))
            }
            Truth::Classes { labels, classes } => {
                let mut rows = vec![0; classes.count()];
                labels.iter().for_each(|&label| rows[label] += 1);
                let others = labels.len() - rows.iter().max().unwrap_or(&0);
                (
                    classes.names().iter().cloned().zip(rows).collect(),
                    others as f64 / labels.len() as f64,
                )
            }
        };
        let groups = groups.and_then(|groups| Some(groups.iter().max()? + 1));
        Self { groups, missing_cells: 0, rows_without_target: 0, class_rows, constant_error }
    }
}
