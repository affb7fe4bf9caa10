//! Sizes as a config gives them: a count or a share, alone or in a list.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

/// How many members to keep.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Amount {
    /// This many.
    Count(usize),
    /// This share of the pool, to the nearest member and at least one.
    Share(f64),
}

impl Amount {
    /// The number for a pool of this size.
    pub fn of(self, members: usize) -> usize {
        match self {
            Self::Count(count) => count,
            Self::Share(share) => ((share * members as f64).round() as usize).max(1),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Count(count) => count.fmt(f),
            Self::Share(share) => share.fmt(f),
        }
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        match (usize::deserialize(&value), value.as_f64()) {
            (Ok(count), _) => Ok(Self::Count(count)),
            (_, Some(share)) if share > 0.0 && share < 1.0 => Ok(Self::Share(share)),
            _ => Err(de::Error::custom(format!(
                "expected a whole number of members, or a share between 0 and 1, and found {value}"
            ))),
        }
    }
}

/// One value, or a list of distinct values to try in turn.
#[derive(Clone)]
pub struct Tried<T>(pub Vec<T>);

impl<'de, T: de::DeserializeOwned + PartialEq> Deserialize<'de> for Tried<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const MOST: usize = 100;
        let values = match Value::deserialize(deserializer)? {
            Value::Array(values) => values,
            value => vec![value],
        };
        if !(1..=MOST).contains(&values.len()) {
            return Err(de::Error::custom(format!("give from 1 to {MOST} values")));
        }
        let mut distinct = Vec::new();
        for value in &values {
            match T::deserialize(value).map_err(de::Error::custom)? {
                read if distinct.contains(&read) => {
                    return Err(de::Error::custom(format!("{value} is listed twice")));
                }
                read => distinct.push(read),
            }
        }
        Ok(Self(distinct))
    }
}
