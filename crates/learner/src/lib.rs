//! Fast small neural networks and decision trees: bagged, boosted and tuned.
//!
//! Everything that trains takes [`Samples`] and a seed, and gives a [`Pool`] of members. The same
//! seed gives the same pool on any number of threads and any processor.
//!
//! ```
//! use secateur_learner::{Generator, NetworkParams, Samples, Target, bag};
//!
//! let (inputs, targets) = Generator::Friedman1.draw(200, 1.0, 1);
//! let samples = Samples::new(inputs.view(), Target::Values(&targets))?;
//! let pool = bag(&NetworkParams::default(), &samples, 10, 1)?;
//! assert_eq!(pool.predict(inputs.view())?.dim(), (10, 200, 1));
//! # Ok::<(), secateur_learner::Error>(())
//! ```

mod any_model;
mod builders;
mod error;
mod estimator;
mod foreign;
mod kind;
mod learner;
mod minimise;
mod network;
mod pool;
mod robust;
mod samples;
mod simd;
mod stored;
mod synthetic;
mod tree;
mod tune;

pub use any_model::Bagged;
pub use builders::{
    BoostLoss, BoostStop, Boosted, Teams, adaboost_r2, bag, bag_watched, bootstrap, out_of_fold,
    single, single_watched, team,
};
pub use error::Error;
pub use estimator::{Estimator, Fitted, Response};
pub use foreign::{Answers, ForeignError};
pub use kind::{Candidate, Grid, LEARNERS, LearnerKind};
pub use learner::{Draws, Learner, Trainer};
pub use minimise::Convergence;
pub use network::{NclParams, NetworkParams, ncl};
pub use pool::{Block, Pool};
pub use robust::RobustParams;
pub use samples::Samples;
pub use secateur_core::{Seed, Target, Task, Watch};
pub use synthetic::Generator;
pub use tree::{Boosters, BoostingParams, ExtraTreesParams, ForestParams, TreeParams};
pub use tune::{Tuned, Tuning, tune};
