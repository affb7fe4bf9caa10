//! Reading and writing the files of an output folder.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use secateur_table::write_atomically;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || Ok::<T, anyhow::Error>(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value)? + "\n";
    Ok(write_atomically(path, text)?)
}

pub fn read_csv<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let read = || csv::Reader::from_path(path)?.deserialize().collect::<csv::Result<_>>();
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn write_csv<T: Default + Serialize>(path: &Path, rows: &[T]) -> Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // The writer takes its header from a row, and a file without rows needs one too.
    let blank = T::default();
    for row in rows.iter().chain(rows.is_empty().then_some(&blank)) {
        writer.serialize(row)?;
    }
    let text = String::from_utf8(writer.into_inner()?)?;
    let header = text.split_inclusive('\n').next().filter(|_| rows.is_empty());
    Ok(write_atomically(path, header.unwrap_or(&text))?)
}

/// Removes a file, and says whether there was one.
pub fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        removed => {
            removed.map(|()| true).with_context(|| format!("cannot remove {}", path.display()))
        }
    }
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
