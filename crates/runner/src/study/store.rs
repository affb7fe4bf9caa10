//! Reading and writing the files of an output folder.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use indexmap::IndexSet;
use secateur_core::settings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || Ok::<T, anyhow::Error>(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

pub fn read_csv<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let read = || csv::Reader::from_path(path)?.deserialize().collect::<csv::Result<_>>();
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// There is a column for each field of any row.
pub fn to_csv<T: Default + Serialize>(rows: &[T]) -> Result<String> {
    let (blank, rows) =
        (settings::fields(&T::default()), Vec::from_iter(rows.iter().map(settings::fields)));
    let columns: IndexSet<&String> =
        rows.iter().chain([&blank]).flat_map(|row| row.keys()).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&columns)?;
    for row in &rows {
        writer.write_record(columns.iter().map(|&column| match row.get(column) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        }))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A name in a CSV file, which a spreadsheet must not take for a formula.
pub mod text {
    use secateur_report::spreadsheet::{escape, unescape};
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(name: &str, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&escape(name))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
        Ok(unescape(&String::deserialize(deserializer)?).to_owned())
    }
}
