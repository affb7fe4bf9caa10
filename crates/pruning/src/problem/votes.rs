//! Each classifier's answers, and where they are right as bitsets.

use ndarray::s;
use secateur_core::simd::vectorised;

use super::positions::blocks;
use super::predictions::top_class;
use crate::{Error, Predictions};

/// The largest probability accepted: 1, with room for rounding in single precision.
pub(crate) const MAX_PROBABILITY: f64 = 1.0001;

/// The class that each member gives each row, and whether it is right.
#[derive(Clone, Debug)]
pub struct Votes {
    classes: usize,
    truth: Vec<u16>,
    labels: Vec<u16>,
    right: Vec<u64>,
    errors: Vec<usize>,
}

impl Votes {
    pub(crate) fn new(predictions: Predictions, truth: &[usize]) -> Result<Self, Error> {
        let rows = truth.len();
        let mut labels = vec![0; predictions.members() * rows];
        // A few rows at a time stay in cache in any memory order.
        for block in blocks(0..rows, 512) {
            for (member, labels) in labels.chunks_mut(rows).enumerate() {
                read_labels(predictions, member, block.start, &mut labels[block.clone()])?;
            }
        }
        let truth = truth.iter().map(|&y| y as u16).collect();
        Ok(Self::from_labels(predictions.classes().unwrap_or(0), truth, labels))
    }

    pub(crate) fn subset(&self, rows: &[usize]) -> Self {
        let mut labels = Vec::with_capacity(self.members() * rows.len());
        for all in self.labels.chunks(self.rows()) {
            labels.extend(rows.iter().map(|&row| all[row]));
        }
        Self::from_labels(self.classes, rows.iter().map(|&row| self.truth[row]).collect(), labels)
    }

    fn from_labels(classes: usize, truth: Vec<u16>, labels: Vec<u16>) -> Self {
        let right: Vec<u64> =
            labels.chunks(truth.len()).flat_map(|labels| agreement(labels, &truth)).collect();
        let errors = (right.chunks(truth.len().div_ceil(64)))
            .map(|right| truth.len() - count_common(right, right))
            .collect();
        Self { classes, truth, labels, right, errors }
    }

    /// The number of members.
    pub fn members(&self) -> usize {
        self.errors.len()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.truth.len()
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The true class of each row.
    pub fn truth(&self) -> &[u16] {
        &self.truth
    }

    /// The class that `member` gives each row.
    pub fn labels(&self, member: usize) -> &[u16] {
        &self.labels[member * self.rows()..][..self.rows()]
    }

    /// The rows that `member` gets right: row `n` is bit `n % 64` of word `n / 64`.
    pub fn right(&self, member: usize) -> &[u64] {
        let words = self.rows().div_ceil(64);
        &self.right[member * words..][..words]
    }

    /// The number of rows that `member` gets wrong.
    pub fn errors(&self, member: usize) -> usize {
        self.errors[member]
    }

    /// The number of rows that both members get wrong.
    pub fn both_wrong(&self, i: usize, j: usize) -> usize {
        self.errors(i) + self.errors(j) + count_common(self.right(i), self.right(j)) - self.rows()
    }

    /// The rows that `member` gets wrong, in order.
    pub(crate) fn wrong_rows(&self, member: usize) -> impl Iterator<Item = usize> {
        let rows = self.right(member).iter().enumerate().flat_map(|(index, word)| {
            let mut wrong = !word;
            (0..wrong.count_ones()).map(move |_| {
                let bit = wrong.trailing_zeros() as usize;
                wrong &= wrong - 1;
                index * 64 + bit
            })
        });
        rows.take(self.errors(member))
    }

    /// The members from the most accurate to the least.
    pub(crate) fn by_accuracy(&self) -> Vec<usize> {
        let mut members: Vec<usize> = (0..self.members()).collect();
        members.sort_by_key(|&member| self.errors(member));
        members
    }
}

/// Checks a member's predictions from row `start` on, and writes its classes to `labels`.
fn read_labels(
    predictions: Predictions,
    member: usize,
    start: usize,
    labels: &mut [u16],
) -> Result<(), Error> {
    let rows = start..start + labels.len();
    match predictions {
        Predictions::Probabilities(probabilities) => {
            let block = probabilities.slice(s![member, rows, ..]);
            let (classes, block) = (block.ncols(), block.as_standard_layout());
            let block = block.as_slice().expect("the layout is standard");
            let is_bad = |p: &f64| !(0.0..=MAX_PROBABILITY).contains(p);
            if vectorised(
                #[inline(always)]
                || block.iter().fold(false, |bad, p| bad | is_bad(p)),
            ) {
                let at = block.iter().position(is_bad).expect("one is bad");
                let (row, expected) = (start + at / classes, "a probability, from 0 to 1");
                return Err(Error::BadPrediction { member, row, value: block[at], expected });
            }
            for (label, scores) in labels.iter_mut().zip(block.chunks_exact(classes)) {
                *label = top_class(scores.iter().copied()) as u16;
            }
        }
        Predictions::Labels { labels: given, classes } => {
            for (label, row) in labels.iter_mut().zip(rows) {
                let given = given[[member, row]];
                if given >= classes {
                    return Err(Error::bad_label(member, row, given));
                }
                *label = given as u16;
            }
        }
        Predictions::Values(_) => unreachable!("the task was checked"),
    }
    Ok(())
}

/// The bitset of the rows where `labels` equals `truth`.
pub(crate) fn agreement(labels: &[u16], truth: &[u16]) -> impl Iterator<Item = u64> {
    labels.chunks(64).zip(truth.chunks(64)).map(|(labels, truth)| {
        (labels.iter().zip(truth).enumerate())
            .fold(0, |word, (bit, (h, y))| word | u64::from(h == y) << bit)
    })
}

/// The number of bits set in both.
pub(crate) fn count_common(a: &[u64], b: &[u64]) -> usize {
    vectorised(
        #[inline(always)]
        || a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum(),
    )
}
