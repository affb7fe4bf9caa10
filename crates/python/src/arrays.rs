//! NumPy's arrays of predictions and targets, as the libraries take them.

use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;
use secateur_core::{Classes, Truth};
use secateur_ensemble::predictions::{Arrays, Block, Cells, PredictionRoles, Spelling};

use crate::refusal;

/// `_arrays.Sheet`: names, cells and an index.
#[derive(FromPyObject)]
pub struct Sheet<'py>(Option<Vec<String>>, SheetCells<'py>, Option<Column<'py>>);

#[derive(FromPyObject)]
enum SheetCells<'py> {
    Numbers(PyReadonlyArray2<'py, f64>),
    Probabilities(PyReadonlyArray3<'py, f64>),
    Labels((Vec<String>, PyReadonlyArray2<'py, i64>)),
    Columns(Vec<Column<'py>>),
}

#[derive(FromPyObject)]
enum Column<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Labels((Vec<String>, PyReadonlyArray1<'py, i64>)),
}

impl Sheet<'_> {
    pub fn view(&self) -> Arrays<'_> {
        let block = match &self.1 {
            SheetCells::Numbers(numbers) => Block::Numbers(numbers.as_array()),
            SheetCells::Probabilities(cube) => Block::Probabilities(cube.as_array()),
            SheetCells::Labels((levels, codes)) => Block::Labels(levels, codes.as_array()),
            SheetCells::Columns(all) => Block::Columns(all.iter().map(Column::view).collect()),
        };
        Arrays { names: self.0.clone(), block, index: self.2.as_ref().map(Column::view) }
    }
}

impl Column<'_> {
    fn view(&self) -> Cells<'_> {
        match self {
            Self::Numbers(numbers) => Cells::Numbers(numbers.as_array()),
            Self::Labels((levels, codes)) => Cells::Labels(levels, codes.as_array()),
        }
    }
}

/// The target of an estimator: numbers, or positions among its classes.
#[derive(FromPyObject)]
pub enum TargetArray<'py> {
    Values(PyReadonlyArray1<'py, f64>),
    Classes(PyReadonlyArray1<'py, usize>),
}

impl TargetArray<'_> {
    pub fn to_truth(&self, classes: Option<usize>) -> Truth {
        match self {
            Self::Values(values) => Truth::Values(values.as_array().to_vec()),
            Self::Classes(labels) => Truth::Classes {
                labels: labels.as_array().to_vec(),
                classes: Classes::numbered(classes.unwrap_or(0)),
            },
        }
    }
}

/// [`PredictionRoles`] as Python gives them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Roles {
    target: Option<String>,
    task: Option<String>,
    classes: Option<Vec<String>>,
    id: Option<String>,
    group: Option<String>,
    drop: Vec<String>,
    member: Vec<String>,
}

impl Roles {
    pub fn resolve(self) -> PyResult<PredictionRoles> {
        let Self { target, task, classes, id, group, drop, member } = self;
        let task =
            task.map(|name| serde_json::from_value(name.into())).transpose().map_err(refusal)?;
        let spelling = Spelling::Python;
        Ok(PredictionRoles { target, task, classes, id, group, drop, member, spelling })
    }
}
