//! Fitted members.

use ndarray::{Array3, ArrayView2, Axis};
use rayon::prelude::*;

use crate::network::Networks;
use crate::samples::{check_finite, pick};
use crate::tree::Trees;
use crate::{Convergence, Error};

/// Rows that one thread predicts at a time.
const ROWS_A_TASK: usize = 2048;

/// Fitted members of one kind, with the scaling they were trained under.
#[derive(Clone, Debug)]
pub struct Pool {
    pub(crate) members: Members,
}

#[derive(Clone, Debug)]
pub(crate) enum Members {
    Networks(Networks),
    Trees(Trees),
}

impl Pool {
    /// The number of members.
    pub fn len(&self) -> usize {
        match &self.members {
            Members::Networks(networks) => networks.members.len(),
            Members::Trees(trees) => trees.members.len(),
        }
    }

    /// Whether there are no members, which only [`Self::subset`] can bring about.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        match &self.members {
            Members::Networks(networks) => networks.shape.inputs,
            Members::Trees(trees) => trees.inputs,
        }
    }

    /// The number of classes, or `None` for regression.
    pub fn classes(&self) -> Option<usize> {
        match &self.members {
            Members::Networks(networks) => networks.shape.classes,
            Members::Trees(trees) => trees.classes,
        }
    }

    /// How each member's training ended. Empty unless they are networks fresh from it.
    pub fn convergence(&self) -> Vec<Convergence> {
        match &self.members {
            Members::Networks(networks) => {
                networks.members.iter().filter_map(|member| member.convergence).collect()
            }
            Members::Trees(_) => Vec::new(),
        }
    }

    /// Members by rows by outputs: one value, or a probability for each class.
    pub fn predict(&self, inputs: ArrayView2<f64>) -> Result<Array3<f64>, Error> {
        self.check_width(inputs)?;
        check_finite(inputs)?;
        let mut out = Array3::zeros((self.len(), inputs.nrows(), self.classes().unwrap_or(1)));
        let parts = inputs.axis_chunks_iter(Axis(0), ROWS_A_TASK);
        let tasks: Vec<_> = parts.zip(out.axis_chunks_iter_mut(Axis(1), ROWS_A_TASK)).collect();
        tasks.into_par_iter().for_each(|(inputs, out)| match &self.members {
            Members::Networks(networks) => networks.predict(inputs, out),
            Members::Trees(trees) => trees.predict(inputs, out),
        });
        Ok(out)
    }

    /// The given members, in the given order.
    ///
    /// # Panics
    ///
    /// If a position is not below [`Self::len`].
    #[must_use]
    pub fn subset(&self, positions: &[usize]) -> Pool {
        let members = match &self.members {
            Members::Networks(all) => Members::Networks(Networks {
                members: pick(&all.members, positions),
                scaling: all.scaling.clone(),
                ..*all
            }),
            Members::Trees(all) => {
                Members::Trees(Trees { members: pick(&all.members, positions), ..*all })
            }
        };
        Pool { members }
    }

    /// Appends the members of a pool from the same learner and samples.
    pub(crate) fn append(&mut self, other: Pool) {
        match (&mut self.members, other.members) {
            (Members::Networks(ours), Members::Networks(theirs)) => {
                ours.members.extend(theirs.members)
            }
            (Members::Trees(ours), Members::Trees(theirs)) => ours.members.extend(theirs.members),
            _ => unreachable!("one learner makes one kind of member"),
        }
    }

    pub(crate) fn check_width(&self, inputs: ArrayView2<f64>) -> Result<(), Error> {
        let (expected, found) = (self.inputs(), inputs.ncols());
        if expected == found { Ok(()) } else { Err(Error::InputCount { expected, found }) }
    }
}
