//! What a kind of member implements, and what it is given to train on.

use std::fmt::Debug;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::error::require;
use crate::network::Design;
use crate::tree::Binnings;
use crate::{Block, Error, Pool, Samples, Seed, Task, Watch};

/// A kind of member with its settings. A [`LearnerKind`](crate::LearnerKind) gives it a name.
///
/// Another library's model needs only [`Trainer::foreign`] in `train`.
pub trait Learner: Debug + Send + Sync + std::any::Any {
    /// Refuses settings outside their ranges.
    fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Refuses a task that the learner, or one of its settings, does not serve.
    fn check_task(&self, _task: Task) -> Result<(), Error> {
        Ok(())
    }

    /// The members, in the plural, with the settings that tell them apart.
    fn describe(&self) -> String {
        format!("{self:?}")
    }

    /// Whether members fit their own rows so well that they must be selected on others.
    fn memorises(&self, _task: Task) -> bool {
        true
    }

    /// Whether it learns from missing cells and level codes. See [`Samples::with_levels`].
    fn takes_raw_inputs(&self) -> bool {
        false
    }

    /// One member for each of the draws. The checks have passed.
    fn train(&self, trainer: &Trainer, draws: Draws) -> Result<Box<dyn Block>, Error>;

    /// [`train`](Self::train), where each model will be tested on the rows that its draw leaves out.
    /// A learner that looks at those rows, as early stopping does, must do otherwise here.
    fn train_folds(&self, trainer: &Trainer, folds: Draws) -> Result<Box<dyn Block>, Error> {
        self.train(trainer, folds)
    }
}

/// The samples that the members of a block are to learn from.
#[derive(Clone, Copy)]
pub struct Draws<'a> {
    /// The number of members.
    pub count: usize,
    /// For a member's position: how often it sees each row (`None` is once), and its seed.
    pub draw: &'a (dyn Fn(usize) -> (Option<Vec<u32>>, Seed) + Sync),
}

/// Trains any number of pools on the same samples, which it prepares only once.
pub struct Trainer<'a, 's> {
    /// The rows that members are drawn from.
    pub samples: &'a Samples<'s>,
    /// Its progress counts members.
    pub watch: Watch<'a>,
    /// For networks: with the target raw, and standardised.
    pub(crate) designs: [OnceLock<Design>; 2],
    /// For trees.
    pub(crate) binnings: Binnings,
}

impl<'a, 's> Trainer<'a, 's> {
    /// Nothing is prepared until a learner needs it.
    pub fn new(samples: &'a Samples<'s>, watch: Watch<'a>) -> Self {
        Trainer { samples, watch, designs: Default::default(), binnings: Binnings::default() }
    }

    /// Checks the learner, and trains a member on each of the draws.
    pub fn train(&self, learner: &dyn Learner, draws: Draws) -> Result<Pool, Error> {
        self.check(learner, draws)?;
        Ok(self.pool(learner.train(self, draws)?))
    }

    pub(crate) fn check(&self, learner: &dyn Learner, draws: Draws) -> Result<(), Error> {
        learner.check()?;
        learner.check_task(self.samples.target.task())?;
        check_members(draws.count)?;
        if learner.takes_raw_inputs() { Ok(()) } else { self.samples.require_plain() }
    }

    pub(crate) fn pool(&self, block: Box<dyn Block>) -> Pool {
        Pool::new(self.samples.inputs.ncols(), self.samples.target.classes(), block)
    }

    /// Fits each draw, in parallel, from its counts and its seed.
    pub fn each<M: Send>(
        &self,
        draws: Draws,
        fit: impl Fn(Option<&[u32]>, Seed) -> Result<M, Error> + Sync,
    ) -> Result<Vec<M>, Error> {
        let member = |position| {
            let (counts, seed) = (draws.draw)(position);
            let member = fit(counts.as_deref(), seed)?;
            self.watch.advance(1)?;
            Ok(member)
        };
        (0..draws.count).into_par_iter().with_max_len(1).map(member).collect()
    }
}

pub(crate) fn check_members(members: usize) -> Result<(), Error> {
    require((1..=1_000_000).contains(&members), "members", members as f64, "from 1 to 1000000")
}
