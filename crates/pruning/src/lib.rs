//! Ensemble pruning methods that work on any members' predictions.
//!
//! A [`Problem`] pairs the members' [`Predictions`] with the true [`Target`]. A [`Method`] turns it
//! into a [`Selection`], which combines and scores the same members' predictions on any rows. A
//! [`Procedure`] also chooses the size and estimates the score by cross-validation.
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
pub mod diversity;
mod error;
mod forward;
mod method;
pub mod methods;
mod problem;
pub mod pruner;
pub mod splits;
mod validate;

pub use combine::{Combined, Rule, Selection, Tally, Voting};
pub use error::Error;
pub use method::{Method, MethodInfo};
pub use methods::METHODS;
pub use problem::{ErrorMatrix, MAX_CLASSES, MAX_MEMBERS, Predictions, Problem, Votes};
pub use pruner::{Outcome, Pruner, Size, Sizing};
pub use secateur_core::{Metric, Target, Task, Watch};
pub use validate::{Curve, Estimate, Keep, Memorised, Procedure, Pruned, Rival};
