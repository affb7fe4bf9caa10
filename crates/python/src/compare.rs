//! `secateur.compare`.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use secateur::compare::{self, Options, Scale, read_table};
use secateur_table::Table;

use crate::{refusal, worker};

#[derive(FromPyObject)]
pub enum ScoreSource {
    Csv(PyBackedBytes),
    File(PathBuf),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Keywords {
    dataset_column: Option<String>,
    method_column: Option<String>,
    score_column: Option<String>,
    fold_column: Option<String>,
    methods: Vec<String>,
    complete_rows: bool,
    test_share: Option<f64>,
    higher_is_better: Option<bool>,
    log_scale: Option<bool>,
    control: Option<String>,
    alpha: f64,
    rope: Option<f64>,
}

#[pyclass(frozen)]
pub struct Comparison(compare::Comparison);

#[pymethods]
impl Comparison {
    #[new]
    fn new(py: Python, scores: ScoreSource, keywords: Keywords) -> PyResult<Self> {
        let options = Options {
            dataset_column: keywords.dataset_column,
            method_column: keywords.method_column,
            score_column: keywords.score_column,
            fold_column: keywords.fold_column,
            methods: keywords.methods,
            complete_rows: keywords.complete_rows,
            test_share: keywords.test_share,
            higher_is_better: keywords.higher_is_better,
            scale: keywords.log_scale.map(|is_log| if is_log { Scale::Log } else { Scale::Raw }),
            control: keywords.control,
            alpha: Some(keywords.alpha),
            rope: keywords.rope,
        };
        worker::run(py, None, |_| {
            let file = read_table(|reading| match &scores {
                ScoreSource::Csv(bytes) => Table::from_bytes("scores", bytes.to_vec(), reading),
                ScoreSource::File(path) => Table::read_with(path, reading),
            });
            compare::Comparison::new(&file.map_err(refusal)?, &options).map(Self).map_err(refusal)
        })
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    fn json(&self, py: Python) -> PyResult<String> {
        worker::run(py, None, |_| Ok(self.0.to_json().map_err(refusal)?.to_string()))
    }

    fn text(&self, py: Python) -> PyResult<String> {
        worker::run(py, None, |_| self.0.to_text().map_err(refusal))
    }

    fn latex(&self, py: Python) -> PyResult<String> {
        worker::run(py, None, |_| self.0.to_latex().map_err(refusal))
    }

    fn figures(&self, py: Python) -> PyResult<Vec<(String, String)>> {
        let figures = worker::run(py, None, |_| self.0.figures().map_err(refusal))?;
        Ok(figures.into_iter().map(|figure| (figure.name, figure.svg)).collect())
    }

    fn save(&self, py: Python, folder: PathBuf) -> PyResult<PathBuf> {
        worker::run(py, None, |_| self.0.save(&folder).map_err(refusal))
    }
}
