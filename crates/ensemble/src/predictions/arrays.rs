//! Predictions that lie in the caller's memory.

use ndarray::{ArrayView1, ArrayView2, ArrayView3, Axis};

use super::sheet::ROW_NAMES;

/// Arrays that are read where they lie.
#[derive(Clone, Debug)]
pub struct Arrays<'a> {
    /// The name of each column, or of each member for probabilities. By default 0, 1, ...
    pub names: Option<Vec<String>>,
    /// The cells.
    pub block: ArrayCells<'a>,
    /// The name of each row, such as the index of a frame.
    pub index: Option<ArrayColumn<'a>>,
}

/// The cells of [`Arrays`].
#[derive(Clone, Debug)]
pub enum ArrayCells<'a> {
    /// Columns x rows.
    Numbers(ArrayView2<'a, f64>),
    /// Levels, and columns x rows of positions among them.
    Labels(&'a [String], ArrayView2<'a, i64>),
    /// Members x rows x classes.
    Probabilities(ArrayView3<'a, f64>),
    /// Columns of any kinds.
    Columns(Vec<ArrayColumn<'a>>),
}

/// One column of [`Arrays`].
#[derive(Clone, Copy, Debug)]
pub enum ArrayColumn<'a> {
    /// NaN is missing.
    Numbers(ArrayView1<'a, f64>),
    /// Levels, and each row's position among them. Any other position is missing.
    Labels(&'a [String], ArrayView1<'a, i64>),
}

impl ArrayColumn<'_> {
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
            ArrayCells::Numbers(numbers) => numbers.dim(),
            ArrayCells::Labels(_, codes) => codes.dim(),
            ArrayCells::Probabilities(cube) => (cube.dim().0, cube.dim().1),
            ArrayCells::Columns(columns) => {
                (columns.len(), columns.first().map_or(0, ArrayColumn::rows))
            }
        }
    }

    pub(super) fn cells(&self, column: usize) -> Option<ArrayColumn<'a>> {
        match &self.block {
            _ if column == ROW_NAMES => self.index,
            ArrayCells::Numbers(numbers) => {
                Some(ArrayColumn::Numbers(numbers.index_axis_move(Axis(0), column)))
            }
            ArrayCells::Labels(levels, codes) => {
                Some(ArrayColumn::Labels(levels, codes.index_axis_move(Axis(0), column)))
            }
            ArrayCells::Probabilities(_) => None,
            ArrayCells::Columns(columns) => Some(columns[column]),
        }
    }
}
