//! Selection from predictions.

use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3,
};
use pyo3::prelude::*;
use secateur_ensemble::predictions::TWO_TASKS;
use secateur_pruning::{
    Combined, Error, Keep, METHODS, Memorised, Method, Metric, Predictions, Problem, Procedure,
    Selection, Target, Task,
};
use serde_json::{Value, json};

use crate::{refusal, worker};

/// The members' predictions, members first. Labels come with the number of classes.
#[derive(FromPyObject)]
pub enum Cells<'py> {
    Values(PyReadonlyArray2<'py, f64>),
    Probabilities(PyReadonlyArray3<'py, f64>),
    Labels((PyReadonlyArray2<'py, usize>, usize)),
}

impl Cells<'_> {
    fn view(&self) -> Predictions<'_> {
        match self {
            Self::Values(values) => Predictions::Values(values.as_array()),
            Self::Probabilities(probabilities) => {
                Predictions::Probabilities(probabilities.as_array())
            }
            Self::Labels((labels, classes)) => {
                Predictions::Labels { labels: labels.as_array(), classes: *classes }
            }
        }
    }
}

/// The target: numbers, or class numbers.
#[derive(FromPyObject)]
pub enum TargetArray<'py> {
    Values(PyReadonlyArray1<'py, f64>),
    Classes(PyReadonlyArray1<'py, usize>),
}

impl TargetArray<'_> {
    pub fn view(&self, classes: Option<usize>) -> PyResult<Target<'_>> {
        Ok(match self {
            Self::Values(values) => Target::Values(values.as_slice()?),
            Self::Classes(labels) => {
                Target::Classes { labels: labels.as_slice()?, count: classes.unwrap_or(0) }
            }
        })
    }
}

/// A [`Procedure`] as Python gives it.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Selecting {
    method: Option<String>,
    options: String,
    keep: Option<usize>,
    auto: bool,
    folds: usize,
    held_out: bool,
    seed: u64,
    pub threads: usize,
}

impl Selecting {
    pub fn procedure(&self, metric: Metric) -> PyResult<Procedure> {
        let options = serde_json::from_str(&self.options).map_err(refusal)?;
        let method = Method::or_default(self.method.as_deref(), metric, &options);
        Ok(Procedure {
            keep: if self.auto { Keep::Auto } else { self.keep.map_or(Keep::Default, Keep::Count) },
            folds: Some(self.folds),
            held_out: self.held_out,
            seed: self.seed,
            ..Procedure::new(method.map_err(refusal)?)
        })
    }
}

/// Every method with its tasks, summary and default options, as JSON.
#[pyfunction]
pub fn methods() -> String {
    let describe = |info: &secateur_pruning::MethodInfo| json!({"name": info.name, "tasks": info.tasks, "summary": info.summary, "options": info.options()});
    METHODS.iter().map(describe).collect::<Value>().to_string()
}

/// Whether these numbers, members x rows, are more likely classes than quantities.
#[pyfunction]
pub fn holds_classes(
    predictions: PyReadonlyArray2<f64>,
    target: PyReadonlyArray1<f64>,
) -> PyResult<bool> {
    let task = Task::guess(target.as_slice()?)
        .with_predictions(predictions.as_array().into_iter().copied());
    Ok(task.ok_or_else(|| refusal(format!("{TWO_TASKS}; say which with `task`")))?
        == Task::Classification)
}

/// Prunes, and gives the result as JSON. `names` are for messages.
#[pyfunction]
pub fn prune(
    py: Python,
    cells: Cells,
    truth: TargetArray,
    names: Option<Vec<String>>,
    settings: Selecting,
) -> PyResult<String> {
    let predictions = cells.view();
    let target = truth.view(predictions.classes())?;
    let has_probabilities = matches!(predictions, Predictions::Probabilities(_));
    let procedure = settings.procedure(Metric::default_for(target.task(), has_probabilities))?;
    let explain = |error| match (error, &names) {
        (Error::BadPrediction { member, row, value, expected }, Some(names)) => refusal(format!(
            "member {:?} predicts {value} in row {row}: it must be {expected}",
            names[member]
        )),
        (error, _) => refusal(error),
    };
    worker::run(py, settings.threads, |watch| {
        let problem = Problem::new(predictions.reborrow(), target).map_err(explain)?.watched(watch);
        Ok(procedure.run(&problem, &|_| ()).map_err(refusal)?.to_json().to_string())
    })
}

/// Why the rows look like those that the members were trained on, if they do.
#[pyfunction]
pub fn memorised(py: Python, cells: Cells, truth: TargetArray) -> PyResult<Option<String>> {
    let predictions = cells.view();
    let target = truth.view(predictions.classes())?;
    worker::run(py, 1, |_| {
        let problem = Problem::new(predictions, target).map_err(refusal)?;
        Ok(Memorised::find(&problem).map(|sign| sign.to_string()))
    })
}

/// Numbers, or class numbers and probabilities.
#[derive(IntoPyObject)]
pub enum Combination<'py> {
    Values(Bound<'py, PyArray1<f64>>),
    Classes((Bound<'py, PyArray1<usize>>, Bound<'py, PyArray2<f64>>)),
}

/// Combines the predictions by a selection, given as JSON.
#[pyfunction]
pub fn combine<'py>(py: Python<'py>, selection: &str, cells: Cells) -> PyResult<Combination<'py>> {
    let selection: Selection = serde_json::from_str(selection).map_err(refusal)?;
    let predictions = cells.view();
    Ok(match py.detach(|| selection.predict(predictions)).map_err(refusal)? {
        Combined::Values(values) => Combination::Values(values.into_pyarray(py)),
        Combined::Classes { labels, probabilities } => {
            Combination::Classes((labels.into_pyarray(py), probabilities.into_pyarray(py)))
        }
    })
}
