//! Combines new predictions by a selection or a blend, each given as JSON.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;
use secateur_ensemble::Blend;
use secateur_pruning::{Combined, Predictions, Selection};

use crate::arrays::Sheet;
use crate::refusal;

/// Numbers, or class numbers and probabilities.
#[derive(IntoPyObject)]
pub enum Combination<'py> {
    Values(Bound<'py, PyArray1<f64>>),
    Classes((Bound<'py, PyArray1<usize>>, Bound<'py, PyArray2<f64>>)),
}

impl<'py> Combination<'py> {
    fn of(py: Python<'py>, combined: Combined) -> Self {
        match combined {
            Combined::Values(values) => Self::Values(values.into_pyarray(py)),
            Combined::Classes { labels, probabilities } => {
                Self::Classes((labels.into_pyarray(py), probabilities.into_pyarray(py)))
            }
        }
    }
}

/// What an estimator's own members give, members first.
#[derive(FromPyObject)]
pub enum Outputs<'py> {
    Values(PyReadonlyArray2<'py, f64>),
    Probabilities(PyReadonlyArray3<'py, f64>),
}

/// Combines outputs by position.
#[pyfunction]
pub fn combine<'py>(
    py: Python<'py>,
    selection: &str,
    outputs: Outputs,
) -> PyResult<Combination<'py>> {
    let selection: Selection = serde_json::from_str(selection).map_err(refusal)?;
    let predictions = match &outputs {
        Outputs::Values(values) => Predictions::Values(values.as_array()),
        Outputs::Probabilities(cube) => Predictions::Probabilities(cube.as_array()),
    };
    Ok(Combination::of(py, py.detach(|| selection.predict(predictions)).map_err(refusal)?))
}

/// Combines anyone's predictions by name.
#[pyfunction]
pub fn apply_blend<'py>(py: Python<'py>, blend: &str, sheet: Sheet) -> PyResult<Combination<'py>> {
    let (blend, arrays) = (Blend::from_json(blend).map_err(refusal)?, sheet.view());
    Ok(Combination::of(py, py.detach(|| blend.predict_arrays(arrays)).map_err(refusal)?))
}

/// Whether a file is meant as a blend, and not as a model.
#[pyfunction]
pub fn is_blend(path: PathBuf) -> bool {
    Blend::is_at(&path)
}

/// Reads and checks a blend file.
#[pyfunction]
pub fn load_blend(path: PathBuf) -> PyResult<String> {
    Ok(Blend::load(&path).map_err(refusal)?.to_json())
}

/// Writes a blend file.
#[pyfunction]
pub fn save_blend(blend: &str, path: PathBuf) -> PyResult<()> {
    Blend::from_json(blend).and_then(|blend| blend.save(&path)).map_err(refusal)
}
