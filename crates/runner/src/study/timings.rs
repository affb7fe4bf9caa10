//! How long a study took. Nothing else in an output folder depends on the clock.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::store::write_json;

/// The contents of `timings.json`.
#[derive(Serialize)]
pub struct Timings {
    /// The wall time of the last run. Absent if the work was done in shards.
    pub wall_seconds: Option<f64>,
    /// The threads that it used. Absent if the work was done in shards.
    pub threads: Option<usize>,
    /// Whether it started with work in the cache, so that the whole study takes longer.
    pub resumed: bool,
    /// The time of each method in a comparison, in the config's order.
    pub methods: Vec<MethodTime>,
}

/// How long a method takes to choose its members, once they are trained and have predicted.
#[derive(Serialize)]
pub struct MethodTime {
    pub method: String,
    /// Over all folds of all problems.
    pub median_seconds: f64,
}

impl Timings {
    pub fn write(&self, dir: &Path) -> Result<()> {
        write_json(&dir.join("timings.json"), self)
    }
}
