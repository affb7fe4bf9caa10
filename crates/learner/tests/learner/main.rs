//! The learners, through their public interface.

// The platform's maths serves as an independent answer.
#![allow(clippy::disallowed_methods)]

mod boosting;
mod ensembles;
mod networks;
mod oracles;
mod raw;
mod stored;
mod trees;

use ndarray::{Array2, Axis};
use secateur_learner::{Learner, NetworkParams, Pool, Samples, Target, TreeParams};

fn network(hidden: usize, decay: f64) -> NetworkParams {
    NetworkParams { hidden, decay, ..Default::default() }
}

fn both_learners() -> [Box<dyn Learner>; 2] {
    [Box::new(network(3, 0.1)), Box::new(TreeParams::default())]
}

fn regression<'a>(inputs: &'a Array2<f64>, targets: &'a [f64]) -> Samples<'a> {
    Samples::new(inputs.view(), Target::Values(targets)).unwrap()
}

/// The mean squared error of the members' mean.
fn mse(pool: &Pool, inputs: &Array2<f64>, targets: &[f64]) -> f64 {
    let mean = pool.predict(inputs.view()).unwrap().mean_axis(Axis(0)).unwrap();
    mean.iter().zip(targets).map(|(f, y)| (f - y).powi(2)).sum::<f64>() / targets.len() as f64
}
