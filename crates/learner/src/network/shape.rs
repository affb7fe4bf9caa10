//! The size of a network and the order of its weights.

use secateur_core::tree::score_count;

/// The weights are a matrix of `inputs + 1` rows by `hidden` and then one of `hidden + 1` rows by
/// `outputs`, each row by row with the biases last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub inputs: usize,
    pub hidden: usize,
    pub classes: Option<usize>,
}

impl Shape {
    /// Two classes need one output: the first class's is fixed at 0.
    #[inline(always)]
    pub fn outputs(self) -> usize {
        score_count(self.classes)
    }

    #[inline(always)]
    pub fn hidden_weights(self) -> usize {
        (self.inputs + 1) * self.hidden
    }

    #[inline(always)]
    pub fn weights(self) -> usize {
        self.hidden_weights() + (self.hidden + 1) * self.outputs()
    }
}
