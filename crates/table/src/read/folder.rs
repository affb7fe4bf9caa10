//! A folder of Parquet parts, as Spark, pandas, polars and DuckDB write it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use percent_encoding::percent_decode_str;

use super::cells::Cells;
use super::columnar::Columnar;
use super::mode::Declared;
use super::{Source, contain, parquet};
use crate::number::Notation;
use crate::{Error, Options, Table, quoted};

/// Folders of partitions are never this deep, but a loop of links is.
const DEEPEST: usize = 16;

/// Where a part keeps a column.
#[derive(Clone)]
enum Location {
    Field(usize),
    /// In the name of a folder such as `city=Lyon`.
    Partition(String),
}

pub(super) fn read(folder: &Path, options: &Options) -> Result<Table, Error> {
    let source = Source::in_memory(folder, Vec::new());
    if ["_delta_log", "metadata/version-hint.text"].iter().any(|log| folder.join(log).exists()) {
        return Err(source.error(
            "a Delta or Iceberg table keeps old versions of its rows; save it as plain Parquet",
        ));
    }
    let paths = parts(folder).map_err(|error| source.unreadable(error))?;
    if paths.is_empty() {
        return Err(source.error("this is a folder, and it holds no Parquet files; name a file"));
    }
    let sources: Vec<_> =
        paths.iter().map(|path| Source::open(path, &options.reading)).collect::<Result<_, _>>()?;
    let parts: Vec<_> = (sources.iter())
        .map(|part| contain::panics(part, || parquet::open(part, options)))
        .collect::<Result<_, _>>()?;

    let mut fields = Vec::new();
    let mut locations = Vec::new();
    for (path, part) in paths.iter().zip(&parts) {
        let own = columns(part, path.strip_prefix(folder).unwrap_or(path));
        if fields.is_empty() {
            fields = own.iter().map(|(name, holds, _)| (name.clone(), *holds)).collect();
        }
        let differs = |name: &str| {
            let (name, first) = (quoted(name), paths[0].display());
            Error::new(path, format!("this part and {first} do not have the column {name} alike"))
        };
        let mut own: HashMap<_, _> =
            own.into_iter().map(|(name, holds, at)| (name, (holds, at))).collect();
        let mut found = Vec::new();
        for (name, holds) in &mut fields {
            let (here, location) = own.remove(name).ok_or_else(|| differs(name))?;
            *holds = common(*holds, here).ok_or_else(|| differs(name))?;
            found.push(location);
        }
        if let Some(extra) = own.keys().min() {
            return Err(differs(extra));
        }
        locations.push(found);
    }

    let copy = |column: usize, mut start: usize, cells: &mut Cells| {
        for (part, locations) in parts.iter().zip(&locations) {
            match &locations[column] {
                Location::Field(field) => (part.copy)(*field, start, cells)?,
                Location::Partition(value) => {
                    (start..start + part.rows)
                        .for_each(|row| cells.set(row, value, Notation::PLAIN, false));
                }
            }
            start += part.rows;
        }
        Ok(())
    };
    let rows = parts.iter().map(|part| part.rows).fold(0, usize::saturating_add);
    Columnar { fields, index: parts[0].index.clone(), rows, is_file: true, copy: Box::new(copy) }
        .read(&source, options)
}

/// The Parquet files that make the table of a folder, in the order of their rows.
pub fn parts(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    list(folder, DEEPEST, &mut paths).map(|()| paths)
}

/// Adds the parts, with `part-2` before `part-10`. Writers mark their other files with `_` or `.`.
fn list(folder: &Path, depth: usize, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    let mut names: Vec<_> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
    names.sort_by_cached_key(|name| {
        let runs =
            name.as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let key = |run: &[u8]| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec());
        runs.map(key).collect::<Vec<_>>()
    });
    for name in names {
        let (path, name) = (folder.join(&name), name.to_string_lossy());
        if name.starts_with(['_', '.']) && !name.contains('=') {
            continue;
        } else if path.is_dir() {
            list(
                &path,
                depth.checked_sub(1).ok_or(io::Error::other("its folders go too deep"))?,
                paths,
            )?;
        } else if super::is_parquet(&path) {
            paths.push(path);
        }
    }
    Ok(())
}

/// The fields of a part, and then the keys in its path that it does not hold itself.
fn columns(part: &Columnar, path: &Path) -> Vec<(String, Option<Declared>, Location)> {
    let fields = part.fields.iter().enumerate();
    let mut columns: Vec<_> =
        fields.map(|(at, (name, holds))| (name.clone(), *holds, Location::Field(at))).collect();
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let folders =
        path.parent().into_iter().flatten().filter_map(|name| name.to_str()?.split_once('='));
    for (key, value) in folders {
        let is_null = matches!(value, "__HIVE_DEFAULT_PARTITION__" | "NULL");
        let (key, value) = (decoded(key), decoded(if is_null { "" } else { value }));
        if !columns.iter().any(|column| column.0 == key) {
            columns.push((key, Some(Declared::Nothing), Location::Partition(value)));
        }
    }
    columns
}

/// What a column holds in two parts together, if they agree.
fn common(a: Option<Declared>, b: Option<Declared>) -> Option<Option<Declared>> {
    use Declared::{Levels, Nothing, Strings};
    match (a, b) {
        (Some(Nothing), either) | (either, Some(Nothing)) => Some(either),
        (Some(Strings), Some(Levels)) | (Some(Levels), Some(Strings)) => Some(Some(Levels)),
        _ => (a == b).then_some(a),
    }
}
