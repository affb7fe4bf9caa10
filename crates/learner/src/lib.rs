//! Fast small neural networks and decision trees: bagged, boosted and tuned.
//!
//! Everything that trains takes [`Samples`] and a seed, and gives a [`Pool`] of members. The same
//! seed gives the same pool on any number of threads, for one [`instruction_set`].
//!
//! ```
//! use secateur_learner::{Generator, Learner, NetworkParams, Samples, Target, bag};
//!
//! let (inputs, targets) = Generator::Friedman1.draw(200, 1.0, 1);
//! let samples = Samples::new(inputs.view(), Target::Values(&targets))?;
//! let pool = bag(&Learner::Network(NetworkParams::default()), &samples, 10, 1)?;
//! assert_eq!(pool.predict(inputs.view())?.dim(), (10, 200, 1));
//! # Ok::<(), secateur_learner::Error>(())
//! ```

mod any_model;
mod boosting;
mod error;
mod estimator;
mod learner;
mod minimise;
mod network;
mod pool;
pub mod resample;
mod samples;
mod seed;
mod simd;
mod stored;
mod synthetic;
mod tree;
mod tune;

pub use any_model::Bagged;
pub use boosting::{BoostLoss, BoostStop, Boosted, adaboost_r2};
pub use error::Error;
pub use estimator::{Estimator, Fitted, Response};
pub use learner::{Learner, Watch, bag, bag_watched, single};
pub use minimise::Convergence;
pub use network::{NclParams, NetworkParams, ncl};
pub use pool::Pool;
pub use samples::{Samples, Target};
pub use seed::Seed;
pub use simd::instruction_set;
pub use synthetic::Generator;
pub use tree::TreeParams;
pub use tune::{Tuned, Tuning, tune};
