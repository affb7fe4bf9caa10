//! The finished measurements in the cache, and the records that each kind of study makes of them.

use anyhow::{Context, Result};
use secateur_core::Settings;
use serde::de::DeserializeOwned;

use super::cache::{Cache, Shelf};
use super::plan::{Entrant, Plan, Position, Unit};
use super::{Choice, CurvePoint, MethodTime, Overlap, Scenario, Score, Search, Terms};

/// The measurements of a finished study.
pub struct Stock<'a> {
    pub plan: &'a Plan<'a>,
    cache: &'a Cache,
}

impl<'a> Stock<'a> {
    pub fn new(plan: &'a Plan<'a>, cache: &'a Cache) -> Self {
        Self { plan, cache }
    }

    pub fn read(&self, scenario: &Scenario, unit: &Unit, entrant: &Entrant) -> Result<Vec<u8>> {
        let entry = self.cache.get(Shelf::Scores, &self.plan.score_key(scenario, unit, entrant));
        entry.with_context(|| {
            format!(
                "the cache has lost results of `{}` on `{}`: run the study again",
                entrant.label, scenario.name
            )
        })
    }

    pub fn read_all<T: DeserializeOwned>(
        &self,
        scenario: &Scenario,
        units: &[Unit],
        entrant: &Entrant,
    ) -> Result<Vec<T>> {
        let read = |unit| Ok(serde_json::from_slice(&self.read(scenario, unit, entrant)?)?);
        units.iter().map(read).collect()
    }
}

#[derive(Default)]
pub struct Results {
    pub scores: Vec<Score>,
    pub choices: Vec<Choice>,
    pub searches: Vec<Search>,
    pub curves: Vec<CurvePoint>,
    pub overlaps: Vec<Overlap>,
    pub terms: Vec<Terms>,
    pub times: Vec<MethodTime>,
}

impl Choice {
    pub(super) fn new(scenario: &Scenario, position: Position, learner: &Settings) -> Self {
        fn get<T: DeserializeOwned>(learner: &Settings, setting: &str) -> Option<T> {
            T::deserialize(learner.get(setting)?).ok()
        }
        Self {
            dataset: scenario.name.clone(),
            repeat: position.repeat + 1,
            fold: position.fold + 1,
            hidden: get(learner, "hidden"),
            decay: get(learner, "decay"),
            max_depth: get(learner, "max_depth"),
            min_leaf: get(learner, "min_leaf"),
            feature_share: get(learner, "feature_share"),
        }
    }
}
