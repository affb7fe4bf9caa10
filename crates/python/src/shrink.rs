//! Other libraries' tree models, which cross as the bytes of their files or as arrays.

use std::collections::BTreeMap;
use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use secateur_ensemble::foreign::{EstimatorTree, Foreign, Rounds, StoredLevels};
use secateur_ensemble::shrink::{Goal, Labelled, Shrinkable};

use crate::arrays::TargetArray;
use crate::{refusal, worker};

/// The fields of an [`EstimatorTree`], in order.
type TreeArrays<'py> = (
    PyReadonlyArray2<'py, i64>,
    PyReadonlyArray1<'py, f64>,
    PyReadonlyArray2<'py, f64>,
    u32,
    BTreeMap<usize, Vec<u32>>,
);

/// Inputs, target and weights.
#[derive(FromPyObject)]
pub struct RowArrays<'py>(
    PyReadonlyArray2<'py, f64>,
    TargetArray<'py>,
    Option<PyReadonlyArray1<'py, f64>>,
);

impl RowArrays<'_> {
    pub fn to_labelled(&self, classes: Option<usize>) -> Labelled {
        Labelled {
            inputs: self.0.as_array().to_owned(),
            truth: self.1.to_truth(classes),
            weights: self.2.as_ref().map(|weights| weights.as_array().to_vec()),
        }
    }
}

/// A model of LightGBM, XGBoost or scikit-learn.
#[pyclass(frozen)]
pub struct TreeModel(Foreign);

#[pymethods]
impl TreeModel {
    /// Reads a file's bytes. `best` says whether XGBoost's rounds end at the best one.
    #[new]
    #[pyo3(signature = (file, best = None))]
    fn new(file: &[u8], best: Option<bool>) -> PyResult<Self> {
        let rounds = best.map(|best| if best { Rounds::Best } else { Rounds::All });
        Foreign::from_bytes(file, rounds).map(Self).map_err(refusal)
    }

    /// Takes a scikit-learn ensemble, which `estimator` describes as JSON.
    #[staticmethod]
    fn of_estimator(estimator: &str, trees: Vec<TreeArrays>) -> PyResult<Self> {
        let trees =
            trees.into_iter().map(|(links, thresholds, values, first_output, left_codes)| {
                EstimatorTree {
                    links: links.as_array().to_owned(),
                    thresholds: thresholds.as_array().to_vec(),
                    values: values.as_array().to_owned(),
                    first_output,
                    left_codes,
                }
            });
        let estimator = serde_json::from_str(estimator).map_err(refusal)?;
        Foreign::of_estimator(&estimator, &Vec::from_iter(trees)).map(Self).map_err(refusal)
    }

    #[getter]
    fn classes(&self) -> Option<usize> {
        self.0.classes()
    }

    /// The labels of each input's codes, where the file has them whole.
    #[getter]
    fn levels(&self) -> BTreeMap<usize, Vec<String>> {
        let inputs = self.0.inputs().iter().enumerate();
        let known = inputs.filter_map(|(position, input)| match &input.levels {
            StoredLevels::Known(labels) => Some((position, labels.clone())),
            _ => None,
        });
        known.collect()
    }

    /// Each row's number or probabilities, one row after the other.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        inputs: PyReadonlyArray2<f64>,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let mut inputs = inputs.as_array().to_owned();
        self.0.prepare(inputs.view_mut()).map_err(refusal)?;
        let answers = worker::run(py, threads, |watch| {
            self.0.answers(None, inputs.view(), watch).map_err(refusal)
        });
        Ok(answers?.into_pyarray(py))
    }

    /// Gives the smaller model's file, and as JSON the report. `goal` is JSON too.
    fn shrink(
        &self,
        py: Python,
        training: RowArrays,
        held_out: Option<RowArrays>,
        class_weights: Option<Vec<f64>>,
        goal: &str,
        threads: Option<usize>,
    ) -> PyResult<(Vec<u8>, String)> {
        let goal: Goal = serde_json::from_str(goal).map_err(refusal)?;
        let labelled = |rows| self.labelled(rows, class_weights.as_deref());
        let (mut training, mut held_out) =
            (labelled(training)?, held_out.map(labelled).transpose()?);
        self.0.weigh_classes(&mut training, held_out.as_mut());
        worker::run(py, threads, |watch| {
            let shrunk =
                goal.shrink(&self.0, &training, held_out.as_ref(), watch).map_err(refusal)?;
            let file = self.0.file_with(&shrunk.stage.sum, &training, "").map_err(refusal)?;
            Ok((file, shrunk.to_json().to_string()))
        })
    }

    /// Writes a file's bytes in one step.
    #[staticmethod]
    fn save(path: PathBuf, file: &[u8]) -> PyResult<()> {
        secateur_table::write_atomically(&path, file)
            .map_err(|error| PyOSError::new_err(error.to_string()))
    }
}

impl TreeModel {
    fn labelled(&self, rows: RowArrays, class_weights: Option<&[f64]>) -> PyResult<Labelled> {
        let mut rows = rows.to_labelled(self.0.classes());
        self.0.prepare(rows.inputs.view_mut()).map_err(refusal)?;
        class_weights.into_iter().for_each(|classes| rows.weigh(classes));
        Ok(rows)
    }
}
