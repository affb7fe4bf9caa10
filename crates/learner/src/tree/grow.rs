//! The one grower: it divides rows among nodes, as a search tells it to.

use std::ops::Range;

use secateur_core::tree::{Leaf, Node, Side, Split, Test, Tree, partition};

use super::bins::{Binned, Column, MAX_BINS, Meaning};

/// Finds the splits of one tree.
pub(super) trait Search {
    /// What it keeps about a node.
    type State;

    /// The best split of a node with these rows, if any is allowed.
    fn best(&mut self, node: &mut Self::State, rows: &[u32]) -> Option<Cut>;

    /// The low and the high child by the parent's best split. `searched` says if they will be.
    fn children(
        &mut self,
        parent: Self::State,
        rows: [&[u32]; 2],
        searched: bool,
    ) -> [Self::State; 2];
}

/// A split in terms of bins.
pub(super) struct Cut {
    pub input: usize,
    pub low: Low,
    /// Orders the nodes when the number of leaves is limited.
    pub gain: f64,
}

/// The bins that go low.
pub(super) enum Low {
    UpTo {
        last: u16,
        missing: Side,
    },
    /// Never that of missing cells, so that levels unseen in training go where they do.
    Among(Vec<u16>),
}

impl Low {
    /// Cuts midway between two bins that hold rows, with none between them.
    pub fn between(low: u16, high: u16, column: &Column, missing: Side) -> Self {
        // Parting the missing cells from the rest sends every number low, however large.
        let last = if high >= column.missing { column.missing - 1 } else { (low + high - 1) / 2 };
        Self::UpTo { last, missing }
    }

    /// Parts the first `count` of a node's `bins` from the rest. It lists the side without the
    /// missing cells, or else the one that is not `heavier`.
    pub fn among(bins: &[u16], count: usize, column: &Column, heavier: Side) -> Self {
        let (first, rest) = bins.split_at(count);
        let lists_rest = first.contains(&column.missing)
            || heavier == Side::Low && !rest.contains(&column.missing);
        Self::Among(if lists_rest { rest } else { first }.to_vec())
    }
}

/// Where the missing cells go if a node had none to learn from.
pub(super) fn heavier<W: PartialOrd>(low: W, high: W) -> Side {
    if low > high { Side::Low } else { Side::High }
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub max_depth: Option<u16>,
    pub leaves: Option<usize>,
}

/// A node that is a leaf so far.
pub(super) struct Tip<S> {
    at: usize,
    depth: usize,
    pub rows: Range<usize>,
    pub passengers: Range<usize>,
    pub state: S,
}

/// A tree whose leaves have no values yet.
pub(super) struct Sapling<S> {
    nodes: Vec<Node>,
    pub tips: Vec<Tip<S>>,
}

impl<S> Sapling<S> {
    pub fn finish(mut self, mut leaf: impl FnMut(&Tip<S>) -> Leaf) -> Tree {
        for tip in &self.tips {
            self.nodes[tip.at] = Node::Leaf(leaf(tip));
        }
        Tree::new(self.nodes).expect("children are added after their parent")
    }

    fn add(&mut self, split: Split, at: usize) -> usize {
        let low = self.nodes.len();
        self.nodes[at] = Node::Split { split, children: [low as u32, low as u32 + 1] };
        self.nodes.extend([unset(), unset()]);
        low
    }
}

fn unset() -> Node {
    Node::Leaf(Leaf::one(0, 0.0))
}

pub(super) struct Grower<'a> {
    binned: &'a Binned,
    /// The rows to learn from. Growing leaves those of each tip together, in their first order.
    pub rows: Vec<u32>,
    /// Rows that are only sent down the tree, to see where they end.
    pub passengers: Vec<u32>,
    spare: Vec<u32>,
}

impl<'a> Grower<'a> {
    pub fn new(binned: &'a Binned) -> Self {
        Self { binned, rows: Vec::new(), passengers: Vec::new(), spare: vec![0; binned.rows] }
    }

