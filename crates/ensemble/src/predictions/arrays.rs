//! Predictions that lie in the caller's memory.

use ndarray::{ArrayView1, ArrayView2, ArrayView3, Axis};

use super::sheet::ROW_NAMES;

/// Arrays that are read where they lie.
#[derive(Clone, Debug)]
pub struct Arrays<'a> {
    /// The name of each column, or of each member for probabilities. By default 0, 1, ...
    pub names: Option<Vec<String>>,
    /// The cells.
    pub block: Block<'a>,
    /// The name of each row, such as the index of a frame.
    pub index: Option<Cells<'a>>,
}

/// The cells of [`Arrays`].
#[derive(Clone, Debug)]
pub enum Block<'a> {
    /// Columns x rows.
    Numbers(ArrayView2<'a, f64>),
    /// Levels, and columns x rows of positions among them.
    Labels(&'a [String], ArrayView2<'a, i64>),
    /// Members x rows x classes.
    Probabilities(ArrayView3<'a, f64>),
    /// Columns of any kinds.
    Columns(Vec<Cells<'a>>),
}

/// One column of [`Arrays`].
#[derive(Clone, Copy, Debug)]
pub enum Cells<'a> {
    /// NaN is missing.
    Numbers(ArrayView1<'a, f64>),
    /// Levels, and each row's position among them. Any other position is missing.
    Labels(&'a [String], ArrayView1<'a, i64>),
}

impl Cells<'_> {
    pub(super) fn rows(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Labels(_, codes) => codes.len(),
        }
    }
}

impl<'a> Arrays<'a> {
    /// The columns and the rows.
    pub(super) fn shape(&self) -> (usize, usize) {
        match &self.block {
            Block::Numbers(numbers) => numbers.dim(),
            Block::Labels(_, codes) => codes.dim(),
            Block::Probabilities(cube) => (cube.dim().0, cube.dim().1),
            Block::Columns(columns) => (columns.len(), columns.first().map_or(0, Cells::rows)),
        }
    }

    pub(super) fn cells(&self, column: usize) -> Option<Cells<'a>> {
        match &self.block {
            _ if column == ROW_NAMES => self.index,
            Block::Numbers(numbers) => {
                Some(Cells::Numbers(numbers.index_axis_move(Axis(0), column)))
            }
            Block::Labels(levels, codes) => {
                Some(Cells::Labels(levels, codes.index_axis_move(Axis(0), column)))
            }
            Block::Probabilities(_) => None,
            Block::Columns(columns) => Some(columns[column]),
        }
    }
}
