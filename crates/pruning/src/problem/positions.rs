//! Which rows of the predictions a problem is about.

use std::ops::Range;

/// All rows of the predictions, or some of them, as in a fold.
#[derive(Clone, Debug)]
pub(crate) enum Positions {
    All(usize),
    Listed(Vec<usize>),
}

impl Positions {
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
