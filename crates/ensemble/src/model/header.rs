//! The JSON part of a model file.
//!
//! These types mirror others on purpose: they are the format, which must not move when those do.

use anyhow::{Result, ensure};
use secateur_core::Classes;
use secateur_learner::Pool;
use secateur_pruning::{Rule, Selection};
use secateur_table::{CalendarPart, Coding, Encoder, Input, TimeKind, quoted};
use serde::{Deserialize, Serialize};

use super::Model;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    target: String,
    classes: Option<Vec<String>>,
    inputs: Vec<StoredInput>,
    #[serde(default)]
    raw: bool,
    #[serde(default)]
    missing: Option<Vec<String>>,
    #[serde(default)]
    pub unitless_times: bool,
    rule: StoredRule,
    weights: Vec<f64>,
    intercept: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
enum StoredInput {
    Number {
        name: String,
        fill: f64,
        range: Option<[f64; 2]>,
    },
    Date {
        name: String,
        fill: f64,
        range: Option<[f64; 2]>,
        #[serde(default)]
        parts: Vec<CalendarPart>,
    },
    Duration {
        name: String,
        fill: f64,
        range: Option<[f64; 2]>,
    },
    Levels {
        name: String,
        levels: Vec<String>,
        fill: usize,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredRule {
    Sum,
    WeightedMedian,
    SoftVote,
    HardVote,
}

impl Header {
    pub fn of(model: &Model) -> Self {
        let store = |Input { name, coding, range }| match coding {
            Coding::Number { fill } => StoredInput::Number { name, fill, range },
            Coding::Time { kind: TimeKind::Date, fill, parts } => {
                StoredInput::Date { name, fill, range, parts }
            }
            Coding::Time { kind: TimeKind::Duration, fill, .. } => {
                StoredInput::Duration { name, fill, range }
            }
            Coding::Levels { levels, fill } => StoredInput::Levels { name, levels, fill },
        };
        Self {
            target: model.target.clone(),
            classes: model.classes().map(|classes| classes.names().into()),
            inputs: model.encoder.inputs.iter().cloned().map(store).collect(),
            raw: model.encoder.raw,
            missing: model.encoder.missing.clone(),
            unitless_times: model.encoder.unitless_times,
            rule: match model.selection.rule {
                Rule::Sum => StoredRule::Sum,
                Rule::WeightedMedian => StoredRule::WeightedMedian,
                Rule::SoftVote => StoredRule::SoftVote,
                Rule::HardVote => StoredRule::HardVote,
            },
            weights: model.selection.weights.clone(),
            intercept: model.selection.intercept,
        }
    }

    pub fn into_model(self, pool: &Pool) -> Result<Model> {
        let inputs = self.inputs.into_iter().map(StoredInput::check).collect::<Result<_>>()?;
        let selection = Selection {
            members: (0..pool.len()).collect(),
            weights: self.weights,
            intercept: self.intercept,
            rule: match self.rule {
                StoredRule::Sum => Rule::Sum,
                StoredRule::WeightedMedian => Rule::WeightedMedian,
                StoredRule::SoftVote => Rule::SoftVote,
                StoredRule::HardVote => Rule::HardVote,
            },
        };
        Model::new(
            self.target,
            self.classes.map(Classes::named),
            Encoder {
                inputs,
                raw: self.raw,
                missing: self.missing,
                unitless_times: self.unitless_times,
            },
            pool,
            &selection,
        )
    }
}

impl StoredInput {
    fn check(self) -> Result<Input> {
        let (name, coding, range) = match self {
            Self::Number { name, fill, range } => (name, Coding::Number { fill }, range),
            Self::Date { name, fill, range, parts } => {
                (name, Coding::Time { kind: TimeKind::Date, parts, fill }, range)
            }
            Self::Duration { name, fill, range } => {
                (name, Coding::Time { kind: TimeKind::Duration, parts: Vec::new(), fill }, range)
            }
            Self::Levels { name, levels, fill } => {
                ensure!(fill < levels.len().max(1), "{} has no level {fill}", quoted(&name));
                (name, Coding::Levels { levels, fill }, None)
            }
        };
        Ok(Input { name, coding, range })
    }
}
