//! Learners by name, and grids of their settings.

use std::sync::{Arc, LazyLock};

use secateur_core::hint::Unknown;
use secateur_core::settings::{self, SettingError, Settings};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    BoostingParams, Error, ExtraTreesParams, ForestParams, Learner, NetworkParams, RobustParams,
    TreeParams,
};

/// The most combinations of settings in a grid.
const MAX_CANDIDATES: usize = 10_000;

/// Every built-in kind of learner. The first is the default.
pub static LEARNERS: LazyLock<Vec<LearnerKind>> = LazyLock::new(|| {
    vec![
        NetworkParams::kind(),
        RobustParams::kind(),
        TreeParams::kind(),
        ForestParams::kind(),
        ExtraTreesParams::kind(),
        BoostingParams::kind(),
    ]
});

/// One line of a list of learners.
#[derive(Clone, Debug)]
pub struct LearnerKind {
    /// The name in configs and on the command line.
    pub name: String,
    /// What one member is called.
    pub noun: String,
    /// Studies cache its work under this too, so change it with what the learner learns.
    pub version: String,
    usual: Settings,
    tried: Settings,
    read: Arc<dyn Reader>,
}

/// From the usual settings and the given ones, to a candidate.
trait Reader: Fn(&Settings, &Settings) -> Result<Candidate, SettingError> + Send + Sync {}

impl<F: Fn(&Settings, &Settings) -> Result<Candidate, SettingError> + Send + Sync> Reader for F {}

impl std::fmt::Debug for dyn Reader {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Reader")
    }
}

/// A kind of learner, with one value or a list of values to try for each setting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The kind's name.
    pub kind: String,
    /// A setting that is null, or an empty list, is unset.
    #[serde(flatten)]
    pub settings: Settings,
}

/// One combination of a grid's values.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// Every setting and its value.
    pub settings: Settings,
    /// The learner that has them.
    pub learner: Arc<dyn Learner>,
}

impl Candidate {
    /// A learner, with its fields as the settings.
    pub fn of(learner: impl Learner + Serialize) -> Self {
        Self { settings: settings::fields(&learner), learner: Arc::new(learner) }
    }
}

impl LearnerKind {
    /// Names a learner. Its fields are its settings, and `usual` has their defaults.
    pub fn new<L: Learner + Serialize + DeserializeOwned>(
        name: &str,
        noun: &str,
        usual: L,
    ) -> Self {
        Self {
            name: name.into(),
            noun: noun.into(),
            version: String::new(),
            usual: settings::fields(&usual),
            tried: Settings::new(),
            read: Arc::new(|usual: &Settings, given: &Settings| {
                settings::read::<L>(usual, given).map(Candidate::of)
            }),
        }
    }

    /// Names a learner whose settings are known only at run time, and which checks them itself.
    pub fn outside(
        name: &str,
        version: &str,
        usual: Settings,
        learner: impl Fn(&Settings) -> Arc<dyn Learner> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            noun: "member".into(),
            version: version.into(),
            usual,
            tried: Settings::new(),
            read: Arc::new(move |usual: &Settings, given: &Settings| {
                let settings = settings::read(usual, given)?;
                Ok(Candidate { learner: learner(&settings), settings })
            }),
        }
    }

    /// Makes tuning try these values of a setting, unless the user gives others.
    #[must_use]
    pub fn trying(mut self, setting: &str, values: impl Into<Value>) -> Self {
        self.tried.insert(setting.into(), values.into());
        self
    }

    /// The kind of this name among `kinds`.
    pub fn find<'a>(kinds: &'a [Self], name: &str) -> Result<&'a Self, Unknown> {
        let unknown = || Unknown::new("learner", name, kinds.iter().map(|kind| &kind.name));
        kinds.iter().find(|kind| kind.name == name).ok_or_else(unknown)
    }

    /// Every setting and its default.
    pub fn settings(&self) -> &Settings {
        &self.usual
    }

    /// The grid of the given settings, each a value or a list, and of the usual ones for the rest.
    pub fn grid(&self, given: &Settings) -> Result<Grid, Error> {
        let mut settings = self.usual.clone();
        settings.extend(self.tried.clone());
        for (setting, values) in given {
            let values = match values {
                Value::Array(values) if !(1..=MAX_CANDIDATES).contains(&values.len()) => {
                    let reason = format!("give from 1 to {MAX_CANDIDATES} values to try");
                    return Err(SettingError::value(setting, reason).into());
                }
                Value::Array(values) => &values[..],
                value => std::slice::from_ref(value),
            };
            let mut distinct = Vec::new();
            for value in values {
                let alone = Settings::from_iter([(setting.clone(), value.clone())]);
                // As the learner spells it, so that `1` and `1.0` are one decay.
                let value = self.candidate(&alone)?.settings[setting].take();
                if !distinct.contains(&value) {
                    distinct.push(value);
                }
            }
            settings[setting] =
                if distinct.len() == 1 { distinct.remove(0) } else { distinct.into() };
        }
        Ok(Grid { kind: self.name.clone(), settings })
    }

    /// Every combination of a grid's values. The last setting changes fastest.
    pub fn candidates(&self, grid: &Grid) -> Result<Vec<Candidate>, Error> {
        let count = grid.combinations();
        crate::error::require(
            count <= MAX_CANDIDATES,
            "the number of combinations of settings",
            count as f64,
            "at most 10000",
        )?;
        let mut combinations = vec![Settings::new()];
        for (setting, values) in grid.lists() {
            let extended = |settings: &Settings| {
                let with = |value: &Value| {
                    settings.clone().into_iter().chain([(setting.into(), value.clone())]).collect()
                };
                values.iter().map(with).collect::<Vec<Settings>>()
            };
            combinations = combinations.iter().flat_map(extended).collect();
        }
        combinations.iter().map(|settings| self.candidate(settings)).collect()
    }

    /// The learner with `given` in place of its defaults.
    pub fn candidate(&self, given: &Settings) -> Result<Candidate, Error> {
        let candidate = (self.read)(&self.usual, given)?;
        candidate.learner.check().map(|()| candidate)
    }
}

impl Grid {
    /// Each setting that is set, with its values.
    pub fn lists(&self) -> impl Iterator<Item = (&str, &[Value])> {
        let lists = self.settings.iter().map(|(setting, values)| match values {
            Value::Null => (setting.as_str(), &[][..]),
            Value::Array(values) => (setting.as_str(), &values[..]),
            value => (setting.as_str(), std::slice::from_ref(value)),
        });
        lists.filter(|(_, values)| !values.is_empty())
    }

    /// The number of candidates.
    pub fn combinations(&self) -> usize {
        self.lists().fold(1, |count, (_, values)| count.saturating_mul(values.len()))
    }
}
