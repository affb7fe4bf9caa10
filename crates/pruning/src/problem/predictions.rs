//! A borrowed view of what the members predict.

use ndarray::{ArrayView2, ArrayView3, Axis};
use secateur_core::Task;

/// Every member's prediction for every row.
///
/// Any memory order works without a copy, so pass a rows x members array as `array.t()`.
#[derive(Clone, Copy, Debug)]
pub enum Predictions<'a> {
    /// Numbers, members x rows.
    Values(ArrayView2<'a, f64>),
    /// Class probabilities, members x rows x classes. A member's own answer is its most probable
    /// class, the lowest of several.
    Probabilities(ArrayView3<'a, f64>),
    /// Class numbers. In a soft vote each counts as a probability of 1.
    Labels {
        /// Members x rows, each below `classes`.
        labels: ArrayView2<'a, usize>,
        /// The number of classes.
        classes: usize,
    },
}

impl<'a> Predictions<'a> {
    /// Views members x rows x outputs, where the outputs are one number or class probabilities.
    ///
    /// # Panics
    /// If the task is regression and there is not exactly one output.
    pub fn from_outputs(outputs: ArrayView3<'a, f64>, task: Task) -> Self {
        match task {
            Task::Regression => {
                assert_eq!(outputs.len_of(Axis(2)), 1, "regression has one output");
                Self::Values(outputs.index_axis_move(Axis(2), 0))
            }
            Task::Classification => Self::Probabilities(outputs),
        }
    }

    /// The number of members.
    pub fn members(&self) -> usize {
        self.shape()[0]
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape()[1]
    }

    /// The number of classes, or `None` for regression.
    pub fn classes(&self) -> Option<usize> {
        match self {
            Self::Values(_) => None,
            Self::Probabilities(probabilities) => Some(probabilities.len_of(Axis(2))),
            Self::Labels { classes, .. } => Some(*classes),
        }
    }

    /// The task that these predictions are for.
    pub fn task(&self) -> Task {
        match self {
            Self::Values(_) => Task::Regression,
            _ => Task::Classification,
        }
    }

    /// The same view with a shorter lifetime.
    pub fn reborrow<'b>(self) -> Predictions<'b>
    where
        'a: 'b,
    {
        match self {
            Self::Values(values) => Predictions::Values(values.reborrow()),
            Self::Probabilities(probabilities) => {
                Predictions::Probabilities(probabilities.reborrow())
            }
            Self::Labels { labels, classes } => {
                Predictions::Labels { labels: labels.reborrow(), classes }
            }
        }
    }

    /// How many rows to read at a time, member after member: long runs if a member's outputs lie
    /// together, and otherwise so few that all members' stay in cache.
    pub(crate) fn block_rows(&self) -> usize {
        let strides = match self {
            Self::Values(values) => values.strides(),
            Self::Probabilities(probabilities) => probabilities.strides(),
            Self::Labels { labels, .. } => labels.strides(),
        };
        if is_member_major(strides) {
            (4096 / self.classes().unwrap_or(1).max(1)).max(16)
        } else {
            256
        }
    }

    /// A member's numbers or probabilities on some increasing rows, row after row. They are gathered
    /// in `buffer` unless they already lie so. Labels must have been checked.
    pub(crate) fn outputs<'b>(
        self,
        member: usize,
        rows: &[usize],
        buffer: &'b mut Vec<f64>,
    ) -> &'b [f64]
    where
        'a: 'b,
    {
        let own = match self {
            Self::Values(values) => values.index_axis_move(Axis(0), member).insert_axis(Axis(1)),
            Self::Probabilities(probabilities) => probabilities.index_axis_move(Axis(0), member),
            Self::Labels { labels, classes } => {
                buffer.clear();
                buffer.resize(rows.len() * classes, 0.0);
                for (outputs, &row) in buffer.chunks_exact_mut(classes).zip(rows) {
                    outputs[labels[[member, row]]] = 1.0;
                }
                return buffer;
            }
        };
        let width = own.ncols();
        if let (Some(all), [first, .., last]) = (own.to_slice(), rows)
            && last - first + 1 == rows.len()
        {
            return &all[first * width..(last + 1) * width];
        }
        buffer.resize(rows.len() * width, 0.0);
        for (output, column) in own.columns().into_iter().enumerate() {
            for (outputs, &row) in buffer.chunks_exact_mut(width).zip(rows) {
                outputs[output] = column[row];
            }
        }
        buffer
    }

    fn shape(&self) -> &[usize] {
        match self {
            Self::Values(values) => values.shape(),
            Self::Probabilities(probabilities) => probabilities.shape(),
            Self::Labels { labels, .. } => labels.shape(),
        }
    }
}

/// The class with the highest score, the lowest of several.
#[inline]
pub(crate) fn top_class(scores: impl IntoIterator<Item = f64>) -> usize {
    let mut top = (0, f64::NEG_INFINITY);
    for (class, score) in scores.into_iter().enumerate() {
        top = if score > top.1 { (class, score) } else { top };
    }
    top.0
}

/// Whether a member's values lie closer together in memory than a row's.
pub(crate) fn is_member_major(strides: &[isize]) -> bool {
    strides[1].abs() <= strides[0].abs()
}
