//! The size of a network and the order of its weights.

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
        outputs_for(self.classes)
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

#[inline(always)]
pub(super) fn outputs_for(classes: Option<usize>) -> usize {
    match classes {
        None | Some(2) => 1,
        Some(count) => count,
    }
}
