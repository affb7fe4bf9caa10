//! Ways to build a pool from any learner.

mod adaboost;
mod bagging;

pub use adaboost::{BoostLoss, BoostStop, Boosted, adaboost_r2};
pub(crate) use bagging::rows_of;
pub use bagging::{bag, bag_watched, bootstrap, single, single_watched};
