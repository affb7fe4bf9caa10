//! Fitted boosters as members.

use ndarray::{ArrayView2, ArrayViewMut3, Axis};
use secateur_core::pick;
use secateur_core::tree::{Leaf, Node, Test, Tree, TreeSum, link, score_count};

use crate::tree::rounded;
use crate::tree::walk::Walker;
use crate::{Block, Error, Pool};

/// The rows that all the trees are applied to before the next rows are, so that they stay in cache.
const ROWS_AT_ONCE: usize = 256;

/// A block whose members are sums of trees. [`Pool::of_boosters`] makes one, and
/// [`downcast`](trait.Block.html#method.downcast) finds one.
///
/// A member's scores are the value for regression, the log odds of the second of two classes, or
/// the arguments of the softmax for more.
#[derive(Clone, Debug)]
pub struct Boosters {
    pub(crate) members: Vec<TreeSum>,
}

impl Boosters {
    /// The members.
    pub fn sums(&self) -> &[TreeSum] {
        &self.members
    }

    /// Rounds each tree's values to `bits` binary places below the first digit of their root mean
    /// square. Values are stored exactly, so each place costs a bit. Training keeps about four.
    #[must_use]
    pub fn rounded(sum: &TreeSum, bits: u8) -> TreeSum {
        let round = |tree: &Tree| {
            let values = || tree.leaves().flat_map(Leaf::values).map(|&(_, value)| value);
            let unit = values().fold(0.0, libm::hypot) / (values().count() as f64).sqrt();
            let round = |&(output, value): &_| (output, rounded(value, unit, bits.into()));
            let node = |node: &Node| match node {
                Node::Leaf(leaf) => {
                    Node::Leaf(Leaf::new(&Vec::from_iter(leaf.values().iter().map(round))))
                }
                split => split.clone(),
            };
            Tree::new(tree.nodes().iter().map(node).collect()).expect("the links are the same")
        };
        TreeSum { base: sum.base.clone(), trees: sum.trees.iter().map(round).collect() }
    }
}

impl Pool {
    /// A pool of the given [`Boosters`], for so many inputs and classes (`None` for regression).
    pub fn of_boosters(
        inputs: usize,
        classes: Option<usize>,
        members: Vec<TreeSum>,
    ) -> Result<Pool, Error> {
        let is_finite = |node: &Node| match node {
            Node::Leaf(leaf) => leaf.values().iter().all(|(_, value)| value.is_finite()),
            Node::Split { split, .. } => !matches!(split.test, Test::AtMost(x) if !x.is_finite()),
        };
        let is_sound = |sum: &TreeSum| {
            sum.base.len() == score_count(classes)
                && sum.suits(inputs)
                && sum.base.iter().all(|base| base.is_finite())
                && sum.trees.iter().flat_map(Tree::nodes).all(is_finite)
        };
        if classes.is_some_and(|classes| classes < 2) || !members.iter().all(is_sound) {
            let needs = "finite sums of trees that suit its inputs and its target";
            return Err(Error::Unsupported { method: "a pool of boosters", needs });
        }
        Ok(Pool::new(inputs, classes, Box::new(Boosters { members })))
    }
}

impl Block for Boosters {
    fn members(&self) -> usize {
        self.members.len()
    }

    fn subset(&self, positions: &[usize]) -> Box<dyn Block> {
        Box::new(Self { members: pick(&self.members, positions) })
    }

    fn trees(&self, member: usize) -> Vec<&Tree> {
        self.members[member].trees.iter().collect()
    }

    fn takes_raw_inputs(&self) -> bool {
        true
    }

    fn absorb(&mut self, other: &dyn Block) -> bool {
        other
            .downcast::<Self>()
            .map(|other| self.members.extend_from_slice(&other.members))
            .is_some()
    }

    fn predict(&self, inputs: ArrayView2<f64>, mut out: ArrayViewMut3<f64>) -> Result<(), Error> {
        let outputs = out.dim().2;
        let parts = inputs.axis_chunks_iter(Axis(0), ROWS_AT_ONCE);
        for (inputs, mut out) in parts.zip(out.axis_chunks_iter_mut(Axis(1), ROWS_AT_ONCE)) {
            let mut walker = Walker::new(inputs);
            for (sum, mut out) in self.members.iter().zip(out.outer_iter_mut()) {
                let out = out.as_slice_mut().expect("a member's rows are contiguous");
                for row in out.chunks_exact_mut(outputs) {
                    row[..sum.base.len()].copy_from_slice(&sum.base);
                }
                sum.trees.iter().for_each(|tree| walker.add(tree, out, outputs));
                out.chunks_exact_mut(outputs).for_each(link);
            }
        }
        Ok(())
    }
}
