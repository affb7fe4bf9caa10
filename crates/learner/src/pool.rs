//! Fitted members: a pool is blocks of them, each from one learner.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use ndarray::{Array3, ArrayView2, ArrayViewMut3, Axis};
use rayon::prelude::*;
use secateur_core::tree::Tree;

use crate::samples::check_cells;
use crate::{Convergence, Error, Task};

/// Rows that one thread predicts at a time.
const ROWS_A_TASK: usize = 2048;

/// Members from one learner, which may share what they were trained under.
pub trait Block: Any + Debug + Send + Sync {
    /// The number of members.
    fn members(&self) -> usize;

    /// Fills `out`, which is members by rows by outputs, holds zeros, and is contiguous within a
    /// member.
    fn predict(&self, inputs: ArrayView2<f64>, out: ArrayViewMut3<f64>) -> Result<(), Error>;

    /// The given members, in the given order.
    fn subset(&self, positions: &[usize]) -> Box<dyn Block>;

    /// Whether NaN, as a missing cell, is among the inputs that it can predict from.
    fn takes_raw_inputs(&self) -> bool {
        false
    }

    /// A member's trees, if it is made of trees.
    fn trees(&self, _member: usize) -> Vec<&Tree> {
        Vec::new()
    }

    /// Takes on the members of `other`, and says so, if they predict faster as one block.
    fn absorb(&mut self, _other: &dyn Block) -> bool {
        false
    }

    /// How each member's training ended, if that is known.
    fn convergence(&self) -> Vec<Convergence> {
        Vec::new()
    }
}

/// Fitted members for the same inputs and the same target.
#[derive(Clone, Debug)]
pub struct Pool {
    inputs: usize,
    classes: Option<usize>,
    /// At least one.
    blocks: Vec<Arc<dyn Block>>,
}

impl Pool {
    pub(crate) fn new(inputs: usize, classes: Option<usize>, block: Box<dyn Block>) -> Self {
        Self { inputs, classes, blocks: vec![block.into()] }
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.blocks().map(Block::members).sum()
    }

    /// Whether there are no members, which only [`Self::subset`] can bring about.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of classes, or `None` for regression.
    pub fn classes(&self) -> Option<usize> {
        self.classes
    }

    /// Regression or classification.
    pub fn task(&self) -> Task {
        self.classes.map_or(Task::Regression, |_| Task::Classification)
    }

    /// The blocks, in the order of their members.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = &dyn Block> {
        self.blocks.iter().map(Arc::as_ref)
    }

    /// The trees of all its members.
    pub fn trees(&self) -> impl Iterator<Item = &Tree> {
        self.blocks().flat_map(|block| (0..block.members()).flat_map(|at| block.trees(at)))
    }

    /// How the training of each network that is fresh from it ended.
    pub fn convergence(&self) -> Vec<Convergence> {
        self.blocks().flat_map(Block::convergence).collect()
    }

    /// Members by rows by outputs: one value, or a probability for each class.
    ///
    /// NaN is a missing cell, if every block [takes those](Block::takes_raw_inputs).
    pub fn predict(&self, inputs: ArrayView2<f64>) -> Result<Array3<f64>, Error> {
        self.check_width(inputs.ncols())?;
        check_cells(inputs, self.blocks().all(Block::takes_raw_inputs))?;
        let mut out = Array3::zeros((self.len(), inputs.nrows(), self.classes.unwrap_or(1)));
        let parts = inputs.axis_chunks_iter(Axis(0), ROWS_A_TASK);
        let tasks: Vec<_> = parts.zip(out.axis_chunks_iter_mut(Axis(1), ROWS_A_TASK)).collect();
        tasks.into_par_iter().try_for_each(|(inputs, mut rest)| {
            for block in self.blocks() {
                let own;
                (own, rest) = rest.split_at(Axis(0), block.members());
                block.predict(inputs, own)?;
            }
            Ok::<_, Error>(())
        })?;
        Ok(out)
    }

    /// The given members, in the given order.
    ///
    /// # Panics
    ///
    /// If a position is not below [`Self::len`].
    #[must_use]
    pub fn subset(&self, positions: &[usize]) -> Pool {
        let members = |(index, block): (usize, &dyn Block)| {
            (0..block.members()).map(move |member| (index, member))
        };
        let places: Vec<_> = self.blocks().enumerate().flat_map(members).collect();
        let mut blocks = Vec::new();
        for run in secateur_core::pick(&places, positions).chunk_by(|a, b| a.0 == b.0) {
            let members: Vec<usize> = run.iter().map(|&(_, member)| member).collect();
            blocks.push(self.blocks[run[0].0].subset(&members).into());
        }
        if blocks.is_empty() {
            blocks.push(self.blocks[0].subset(&[]).into());
        }
        Pool { blocks, ..*self }
    }

    /// The members of at least one pool, in turn.
    pub fn join(pools: impl IntoIterator<Item = Pool>) -> Result<Pool, Error> {
        let mut pools = pools.into_iter();
        let mut all =
            pools.next().ok_or(Error::Unsupported { method: "a pool", needs: "a block" })?;
        pools.try_for_each(|pool| all.append(pool)).map(|()| all)
    }

    /// Appends the members of a pool for the same inputs and target, from any learner.
    pub fn append(&mut self, other: Pool) -> Result<(), Error> {
        self.check_width(other.inputs)?;
        if self.classes != other.classes {
            return Err(Error::Unsupported { method: "a pool", needs: "members for one target" });
        }
        for block in other.blocks {
            let last = self.blocks.last_mut().and_then(Arc::get_mut);
            if !last.is_some_and(|last| last.absorb(&*block)) {
                self.blocks.push(block);
            }
        }
        Ok(())
    }

    pub(crate) fn check_width(&self, found: usize) -> Result<(), Error> {
        let expected = self.inputs;
        if expected == found { Ok(()) } else { Err(Error::InputCount { expected, found }) }
    }
}

impl dyn Block {
    /// The block as its own type, if that is `B`.
    pub fn downcast<B: Block>(&self) -> Option<&B> {
        (self as &dyn Any).downcast_ref()
    }
}
