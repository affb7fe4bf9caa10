//! Methods that select the voters of a classifier.

pub mod backtracking;
pub mod boosting_order;
pub mod complementarity;
pub mod drep;
pub mod kappa;
pub mod margin_distance;
pub mod orientation;
pub mod reduce_error;
pub mod reduce_error_backfit;
pub mod rre;
pub mod uwa;
