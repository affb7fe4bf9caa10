//! Studies, with pruners and learners that are written in Python.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use numpy::ndarray::ArrayView2;
use numpy::{Element, PyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use secateur::config::Overrides;
use secateur::study::{Stopwatch, Study, picked};
use secateur::{Catalogue, Monitor, Silent, Terminal};
use secateur_core::{Settings, Target, Task, Watch};
use secateur_learner::{Answers, Block, Draws, Learner, LearnerKind, Trainer};
use secateur_pruning::{MethodInfo, Outcome, Predictions, Problem, Pruner, Rule};

use crate::refusal;
use crate::worker::{self, Caller};

/// A name, a version, and the function that selects.
type OwnPruner = (String, String, Py<PyAny>);
/// A name, a version, whether it is a classifier, its settings as JSON, and the function that fits.
type OwnLearner = (String, String, bool, String, Py<PyAny>);

/// Returns the report's page, its summary and the warnings.
#[pyfunction]
#[allow(clippy::too_many_arguments, reason = "they are those of `secateur.run`")]
pub fn run_study(
    py: Python,
    config: PathBuf,
    output: Option<PathBuf>,
    pruners: Vec<OwnPruner>,
    learners: Vec<OwnLearner>,
    overrides: (Vec<String>, Option<usize>, Option<u64>),
    threads: Option<usize>,
    quiet: bool,
) -> PyResult<(PathBuf, String, Vec<String>)> {
    let (caller, errands) = worker::caller();
    let catalogue = catalogue(&caller, pruners, learners)?;
    let (only, repeats, seed) = overrides;
    let (terminal, warnings) = (Terminal::default(), Mutex::default());
    let published = worker::run_errands(py, threads, &caller, errands, |watch| {
        let shown: &dyn Monitor = if quiet { &Silent } else { &terminal };
        let monitor = Relay { shown, watch, warnings: &warnings };
        let study = Study::load(&config, &Overrides { only, repeats, seed }, catalogue, &monitor);
        Ok(study.and_then(|mut study| {
            study.output = output.unwrap_or(study.output);
            study.run_and_report(&monitor)
        }))
    })?;
    let published = published.map_err(|error| {
        let message = format!("{error:#}");
        let Some(cause) = caller.exception_in(&message) else { return refusal(message) };
        let failure = PyRuntimeError::new_err(message);
        failure.set_cause(py, Some(cause));
        failure
    })?;
    let warnings = warnings.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok((published.page, published.summary, warnings))
}

fn catalogue(
    caller: &Caller,
    pruners: Vec<OwnPruner>,
    learners: Vec<OwnLearner>,
) -> PyResult<Catalogue> {
    let mut catalogue = Catalogue::default();
    for (name, version, select) in pruners {
        let pruner = Function { caller: caller.clone(), select: select.into() };
        let method = MethodInfo::outside(&name, &version, Arc::new(pruner));
        catalogue.add_method(method).map_err(refusal)?;
    }
    for (name, version, is_classifier, usual, fit) in learners {
        let task = if is_classifier { Task::Classification } else { Task::Regression };
        let (caller, fit) = (caller.clone(), Arc::new(fit));
        let usual = serde_json::from_str(&usual).map_err(refusal)?;
        let kind = LearnerKind::outside(&name, &version, usual, move |settings| {
            let (caller, fit, settings) = (caller.clone(), fit.clone(), settings.clone());
            Arc::new(Estimator { caller, fit, settings, task })
        });
        catalogue.add_learner(kind).map_err(refusal)?;
    }
    Ok(catalogue)
}

/// Shows a study's progress, keeps its warnings for Python, and stops it on Ctrl-C.
struct Relay<'a> {
    shown: &'a dyn Monitor,
    watch: Watch<'a>,
    warnings: &'a Mutex<Vec<String>>,
}

