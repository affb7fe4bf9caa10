//! The finished measurements in the cache, and the records that each kind of study makes of them.

use anyhow::{Context, Result};
use rayon::prelude::*;
use secateur_core::Settings;
use secateur_report::spreadsheet::escape;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::cache::{Cache, Shelf};
use super::plan::{Entrant, Plan, Position, Unit};
use super::{
    Choice, CurvePoint, MeanDiversity, MemberPair, MethodTime, Overlap, Scenario, Score, Search,
    Terms,
};

/// The measurements of a finished study.
pub struct Stock<'a> {
    pub plan: &'a Plan<'a>,
    pub cache: &'a Cache,
}

impl Stock<'_> {
    pub fn read(&self, scenario: &Scenario, unit: &Unit, entrant: &Entrant) -> Result<Vec<u8>> {
        let entry = self.cache.get(Shelf::Scores, &self.plan.score_key(scenario, unit, entrant));
        entry.with_context(|| {
            format!(
                "the cache has lost results of `{}` on `{}`: run the study again",
                entrant.label, scenario.name
            )
        })
    }

    pub fn read_all<T: DeserializeOwned + Send>(
        &self,
        scenario: &Scenario,
        units: &[Unit],
        entrant: &Entrant,
    ) -> Result<Vec<T>> {
        let read = |unit| Ok(serde_json::from_slice(&self.read(scenario, unit, entrant)?)?);
        units.par_iter().map(read).collect()
    }
}

#[derive(Default)]
pub struct Results {
    pub scores: Vec<Score>,
    pub choices: Vec<Choice>,
    pub searches: Vec<Search>,
    pub curves: Vec<CurvePoint>,
    pub diversities: Vec<MeanDiversity>,
    pub pairs: Vec<MemberPair>,
    pub overlaps: Vec<Overlap>,
    pub terms: Vec<Terms>,
    pub times: Vec<MethodTime>,
}

impl Choice {
    /// The settings that had columns in format 1. They keep their places, set or not.
    const FIRST: [&str; 5] = ["hidden", "decay", "max_depth", "min_leaf", "feature_share"];

    /// A row for each learner of a pool.
    pub(super) fn all(
        plan: &Plan,
        scenario: &Scenario,
        position: Position,
        learners: &[Settings],
    ) -> Vec<Self> {
        let cell = |(setting, value): (&String, &Value)| {
            let is_taken = ["dataset", "repeat", "fold", "learner"].contains(&setting.as_str());
            let column =
                if is_taken { format!("learner_{setting}") } else { escape(setting).into() };
            (column, value.as_str().map_or(value.clone(), |text| escape(text).into()))
        };
        let grids = plan.manifest.variant(scenario).learners();
        let choices = grids.zip(learners).map(|(grid, settings)| {
            let first = Self::FIRST.map(|setting| (setting.to_owned(), Value::Null));
            let set = settings.iter().filter(|(_, value)| !value.is_null());
            Self {
                dataset: scenario.name.clone(),
                repeat: position.repeat + 1,
                fold: position.fold + 1,
                settings: first.into_iter().chain(set.map(cell)).collect(),
                learner: grid.kind.clone(),
            }
        });
        choices.collect()
    }
}
