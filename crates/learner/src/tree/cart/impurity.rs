//! How much a split lowers a node's squared error or Gini impurity.

use secateur_core::Target;
use secateur_core::tree::Leaf;

use super::tally::Cell;

/// The targets of one node.
pub(super) struct Impurity<'a> {
    target: Target<'a>,
    counts: &'a [u32],
    /// A cell for each of the node's rows.
    pub rows: Vec<Cell>,
    pub weight: f64,
    /// The classes in the node, with their weights.
    present: Vec<(u32, f64)>,
    /// For each class of the target, its place in `present` while a node is being read.
    places: Vec<Option<u32>>,
    /// For each class in the node, its weight on the low side.
    lows: Vec<f64>,
}

/// The best place to cut a list of cells.
#[derive(Clone, Copy)]
pub(super) struct Boundary {
    /// Comparable within a node, and never negative.
    pub score: f64,
    /// The number of cells that go low.
    pub cells: usize,
    pub low_weight: f64,
}

impl<'a> Impurity<'a> {
    pub fn new(target: Target<'a>, counts: &'a [u32]) -> Self {
        let places = vec![None; target.classes().unwrap_or(0)];
        Self { target, counts, rows: vec![], weight: 0.0, present: vec![], places, lows: vec![] }
    }

    /// The number of classes that cells are kept apart by. Two classes need only amounts, since
    /// their Gini impurity is twice the squared error of 0 and 1.
    pub fn classes(&self) -> usize {
        if self.present.len() > 2 { self.present.len() } else { 1 }
    }

    /// Turns to the node with these rows, and says whether its targets differ.
    pub fn read(&mut self, rows: &[u32]) -> bool {
        self.rows.clear();
        let counts = self.counts;
        let weighed = |row: u32| Cell { weight: counts[row as usize].into(), ..Cell::default() };
        match self.target {
            Target::Values(values) => {
                let cell = |&row: &u32| Cell { amount: values[row as usize], ..weighed(row) };
                self.rows.extend(rows.iter().map(cell));
                self.centre()
            }
            Target::Classes { labels, .. } => {
                self.present.clear();
                self.rows.extend(rows.iter().map(|&row| {
                    let label = labels[row as usize];
                    let class = *self.places[label].get_or_insert_with(|| {
                        self.present.push((label as u32, 0.0));
                        self.present.len() as u32 - 1
                    });
                    self.present[class as usize].1 += weighed(row).weight;
                    Cell { class, ..weighed(row) }
                }));
                self.present.iter().for_each(|&(label, _)| self.places[label as usize] = None);
                self.weight = self.present.iter().map(|&(_, weight)| weight).sum();
                if let [_, (_, second)] = self.present[..] {
                    for row in &mut self.rows {
                        let class = f64::from(std::mem::take(&mut row.class));
                        // Whole numbers, so that equally good splits tie exactly.
                        row.amount = row.weight * (class * self.weight - second);
                    }
                }
                self.present.len() > 1
            }
        }
    }

    /// Turns values into amounts, on a scale where neither an offset nor a square does harm.
    fn centre(&mut self) -> bool {
        let first = self.rows[0].amount;
        let (mut weight, mut sum, mut spread) = (0.0, 0.0, 0.0);
        for row in &mut self.rows {
            row.amount -= first;
            (weight, sum) = (weight + row.weight, sum + row.weight * row.amount);
            spread = if row.amount.abs() > spread { row.amount.abs() } else { spread };
        }
        let (mean, scale) = (sum / weight, 1.0 / f64::max(spread, f64::MIN_POSITIVE));
        self.rows.iter_mut().for_each(|row| row.amount = (row.amount - mean) * scale * row.weight);
        self.weight = weight;
        spread > 0.0
    }

    /// The mean of these rows, or the frequency of each class among them.
    pub fn leaf(&mut self, rows: &[u32]) -> Leaf {
        if let Target::Values(values) = self.target {
            let (mut mean, mut weight) = (0.0, 0.0);
            for &row in rows {
                let count = f64::from(self.counts[row as usize]);
                weight += count;
                // A running mean gives a pure leaf its value exactly.
                mean += count / weight * (values[row as usize] - mean);
            }
            return Leaf::one(0, mean);
        }
        self.read(rows);
        self.present.iter_mut().for_each(|(_, weight)| *weight /= self.weight);
        self.present.sort_unstable_by_key(|&(label, _)| label);
        Leaf::new(&self.present)
    }

    /// What orders levels: the amount, or for many classes how far a cell exceeds its share of the
    /// commonest one.
    pub fn leaning(&self) -> impl Fn(&Cell) -> f64 + use<> {
        let commonest = (self.classes() > 1).then(|| {
            let class =
                secateur_core::lowest(self.present.iter().map(|class| -class.1).enumerate());
            (class as u32, self.present[class].1 / self.weight)
        });
        move |cell| match commonest {
            Some((class, share)) => cell.weight * (f64::from(cell.class == class) - share),
            None => cell.amount,
        }
    }

    /// The best boundary between two bins of the node's `cells`, if it scores above `rival`.
    #[inline(always)]
    pub fn sweep(&mut self, cells: &[Cell], min_leaf: f64, rival: f64) -> Option<Boundary> {
        let total = self.weight;
        if self.classes() == 1 {
            let mut sum = 0.0;
            return best_boundary(cells, total, min_leaf, rival, |cell, _, _| {
                sum += cell.amount;
                sum * sum
            });
        }
        // The least impurity is the greatest sum, over both sides, of squared weights over size.
        self.lows.clear();
        self.lows.resize(self.present.len(), 0.0);
        let mut low_squares = 0.0;
        let mut high_squares: f64 = self.present.iter().map(|class| class.1 * class.1).sum();
        best_boundary(cells, total, min_leaf, rival, |cell, low, high| {
            let (class, weight) = (cell.class as usize, cell.weight);
            let before = self.lows[class];
            low_squares += weight * (2.0 * before + weight);
            high_squares -= weight * (2.0 * (self.present[class].1 - before) - weight);
            self.lows[class] = before + weight;
            low_squares * high + high_squares * low
        })
    }
}

/// `move_low` takes each cell in turn with the weights of the sides, and returns the score times both.
#[inline(always)]
fn best_boundary(
    cells: &[Cell],
    total: f64,
    min_leaf: f64,
    rival: f64,
    mut move_low: impl FnMut(&Cell, f64, f64) -> f64,
) -> Option<Boundary> {
    let (mut best, mut low) = (Boundary { score: rival, cells: 0, low_weight: 0.0 }, 0.0);
    for (at, [cell, next]) in cells.array_windows().enumerate() {
        low += cell.weight;
        let high = total - low;
        let score = move_low(cell, low, high) / (low * high);
        if (score > best.score) & (cell.bin != next.bin) & (low >= min_leaf) & (high >= min_leaf) {
            best = Boundary { score, cells: at + 1, low_weight: low };
        }
    }
    (best.cells > 0).then_some(best)
}