impl Monitor for Relay<'_> {
    fn note(&self, message: &str) {
        self.shown.note(message);
    }

    fn warn(&self, message: &str) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(message.to_owned());
    }

    fn begin(&self, title: &str, total: u64) {
        self.shown.begin(title, total);
    }

    fn advance(&self, amount: u64, dataset: &str) {
        self.shown.advance(amount, dataset);
    }

    fn end(&self) {
        self.shown.end();
    }

    fn is_cancelled(&self) -> bool {
        self.watch.checkpoint().is_err()
    }
}

/// Makes an array, once it is on the thread that may call Python.
type LaterArray = Box<dyn FnOnce(Python) -> Py<PyAny> + Send>;

/// A copy of a target, which the user's code may change as it likes.
fn copied(target: Target) -> LaterArray {
    match target {
        Target::Values(values) => array_of(values.to_vec()),
        Target::Classes { labels, .. } => array_of(labels.iter().map(|&y| y as i64).collect()),
    }
}

fn array_of<T: Element + 'static>(items: Vec<T>) -> LaterArray {
    Box::new(|py| PyArray1::from_vec(py, items).into_any().unbind())
}

struct Function {
    caller: Caller,
    select: Arc<Py<PyAny>>,
}

impl Pruner for Function {
    fn prune(
        &self,
        problem: &Problem,
        sizes: &[usize],
        seed: u64,
    ) -> Result<Vec<Outcome>, secateur_pruning::Error> {
        let select = |&keep: &usize| {
            let (predictions, rule) = match problem.predictions() {
                Predictions::Values(values) => (values.t().to_owned().into_dyn(), Rule::Sum),
                Predictions::Probabilities(all) => (all.to_owned().into_dyn(), Rule::SoftVote),
                Predictions::Labels { .. } => unreachable!("a study's members give probabilities"),
            };
            let (select, y) = (self.select.clone(), copied(problem.target()));
            let chosen = self.caller.ask(move |py| {
                let predictions = numpy::PyArray::from_owned_array(py, predictions);
                // NumPy's older generator and scikit-learn take seeds of 32 bits.
                select.call1(py, (predictions, y(py), keep, seed as u32))?.extract(py)
            });
            let ((members, weights), waited): ((Vec<usize>, Option<Vec<f64>>), _) =
                chosen.map_err(secateur_pruning::Error::Outside)?;
            Stopwatch::discount(waited);
            Ok(picked(&members, weights.as_deref(), rule).into())
        };
        sizes.iter().map(select).collect()
    }
}

#[derive(Debug)]
struct Estimator {
    caller: Caller,
    fit: Arc<Py<PyAny>>,
    settings: Settings,
    task: Task,
}

impl Learner for Estimator {
    fn check_task(&self, task: Task) -> Result<(), secateur_learner::Error> {
        let needs = match self.task {
            _ if task == self.task => return Ok(()),
            Task::Regression => "a numeric target",
            Task::Classification => "classes",
        };
        Err(secateur_learner::Error::Unsupported { method: "the estimator", needs })
    }

    fn train(
        &self,
        trainer: &Trainer,
        draws: Draws,
    ) -> Result<Box<dyn Block>, secateur_learner::Error> {
        trainer.foreign(draws, |sample, seed| {
            let (fit, settings) = (self.fit.clone(), serde_json::to_string(&self.settings)?);
            let (inputs, y) = (sample.inputs().to_owned(), copied(sample.target()));
            let (classes, caller) = (sample.target().classes(), self.caller.clone());
            let (predict, _) = caller.ask(move |py| {
                let arguments =
                    (settings, inputs.to_pyarray(py), y(py), classes, seed.get() as u32);
                fit.call1(py, arguments).map(Arc::new)
            })?;
            Ok(move |inputs: ArrayView2<f64>| {
                let (predict, inputs) = (predict.clone(), inputs.to_owned());
                let (outputs, _) = caller.ask(move |py| {
                    let outputs = predict.call1(py, (inputs.to_pyarray(py),))?;
                    Ok(outputs.extract::<PyReadonlyArray2<f64>>(py)?.as_array().to_owned())
                })?;
                Ok(match classes {
                    Some(_) => Answers::Probabilities(outputs),
                    None => Answers::Values(outputs.into_iter().collect()),
                })
            })
        })
    }
}
