//! The model of `secateur fit`: fitted to a frame, or read from a file.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use secateur_core::{Task, Watch};
use secateur_ensemble::{Dataset, Pipeline, Roles};
use secateur_pruning::Combined;
use secateur_table::{Options, Reading, Table};
use serde::Deserialize;

use crate::frames::{FrameColumn, to_data};
use crate::pruning::Selecting;
use crate::{refusal, worker};

/// What errors call the frame.
const FRAME: &str = "X";

type Vector<'py, T> = Bound<'py, PyArray1<T>>;

/// A fitted model. It pickles as its file.
#[pyclass(frozen, module = "secateur._core")]
pub struct Model(pub secateur_ensemble::Model);

/// The options of `fit`, but for those of the selection.
#[derive(Deserialize)]
struct Fitting {
    target: String,
    task: Task,
    categorical: Vec<String>,
    numeric: Vec<String>,
    group: Option<String>,
    time: Option<String>,
    max_size: Option<String>,
}

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        secateur_ensemble::Model::from_bytes(bytes).map(Self).map_err(refusal)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((self.0.to_bytes().map_err(refusal)?,))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        secateur_ensemble::Model::load(&path).map(Self).map_err(refusal)
    }

    fn save(&self, path: PathBuf) -> PyResult<usize> {
        self.0.save(&path).map_err(refusal)
    }

    /// Gives the model, the notes on what was assumed, and the warnings.
    #[staticmethod]
    fn fit(
        py: Python,
        columns: Vec<(String, FrameColumn)>,
        fitting: &str,
        selecting: Selecting,
    ) -> PyResult<(Self, Vec<String>, Vec<String>)> {
        let fitting: Fitting = serde_json::from_str(fitting).map_err(refusal)?;
        let roles = Roles {
            task: Some(fitting.task),
            categorical: fitting.categorical.clone(),
            numeric: fitting.numeric.clone(),
            group: fitting.group.clone(),
            time: fitting.time.clone(),
            ..Roles::target(&fitting.target)
        };
        let columns = to_data(columns);
        let max_size = fitting.max_size.as_deref().map(str::parse).transpose();
        let max_size = max_size.map_err(|why| refusal(format!("max_size: {why}")))?;
        let fit = |watch: Watch| {
            let options = Options { text: roles.categorical.clone(), ..Options::default() };
            let mut dataset =
                Dataset::new(Table::from_columns(FRAME, &{ columns }, &options)?, &roles)?;
            let notes = dataset.notes().into_iter().chain(dataset.group_copies()).collect();
            dataset.check_size()?;
            let mut pipeline = Pipeline { max_size, ..Pipeline::mixed(&dataset) };
            let seed = selecting.apply(&mut pipeline, fitting.task)?;
            let fit = pipeline.fit(&dataset, seed, watch)?;
            anyhow::Ok((Self(fit.model(&dataset)?), notes, dataset.warnings()))
        };
        worker::run(py, selecting.threads, |watch| fit(watch).map_err(refusal))
    }

    /// The names of the columns that it reads.
    #[getter]
    fn inputs(&self) -> Vec<String> {
        self.0.encoder().inputs.iter().map(|input| input.name.clone()).collect()
    }

    #[getter]
    fn classes(&self) -> Option<Vec<String>> {
        self.0.classes().map(|classes| classes.names().into())
    }

    /// Gives each row's number or its probabilities, one after another; its class, if there are
    /// classes; and the warnings.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<(String, FrameColumn)>,
        threads: usize,
    ) -> PyResult<(Vector<'py, f64>, Vector<'py, usize>, Vec<String>)> {
        let (columns, encoder) = (to_data(columns), self.0.encoder());
        let predict = || {
            let table = Table::from_columns(FRAME, &columns, &encoder.options(Reading::default()))?;
            let (mut numbers, mut classes) = (Vec::new(), Vec::new());
            let (blocks, warnings) = self.0.predict_table(&table, |_, block| Ok(block))?;
            for block in blocks {
                match block {
                    Combined::Values(values) => numbers.extend(values),
                    Combined::Classes { labels, probabilities } => {
                        numbers.extend(probabilities);
                        classes.extend(labels);
                    }
                }
            }
            anyhow::Ok((numbers, classes, warnings))
        };
        let (numbers, classes, warnings) =
            worker::run(py, threads, |_| predict().map_err(refusal))?;
        Ok((numbers.into_pyarray(py), classes.into_pyarray(py), warnings))
    }
}
