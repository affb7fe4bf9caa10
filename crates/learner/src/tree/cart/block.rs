//! Fitted trees as members.

use ndarray::{ArrayView2, ArrayViewMut3};
use secateur_core::pick;
use secateur_core::tree::Tree;

use crate::tree::walk::Walker;
use crate::{Block, Error};

/// Trees whose leaves hold a mean, or the frequency of each class that is in them.
#[derive(Clone, Debug)]
pub(crate) struct Trees {
    pub members: Vec<Tree>,
    /// The share of the probability that is spread evenly. It is 0 for regression.
    pub smoothing: f64,
}

impl Block for Trees {
    fn members(&self) -> usize {
        self.members.len()
    }

    fn subset(&self, positions: &[usize]) -> Box<dyn Block> {
        Box::new(Self { members: pick(&self.members, positions), ..*self })
    }

    fn trees(&self, member: usize) -> Vec<&Tree> {
        vec![&self.members[member]]
    }

    fn takes_raw_inputs(&self) -> bool {
        true
    }

    fn predict(&self, inputs: ArrayView2<f64>, mut out: ArrayViewMut3<f64>) -> Result<(), Error> {
        let (mut walker, outputs) = (Walker::new(inputs), out.dim().2);
        for (tree, mut out) in self.members.iter().zip(out.outer_iter_mut()) {
            let out = out.as_slice_mut().expect("a member's rows are contiguous");
            walker.add(tree, out, outputs);
            if self.smoothing > 0.0 {
                let (floor, rest) = (self.smoothing / outputs as f64, 1.0 - self.smoothing);
                out.iter_mut().for_each(|share| *share = floor + rest * *share);
            }
        }
        Ok(())
    }
}
