//! The mean target of each level, which stands in for a category with many of them.

use secateur_core::Target;
use secateur_core::tree::score_count;

use crate::network::Scale;

/// A level's mean is drawn toward the overall one as if by this many rows.
const PRIOR_ROWS: f64 = 10.0;
/// Only so many classes get a mean of their own.
const MOST_CLASSES: usize = 16;

/// The means of one output, in its standard deviations from its overall mean.
pub(super) struct LevelMeans {
    /// From all the rows, for new ones.
    pub of_levels: Vec<f32>,
    /// For each row, from the rows before it in a random order, so never from its own target.
    pub of_rows: Vec<f64>,
}

impl LevelMeans {
    /// One for a number or two classes, and otherwise one for each class.
    pub fn of(cells: &[f64], levels: usize, target: Target, order: &[usize]) -> Vec<Self> {
        let outputs = score_count(target.classes());
        let of_output = |output| {
            let ideal: Vec<f64> = (0..cells.len()).map(|row| target.ideal(row, output)).collect();
            let scale = Scale::of(&ideal);
            let (mut sums, mut of_rows) = (vec![(0.0, PRIOR_ROWS); levels], vec![0.0; cells.len()]);
            for &row in order.iter().filter(|&&row| !cells[row].is_nan()) {
                let (sum, count) = &mut sums[cells[row] as usize];
                of_rows[row] = *sum / *count;
                (*sum, *count) = (*sum + f64::from(scale.apply(ideal[row])), *count + 1.0);
            }
            Self {
                of_levels: sums.iter().map(|(sum, count)| (sum / count) as f32).collect(),
                of_rows,
            }
        };
        (0..outputs.min(MOST_CLASSES)).map(of_output).collect()
    }
}
