//! Ways to build a pool from any learner.

mod adaboost;
mod bagging;
mod teams;

pub use adaboost::{BoostLoss, BoostStop, Boosted, adaboost_r2};
pub(crate) use bagging::rows_of;
pub use bagging::{bag, bag_watched, bootstrap, single, single_watched};
pub use teams::{Teams, out_of_fold, team};
