//! The native module `secateur._core`. Arrays cross as views, and settings and results as JSON.

mod arrays;
mod blend;
mod compare;
mod frames;
mod model;
mod pruning;
mod shrink;
mod study;
mod training;
mod worker;

use std::ffi::OsString;
use std::fmt::Display;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pymodule]
mod _core {
    #[pymodule_export]
    use crate::blend::{apply_blend, combine, is_blend, load_blend, save_blend};
    #[pymodule_export]
    use crate::compare::Comparison;
    #[pymodule_export]
    use crate::main;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::pruning::{inspect, methods, prune};
    #[pymodule_export]
    use crate::shrink::TreeModel;
    #[pymodule_export]
    use crate::study::run_study;
    #[pymodule_export]
    use crate::training::{predict_pool, train};

    /// A `SECATEUR_SIMD` that cannot be obeyed stops the import.
    #[pymodule_init]
    fn init(_module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        secateur_core::simd::InstructionSet::chosen().map(drop).map_err(crate::refusal)
    }

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Runs the `secateur` program, and gives its exit code.
#[pyfunction]
fn main(py: Python, args: Vec<OsString>) -> u8 {
    py.detach(|| secateur::main(args))
}

/// Whatever the libraries refuse is a `ValueError`.
fn refusal(error: impl Display) -> PyErr {
    PyValueError::new_err(format!("{error:#}"))
}
