//! The 2015 paper, on Reverse Reduce-Error pruning.

mod claims;
mod ingredients;

pub use claims::claims;
pub use ingredients::add as add_ingredients;

pub const AUTHORS: &str = "Dai et al. (2015)";
pub const SOURCE: &str = "“A new reverse reduce-error ensemble pruning algorithm”, Applied Soft \
    Computing 28, 237–249. We had its abstract and introduction but none of its results, so the \
    learners, the pool sizes, the splits and all data sets but Page Blocks are our choice.";
