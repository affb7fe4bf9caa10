//! Decision trees as data: what the learners grow, and what pruning cuts.
//!
//! ```
//! use secateur_core::tree::{Leaf, Node, Side, Split, Test, Tree, TreeSum};
//!
//! let split = Split { input: 0, test: Test::AtMost(2.5), missing: Side::High };
//! let [low, high] = [-1.0, 1.0].map(|value| Node::Leaf(Leaf::one(0, value)));
//! let tree = Tree::new(vec![Node::Split { split, children: [1, 2] }, low, high])?;
//! let sum = TreeSum { base: vec![10.0], trees: vec![tree] };
//! assert_eq!(sum.scores(&[2.5]), [9.0]);
//! assert_eq!(sum.scores(&[f64::NAN]), [11.0]);
//! # Ok::<(), secateur_core::tree::NotATree>(())
//! ```

mod link;
mod node;
mod partition;

use std::collections::VecDeque;
use std::sync::Arc;

pub use link::{link, logistic, score_count};
pub use node::{Leaf, Levels, Node, Side, Split, Test};
pub use partition::partition;

/// Nodes whose children do not make one tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the nodes do not form a tree")]
pub struct NotATree;

/// A binary tree. The root is node 0, and every other node stands after its one parent.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// Shared, since pools copy their members freely.
    nodes: Arc<[Node]>,
}

impl Tree {
    /// Checks that each node but the first is the child of exactly one split, which is before it.
    pub fn new(nodes: Vec<Node>) -> Result<Self, NotATree> {
        let mut has_parent = vec![false; nodes.len()];
        for (at, node) in nodes.iter().enumerate() {
            if has_parent[at] != (at > 0) {
                return Err(NotATree);
            }
            for child in node.children().into_iter().flatten() {
                match has_parent.get_mut(child) {
                    Some(taken @ false) if child > at => *taken = true,
                    _ => return Err(NotATree),
                }
            }
        }
        if nodes.is_empty() { Err(NotATree) } else { Ok(Self { nodes: nodes.into() }) }
    }

    /// Lays a tree out breadth first from any other form of it, in which a `P` stands for a node.
    ///
    /// If `expand` follows untrusted links, it must itself fail on a node that it meets twice.
    pub fn unfold<P, E>(
        root: P,
        mut expand: impl FnMut(P) -> Result<Unfolded<P>, E>,
    ) -> Result<Self, E> {
        let (mut nodes, mut waiting) = (Vec::new(), VecDeque::from([root]));
        while let Some(next) = waiting.pop_front() {
            let low = (nodes.len() + waiting.len() + 1) as u32;
            nodes.push(match expand(next)? {
                Unfolded::Leaf(leaf) => Node::Leaf(leaf),
                Unfolded::Split(split, children) => {
                    waiting.extend(children);
                    Node::Split { split, children: [low, low + 1] }
                }
            });
        }
        Ok(Self { nodes: nodes.into() })
    }

    /// The nodes, parents before their children.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The splits, in the order of the nodes.
    pub fn splits(&self) -> impl Iterator<Item = &Split> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Split { split, .. } => Some(split),
            Node::Leaf(_) => None,
        })
    }

    /// The leaves, in the order of the nodes.
    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Leaf(leaf) => Some(leaf),
            Node::Split { .. } => None,
        })
    }

    /// The number of leaves.
    pub fn leaf_count(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    /// The output that the tree adds to, if there is just one.
    pub fn output(&self) -> Option<usize> {
        let mut outputs = self.leaves().flat_map(Leaf::values).map(|&(output, _)| output as usize);
        outputs.next().filter(|&first| outputs.all(|output| output == first))
    }

    /// Whether every split's input and every leaf's outputs are below these numbers.
    pub fn suits(&self, inputs: usize, outputs: usize) -> bool {
        self.splits().all(|split| (split.input as usize) < inputs)
            && self.leaves().flat_map(Leaf::values).all(|&(output, _)| (output as usize) < outputs)
    }

    /// The leaf that a row reaches, and its position among the nodes. `cell` gives each input.
    #[inline]
    pub fn reach(&self, cell: impl Fn(usize) -> f64) -> (usize, &Leaf) {
        let mut at = 0;
        loop {
            match &self.nodes[at] {
                Node::Leaf(leaf) => return (at, leaf),
                Node::Split { split, children } => {
                    at = children[split.side(cell(split.input as usize)) as usize] as usize;
                }
            }
        }
    }
}

/// What [`Tree::unfold`] is told of a node.
pub enum Unfolded<P> {
    /// It is a leaf.
    Leaf(Leaf),
    /// It is a split, with these children on its low and its high side.
    Split(Split, [P; 2]),
}

/// Base scores, to which each tree adds its leaf. Their [`link`] is what it predicts.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeSum {
    /// A score for each output.
    pub base: Vec<f64>,
    /// The trees, in the order in which they are added.
    pub trees: Vec<Tree>,
}

impl TreeSum {
    /// The number of leaves in all the trees.
    pub fn leaf_count(&self) -> usize {
        self.trees.iter().map(Tree::leaf_count).sum()
    }

    /// Whether rows of this many inputs suit every split, and each leaf's outputs have a base.
    pub fn suits(&self, inputs: usize) -> bool {
        self.trees.iter().all(|tree| tree.suits(inputs, self.base.len()))
    }

    /// One row's score for each output.
    ///
    /// # Panics
    /// Unless the sum [`suits`](Self::suits) the row.
    pub fn scores(&self, row: &[f64]) -> Vec<f64> {
        let mut scores = self.base.clone();
        for tree in &self.trees {
            tree.reach(|input| row[input]).1.add_to(&mut scores);
        }
        scores
    }
}
