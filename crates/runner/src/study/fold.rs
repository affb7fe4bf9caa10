//! One scenario in one fold: the predictions of whichever pools its methods need.

use std::sync::atomic::AtomicUsize;

use anyhow::Result;
use secateur_core::Watch;

use super::Scenario;
use super::cache::Cache;
use super::data::{FoldParts, FoldRows};
use super::plan::{Plan, Position};
use super::pools::{Pools, TunedLearners};
use super::predicted::{PredictedFold, Training};
use crate::config::Builder;

pub struct Fold<'a> {
    pub plan: &'a Plan<'a>,
    pub scenario: &'a Scenario,
    pub position: Position,
    pub parts: &'a FoldParts<'a>,
    pub cache: &'a Cache,
    pub watch: Watch<'a>,
    /// Counts the pools that were not in the cache.
    pub trained: &'a AtomicUsize,
}

impl Fold<'_> {
    /// Where it is, for a message.
    pub fn place(scenario: &Scenario, Position { repeat, fold }: Position) -> String {
        format!("data set `{}`, repeat {}, fold {}", scenario.name, repeat + 1, fold + 1)
    }

    /// A table of predictions has no learner.
    pub fn tune(&self) -> Result<TunedLearners> {
        self.pools().map_or(Ok(TunedLearners::default()), |pools| pools.tune())
    }

    pub fn predict(&self, builder: Builder, tuned: &TunedLearners) -> Result<PredictedFold> {
        let FoldRows::Predicted(all, split) = &self.parts.rows else {
            return self.pools().expect("encoded rows have pools").predict(builder, tuned);
        };
        Ok(PredictedFold {
            train: all.select(&split.train),
            held_out: None,
            test: all.select(&split.test),
            training: Training { members: all.outputs.dim().0, ..Training::default() },
        })
    }

    fn pools(&self) -> Option<Pools<'_>> {
        let Self { plan, scenario, position, cache, watch, trained, .. } = *self;
        let FoldRows::Encoded(cases) = &self.parts.rows else { return None };
        Some(Pools {
            cache,
            key: plan.learner_key(scenario, &[position]),
            seed: plan.fold_seed(scenario, position),
            pipeline: plan.pipeline(scenario),
            watch,
            train: &cases[0],
            test: &cases[1],
            trained,
        })
    }
}
