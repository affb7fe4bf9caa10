//! The learners among which `fit` chooses.

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use secateur_core::Settings;
use secateur_ensemble::{Dataset, Pipeline};
use secateur_learner::{LEARNERS, LearnerKind};
use serde::Serialize;

/// Rows times iterations for one network. On large data more iterations buy little.
const ROW_ITERATIONS: usize = 30_000_000;
const FEWEST_ITERATIONS: usize = 300;

// The fields that are not skipped are named as the learners name their settings.
#[derive(clap::Args, Serialize)]
#[group(skip)]
pub struct Args {
    /// Bag members of one kind, as any of the next five options does too [default: a mixed pool of
    /// networks and boosted trees]
    #[arg(long, value_name = "KIND")]
    #[arg(value_parser = PossibleValuesParser::new(LEARNERS.iter().map(|kind| kind.name.as_str())))]
    #[serde(skip)]
    learner: Option<String>,
    /// The number of members to bag [default: 100]
    #[arg(long, value_name = "N")]
    #[serde(skip)]
    members: Option<usize>,
    /// Networks: the numbers of hidden units to try [default: a grid]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    hidden: Vec<usize>,
    /// Networks: the weight decays to try [default: a grid]
    #[arg(long, value_name = "X,...", value_delimiter = ',')]
    decay: Vec<f64>,
    /// Networks: the limit on the optimiser's iterations [default: by the number of rows]
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
    /// Trees: the fewest rows in a leaf, or several values to try [default: 1]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    min_leaf: Vec<usize>,
}

impl Args {
    /// The pool that the options ask for.
    pub fn pipeline(&self, dataset: &Dataset) -> Result<Pipeline> {
        let kind = self
            .learner
            .as_ref()
            .map_or(Ok(&LEARNERS[0]), |name| LearnerKind::find(&LEARNERS, name))?;
        let mut given: Settings = secateur_core::settings::fields(self);
        given.retain(|_, values| {
            !values.is_null() && values.as_array().is_none_or(|v| !v.is_empty())
        });
        if given.is_empty() && self.learner.is_none() && self.members.is_none() {
            return Ok(Pipeline::mixed(dataset));
        }
        for setting in given.keys() {
            let has_it = |kind: &&LearnerKind| kind.settings().contains_key(setting);
            let owner = LEARNERS.iter().find(has_it).map_or("", |kind| &kind.name);
            ensure!(has_it(&kind), "--{} needs `--learner {owner}`", setting.replace('_', "-"));
        }
        if let Some(usual) = kind.settings().get("max_iterations").and_then(|usual| usual.as_u64())
        {
            let affordable =
                (ROW_ITERATIONS / dataset.rows()).clamp(FEWEST_ITERATIONS, usual as usize);
            given.entry("max_iterations").or_insert(affordable.into());
        }
        let bagged = Pipeline::new(kind.candidates(&kind.grid(&given)?)?);
        Ok(Pipeline { members: self.members.unwrap_or(bagged.members), ..bagged })
    }
}
