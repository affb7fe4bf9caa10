//! Runs a study and stores its results.
//!
//! A [`Study`] is cut into units, each one fold of one data set. A unit's pools and each method's
//! measurements go into a cache, and the results are put together from the cache alone. Resuming
//! and [`Shard`]s follow from that.
//!
//! An output folder holds a [`Manifest`] and one CSV file for each kind of [`Record`] that the
//! study has. They are the same byte for byte however the work was divided. What depends on the
//! clock is apart from them, in `timings.json`.

mod cache;
mod comparison;
mod curve;
mod data;
mod decomposition;
mod difference;
mod diversity;
mod exchange;
mod fold;
mod given;
mod intact;
mod load;
mod manifest;
mod memory;
mod optimality;
mod plan;
mod pools;
mod predicted;
mod profile;
mod records;
mod results;
mod run;
mod shards;
mod staged;
mod stock;
mod store;
mod timings;
mod trial;
mod work;

pub use cache::{LEARNER_NUMERICS, PRUNER_NUMERICS};
pub use difference::{Agreement, Difference};
pub use exchange::picked;
pub use manifest::{DatasetFacts, Manifest, Scenario};
pub use profile::Profile;
pub use records::{
    Choice, CurvePoint, MeanDiversity, MemberPair, Overlap, Record, Score, Search, Terms,
};
pub use run::Study;
pub use shards::{Shard, join_shards};
pub use timings::{MethodTime, Stopwatch, Timings};
