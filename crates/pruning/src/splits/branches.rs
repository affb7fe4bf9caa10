//! The first kind of candidate: branches of the original trees.
//!
//! A branch looks ahead. It finds a deep split that is worth the useless ones above it.

use rayon::prelude::*;
use secateur_core::tree::{Node, Split, Tree};
use secateur_core::{Cancelled, Watch};

use super::routed::Routed;
use super::sample::Sample;
use super::slope::{Ridge, Slope};

/// Each tree costs a pass over its rows and nodes in each round, and neighbours offer much the same.
/// So this many are searched for a lone score with small trees, and otherwise for each score.
const TREES: [usize; 2] = [150, 30];
/// Small trees have at most this many leaves on average.
const SMALL_TREE: usize = 100;
/// A deeper branch would cost too many leaves.
const DEPTH: usize = 14;
/// A split gains too little with fewer rows than this, or than one in so many.
const ROWS: usize = 8;
const ROWS_ONE_IN: usize = 200;

/// A node of a searched tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Origin {
    tree: usize,
    knot: usize,
}

/// One split of a chain, in which each splits a child of the last.
pub(super) struct Link {
    pub split: Split,
    /// What its children are in the original, if it is from there.
    pub origins: Option<[Origin; 2]>,
    /// The child that the next link splits.
    pub next: usize,
}

/// The best way down from a node.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    /// Its gain for each leaf that it costs.
    pub merit: f64,
    /// The node whose split is its last.
    end: usize,
}

#[derive(Default)]
pub(super) struct Branches {
    trees: Vec<Routed<()>>,
    /// For each score, the trees that are searched.
    serving: Vec<Vec<usize>>,
}

impl Branches {
    pub fn of(trees: &[Tree], sample: &Sample, watch: Watch) -> Result<Self, Cancelled> {
        let scores = sample.aims.len();
        let mut serving = vec![Vec::new(); scores];
        for (position, tree) in trees.iter().enumerate().filter(|(_, tree)| tree.leaf_count() > 1) {
            match tree.output().and_then(|output| serving.get_mut(output)) {
                Some(own) => own.push(position),
                None => serving.iter_mut().for_each(|any| any.push(position)),
            }
        }
        let are_small =
            trees.iter().map(Tree::leaf_count).sum::<usize>() <= SMALL_TREE * trees.len();
        for trees in &mut serving {
            let count = trees.len().min(TREES[usize::from(scores > 1 || !are_small)]);
            *trees = (0..count).map(|place| trees[place * trees.len() / count]).collect();
        }
        let mut searched = serving.concat();
        searched.sort_unstable();
        searched.dedup();
        for tree in serving.iter_mut().flatten() {
            *tree = searched.partition_point(|other| other < tree);
        }
        let routed = searched.par_iter().map(|&tree| {
            watch.checkpoint()?;
            Ok(route(&trees[tree], sample))
        });
        Ok(Self { trees: routed.collect::<Result<_, _>>()?, serving })
    }

    /// The roots that are searched for a score.
    pub fn roots(&self, score: usize) -> Vec<Origin> {
        let trees = self.serving.get(score).into_iter().flatten();
        trees.map(|&tree| Origin { tree, knot: 0 }).collect()
    }

    /// Sums the slopes in all the trees of a score.
    pub fn measure_all(&mut self, score: usize, slopes: &[Slope]) {
        let Some(serving) = self.serving.get(score) else { return };
        let trees = self.trees.par_iter_mut().enumerate();
        let trees = trees.filter(|(tree, _)| serving.binary_search(tree).is_ok());
        trees.for_each(|(_, tree)| _ = measure(tree, 0, slopes));
    }

    /// Sums the slopes in the nodes from `origin` down.
    pub fn measure(&mut self, origin: Origin, slopes: &[Slope]) {
        measure(&mut self.trees[origin.tree], origin.knot, slopes);
    }

    /// The best branch as last measured, if starting it costs `entry` leaves beside its splits.
    pub fn best(&self, from: Origin, entry: f64, ridge: Ridge) -> Branch {
        let mut best = Branch { merit: 0.0, end: from.knot };
        search(&self.trees[from.tree], from.knot, (0.0, entry), ridge, &mut best);
        best
    }

    /// The splits of a branch.
    pub fn links(&self, from: Origin, branch: Branch) -> Vec<Link> {
        let (knots, mut at, mut links) = (&self.trees[from.tree].knots, from.knot, Vec::new());
        while let Some((split, low)) = &knots[at].fork {
            let next = usize::from(knots[branch.end].span.start >= knots[*low].span.end);
            let origins = [*low, low + 1].map(|knot| Origin { knot, ..from });
            links.push(Link { split: split.clone(), origins: Some(origins), next });
            if at == branch.end {
                break;
            }
            at = low + next;
        }
        links
    }
}

fn route(tree: &Tree, sample: &Sample) -> Routed<()> {
    let (mut routed, mut spare) = (Routed::root(sample.rows()), Vec::new());
    let mut waiting = vec![(0, 0)];
    while let Some((node, at)) = waiting.pop() {
        if let Node::Split { split, children } = &tree.nodes()[node as usize]
            && routed.knots[at].depth < DEPTH
            && routed.rows(at).len() >= ROWS.max(sample.rows() / ROWS_ONE_IN)
        {
            let low = routed.fork(at, split.clone(), &sample.columns, &mut spare);
            waiting.extend([(children[0], low), (children[1], low + 1)]);
        }
    }
    routed
}

fn measure(tree: &mut Routed<()>, at: usize, slopes: &[Slope]) -> Slope {
    tree.knots[at].slope = match tree.knots[at].low_child() {
        Some(low) => measure(tree, low, slopes) + measure(tree, low + 1, slopes),
        None => Slope::over(tree.rows(at), slopes),
    };
    tree.knots[at].slope
}

/// `above` is the gain and the cost of the splits that lead to `at`.
fn search(tree: &Routed<()>, at: usize, above: (f64, f64), ridge: Ridge, best: &mut Branch) {
    let Some(low) = tree.knots[at].low_child() else { return };
    let gain = above.0 + ridge.gain(tree.knots[low].slope, tree.knots[low + 1].slope);
    let cost = above.1 + 1.0;
    if gain > best.merit * cost {
        *best = Branch { merit: gain / cost, end: at };
    }
    (low..low + 2).for_each(|child| search(tree, child, (gain, cost), ridge, best));
}
