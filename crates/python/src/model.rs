//! The model of `secateur fit`: fitted to a frame, or read from a file.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use secateur_core::{Classes, Task, Watch};
use secateur_ensemble::shrink::Goal;
use secateur_ensemble::{Dataset, Pipeline, Roles};
use secateur_pruning::Combined;
use secateur_table::{Data, Options, Reading, Table};
use serde::Deserialize;

use crate::frames::{FrameColumn, to_data};
use crate::pruning::Selecting;
use crate::shrink::RowArrays;
use crate::{refusal, worker};

/// What errors call the frame.
const FRAME: &str = "X";

type Vector<'py, T> = Bound<'py, PyArray1<T>>;

/// A fitted model. It pickles as its file.
#[pyclass(frozen, module = "secateur._core")]
pub struct Model(secateur_ensemble::Model);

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
        let Fitting { target, task, categorical, numeric, group, time, max_size } =
            serde_json::from_str(fitting).map_err(refusal)?;
        let roles =
            Roles { task: Some(task), categorical, numeric, group, time, ..Roles::target(&target) };
        let columns = to_data(columns);
        let max_size = max_size.as_deref().map(str::parse).transpose();
        let max_size = max_size.map_err(|why| refusal(format!("max_size: {why}")))?;
        let fit = |watch: Watch| {
            let options = Options { text: roles.categorical.clone(), ..Options::default() };
            let table = Table::from_columns(FRAME, &columns, &options)?;
            drop(columns);
            let mut dataset = Dataset::new(table, &roles)?;
            let notes = dataset.notes().into_iter().chain(dataset.group_copies()).collect();
            dataset.check_size()?;
            let mut pipeline = Pipeline { max_size, ..Pipeline::mixed(&dataset) };
            let seed = selecting.apply(&mut pipeline, task)?;
            let fit = pipeline.fit(&dataset, seed, watch)?;
            anyhow::Ok((Self(fit.model(&dataset)?), notes, dataset.warnings()))
        };
        worker::run(py, selecting.threads, |watch| fit(watch).map_err(frame_refusal))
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
        threads: Option<usize>,
    ) -> PyResult<(Vector<'py, f64>, Vector<'py, usize>, Vec<String>)> {
        let columns = to_data(columns);
        let predict = || {
            let table = self.table(&columns)?;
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
            worker::run(py, threads, |_| predict().map_err(frame_refusal))?;
        Ok((numbers.into_pyarray(py), classes.into_pyarray(py), warnings))
    }

    /// The rows as the members take them.
    fn encode<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<(String, FrameColumn)>,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let columns = to_data(columns);
        let inputs = worker::run(py, threads, |_| {
            let table = self.table(&columns).map_err(refusal)?;
            self.0.encoder().encode(&table, &Vec::from_iter(0..table.rows())).map_err(refusal)
        });
        Ok(inputs?.matrix.into_pyarray(py))
    }

    /// Gives the model with smaller trees, and as JSON the report. `goal` is JSON too.
    fn shrink(
        &self,
        py: Python,
        training: RowArrays,
        held_out: Option<RowArrays>,
        goal: &str,
        threads: Option<usize>,
    ) -> PyResult<(Self, String)> {
        let goal: Goal = serde_json::from_str(goal).map_err(refusal)?;
        let labelled = |rows: RowArrays| rows.to_labelled(self.0.classes().map(Classes::count));
        let (training, held_out) = (labelled(training), held_out.map(labelled));
        worker::run(py, threads, |watch| {
            let shrunk =
                goal.shrink(&self.0, &training, held_out.as_ref(), watch).map_err(refusal)?;
            let small = self.0.with_stage(&shrunk.stage).map_err(refusal)?;
            Ok((Self(small), shrunk.to_json().to_string()))
        })
    }
}

impl Model {
    fn table(&self, columns: &[(String, Data)]) -> Result<Table, secateur_table::Error> {
        Table::from_columns(FRAME, columns, &self.0.encoder().options(Reading::default()))
    }
}

/// The reader's advice may name an option for files, which a frame does not have.
fn frame_refusal(error: anyhow::Error) -> PyErr {
    let message = format!("{error:#}");
    let names_option =
        ["--date-order", "--missing", "--decimal"].iter().any(|o| message.contains(o));
    let advice = "; that option is for files, so convert the column in the frame instead";
    refusal(if names_option { message + advice } else { message })
}
