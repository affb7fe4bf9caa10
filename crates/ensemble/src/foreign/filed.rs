//! Trees as both libraries' files hold them: in rounds, and with figures for each node.

use rayon::prelude::*;
use secateur_core::maths::square;
use secateur_core::tree::{Leaf, Node, Tree, TreeSum};

use crate::shrink::Labelled;

/// A tree of a file.
pub(super) struct Filed {
    pub tree: Tree,
    /// One for each node.
    pub figures: Vec<Figures>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Figures {
    /// A leaf's value, or the mean of the leaves below.
    pub value: f64,
    /// The training rows that come here, and at least one, since explanations divide by it.
    pub rows: usize,
    /// The sum of squares that a split accounts for, of what its tree adds to those rows.
    pub gain: f64,
}

/// A tree for each of `groups` in each round, with lone leaves where a score has run out of trees.
///
/// The first round adds `base`, and every value is divided by `scale`.
pub(super) fn rounds(
    sum: &TreeSum,
    base: &[f64],
    groups: usize,
    scale: f64,
    rows: &Labelled,
) -> Vec<Filed> {
    // Only the second of a softmax of two has a score.
    let idle = groups - base.len();
    let mut by_group = vec![Vec::new(); groups];
    sum.trees.iter().for_each(|tree| by_group[idle + tree.output().unwrap_or(0)].push(tree));
    let rounds = by_group.iter().map(Vec::len).fold(1, usize::max);
    let lone = Tree::new(vec![Node::Leaf(Leaf::one(0, 0.0))]).expect("a leaf is a tree");
    let filed = (0..rounds * groups).into_par_iter().map(|place| {
        let (round, group) = (place / groups, place % groups);
        let tree = by_group[group].get(round).copied().unwrap_or(&lone).clone();
        let offset = if round == 0 && group >= idle { base[group - idle] } else { 0.0 };
        Filed { figures: figures(&tree, |value| (value + offset) / scale, rows), tree }
    });
    filed.collect()
}

fn figures(tree: &Tree, filed_value: impl Fn(f64) -> f64, rows: &Labelled) -> Vec<Figures> {
    let mut figures = vec![Figures::default(); tree.nodes().len()];
    for row in rows.inputs.rows() {
        figures[tree.reach(|input| row[input]).0].rows += 1;
    }
    for (at, node) in tree.nodes().iter().enumerate().rev() {
        figures[at] = match node {
            Node::Leaf(leaf) => {
                let value = filed_value(leaf.values().iter().map(|&(_, value)| value).sum());
                Figures { value, rows: figures[at].rows.max(1), gain: 0.0 }
            }
            Node::Split { children, .. } => {
                let [low, high] = children.map(|child| figures[child as usize]);
                let (rows, gap) = (low.rows + high.rows, high.value - low.value);
                let share = high.rows as f64 / rows as f64;
                let gain = (low.rows as f64 * share * square(gap)).min(f32::MAX.into());
                Figures { value: low.value + share * gap, rows, gain }
            }
        };
    }
    figures
}
