//! The kinds of member, and what all ways of building a pool share.

use std::ops::ControlFlow;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::network::Design;
use crate::pool::Members;
use crate::resample::bootstrap;
use crate::tree::{Tree, Trees};
use crate::{Error, NetworkParams, Pool, Samples, Seed, TreeParams};

/// A kind of member, with its settings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Learner {
    /// A network with one hidden layer.
    Network(NetworkParams),
    /// A decision tree.
    Tree(TreeParams),
}

impl Learner {
    /// Refuses settings outside their ranges.
    pub fn check(&self) -> Result<(), Error> {
        match self {
            Learner::Network(params) => params.validate(),
            Learner::Tree(params) => params.validate(),
        }
    }
}

/// Called after each fit, from any thread. `Break` ends the work with [`Error::Cancelled`].
pub type Watch<'a> = &'a (dyn Fn() -> ControlFlow<()> + Sync);

pub(crate) fn notify(watch: Option<Watch>) -> Result<(), Error> {
    if watch.is_some_and(|watch| watch().is_break()) { Err(Error::Cancelled) } else { Ok(()) }
}

/// One member, trained on every row once.
pub fn single(learner: &Learner, samples: &Samples, seed: u64) -> Result<Pool, Error> {
    Trainer::new(samples).train(learner, 1, &|_| (None, Seed::new(seed).with("single")), None)
}

/// Bagging (Breiman 1996): `members` members, each trained on a [`bootstrap`] sample of its own.
///
/// The members are trained in parallel and do not depend on the number of threads. A smaller bag
/// is the start of a larger one with the same seed.
pub fn bag(learner: &Learner, samples: &Samples, members: usize, seed: u64) -> Result<Pool, Error> {
    bag_watched(learner, samples, members, seed, &|| ControlFlow::Continue(()))
}

/// [`bag`], with a call after each member for progress or cancelling.
pub fn bag_watched(
    learner: &Learner,
    samples: &Samples,
    members: usize,
    seed: u64,
    watch: Watch,
) -> Result<Pool, Error> {
    let rows = samples.rows();
    let draw = |member| {
        (Some(bootstrap(rows, seed, member)), Seed::new(seed).with("member").index(member))
    };
    Trainer::new(samples).train(learner, members, &draw, Some(watch))
}

pub(crate) fn check_members(members: usize) -> Result<(), Error> {
    require((1..=1_000_000).contains(&members), "members", members as f64, "from 1 to 1000000")
}

/// For a member's position: how often it sees each row (`None` is once), and its seed.
type Draw<'a> = &'a (dyn Fn(usize) -> (Option<Vec<u32>>, Seed) + Sync);

/// Trains any number of pools on the same samples, which it prepares only once.
pub(crate) struct Trainer<'a, 's> {
    samples: &'a Samples<'s>,
    /// With the target raw, and standardised.
    designs: [std::sync::OnceLock<Design>; 2],
}

impl<'a, 's> Trainer<'a, 's> {
    pub fn new(samples: &'a Samples<'s>) -> Self {
        Trainer { samples, designs: Default::default() }
    }

    pub fn train(
        &self,
        learner: &Learner,
        count: usize,
        draw: Draw,
        watch: Option<Watch>,
    ) -> Result<Pool, Error> {
        learner.check()?;
        check_members(count)?;
        let samples = self.samples;
        let members = match learner {
            Learner::Network(params) => {
                params.check_target(samples.target)?;
                let design = self.designs[usize::from(params.scale_target)]
                    .get_or_init(|| Design::standardising(samples, params.scale_target));
                let networks = each_member(count, draw, watch, |counts, seed| {
                    Ok(design.train(params, counts, seed))
                })?;
                Members::Networks(design.collect(params.hidden, networks))
            }
            Learner::Tree(params) => Members::Trees(Trees {
                inputs: samples.inputs.ncols(),
                classes: samples.target.classes(),
                members: each_member(count, draw, watch, |counts, seed| {
                    Tree::grow(params, samples, counts, seed)
                })?,
            }),
        };
        Ok(Pool { members })
    }
}

fn each_member<M: Send>(
    count: usize,
    draw: Draw,
    watch: Option<Watch>,
    fit: impl Fn(Option<&[u32]>, Seed) -> Result<M, Error> + Sync,
) -> Result<Vec<M>, Error> {
    let member = |position| {
        let (counts, seed) = draw(position);
        let member = fit(counts.as_deref(), seed)?;
        notify(watch).map(|()| member)
    };
    (0..count).into_par_iter().with_max_len(1).map(member).collect()
}
