//! Each classifier's answers, and where they are right as bitsets.

use ndarray::s;

use crate::predictions::top_class;
use crate::{Error, Predictions};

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
        let classes = predictions.classes().unwrap_or(0);
        let mut labels = Vec::with_capacity(predictions.members() * truth.len());
        for member in 0..predictions.members() {
            for row in 0..truth.len() {
                let label = match predictions {
                    Predictions::Probabilities(p) => top_class(p.slice(s![member, row, ..])),
                    Predictions::Labels { labels, .. } => labels[[member, row]],
                    Predictions::Values(_) => unreachable!("the task was checked"),
                };
                if label >= classes {
                    return Err(Error::bad_label(member, row, label));
                }
                labels.push(label as u16);
            }
        }
        Ok(Self::from_labels(
            classes,
            truth.iter().map(|&y| y as u16).collect(),
            labels,
        ))
    }

    fn from_labels(classes: usize, truth: Vec<u16>, labels: Vec<u16>) -> Self {
        let word = |(labels, truth): (&[u16], &[u16])| {
            (labels.iter().zip(truth).enumerate())
                .fold(0, |word, (bit, (h, y))| word | u64::from(h == y) << bit)
        };
        let right: Vec<u64> = labels
            .chunks(truth.len())
            .flat_map(|labels| labels.chunks(64).zip(truth.chunks(64)).map(word))
            .collect();
        let errors = (right.chunks(truth.len().div_ceil(64)))
            .map(|right| truth.len() - count_common(right, right))
            .collect();
        Self {
            classes,
            truth,
            labels,
            right,
            errors,
        }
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
}

/// The number of bits set in both.
pub(crate) fn count_common(a: &[u64], b: &[u64]) -> usize {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a & b).count_ones() as usize)
        .sum()
}
