//! A `[learner]` table, whose keys are those of its kind.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Error, Result, bail};
use secateur_core::Settings;
use secateur_core::hint::Unknown;
use secateur_learner::{Grid, LEARNERS, LearnerKind};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use crate::Catalogue;

const KIND: &str = "kind";

#[derive(Clone, Default, Deserialize)]
pub struct LearnerTable(BTreeMap<Spanned<String>, Value>);

impl LearnerTable {
    /// Fills unset keys from `base`, unless that is about another kind of learner.
    pub fn over(self, mut base: Self) -> Self {
        if self.0.contains_key(KIND) && self.kind() != base.kind() {
            return self;
        }
        base.0.extend(self.0);
        base
    }

    /// Refuses a key or a value that no kind takes, and says where it is. The kind may be inherited.
    pub fn check(&self, catalogue: &Catalogue) -> Result<(), (Range<usize>, Error)> {
        let kinds = &catalogue.learners;
        let check = |key: &str, value: &Value| -> Result<()> {
            if key == KIND {
                return Ok(LearnerKind::find(kinds, &self.kind()).map(drop)?);
            }
            let alone = Settings::from_iter([(key.into(), value.clone())]);
            let owners = kinds.iter().filter(|kind| kind.settings().contains_key(key));
            match owners.map(|kind| kind.grid(&alone)).reduce(|first, next| first.or(next)) {
                Some(grid) => Ok(grid.map(drop)?),
                None => {
                    let keys = kinds.iter().flat_map(|kind| kind.settings().keys());
                    bail!(Unknown::new("key", key, keys.map(String::as_str).chain([KIND])))
                }
            }
        };
        let mut entries = self.0.iter();
        entries.try_for_each(|(key, value)| {
            check(key.get_ref(), value).map_err(|why| (key.span(), why))
        })
    }

    /// The grid, with every default filled in.
    pub fn grid(&self, catalogue: &Catalogue) -> Result<Grid> {
        let kind = LearnerKind::find(&catalogue.learners, &self.kind())?;
        let entries = self.0.iter().map(|(key, value)| (key.get_ref().clone(), value.clone()));
        let given: Settings = entries.filter(|(key, _)| key != KIND).collect();
        if let Some(key) = given.keys().find(|&key| !kind.settings().contains_key(key)) {
            bail!("`{key}` does not apply to kind = \"{}\": remove it", kind.name);
        }
        Ok(kind.grid(&given)?)
    }

    fn kind(&self) -> String {
        match self.0.get(KIND) {
            Some(Value::String(name)) => name.clone(),
            Some(other) => other.to_string(),
            None => LEARNERS[0].name.clone(),
        }
    }
}
