//! How long a study took. Only the report's table of times depends on it.

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::store::read_json;

/// The contents of `timings.json`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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

/// A method's median times over all folds of all scenarios. Work that several methods share counts
/// in full for each of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MethodTime {
    /// The method's label.
    pub method: String,
    /// To choose its members, once they are trained and have predicted.
    pub median_seconds: f64,
    /// To tune the learner and train the pool that it chooses from. Format 1 lacks this.
    pub median_training_seconds: Option<f64>,
}

impl Timings {
    /// The file's name in an output folder.
    pub const FILE: &str = "timings.json";

    /// The timings of the study in `dir`, if it has any.
    pub fn read(dir: &Path) -> Option<Self> {
        read_json(&dir.join(Self::FILE)).ok()
    }
}

thread_local! {
    static DISCOUNTED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Times a method on the thread that runs it.
pub struct Stopwatch(Instant);

impl Stopwatch {
    pub(super) fn start() -> Self {
        DISCOUNTED.take();
        Self(Instant::now())
    }

    /// Leaves out time in which the method on this thread only waited for its turn.
    pub fn discount(waited: Duration) {
        DISCOUNTED.set(DISCOUNTED.get() + waited);
    }

    pub(super) fn seconds(self) -> f64 {
        self.0.elapsed().saturating_sub(DISCOUNTED.get()).as_secs_f64()
    }
}
