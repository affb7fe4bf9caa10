//! Methods for either task.

pub mod best_single;
pub mod greedy;
