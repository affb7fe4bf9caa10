//! The native module `secateur._core`. Arrays cross as views, and settings and results as JSON.

mod learners;
mod pruning;
mod worker;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pymodule]
mod _core {
    #[pymodule_export]
    use crate::learners::{bag_networks, hold_out, predict_pool, subset_pool};
    #[pymodule_export]
    use crate::pruning::{combine, holds_classes, memorised, methods, prune};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Whatever the libraries refuse is a `ValueError`.
fn refusal(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
