//! Ensemble pruning methods that work on any members' predictions.
//!
//! A [`Problem`] pairs the members' [`Predictions`] with the true [`Target`]. A [`Method`] turns it
//! into a [`Selection`], which combines and scores the same members' predictions on any rows. A
//! [`Procedure`] also chooses the size and estimates the error by cross-validation.
//!
//! ```
//! use ndarray::array;
//! use secateur_pruning::{Method, Predictions, Problem, Target};
//!
//! // One row a member. The errors of the first and the last cancel.
//! let predictions = array![[1.5, 2.5], [3.0, 4.0], [0.5, 1.5]];
//! let problem = Problem::new(Predictions::Values(predictions.view()), Target::Values(&[1.0, 2.0]))?;
//!
//! let method: Method = "ordered".parse()?;
//! let selection = method.prune(&problem, Some(2), 0)?.selection;
//! assert_eq!(selection.members, [0, 2]);
//! assert_eq!(selection.error(&problem)?, 0.0);
//! # Ok::<(), secateur_pruning::Error>(())
//! ```

mod combine;
mod error;
mod error_matrix;
mod estimate;
mod folds;
mod gram;
mod memorised;
mod method;
mod predictions;
mod problem;
mod procedure;
mod pruner;
mod residuals;
mod rows;
mod scores;
mod selection;
mod simd;
mod tally;
mod totals;
mod validation;
mod votes;

pub mod backtracking;
pub mod best_single;
pub mod boosting_order;
pub mod complementarity;
pub mod exact;
pub mod gasen;
pub mod greedy;
pub mod kappa;
pub mod lasso;
pub mod margin_distance;
pub mod ordered;
pub mod orientation;
pub mod perrone_cooper;
pub mod reduce_error;
pub mod reduce_error_backfit;
pub mod rre;
pub mod sdp;
pub mod uwa;

pub use combine::Combined;
pub use error::Error;
pub use error_matrix::ErrorMatrix;
pub use estimate::{Effect, Estimate};
pub use memorised::Memorised;
pub use method::{METHODS, Method, MethodInfo};
pub use predictions::{Predictions, Target, Task};
pub use problem::{MAX_CLASSES, MAX_MEMBERS, Problem, Watch};
pub use procedure::{Curve, Keep, Procedure, Pruned};
pub use pruner::{Outcome, Size};
pub use selection::{Rule, Selection, Voting};
pub use votes::Votes;
