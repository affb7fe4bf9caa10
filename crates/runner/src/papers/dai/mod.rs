//! The 2015 paper, on Reverse Reduce-Error pruning.

mod claims;
mod ingredients;

pub use claims::claims;
pub use ingredients::add as add_ingredients;

pub const AUTHORS: &str = "Dai et al. (2015)";
pub const SOURCE: &str = "“A new reverse reduce-error ensemble pruning algorithm”, Applied Soft \
    Computing 28, 237–249. We had its abstract and introduction but none of its results, so the \
    learners, the pool sizes, the splits and all data sets but Page Blocks are our choice.";
pub const HINDSIGHT: &str = "that nothing is subtracted from a single member, in the primary reading \
    (the literal one came first, and is a coin toss there); the other readings; and that a tied vote costs \
    its share of wrong classes while members are selected. No seed was picked for its result.";