    /// Splits the node that gains most until there are enough leaves, or else every node it can.
    pub fn grow<S: Search>(
        &mut self,
        search: &mut S,
        root: S::State,
        limits: Limits,
    ) -> Sapling<S::State> {
        let max_depth = limits.max_depth.map_or(usize::MAX, usize::from);
        let max_nodes = limits.leaves.map_or(usize::MAX, |leaves| 2 * leaves - 1);
        let mut tree = Sapling { nodes: vec![unset()], tips: Vec::new() };
        let mut open: Vec<(Cut, Tip<S::State>)> = Vec::new();
        let (rows, passengers) = (0..self.rows.len(), 0..self.passengers.len());
        let mut fresh = vec![Tip { at: 0, depth: 0, rows, passengers, state: root }];
        let mut searched = true;
        loop {
            for mut tip in fresh.drain(..) {
                let rows = &self.rows[tip.rows.clone()];
                match searched.then(|| search.best(&mut tip.state, rows)).flatten() {
                    Some(cut) => open.push((cut, tip)),
                    None => tree.tips.push(tip),
                }
            }
            if open.is_empty() || tree.nodes.len() >= max_nodes {
                tree.tips.extend(open.into_iter().map(|(_, tip)| tip));
                return tree;
            }
            let (cut, parent) = open.swap_remove(match limits.leaves {
                Some(_) => secateur_core::lowest(open.iter().map(|(cut, _)| -cut.gain).enumerate()),
                // Depth first, while the rows are in the cache.
                None => open.len() - 1,
            });
            let column = &self.binned.columns[cut.input];
            let rows = divide(&mut self.rows, parent.rows, column, &cut.low, &mut self.spare);
            let passengers =
                divide(&mut self.passengers, parent.passengers, column, &cut.low, &mut self.spare);
            let (low, depth) = (tree.add(split(&cut, column), parent.at), parent.depth + 1);
            searched = depth < max_depth && tree.nodes.len() < max_nodes;
            let sides = rows.clone().map(|rows| &self.rows[rows]);
            let states = search.children(parent.state, sides, searched);
            fresh.extend(states.into_iter().enumerate().map(|(side, state)| {
                let (rows, passengers) = (rows[side].clone(), passengers[side].clone());
                Tip { at: low + side, depth, rows, passengers, state }
            }));
        }
    }
}

fn split(cut: &Cut, column: &Column) -> Split {
    let (test, missing) = match (&cut.low, &column.meaning) {
        (&Low::UpTo { last, missing }, Meaning::Thresholds(thresholds)) => {
            (Test::AtMost(thresholds[usize::from(last)]), missing)
        }
        (Low::Among(bins), Meaning::Levels(codes)) => {
            (Test::Among(bins.iter().map(|&bin| codes[usize::from(bin)]).collect()), Side::High)
        }
        _ => unreachable!("a search cuts each input by its kind"),
    };
    Split { input: cut.input as u32, test, missing }
}

/// Moves the rows of `node` that go low to its front, and returns both sides.
fn divide(
    rows: &mut [u32],
    node: Range<usize>,
    column: &Column,
    low: &Low,
    spare: &mut [u32],
) -> [Range<usize>; 2] {
    let (rows, bins) = (&mut rows[node.clone()], &column.bins[..]);
    let bin = move |row: u32| bins[row as usize];
    let lows = match *low {
        _ if rows.is_empty() => 0,
        Low::UpTo { last, missing: Side::High } => partition(rows, spare, |row| bin(row) <= last),
        Low::UpTo { last, missing: Side::Low } => {
            let first_high = last + 1;
            let highs = column.missing - first_high;
            partition(rows, spare, |row| bin(row).wrapping_sub(first_high) >= highs)
        }
        Low::Among(ref bins) => {
            let mut is_low = [false; MAX_BINS + 1];
            bins.iter().for_each(|&bin| is_low[usize::from(bin)] = true);
            partition(rows, spare, |row| is_low[usize::from(bin(row)) & MAX_BINS])
        }
    };
    [node.start..node.start + lows, node.start + lows..node.end]
}
