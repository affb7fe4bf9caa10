//! Networks with one hidden layer of sigmoids.

mod activation;
mod design;
mod kernel;
mod layer;
mod loss;
mod ncl;
mod predict;
mod scaling;
mod shape;
#[cfg(test)]
mod tests;
mod train;

use serde::{Deserialize, Serialize};

pub(crate) use self::design::Design;
pub use self::ncl::{NclParams, ncl};
pub(crate) use self::scaling::{Scale, Scaling};
pub(crate) use self::shape::Shape;
use crate::error::require;
use crate::{Convergence, Error};

/// The settings of a network with one hidden layer of sigmoids.
///
/// Training minimises the loss summed over the rows plus `decay` times the sum of all squared
/// weights, biases included, which is the objective of R's nnet. The loss is the squared error of a
/// linear output, or the cross-entropy of softmax outputs.
///
/// | Setting | Default | Range |
/// |---|---|---|
/// | `hidden` | 5 | 1 to 10,000 |
/// | `decay` | 0.1 | 0 to 10⁹ |
/// | `max_iterations` | 1000 | at least 1 |
/// | `scale_target` | `true` | |
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkParams {
    /// The number of hidden units.
    pub hidden: usize,
    /// The weight of the penalty.
    pub decay: f64,
    /// The most quasi-Newton steps.
    pub max_iterations: usize,
    /// Whether a numeric target is standardised, as the inputs always are.
    pub scale_target: bool,
}

impl Default for NetworkParams {
    fn default() -> Self {
        NetworkParams { hidden: 5, decay: 0.1, max_iterations: 1000, scale_target: true }
    }
}

impl NetworkParams {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        require(
            (1..=10_000).contains(&self.hidden),
            "hidden",
            self.hidden as f64,
            "from 1 to 10000",
        )?;
        require((0.0..=1e9).contains(&self.decay), "decay", self.decay, "from 0 to 1e9")?;
        require(self.max_iterations >= 1, "max_iterations", 0.0, "at least 1")
    }
}

/// One fitted network.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    pub weights: Vec<f32>,
    /// Known only straight after quasi-Newton training.
    pub convergence: Option<Convergence>,
}

/// Networks of one shape on the same scaled inputs.
#[derive(Clone, Debug)]
pub(crate) struct Networks {
    pub shape: Shape,
    pub scaling: Scaling,
    pub members: Vec<Network>,
}
