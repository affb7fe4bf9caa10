//! Sending many rows down a tree at once.

use ndarray::ArrayView2;
use secateur_core::simd::vectorised;
use secateur_core::tree::{Node, Side, Split, Test, Tree};

/// The rows that are swept together.
const LANES: usize = 32;
/// Trees of up to this many nodes are swept, and larger ones are walked.
const SWEPT_NODES: usize = 160;

/// Some rows, laid out for many trees to be applied to them.
pub(super) struct Walker {
    rows: usize,
    /// For each input, its cells in whole batches.
    cells: Vec<[f64; LANES]>,
    /// Each row that is under way, and its node.
    walking: Vec<(u32, u32)>,
    /// The node that each row has reached.
    reached: Vec<[u64; LANES]>,
}

impl Walker {
    pub fn new(inputs: ArrayView2<f64>) -> Self {
        let (rows, batches) = (inputs.nrows(), inputs.nrows().div_ceil(LANES));
        let mut cells = vec![[0.0; LANES]; batches * inputs.ncols()];
        for (column, cells) in inputs.columns().into_iter().zip(cells.chunks_mut(batches.max(1))) {
            cells
                .as_flattened_mut()
                .iter_mut()
                .zip(column)
                .for_each(|(cell, &value)| *cell = value);
        }
        Self { rows, cells, walking: Vec::new(), reached: vec![[0; LANES]; batches] }
    }

    /// Adds each row's leaf to its scores, which are rows by `outputs`.
    pub fn add(&mut self, tree: &Tree, scores: &mut [f64], outputs: usize) {
        let nodes = tree.nodes();
        if nodes.len() <= SWEPT_NODES && self.rows >= LANES / 4 {
            vectorised(
                #[inline(always)]
                || self.sweep(nodes),
            );
        } else {
            self.walk(nodes);
        }
        for (scores, &at) in scores.chunks_exact_mut(outputs).zip(self.reached.as_flattened()) {
            if let Node::Leaf(leaf) = &nodes[at as usize] {
                leaf.add_to(scores);
            }
        }
    }

    /// Asks every split of every row, in SIMD lanes, and moves the rows that are at it.
    #[inline(always)]
    fn sweep(&mut self, nodes: &[Node]) {
        self.reached.fill([0; LANES]);
        for (at, node) in nodes.iter().enumerate() {
            let Node::Split { split: split @ Split { input, test, missing }, children } = node
            else {
                continue;
            };
            let batches = self.reached.len();
            let cells = &self.cells[*input as usize * batches..][..batches];
            let step = Step { at: at as u64, children: children.map(u64::from), cells };
            let (reached, missing_low) = (&mut self.reached, *missing == Side::Low);
            match test {
                Test::AtMost(most) => {
                    step.take(reached, |cell| (cell <= *most) | (missing_low & cell.is_nan()));
                }
                Test::Among(levels) if levels.codes().last() < Some(&64) => {
                    let set = levels.codes().iter().fold(0u64, |set, code| set | 1 << code);
                    step.take(reached, |cell| {
                        // Adding 2^52 leaves a whole number in the low bits.
                        let code = (cell.floor() + (1u64 << 52) as f64).to_bits() & 63;
                        let is_code = (0.0..64.0).contains(&cell);
                        (is_code & (set >> code & 1 == 1)) | (missing_low & cell.is_nan())
                    });
                }
                Test::Among(_) => {
                    let rows = reached.as_flattened_mut().iter_mut().zip(cells.as_flattened());
                    for (node, &cell) in rows.filter(|(node, _)| **node == step.at) {
                        *node = step.children[split.side(cell) as usize];
                    }
                }
            }
        }
    }

    /// Moves all the rows one level at a time, so that their waits for memory overlap.
    fn walk(&mut self, nodes: &[Node]) {
        let (cells, stride) = (self.cells.as_flattened(), self.reached.len() * LANES);
        let reached = self.reached.as_flattened_mut();
        self.walking.extend((0..self.rows as u32).map(|row| (row, 0)));
        while !self.walking.is_empty() {
            let (walking, mut kept) = (&mut self.walking[..], 0);
            for next in 0..walking.len() {
                let (row, at) = walking[next];
                if let Node::Split { split, children } = &nodes[at as usize] {
                    let cell = cells[split.input as usize * stride + row as usize];
                    walking[kept] = (row, children[split.side(cell) as usize]);
                    kept += 1;
                } else {
                    reached[row as usize] = u64::from(at);
                }
            }
            self.walking.truncate(kept);
        }
    }
}

/// One split, for all the rows.
struct Step<'a> {
    at: u64,
    children: [u64; 2],
    cells: &'a [[f64; LANES]],
}

impl Step<'_> {
    #[inline(always)]
    fn take(&self, reached: &mut [[u64; LANES]], is_low: impl Fn(f64) -> bool) {
        let (at, [low, high]) = (self.at, self.children);
        for (node, &cell) in reached.as_flattened_mut().iter_mut().zip(self.cells.as_flattened()) {
            let child = if is_low(cell) { low } else { high };
            *node = if *node == at { child } else { *node };
        }
    }
}
