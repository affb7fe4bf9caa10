//! Which rows of the predictions a problem is about.

use std::ops::Range;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// All rows of the predictions, or some of them, as in a fold.
#[derive(Clone, Debug)]
pub(crate) enum Rows {
    All(usize),
    Listed(Vec<usize>),
}

impl Rows {
    pub fn len(&self) -> usize {
        match self {
            Self::All(count) => *count,
            Self::Listed(positions) => positions.len(),
        }
    }

    /// Where the problem's row `row` is in the predictions.
    #[inline]
    pub fn position(&self, row: usize) -> usize {
        match self {
            Self::All(_) => row,
            Self::Listed(positions) => positions[row],
        }
    }

    pub fn positions(&self, rows: Range<usize>) -> Vec<usize> {
        rows.map(|row| self.position(row)).collect()
    }
}

/// Cuts `range` into blocks of at most `size`.
pub(crate) fn blocks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// Deals `rows` rows at random into `folds` folds, each in increasing order.
pub(crate) fn deal(rows: usize, folds: usize, seed: u64) -> Vec<Vec<usize>> {
    let mut fold_of: Vec<usize> = (0..rows).map(|row| row % folds).collect();
    fold_of.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let mut dealt = vec![Vec::new(); folds];
    for (row, fold) in fold_of.into_iter().enumerate() {
        dealt[fold].push(row);
    }
    dealt
}
