//! One scenario in one fold: the predictions of whichever pools its methods need.

use anyhow::Result;
use secateur_core::Watch;

use super::Scenario;
use super::cache::Cache;
use super::data::{Parts, Rows};
use super::plan::{Plan, Position};
use super::pools::{Pools, Tuned};
use super::predicted::{PredictedFold, Training};
use crate::config::Builder;

pub struct Fold<'a> {
    pub plan: &'a Plan<'a>,
    pub scenario: &'a Scenario,
    pub position: Position,
    pub parts: &'a Parts<'a>,
    pub cache: &'a Cache,
    pub watch: Watch<'a>,
}

impl Fold<'_> {
    /// Where it is, for a message.
    pub fn place(scenario: &Scenario, Position { repeat, fold }: Position) -> String {
        format!("data set `{}`, repeat {}, fold {}", scenario.name, repeat + 1, fold + 1)
    }

    /// A table of predictions has no learner.
    pub fn tune(&self) -> Result<Tuned> {
        self.pools(&mut 0).map_or(Ok(Tuned::default()), |pools| pools.tune())
    }

    /// `trained` counts the pools that were not in the cache.
    pub fn predict(
        &self,
        builder: Builder,
        tuned: &Tuned,
        trained: &mut usize,
    ) -> Result<PredictedFold> {
        match (self.pools(trained), &self.parts.rows) {
            (Some(mut pools), _) => pools.predict(builder, tuned),
            (None, Rows::Predicted(all, split)) => Ok(PredictedFold {
                train: all.select(&split.train),
                held_out: None,
                test: all.select(&split.test),
                training: Training { members: all.outputs.dim().0, ..Training::default() },
            }),
            (None, Rows::Encoded(_)) => unreachable!("encoded rows have pools"),
        }
    }

    fn pools<'a>(&'a self, trained: &'a mut usize) -> Option<Pools<'a>> {
        let Self { plan, scenario, position, cache, watch, .. } = *self;
        let Rows::Encoded(cases) = &self.parts.rows else { return None };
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
