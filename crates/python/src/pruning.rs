//! Selection from predictions.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use secateur_core::{Classes, Seed, Task};
use secateur_ensemble::predictions::Verdict;
use secateur_ensemble::{Blend, Pipeline, PredictionTable};
use secateur_pruning::{Keep, METHODS, Memorised, Method, MethodInfo, Metric, Procedure, Target};
use serde_json::{Value, json};

use crate::arrays::{Roles, Sheet};
use crate::{refusal, worker};

/// A [`Procedure`] as Python gives it.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Selecting {
    method: Option<String>,
    options: String,
    metric: Option<String>,
    keep: Option<usize>,
    auto: bool,
    folds: usize,
    held_out: bool,
    seed: u64,
    pub threads: Option<usize>,
}

impl Selecting {
    fn metric(&self) -> anyhow::Result<Option<Metric>> {
        Ok(self.metric.as_deref().map(str::parse).transpose()?)
    }

    /// Sets how a pipeline selects, and gives the seed to run it with.
    pub fn apply(&self, pipeline: &mut Pipeline, task: Task) -> anyhow::Result<Seed> {
        pipeline.metric = self.metric()?.or(pipeline.metric);
        pipeline.method = Some(self.method(pipeline.usual_method(pipeline.metric_for(task)))?);
        pipeline.keep = self.keep();
        Ok(Seed::new(self.seed))
    }

    fn method(&self, usual: &str) -> anyhow::Result<Method> {
        Ok(Method::new(
            self.method.as_deref().unwrap_or(usual),
            &serde_json::from_str(&self.options)?,
        )?)
    }

    fn keep(&self) -> Keep {
        if self.auto { Keep::Auto } else { self.keep.map_or(Keep::Default, Keep::Count) }
    }

    fn procedure(&self, metric: Metric) -> PyResult<Procedure> {
        let method = self.method(Method::default_name(metric));
        Ok(Procedure {
            keep: self.keep(),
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
    let describe = |info: &MethodInfo| {
        json!({
            "name": info.name,
            "tasks": info.tasks,
            "summary": info.summary,
            "options": info.options(),
        })
    };
    METHODS.iter().map(describe).collect::<Value>().to_string()
}

/// Prunes, and gives the result as JSON.
#[pyfunction]
pub fn prune(
    py: Python,
    predictions: Sheet,
    truth: Option<Sheet>,
    roles: Roles,
    settings: Selecting,
) -> PyResult<String> {
    let (predictions, truth) = (predictions.view(), truth.as_ref().map(Sheet::view));
    let (roles, metric) = (roles.resolve()?, settings.metric().map_err(refusal)?);
    worker::run(py, settings.threads, |watch| {
        let mut table = PredictionTable::of_arrays(predictions, truth, &roles).map_err(refusal)?;
        // The lasso has folds of its own.
        if settings.folds > 0 || settings.auto || settings.method.as_deref() == Some("lasso") {
            table.group_repeats();
        }
        let problem = table.problem().map_err(refusal)?.scored_by(metric).map_err(refusal)?;
        let procedure = settings.procedure(problem.metric())?;
        let pruned = procedure.run(&problem.watched(watch), &|_| ()).map_err(refusal)?;
        let (selection, findings) = (&pruned.outcome.selection, Verdict::of(&table, &pruned));
        let mut json = pruned.to_json();
        json["blend"] = Blend::new(&table, selection).map_err(refusal)?.to_json().into();
        json["names"] = selection.members.iter().map(|&m| table.names[m].as_str()).collect();
        if let Some(columns) = table.columns() {
            json["members"] = selection.members.iter().map(|&member| columns[member]).collect();
        } else {
            json["pool_size"] = table.names.len().into();
        }
        json["classes"] = json!(table.truth().classes().map(Classes::names));
        json["notes"] = json!(table.notes);
        json["verdict"] = findings.to_string().into();
        json["are_boosted"] = findings.are_boosted.into();
        Ok(json.to_string())
    })
}

/// The number or the class's position that is true for each row of the predictions, and why the
/// rows look like those that the members were trained on, if they do.
#[pyfunction]
pub fn inspect<'py>(
    py: Python<'py>,
    predictions: Sheet,
    truth: Option<Sheet>,
    roles: Roles,
) -> PyResult<(Bound<'py, PyArray1<f64>>, Option<String>)> {
    let (predictions, truth) = (predictions.view(), truth.as_ref().map(Sheet::view));
    let roles = roles.resolve()?;
    let (answers, sign) = worker::run(py, Some(1), |_| {
        let table = PredictionTable::of_arrays(predictions, truth, &roles).map_err(refusal)?;
        let (target, rows) = (table.truth().view(), table.rows());
        let mut answers = vec![0.0; rows.len()];
        for (row, position) in rows.into_iter().enumerate() {
            answers[position] = match target {
                Target::Values(values) => values[row],
                Target::Classes { labels, .. } => labels[row] as f64,
            };
        }
        Ok((answers, Memorised::find(&table.problem().map_err(refusal)?)))
    })?;
    Ok((answers.into_pyarray(py), sign.map(|sign| sign.to_string())))
}
