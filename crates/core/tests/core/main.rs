//! The shared types, through their public interface.

mod classes;
mod estimate;
mod split;
mod tree;
