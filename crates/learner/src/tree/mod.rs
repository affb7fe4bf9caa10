//! Decision trees.

mod classification;
mod regression;

use std::collections::VecDeque;

use ndarray::{ArrayView1, ArrayView2, ArrayViewMut3};
use secateur_core::pick;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Block, Draws, Error, Learner, LearnerKind, Samples, Seed, Target, Trainer};

/// The settings of a CART tree, which splits by squared error or by Gini impurity.
///
/// | Setting | Default | Range |
/// |---|---|---|
/// | `max_depth` | none | at least 1 |
/// | `min_leaf` | 1 | at least 1 |
/// | `feature_share` | 1 | above 0, up to 1 |
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TreeParams {
    /// The most splits between the root and a leaf.
    pub max_depth: Option<u16>,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// The share of the inputs that a tree may use, drawn once for each tree.
    pub feature_share: f64,
}

impl Default for TreeParams {
    fn default() -> Self {
        TreeParams { max_depth: None, min_leaf: 1, feature_share: 1.0 }
    }
}

impl TreeParams {
    /// The learner `tree`.
    pub fn kind() -> LearnerKind {
        LearnerKind::new("tree", "tree", Self::default())
    }
}

impl Learner for TreeParams {
    fn check(&self) -> Result<(), Error> {
        require(self.max_depth != Some(0), "max_depth", 0.0, "at least 1")?;
        require(self.min_leaf >= 1, "min_leaf", 0.0, "at least 1")?;
        let share = self.feature_share;
        require(share > 0.0 && share <= 1.0, "feature_share", share, "above 0 and at most 1")
    }

    fn describe(&self) -> String {
        format!("trees with a smallest leaf of {}", self.min_leaf)
    }

    fn train(&self, trainer: &Trainer, draws: Draws) -> Result<Box<dyn Block>, Error> {
        let members =
            trainer.each(draws, |counts, seed| Tree::grow(self, trainer.samples, counts, seed))?;
        Ok(Box::new(Trees { members }))
    }
}

/// A split's children are next to each other and after it, so every walk ends.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Node {
    /// Rows at or below the threshold go to `low`, the others to the node after it.
    Split { input: u32, threshold: f64, low: u32 },
    /// The number of the leaf.
    Leaf(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    /// For each leaf, its mean target or the frequency of each class.
    pub leaves: Vec<f64>,
}

/// Trees on the same inputs.
#[derive(Clone, Debug)]
pub(crate) struct Trees {
    pub members: Vec<Tree>,
}

impl Block for Trees {
    fn members(&self) -> usize {
        self.members.len()
    }

    fn subset(&self, positions: &[usize]) -> Box<dyn Block> {
        Box::new(Self { members: pick(&self.members, positions) })
    }

    fn predict(&self, inputs: ArrayView2<f64>, mut out: ArrayViewMut3<f64>) -> Result<(), Error> {
        let outputs = out.dim().2;
        for (tree, mut out) in self.members.iter().zip(out.outer_iter_mut()) {
            let out = out.as_slice_mut().expect("a member's rows are contiguous");
            for (row, out) in inputs.rows().into_iter().zip(out.chunks_exact_mut(outputs)) {
                out.copy_from_slice(&tree.leaves[leaf_of(&tree.nodes, row) * outputs..][..outputs]);
            }
        }
        Ok(())
    }
}

fn leaf_of(nodes: &[Node], row: ArrayView1<f64>) -> usize {
    let mut at = 0;
    loop {
        match nodes[at] {
            Node::Leaf(leaf) => return leaf as usize,
            Node::Split { input, threshold, low } => {
                at = low as usize + usize::from(row[input as usize] > threshold);
            }
        }
    }
}

/// What one tree is grown on.
struct Sample<'a> {
    params: &'a TreeParams,
    inputs: ArrayView2<'a, f64>,
    /// How often each row occurs.
    counts: &'a [u32],
    /// The inputs it may split on. Their random order also decides between equally good splits.
    allowed: &'a [usize],
}

impl Tree {
    /// Grows a tree on each row as often as `counts` says, or once.
    pub fn grow(
        params: &TreeParams,
        samples: &Samples,
        counts: Option<&[u32]>,
        seed: Seed,
    ) -> Result<Self, Error> {
        let counts = &counts.map_or_else(|| vec![1; samples.rows()], Vec::from);
        let all = samples.inputs.ncols();
        let wanted = ((all as f64 * params.feature_share).round() as usize).max(1).min(all);
        let allowed = &rand::seq::index::sample(&mut seed.rng(), all, wanted).into_vec();
        let sample = Sample { params, inputs: samples.inputs.view(), counts, allowed };
        let nodes = match samples.target {
            _ if all == 0 => vec![Node::Leaf(0)],
            Target::Values(values) => regression::splits(&sample, values)?,
            Target::Classes { labels, count } => classification::splits(&sample, labels, count),
        };

        let (outputs, leaf_count) =
            (samples.target.classes().unwrap_or(1), nodes.len().div_ceil(2));
        let (mut leaves, mut sizes) = (vec![0.0; leaf_count * outputs], vec![0.0; leaf_count]);
        for (row, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            let leaf = leaf_of(&nodes, samples.inputs.row(row));
            sizes[leaf] += f64::from(count);
            // A running mean gives a pure leaf its value exactly.
            let share = f64::from(count) / sizes[leaf];
            for (output, mean) in leaves[leaf * outputs..][..outputs].iter_mut().enumerate() {
                *mean += share * (samples.target.ideal(row, output) - *mean);
            }
        }
        Ok(Tree { nodes, leaves })
    }
}

/// Lays a tree out breadth first. Each waiting node, a `P`, must be made a split or a leaf in turn.
struct BreadthFirst<P> {
    nodes: Vec<Node>,
    waiting: VecDeque<P>,
    splits: u32,
}

impl<P> BreadthFirst<P> {
    fn new(root: P) -> Self {
        BreadthFirst { nodes: Vec::new(), waiting: [root].into(), splits: 0 }
    }

    fn next_node(&mut self) -> Option<P> {
        self.waiting.pop_front()
    }

    fn split(&mut self, input: usize, threshold: f64, children: [P; 2]) {
        self.waiting.extend(children);
        self.splits += 1;
        self.nodes.push(Node::Split { input: input as u32, threshold, low: 2 * self.splits - 1 });
    }

    fn leaf(&mut self) {
        self.nodes.push(Node::Leaf(self.nodes.len() as u32 - self.splits));
    }
}
