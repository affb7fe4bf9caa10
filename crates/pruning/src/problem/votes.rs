//! Each classifier's answers, and where they are right as bitsets.

use secateur_core::simd::vectorised;

use super::pages::zeros;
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
    are_certain: bool,
}

impl Votes {
    pub(crate) fn new(predictions: Predictions, truth: &[usize]) -> Result<Self, Error> {
        let rows = truth.len();
        let mut labels = zeros(predictions.members() * rows);
        let (mut are_certain, mut buffer) = (true, Vec::new());
        for block in blocks(0..rows, predictions.block_rows()) {
            let positions = Vec::from_iter(block.clone());
            for (member, labels) in labels.chunks_mut(rows).enumerate() {
                let labels = &mut labels[block.clone()];
                are_certain &= read_labels(predictions, member, &positions, labels, &mut buffer)?;
            }
        }
        let truth = truth.iter().map(|&y| y as u16).collect();
        Ok(Self::from_labels(predictions.classes().unwrap_or(0), truth, labels, are_certain))
    }

    pub(crate) fn subset(&self, rows: &[usize]) -> Self {
        let mut labels = Vec::with_capacity(self.members() * rows.len());
        for all in self.labels.chunks(self.rows()) {
            labels.extend(rows.iter().map(|&row| all[row]));
        }
        Self::from_labels(
            self.classes,
            rows.iter().map(|&row| self.truth[row]).collect(),
            labels,
            self.are_certain,
        )
    }

    fn from_labels(classes: usize, truth: Vec<u16>, labels: Vec<u16>, are_certain: bool) -> Self {
        let mut right = Vec::new();
        for labels in labels.chunks(truth.len()) {
            vectorised(
                #[inline(always)]
                || add_agreement(labels, &truth, &mut right),
            );
        }
        let errors = (right.chunks(truth.len().div_ceil(64)))
            .map(|right| truth.len() - count_common(right, right))
            .collect();
        Self { classes, truth, labels, right, errors, are_certain }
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

    /// Whether the members give bare labels, or only probabilities of 0 and 1.
    pub fn are_certain(&self) -> bool {
        self.are_certain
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

/// Checks a member's predictions on `rows`, which follow one another, and writes its classes to
/// `labels`. Says whether it is certain of each.
fn read_labels(
    predictions: Predictions,
    member: usize,
    rows: &[usize],
    labels: &mut [u16],
    buffer: &mut Vec<f64>,
) -> Result<bool, Error> {
    if let Predictions::Labels { labels: given, classes } = predictions {
        for (label, &row) in labels.iter_mut().zip(rows) {
            match given[[member, row]] {
                class if class < classes => *label = class as u16,
                class => return Err(Error::bad_label(member, row, class)),
            }
        }
        return Ok(true);
    }
    let block = predictions.outputs(member, rows, buffer);
    let classes = block.len() / rows.len();
    let (is_valid, is_certain) = vectorised(
        #[inline(always)]
        // As a constant, the commonest number of classes lets the loop vectorise across the rows.
        || if classes == 2 { scan(block, 2, labels) } else { scan(block, classes, labels) },
    );
    if is_valid {
        return Ok(is_certain);
    }
    let fault = |(&row, probabilities): (&usize, &[f64])| {
        let sum = probabilities.iter().sum();
        let (value, expected) = match probabilities.iter().find(|&&p| !is_probability(p)) {
            Some(&value) => (value, "a probability, from 0 to 1"),
            None if is_whole(sum, classes) => return None,
            None => (sum, "1, being the sum of its probabilities for all the classes"),
        };
        Some(Error::BadPrediction { member, row, value, expected })
    };
    Err(rows.iter().zip(block.chunks_exact(classes)).find_map(fault).expect("a row is at fault"))
}

/// Writes each row's most probable class. Says whether all rows are valid, and all certain.
#[inline(always)]
fn scan(block: &[f64], classes: usize, labels: &mut [u16]) -> (bool, bool) {
    let (mut is_valid, mut is_certain) = (true, true);
    for &p in block {
        is_valid &= is_probability(p);
        is_certain &= (p == 0.0) | (p == 1.0);
    }
    for (label, probabilities) in labels.iter_mut().zip(block.chunks_exact(classes)) {
        *label = top_class(probabilities.iter().copied()) as u16;
        is_valid &= is_whole(probabilities.iter().sum(), classes);
    }
    (is_valid, is_certain)
}

#[inline(always)]
#[allow(clippy::manual_range_contains, reason = "without a branch it vectorises")]
fn is_probability(p: f64) -> bool {
    (p >= 0.0) & (p <= MAX_PROBABILITY)
}

/// Whether probabilities sum to 1, as nearly as those can that were saved with two decimals.
#[inline(always)]
fn is_whole(sum: f64, classes: usize) -> bool {
    (sum - 1.0).abs() <= 0.0051 * classes.min(20) as f64
}

/// Appends the bitset of the rows where `labels` equals `truth`.
#[inline(always)]
fn add_agreement(labels: &[u16], truth: &[u16], words: &mut Vec<u64>) {
    for (labels, truth) in labels.chunks(64).zip(truth.chunks(64)) {
        let mut bytes = [0; 64];
        bytes
            .iter_mut()
            .zip(labels.iter().zip(truth))
            .for_each(|(same, (h, y))| *same = (h == y).into());
        // The product gathers the lowest bits of eight bytes in its highest one.
        let pack =
            |eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        words.push(u64::from_le_bytes(std::array::from_fn(|at| pack(bytes.as_chunks().0[at]))));
    }
}

/// The number of bits set in both.
pub(crate) fn count_common(a: &[u64], b: &[u64]) -> usize {
    vectorised(
        #[inline(always)]
        || a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum(),
    )
}
