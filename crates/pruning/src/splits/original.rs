//! The model that is to be shrunk.

use ndarray::ArrayView2;
use rayon::prelude::*;
use secateur_core::tree::{Node, Tree, TreeSum, score_count};
use secateur_core::{Cancelled, Watch};

use super::loss::answers;
use super::sample::{Sample, SampleColumns};
use super::{Rows, ShrinkError};

/// So many rows go through the trees together. Their cells stay in the cache.
const BLOCK: usize = 4096;

/// Trees to take splits from, and what they answer.
#[derive(Clone, Copy, Debug)]
pub enum Original<'a> {
    /// The sum is a number, the logit of the second of two classes, or a softmax's scores: a
    /// booster, or a regression forest whose leaves are divided by the number of trees.
    Scores(&'a TreeSum),
    /// The sum is the probability of each class: a forest whose leaves are so divided.
    Probabilities(&'a TreeSum),
    /// Trees that are combined in any other way, such as those of several boosters.
    Answers {
        /// The trees.
        trees: &'a [Tree],
        /// For each row, the model's number or its probability of each class.
        answers: ArrayView2<'a, f64>,
    },
}

impl<'a> Original<'a> {
    /// The trees.
    pub fn trees(&self) -> &'a [Tree] {
        match *self {
            Self::Scores(sum) | Self::Probabilities(sum) => &sum.trees,
            Self::Answers { trees, .. } => trees,
        }
    }

    pub(super) fn check(&self, rows: &Rows) -> Result<(), ShrinkError> {
        let (inputs, classes) = (rows.inputs.ncols(), rows.target.classes());
        let mut splits = self.trees().iter().flat_map(Tree::splits);
        let (suits, found, expected) = match *self {
            Self::Scores(sum) => (sum.suits(inputs), sum.base.len(), score_count(classes)),
            Self::Probabilities(sum) => (sum.suits(inputs), sum.base.len(), classes.unwrap_or(1)),
            Self::Answers { answers, .. } if answers.nrows() != rows.inputs.nrows() => {
                let (rows, found) = (rows.inputs.nrows(), answers.nrows());
                return Err(ShrinkError::RowCounts { rows, found, what: "answers" });
            }
            Self::Answers { answers, .. } => {
                let suits = splits.all(|split| (split.input as usize) < inputs);
                (suits, answers.ncols(), classes.unwrap_or(1))
            }
        };
        if !suits {
            return Err(ShrinkError::Inputs { inputs });
        }
        if found == expected { Ok(()) } else { Err(ShrinkError::Outputs { found, expected }) }
    }

    /// Its answers to the `sample` of the `chosen` rows, laid out as the aims are.
    pub(super) fn answers(
        &self,
        sample: &Sample,
        chosen: &[usize],
        watch: Watch,
    ) -> Result<Vec<Vec<f64>>, ShrinkError> {
        let sums = match self {
            Self::Scores(sum) | Self::Probabilities(sum) => sums(sum, sample, watch)?,
            Self::Answers { .. } => Vec::new(),
        };
        let mut by_score = vec![Vec::with_capacity(chosen.len()); sample.aims.len()];
        for (at, &row) in chosen.iter().enumerate() {
            let of_row = |sum: &TreeSum| sums[at * sum.base.len()..][..sum.base.len()].to_vec();
            let given = match self {
                Self::Scores(sum) => answers(of_row(sum), sample.classes),
                Self::Probabilities(sum) => of_row(sum),
                Self::Answers { answers, .. } => answers.row(row).to_vec(),
            };
            if let Some(&value) = given.iter().find(|answer| !answer.is_finite()) {
                let (what, expected) = ("model's answer", "finite");
                return Err(ShrinkError::BadValue { what, row, value, expected });
            }
            // Of two classes, only the second has a score.
            let given = &given[given.len() - by_score.len()..];
            for (answers, &answer) in by_score.iter_mut().zip(given) {
                answers.push(if sample.classes.is_some() {
                    answer.clamp(0.0, 1.0)
                } else {
                    answer
                });
            }
        }
        Ok(by_score)
    }
}

/// Each row's sums, one row after the other.
fn sums(sum: &TreeSum, sample: &Sample, watch: Watch) -> Result<Vec<f64>, Cancelled> {
    let width = sum.base.len();
    let mut sums = sum.base.repeat(sample.rows());
    sums.par_chunks_mut(BLOCK * width).enumerate().try_for_each(|(block, sums)| {
        let (first, mut rows, mut spare) = (block * BLOCK, Vec::new(), Vec::new());
        sum.trees.iter().try_for_each(|tree| {
            rows.clear();
            rows.extend((first..first + sums.len() / width).map(|row| row as u32));
            pour(tree, &mut rows, &sample.columns, &mut spare, |row, output, value| {
                sums[(row - first) * width + output] += value;
            });
            watch.checkpoint()
        })
    })?;
    Ok(sums)
}

/// Parts the rows at each split, which is several times as fast as a walk for each row.
fn pour(
    tree: &Tree,
    rows: &mut [u32],
    columns: &SampleColumns,
    spare: &mut Vec<u32>,
    mut add: impl FnMut(usize, usize, f64),
) {
    let mut waiting = vec![(0, rows)];
    while let Some((at, rows)) = waiting.pop() {
        match &tree.nodes()[at as usize] {
            _ if rows.is_empty() => {}
            Node::Split { split, children } => {
                let middle = columns.part(rows, split, spare);
                let (low, high) = rows.split_at_mut(middle);
                waiting.extend([(children[0], low), (children[1], high)]);
            }
            Node::Leaf(leaf) => {
                for &(output, value) in leaf.values() {
                    rows.iter().for_each(|&row| add(row as usize, output as usize, value));
                }
            }
        }
    }
}
