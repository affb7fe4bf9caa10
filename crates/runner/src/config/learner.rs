//! A `[learner]` table, whose keys are those of its kind, or several for a mixed pool.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use anyhow::{Error, Result, bail};
use secateur_core::Settings;
use secateur_core::hint::Unknown;
use secateur_learner::{Grid, LEARNERS, LearnerKind};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use toml::Spanned;

use crate::Catalogue;

const KIND: &str = "kind";

/// At least one.
#[derive(Clone)]
pub struct LearnerTables(Vec<LearnerTable>);

impl Default for LearnerTables {
    fn default() -> Self {
        Self(vec![LearnerTable::default()])
    }
}

impl LearnerTables {
    /// Merges two single tables. A list, like any other, is inherited or replaced whole.
    pub fn over(self, base: Self) -> Self {
        match (&self.0[..], &base.0[..]) {
            ([own], _) if own.0.is_empty() => base,
            ([own], [base]) => Self(vec![own.clone().over(base.clone())]),
            _ => self,
        }
    }

    pub fn check(&self, catalogue: &Catalogue) -> Result<(), (Range<usize>, Error)> {
        self.0.iter().try_for_each(|table| table.check(catalogue))
    }

    pub fn grids(&self, catalogue: &Catalogue) -> Result<Vec<Grid>> {
        self.0.iter().map(|table| table.grid(catalogue)).collect()
    }
}

// An untagged enum would lose the places of the keys.
impl<'de> Deserialize<'de> for LearnerTables {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMore;
        impl<'de> Visitor<'de> for OneOrMore {
            type Value = Vec<LearnerTable>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a table of settings, or a list of them")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                Ok(vec![LearnerTable(BTreeMap::deserialize(MapAccessDeserializer::new(map))?)])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, tables: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(tables))
            }
        }
        match deserializer.deserialize_any(OneOrMore)? {
            tables if tables.is_empty() => Err(de::Error::custom("the list of learners is empty")),
            tables => Ok(Self(tables)),
        }
    }
}

#[derive(Clone, Default, Deserialize)]
struct LearnerTable(BTreeMap<Spanned<String>, Value>);

impl LearnerTable {
    /// Fills unset keys from `base`, unless that is about another kind of learner.
    fn over(self, mut base: Self) -> Self {
        if self.0.contains_key(KIND) && self.kind() != base.kind() {
            return self;
        }
        base.0.extend(self.0);
        base
    }

    /// Refuses a key or a value that no kind takes, and says where it is. The kind may be inherited.
    fn check(&self, catalogue: &Catalogue) -> Result<(), (Range<usize>, Error)> {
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
    fn grid(&self, catalogue: &Catalogue) -> Result<Grid> {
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
