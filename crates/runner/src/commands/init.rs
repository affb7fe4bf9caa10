//! `secateur init`: a commented config for a data file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use secateur_core::Task;
use secateur_ensemble::dataset::{Dataset, Roles, range};
use secateur_table::{Values, listed, quoted};

use super::columns;

/// Ten folds, repeated until about this many rows have been tested.
const TESTED_ROWS: usize = 1_000;

/// Print a commented config that compares pruning methods on a table
///
/// The comments show how each column was read. Save the output and pass it to `secateur run`.
#[derive(clap::Args)]
#[command(after_help = "Example:
  secateur init datasets/servo.csv --target rise_time > servo.toml
  secateur run servo.toml")]
pub struct Args {
    /// The table: CSV, TSV, xlsx, Parquet, Arrow, ARFF or npy
    data: PathBuf,
    #[command(flatten)]
    roles: columns::Args,
}

pub fn run(Args { data, roles }: Args) -> Result<()> {
    let roles = roles.into();
    let dataset = Dataset::read(&data, &roles)?;
    dataset.check_size()?;
    let config = [study(&dataset), source(&data, &roles, &dataset)?, reading(&dataset)].join("\n");
    Ok(io::stdout().write_all(config.as_bytes())?)
}

fn study(dataset: &Dataset) -> String {
    let folds = (dataset.layout().units() - usize::from(dataset.times.is_some())).min(10);
    let repeats = (TESTED_ROWS / dataset.rows()).clamp(1, 10);
    let (methods, metrics) = match dataset.target.task() {
        Task::Regression => (r#""ordered", "greedy", "lasso""#, r#""mae", "r2""#),
        Task::Classification => (r#""reduce-error", "greedy", "rre""#, r#""log-loss", "auc""#),
    };
    format!(
        r#"# Save this as study.toml and run it with `secateur run study.toml`.
seed = 1

# Each method is tested on every fold, after learning from the others.
[validation]
folds = {folds}
repeats = {repeats}

# Settings that are left out have defaults. Where there are several values,
# cross-validation inside each training part chooses among them.
[learner]
kind = "mlp"  # or "tree", "forest", "extra-trees", "boosting"
# hidden = [5, 10]
# decay = [0.01, 0.1, 1.0]

# The size of the ensemble before and after pruning.
[ensemble]
members = 100
keep = 20

[compare]
methods = ["single", "bagging", {methods}]
baselines = ["bagging"]
# metrics = [{metrics}]  # the first is selected by, ranked and tested
# diversity = true
"#
    )
}

fn source(data: &Path, roles: &Roles, dataset: &Dataset) -> Result<String> {
    let path = std::path::absolute(data)?;
    let path = path.to_str().context("a config cannot hold a path that is not UTF-8")?;
    let stem = data.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, "");
    let name = Some(stem.trim()).filter(|stem| !stem.is_empty()).unwrap_or("data");
    let text = |text: &str| toml::Value::from(text).to_string();
    let list = |names: &[String]| toml::Value::from(names.to_vec()).to_string();
    let group = match &roles.group {
        Some(group) => format!("group = {}", text(group)),
        None => "# group = \"column\"".to_owned(),
    };
    let time = match &roles.time {
        Some(time) => format!("time = {}", text(time)),
        None => "# time = \"column\"".to_owned(),
    };
    Ok(format!(
        "[[datasets]]
name = {}
path = {}  # may also be relative to this file
target = {}
task = \"{}\"
categorical = {}  # codes that are written as numbers
numeric = {}  # numbers that look like identifiers
drop = {}  # columns to leave out
{group}  # keeps rows with equal values in one fold
{time}  # tests on later rows than it trains on
{}",
        text(name),
        text(path),
        text(&dataset.target_name),
        dataset.target.task(),
        list(&roles.categorical),
        list(&roles.numeric),
        list(&roles.drop),
        toml::to_string(&roles.reading)?,
    ))
}

/// How the file was read, as comments. [`quoted`] keeps a user's text on its line.
fn reading(dataset: &Dataset) -> String {
    let mut columns =
        vec![(quoted(&dataset.target_name), format!("target; {}", dataset.describe_target()))];
    for column in dataset.inputs.columns() {
        let mut kind = match &column.values {
            Values::Text(labels) => format!("categorical; {}", listed(labels.levels())),
            Values::Numbers(numbers) => format!("numeric; {}", range(numbers)),
            Values::Times(kind, seconds) => {
                let end = |pick: fn(f64, f64) -> f64| {
                    kind.spell(seconds.iter().copied().fold(f64::NAN, pick))
                };
                format!("{}; from {} to {}", kind.plural(), end(f64::min), end(f64::max))
            }
            Values::Mixed { .. } => unreachable!("a data set has no such input"),
        };
        if let missing @ 1.. = column.values.missing() {
            kind += &format!("; {missing} missing");
        }
        columns.push((quoted(&column.name), kind));
    }
    let width = columns.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let lines = [format!("How the {} rows were read:", dataset.rows())]
        .into_iter()
        .chain(columns.iter().map(|(name, kind)| format!("  {name:width$}  {kind}")))
        .chain(dataset.notes().into_iter().map(|note| format!("Note: {note}.")));
    lines.map(|line| format!("# {line}\n")).collect()
}
