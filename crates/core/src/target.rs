//! The right answer for each row: borrowed as a [`Target`], and owned as a [`Truth`].

use crate::{Classes, Task, pick};

/// An answer for each row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target<'a> {
    /// Numbers.
    Values(&'a [f64]),
    /// Classes. A class need not occur, and is scored all the same.
    Classes {
        /// Each row's class, from 0.
        labels: &'a [usize],
        /// The number of classes.
        count: usize,
    },
}

impl Target<'_> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Values(values) => values.len(),
            Self::Classes { labels, .. } => labels.len(),
        }
    }

    /// The task that this target is for.
    pub fn task(&self) -> Task {
        self.classes().map_or(Task::Regression, |_| Task::Classification)
    }

    /// The number of classes, or `None` for regression.
    pub fn classes(&self) -> Option<usize> {
        match *self {
            Self::Values(_) => None,
            Self::Classes { count, .. } => Some(count),
        }
    }

    /// What a perfect member would give as `output` on `row`.
    #[inline]
    pub fn ideal(&self, row: usize, output: usize) -> f64 {
        match self {
            Self::Values(values) => values[row],
            Self::Classes { labels, .. } => f64::from(labels[row] == output),
        }
    }
}

/// A target that owns its rows, and knows what its classes are called.
#[derive(Clone, Debug, PartialEq)]
pub enum Truth {
    /// Numbers.
    Values(Vec<f64>),
    /// Classes.
    Classes {
        /// Each row's position in `classes`.
        labels: Vec<usize>,
        /// What they are called.
        classes: Classes,
    },
}

impl Truth {
    /// The rows as learners and pruners take them.
    pub fn view(&self) -> Target<'_> {
        match self {
            Self::Values(values) => Target::Values(values),
            Self::Classes { labels, classes } => Target::Classes { labels, count: classes.count() },
        }
    }

    /// The task that this target is for.
    pub fn task(&self) -> Task {
        self.view().task()
    }

    /// The classes, or `None` for regression.
    pub fn classes(&self) -> Option<&Classes> {
        match self {
            Self::Values(_) => None,
            Self::Classes { classes, .. } => Some(classes),
        }
    }

    /// The given rows, with every class still known.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Values(values) => Self::Values(pick(values, rows)),
            Self::Classes { labels, classes } => {
                Self::Classes { labels: pick(labels, rows), classes: classes.clone() }
            }
        }
    }
}
