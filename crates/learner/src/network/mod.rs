//! Networks with one hidden layer of sigmoids.

mod activation;
mod axes;
mod batch;
mod centring;
mod curvature;
mod design;
mod hidden;
mod kernel;
mod layer;
mod loss;
mod ncl;
mod predict;
mod scaling;
mod shape;
mod sparse;
#[cfg(test)]
mod tests;
mod train;

use ndarray::{ArrayView2, ArrayViewMut3};
use secateur_core::pick;
use serde::{Deserialize, Serialize};

pub(crate) use self::design::Design;
pub use self::ncl::{NclParams, ncl};
pub(crate) use self::scaling::{Scale, Scaling};
pub(crate) use self::shape::Shape;
use crate::error::require;
use crate::{Block, Convergence, Draws, Error, Learner, LearnerKind, Task, Trainer};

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
    /// The learner `mlp`, with the values to try when nothing is known about the data.
    pub fn kind() -> LearnerKind {
        LearnerKind::new("mlp", "network", Self::default())
            .trying("hidden", [3, 7, 15])
            .trying("decay", [0.001, 0.01, 0.1, 1.0, 10.0])
    }
}

impl Learner for NetworkParams {
    fn check(&self) -> Result<(), Error> {
        require(
            (1..=10_000).contains(&self.hidden),
            "hidden",
            self.hidden as f64,
            "from 1 to 10000",
        )?;
        require((0.0..=1e9).contains(&self.decay), "decay", self.decay, "from 0 to 1e9")?;
        require(self.max_iterations >= 1, "max_iterations", 0.0, "at least 1")
    }

    fn describe(&self) -> String {
        let units = if self.hidden == 1 { "unit" } else { "units" };
        format!("networks of {} hidden {units} with decay {}", self.hidden, self.decay)
    }

    fn memorises(&self, task: Task) -> bool {
        task == Task::Classification
    }

    fn train(&self, trainer: &Trainer, draws: Draws) -> Result<Box<dyn Block>, Error> {
        self.check_target(trainer.samples.target)?;
        let design = trainer.designs[usize::from(self.scale_target)]
            .get_or_init(|| Design::standardising(trainer.samples, self.scale_target));
        let networks =
            trainer.each(draws, |counts, seed| design.train(self, counts, seed, trainer.watch))?;
        Ok(Box::new(design.collect(self.hidden, networks)))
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

impl Block for Networks {
    fn members(&self) -> usize {
        self.members.len()
    }

    fn predict(&self, inputs: ArrayView2<f64>, out: ArrayViewMut3<f64>) -> Result<(), Error> {
        Networks::predict(self, inputs, out);
        Ok(())
    }

    fn subset(&self, positions: &[usize]) -> Box<dyn Block> {
        let members = pick(&self.members, positions);
        Box::new(Self { members, scaling: self.scaling.clone(), ..*self })
    }

    fn absorb(&mut self, other: &dyn Block) -> bool {
        let is_alike = |other: &&Self| other.shape == self.shape && other.scaling == self.scaling;
        let other = other.downcast().filter(is_alike);
        other.inspect(|other| self.members.extend_from_slice(&other.members)).is_some()
    }

    fn convergence(&self) -> Vec<Convergence> {
        self.members.iter().filter_map(|member| member.convergence).collect()
    }
}
