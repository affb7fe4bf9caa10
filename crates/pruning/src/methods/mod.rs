//! The built-in methods, a file each, and the one list from which configs, the command line, Python
//! and the docs follow.

pub mod classes;
pub mod general;
pub mod optimal;
pub mod regression;

use std::sync::LazyLock;

use self::classes::*;
use self::general::*;
use self::optimal::*;
use self::regression::*;
use crate::{MethodInfo, Task};

const REGRESSION: &[Task] = &[Task::Regression];
const CLASSES: &[Task] = &[Task::Classification];
const BOTH: &[Task] = &[Task::Regression, Task::Classification];

/// Every built-in method.
#[rustfmt::skip]
pub static METHODS: LazyLock<Vec<MethodInfo>> = LazyLock::new(|| vec![
    MethodInfo::new("best-single", BOTH, best_single::BestSingle::default(), "The one member with the best score"),
    MethodInfo::new("greedy", BOTH, greedy::Greedy::default(), "Greedy selection with replacement, weighted by the number of picks"),
    MethodInfo::new("ordered", BOTH, ordered::Ordered::default(), "Ordered Aggregation: adds the member that improves the average most"),
    MethodInfo::new("cluster", BOTH, cluster::Cluster::default(), "Clusters members that predict alike, and keeps the best of each cluster"),
    MethodInfo::new("random", BOTH, random::Random::default(), "A random subset, as a baseline"),
    MethodInfo::new("lasso", REGRESSION, lasso::Lasso::default(), "Lasso stacking, with the penalty chosen by cross-validation"),
    MethodInfo::new("perrone-cooper", REGRESSION, perrone_cooper::PerroneCooper::default(), "Adds the most accurate member that lowers the error, until none does"),
    MethodInfo::new("gasen", REGRESSION, gasen::Gasen::default(), "Keeps the members that a genetic algorithm weights most"),
    MethodInfo::new("reduce-error", CLASSES, reduce_error::ReduceError::default(), "Adds the member that gives the vote the fewest errors"),
    MethodInfo::new("reduce-error-backfit", CLASSES, reduce_error_backfit::ReduceErrorBackfit::default(), "Reduce-Error that revisits its picks after each addition"),
    MethodInfo::new("rre", CLASSES, rre::Rre::default(), "Reverse Reduce-Error: the best Reduce-Error prefix minus the worst member"),
    MethodInfo::new("kappa", CLASSES, kappa::Kappa::default(), "Takes the pairs of members that agree least"),
    MethodInfo::new("complementarity", CLASSES, complementarity::Complementarity::default(), "Adds the member that is right most often where the vote is wrong"),
    MethodInfo::new("margin-distance", CLASSES, margin_distance::MarginDistance::default(), "Steers every row's margin toward a small positive target"),
    MethodInfo::new("moving-margin", CLASSES, margin_distance::MarginDistance::MOVING, "Margin distance with a target that grows with the size, and a soft vote"),
    MethodInfo::new("orientation", CLASSES, orientation::Orientation::default(), "Sorts the members by their angle to a direction that mends the ensemble"),
    MethodInfo::new("boosting-order", CLASSES, boosting_order::BoostingOrder::default(), "Picks members as AdaBoost would, reweighting the rows"),
    MethodInfo::new("uwa", CLASSES, uwa::Uwa::default(), "Uncertainty Weighted Accuracy: favours members that are right on close votes"),
    MethodInfo::new("drep", CLASSES, drep::Drep::default(), "Reduce-Error among the members that agree least with the vote"),
    MethodInfo::new("backtracking", CLASSES, backtracking::Backtracking::default(), "Depth-first search for the hard vote with the fewest errors"),
    MethodInfo::new("sdp", BOTH, sdp::Sdp::default(), "Rounds the solution of a semidefinite relaxation, which also bounds the error"),
    MethodInfo::new("exact", BOTH, exact::Exact::default(), "The best subset of its size, proved by branch and bound"),
]);
