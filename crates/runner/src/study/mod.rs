//! Runs a study and stores its results.
//!
//! An output folder holds a [`Manifest`] and one CSV file for each kind of [`Record`] that the
//! study has. They are the same byte for byte however the work was divided. What depends on the
//! clock is apart from them, in [`Timings`].

mod manifest;
mod records;
mod store;

pub use manifest::{DatasetFacts, Manifest, MethodTime, Problem, Timings};
pub use records::{Choice, CurvePoint, Overlap, Record, Score, Search, Terms};
