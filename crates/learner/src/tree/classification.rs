//! The splits of a classification tree, by Gini impurity.
//!
//! smartcore 0.7's classifier is not used: it misses splits between tied inputs, such as those of a
//! dummy column, and reads every row at every node.

use std::ops::Range;

use super::{BreadthFirst, Node, Sample};

/// One row's value of one input.
#[derive(Clone, Copy)]
struct Cell {
    value: f64,
    row: u32,
}

struct Cut {
    purity: f64,
    column: usize,
    /// The cells of the node that go to the low side.
    low: usize,
}

struct Grower<'a> {
    counts: &'a [u32],
    labels: &'a [usize],
    classes: usize,
    min_leaf: u64,
    /// For each allowed input, the distinct rows. A node is one range of every column, sorted.
    columns: Vec<Vec<Cell>>,
    goes_low: Vec<bool>,
    spare: Vec<Cell>,
}

pub(super) fn splits(sample: &Sample, labels: &[usize], classes: usize) -> Vec<Node> {
    let rows: Vec<usize> = (0..labels.len()).filter(|&row| sample.counts[row] > 0).collect();
    let sorted = |&input: &usize| {
        let cell = |&row: &usize| Cell { value: sample.inputs[(row, input)], row: row as u32 };
        let mut cells: Vec<Cell> = rows.iter().map(cell).collect();
        cells.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        cells
    };
    let mut grower = Grower {
        counts: sample.counts,
        labels,
        classes,
        min_leaf: sample.params.min_leaf as u64,
        columns: sample.allowed.iter().map(sorted).collect(),
        goes_low: vec![false; labels.len()],
        spare: vec![Cell { value: 0.0, row: 0 }; rows.len()],
    };
    let max_depth = sample.params.max_depth.map_or(usize::MAX, usize::from);
    let mut layout = BreadthFirst::new((0..rows.len(), 0));
    while let Some((node, depth)) = layout.next_node() {
        match (depth < max_depth).then(|| grower.best_cut(&node)).flatten() {
            None => layout.leaf(),
            Some(cut) => {
                let middle = node.start + cut.low;
                let threshold = grower.divide(&node, &cut);
                let children = [(node.start..middle, depth + 1), (middle..node.end, depth + 1)];
                layout.split(sample.allowed[cut.column], threshold, children);
            }
        }
    }
    layout.nodes
}

impl Grower<'_> {
    /// The least impurity is the greatest sum, over both sides, of squared class counts over size.
    fn best_cut(&self, node: &Range<usize>) -> Option<Cut> {
        let class_and_count = |cell: &Cell| {
            (self.labels[cell.row as usize], u64::from(self.counts[cell.row as usize]))
        };
        let mut totals = vec![0; self.classes];
        for (class, count) in self.columns[0][node.clone()].iter().map(class_and_count) {
            totals[class] += count;
        }
        let size: u64 = totals.iter().sum();
        if totals.contains(&size) {
            return None;
        }
        let squares: u64 = totals.iter().map(|total| total * total).sum();
        let (mut best, mut lows) = (Cut { purity: 0.0, column: 0, low: 0 }, totals.clone());
        for (column, cells) in self.columns.iter().enumerate() {
            lows.fill(0);
            let (mut low_size, mut low_squares, mut high_squares) = (0, 0, squares);
            for (position, pair) in cells[node.clone()].windows(2).enumerate() {
                let (class, count) = class_and_count(&pair[0]);
                low_squares += count * (2 * lows[class] + count);
                high_squares -= count * (2 * (totals[class] - lows[class]) - count);
                lows[class] += count;
                low_size += count;
                if pair[0].value < pair[1].value && low_size.min(size - low_size) >= self.min_leaf {
                    let purity = low_squares as f64 / low_size as f64
                        + high_squares as f64 / (size - low_size) as f64;
                    if purity > best.purity {
                        best = Cut { purity, column, low: position + 1 };
                    }
                }
            }
        }
        (best.low > 0).then_some(best)
    }

    /// Moves the low side to the front of the node in every column, and returns the threshold.
    fn divide(&mut self, node: &Range<usize>, cut: &Cut) -> f64 {
        let cells = &self.columns[cut.column][node.clone()];
        let (below, above) = (cells[cut.low - 1].value, cells[cut.low].value);
        for (position, cell) in cells.iter().enumerate() {
            self.goes_low[cell.row as usize] = position < cut.low;
        }
        for column in &mut self.columns {
            let cells = &mut column[node.clone()];
            let (mut lows, mut highs) = (0, 0);
            for position in 0..cells.len() {
                // Writing to both sides avoids a branch that cannot be predicted.
                let cell = cells[position];
                let is_low = usize::from(self.goes_low[cell.row as usize]);
                (cells[lows], self.spare[highs]) = (cell, cell);
                (lows, highs) = (lows + is_low, highs + 1 - is_low);
            }
            cells[lows..].copy_from_slice(&self.spare[..highs]);
        }
        // The midpoint of neighbouring numbers may round up to the higher one.
        below.midpoint(above).min(above.next_down())
    }
}
