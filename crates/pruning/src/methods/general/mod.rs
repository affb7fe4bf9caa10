//! Methods for either task.

pub mod best_single;
pub mod cluster;
pub mod greedy;
pub mod ordered;
pub mod random;
