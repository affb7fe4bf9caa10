//! Joins learning to pruning, once, for the command line, studies and Python.
//!
//! A [`Pipeline`] takes a [`Dataset`] to a [`Model`]. A [`PredictionTable`] holds the predictions
//! of an ensemble that was trained elsewhere, and a [`Blend`] what was kept of it.
//!
//! ```no_run
//! use secateur_core::{Seed, Watch};
//! use secateur_ensemble::{Dataset, Pipeline, Roles};
//!
//! let houses = Dataset::read("houses.csv".as_ref(), &Roles::target("price"))?;
//! let fit = Pipeline::mixed(&houses).fit(&houses, Seed::new(1), Watch::default())?;
//! fit.model(&houses)?.save("houses.model".as_ref())?;
//! # Ok::<(), anyhow::Error>(())
//! ```

mod assessment;
mod averaging;
mod blend;
mod cases;
pub mod dataset;
pub mod foreign;
pub mod memory;
mod mixed;
mod model;
mod partition;
mod pipeline;
pub mod predictions;
pub mod shrink;
mod size;
mod teams;
mod test_plan;

pub use assessment::{Assessment, Comparisons};
pub use blend::Blend;
pub use bytesize::ByteSize;
pub use cases::{Cases, Outputs};
pub use dataset::{Dataset, Roles};
pub use model::Model;
pub use pipeline::{Fit, Pipeline, Trained};
pub use predictions::PredictionTable;
pub use teams::OutOfFold;
pub use test_plan::TestPlan;
