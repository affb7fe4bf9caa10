//! Bagged networks. Python holds a pool in its stored form, which also makes it pickle.

use numpy::{IntoPyArray, PyArray3, PyReadonlyArray2};
use pyo3::prelude::*;
use secateur_learner::resample::{self, Layout};
use secateur_learner::{
    Learner, NetworkParams, Pool, Samples, Seed, Target, Tuning, bag_watched, tune,
};

use crate::pruning::Truth;
use crate::{refusal, worker};

/// What to train. An empty list of values to try means the default ones.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Recipe {
    hidden: Vec<usize>,
    decay: Vec<f64>,
    max_iterations: usize,
    members: usize,
    seed: u64,
    threads: usize,
}

impl Recipe {
    fn candidates(&self) -> Vec<Learner> {
        let network = NetworkParams { max_iterations: self.max_iterations, ..Default::default() };
        network.grid(&self.hidden, &self.decay)
    }
}

/// Tunes and bags networks. Gives the pool, and the hidden units and the decay that were chosen.
#[pyfunction]
pub fn bag_networks(
    py: Python,
    inputs: PyReadonlyArray2<f64>,
    truth: Truth,
    classes: usize,
    recipe: Recipe,
) -> PyResult<(Vec<u8>, usize, f64)> {
    let target = match truth.view()? {
        secateur_pruning::Target::Values(values) => Target::Values(values),
        secateur_pruning::Target::Classes(labels) => Target::Classes { labels, count: classes },
    };
    let (inputs, seed) = (inputs.as_array(), Seed::new(recipe.seed));
    worker::run(py, recipe.threads, |watch| {
        let samples = Samples::new(inputs, target).map_err(refusal)?;
        let tuning = Tuning { watch: Some(watch), ..Tuning::default() };
        let learner = tune(&recipe.candidates(), &samples, &tuning, seed.with("tune").get())
            .map_err(refusal)?
            .learner;
        let pool = bag_watched(&learner, &samples, recipe.members, seed.with("bag").get(), watch)
            .map_err(refusal)?;
        let Learner::Network(chosen) = learner else {
            unreachable!("every candidate is a network")
        };
        Ok((pool.to_bytes(), chosen.hidden, chosen.decay))
    })
}

/// The rows to train on and about `share` of the rows to select on, stratified if there are classes.
#[pyfunction]
pub fn hold_out(truth: Truth, share: f64, seed: u64) -> PyResult<(Vec<usize>, Vec<usize>)> {
    let layout = match truth.view()? {
        secateur_pruning::Target::Values(values) => Layout::Plain(values.len()),
        secateur_pruning::Target::Classes(labels) => Layout::Stratified(labels),
    };
    let split = resample::hold_out(layout, share, seed).map_err(refusal)?;
    Ok((split.train, split.test))
}

/// Members x rows x outputs.
#[pyfunction]
pub fn predict_pool<'py>(
    py: Python<'py>,
    pool: &[u8],
    inputs: PyReadonlyArray2<f64>,
    threads: usize,
) -> PyResult<Bound<'py, PyArray3<f64>>> {
    let (pool, inputs) = (Pool::from_bytes(pool).map_err(refusal)?, inputs.as_array());
    Ok(worker::run(py, threads, |_| pool.predict(inputs).map_err(refusal))?.into_pyarray(py))
}

/// The pool of these members alone.
#[pyfunction]
pub fn subset_pool(pool: &[u8], members: Vec<usize>) -> PyResult<Vec<u8>> {
    Ok(Pool::from_bytes(pool).map_err(refusal)?.subset(&members).to_bytes())
}
