//! The shared types, through their public interface.

mod classes;
mod estimate;
mod metric;
mod split;
mod tree;
