//! Networks for real columns: with outliers, missing cells and categories of many levels.

pub(crate) mod features;
mod level_means;

use ndarray::{ArrayView2, ArrayViewMut3, Axis};
use secateur_core::{Classes, Target, Truth, maths, pick};
use serde::{Deserialize, Serialize};

use self::features::Feature;
use crate::builders::rows_of;
use crate::error::require;
use crate::network::{Design, Networks};
use crate::{
    Block, Convergence, Draws, Error, Learner, LearnerKind, NetworkParams, Samples, Seed, Task,
    Trainer,
};

/// The settings of a [network](NetworkParams) that prepares raw inputs for itself.
///
/// Each number is standardised without its extremes and bounded, so that no outlier has much pull.
/// That a cell is missing is an input. A category gives a column for each common level and, if it
/// has many, their mean targets.
///
/// | Setting | Default | Range |
/// |---|---|---|
/// | `hidden`, `decay`, `max_iterations` | 16, 0.3, 300 | as for any network |
/// | `ramps` | 0 | 0 to 64 |
/// | `log_target` | `false` | |
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RobustParams {
    /// The number of hidden units.
    pub hidden: usize,
    /// The weight of the penalty.
    pub decay: f64,
    /// The most quasi-Newton steps.
    pub max_iterations: usize,
    /// Further inputs for each number, each rising between two of its quantiles. With them a network
    /// learns steps and kinks as trees do.
    pub ramps: usize,
    /// Whether to learn the logarithm of a target that is always positive.
    pub log_target: bool,
}

impl Default for RobustParams {
    fn default() -> Self {
        Self { hidden: 16, decay: 0.3, max_iterations: 300, ramps: 0, log_target: false }
    }
}

/// Networks, each behind features of its own.
#[derive(Clone, Debug)]
pub(crate) struct RobustNetworks(pub Vec<RobustNetwork>);

#[derive(Clone, Debug)]
pub(crate) struct RobustNetwork {
    pub features: Vec<Feature>,
    /// Of one member.
    pub network: Networks,
    /// If it learnt the logarithm: what to add to that for the exponential to have the right mean.
    pub log_offset: Option<f64>,
}

impl RobustParams {
    /// The learner `robust-mlp`.
    pub fn kind() -> LearnerKind {
        LearnerKind::new("robust-mlp", "network", Self::default())
    }

    fn network(&self) -> NetworkParams {
        let Self { hidden, decay, max_iterations, .. } = *self;
        NetworkParams { hidden, decay, max_iterations, scale_target: true }
    }

    fn fit(&self, trainer: &Trainer, rows: &[usize], seed: Seed) -> Result<RobustNetwork, Error> {
        let (target, total) = match trainer.samples.target {
            Target::Classes { labels, count } => {
                let classes = Classes::numbered(count);
                (Truth::Classes { labels: pick(labels, rows), classes }, None)
            }
            Target::Values(values) if self.log_target && values.iter().all(|&y| y > 0.0) => {
                let values = pick(values, rows);
                let logs = values.iter().map(|&y| maths::ln(y)).collect();
                (Truth::Values(logs), Some(values.iter().sum::<f64>()))
            }
            Target::Values(values) => (Truth::Values(pick(values, rows)), None),
        };
        let (features, matrix) =
            features::learn(trainer.samples, rows, target.view(), self.ramps, seed);
        let samples = Samples::new(matrix.view(), target.view())?;
        // Standardised, the dummy of a rare level would escape the decay.
        let design = Design::centring(&samples);
        let network = design.train(&self.network(), None, seed, trainer.watch)?;
        let network = design.collect(self.hidden, vec![network]);
        let log_offset = total.map(|total| {
            let mut logs = ndarray::Array3::zeros((1, rows.len(), 1));
            network.predict(matrix.view(), logs.view_mut());
            maths::ln(total / logs.iter().map(|&log| maths::exp(log)).sum::<f64>())
        });
        Ok(RobustNetwork { features, network, log_offset })
    }
}

impl Learner for RobustParams {
    fn check(&self) -> Result<(), Error> {
        require(self.ramps <= 64, "ramps", self.ramps as f64, "at most 64")?;
        self.network().check()
    }

    fn describe(&self) -> String {
        let ramps = if self.ramps > 0 {
            format!(", on {} ramps an input", self.ramps)
        } else {
            String::new()
        };
        let log = if self.log_target { ", for the target's logarithm" } else { "" };
        format!("{}{ramps}{log}", self.network().describe())
    }

    fn memorises(&self, task: Task) -> bool {
        self.network().memorises(task)
    }

    fn takes_raw_inputs(&self) -> bool {
        true
    }

    fn train(&self, trainer: &Trainer, draws: Draws) -> Result<Box<dyn Block>, Error> {
        let members = trainer.each(draws, |counts, seed| {
            let all = || (0..trainer.samples.rows()).collect();
            self.fit(trainer, &counts.map_or_else(all, rows_of), seed)
        })?;
        Ok(Box::new(RobustNetworks(members)))
    }
}

impl Block for RobustNetworks {
    fn members(&self) -> usize {
        self.0.len()
    }

    fn predict(&self, inputs: ArrayView2<f64>, mut out: ArrayViewMut3<f64>) -> Result<(), Error> {
        for (member, mut out) in self.0.iter().zip(out.axis_chunks_iter_mut(Axis(0), 1)) {
            let matrix = features::apply(&member.features, inputs, 0..inputs.nrows());
            member.network.predict(matrix.view(), out.view_mut());
            if let Some(offset) = member.log_offset {
                out.mapv_inplace(|log| maths::exp(log + offset));
            }
        }
        Ok(())
    }

    fn subset(&self, positions: &[usize]) -> Box<dyn Block> {
        Box::new(Self(pick(&self.0, positions)))
    }

    fn takes_raw_inputs(&self) -> bool {
        true
    }

    fn convergence(&self) -> Vec<Convergence> {
        self.0.iter().flat_map(|member| member.network.convergence()).collect()
    }
}
