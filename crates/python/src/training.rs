//! The pipeline on arrays. Python holds a pool in its stored form, which also makes it pickle.

use numpy::{IntoPyArray, PyArray3, PyReadonlyArray2};
use pyo3::prelude::*;
use secateur_ensemble::{Cases, Pipeline};
use secateur_learner::{NetworkParams, Pool};
use serde_json::json;

use crate::arrays::TargetArray;
use crate::pruning::Selecting;
use crate::{refusal, worker};

/// The pool to select from, as Python gives it.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Building {
    /// The networks' settings, as JSON.
    learner: String,
    members: usize,
    pruning_share: Option<f64>,
}

/// Runs the pipeline. Gives the kept members, and as JSON the selection and the chosen settings.
#[pyfunction]
pub fn train(
    py: Python,
    inputs: PyReadonlyArray2<f64>,
    target: TargetArray,
    classes: Option<usize>,
    building: Building,
    selecting: Selecting,
) -> PyResult<(Vec<u8>, String)> {
    let target = target.to_truth(classes);
    let kind = NetworkParams::kind();
    let grid = kind.grid(&serde_json::from_str(&building.learner).map_err(refusal)?);
    let mut pipeline = Pipeline {
        members: building.members,
        pruning_share: building.pruning_share,
        ..Pipeline::new(grid.and_then(|grid| kind.candidates(&grid)).map_err(refusal)?)
    };
    let seed = selecting.apply(&mut pipeline, target.task()).map_err(refusal)?;
    let cases = Cases::new(inputs.as_array().to_owned(), target);
    worker::run(py, selecting.threads, |watch| {
        let trained = pipeline.train(&cases, seed, watch).map_err(refusal)?;
        let kept = trained.pool.subset(&trained.pruned.outcome.selection.members);
        let found =
            json!({"selection": trained.pruned.to_json(), "learner": trained.learners[0].settings});
        Ok((kept.to_bytes().map_err(refusal)?, found.to_string()))
    })
}

/// Members x rows x outputs.
#[pyfunction]
pub fn predict_pool<'py>(
    py: Python<'py>,
    pool: &[u8],
    inputs: PyReadonlyArray2<f64>,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyArray3<f64>>> {
    let (pool, inputs) = (Pool::from_bytes(pool).map_err(refusal)?, inputs.as_array());
    Ok(worker::run(py, threads, |_| pool.predict(inputs).map_err(refusal))?.into_pyarray(py))
}
