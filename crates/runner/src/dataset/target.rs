//! The target column, and the task that it sets.

use std::collections::HashMap;
use std::fmt;

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use secateur_pruning::Task;
use secateur_table::{Labels, Table, listed, quoted};

/// Whole numbers with up to this many values are taken for classes.
const LIKELY_CLASSES: usize = 10;
/// Whole numbers with up to this many values could be classes, which the user is told.
const POSSIBLE_CLASSES: usize = 30;
/// The most classes that a model is trained for.
const MAX_CLASSES: usize = 1_000;

/// Parses a `--task` option.
pub fn task_parser() -> impl TypedValueParser<Value = Task> {
    PossibleValuesParser::new(["regression", "classification"])
        .try_map(|name| serde_json::from_value(name.into()))
}

/// The target of each row.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// Finite numbers.
    Values(Vec<f64>),
    /// Classes.
    Classes {
        /// Each row's index in `names`.
        labels: Vec<usize>,
        /// The classes as the file spells them, sorted.
        names: Vec<String>,
    },
}

impl Outcome {
    /// The task that this target sets.
    pub fn task(&self) -> Task {
        match self {
            Self::Values(_) => Task::Regression,
            Self::Classes { .. } => Task::Classification,
        }
    }

    /// The label of each class, or `None` for regression.
    pub fn class_names(&self) -> Option<&[String]> {
        match self {
            Self::Values(_) => None,
            Self::Classes { names, .. } => Some(names),
        }
    }

    /// The target as the learners take it.
    pub fn as_target(&self) -> secateur_learner::Target<'_> {
        match self {
            Self::Values(values) => secateur_learner::Target::Values(values),
            Self::Classes { labels, names } => {
                secateur_learner::Target::Classes { labels, count: names.len() }
            }
        }
    }

    /// The target of the given rows, with every class still known.
    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Values(values) => Self::Values(rows.iter().map(|&row| values[row]).collect()),
            Self::Classes { labels, names } => Self::Classes {
                labels: rows.iter().map(|&row| labels[row]).collect(),
                names: names.clone(),
            },
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Values(values) => write!(f, "regression, {}", super::range(values)),
            Self::Classes { names, .. } => write!(f, "classification into {}", listed(names)),
        }
    }
}

/// The target of `rows`, none of them missing, and why its task was assumed if that is in doubt.
pub(super) fn read(
    table: &Table,
    column: usize,
    rows: &[usize],
    task: Option<Task>,
) -> Result<(Outcome, Option<String>)> {
    let is_numeric = match task {
        Some(task) => task == Task::Regression,
        None => table.is_mostly_numbers(column),
    };
    if !is_numeric {
        return Ok((classes(table, column, rows)?, None));
    }
    let numbers = table.numbers(column)?;
    let values: Vec<_> = rows.iter().map(|&row| numbers[row]).collect();
    if task.is_some() || values.iter().any(|value| value.fract() != 0.0) {
        return Ok((Outcome::Values(values), None));
    }
    let distinct = Labels::from_numbers(&values).levels().len();
    let repeats = 2 * distinct <= rows.len();
    let (outcome, other) = if (2..=LIKELY_CLASSES).contains(&distinct) && repeats {
        (classes(table, column, rows)?, Task::Regression)
    } else {
        (Outcome::Values(values), Task::Classification)
    };
    let assumed = (distinct <= POSSIBLE_CLASSES && repeats).then(|| {
        format!(
            "assumed {}, since {} holds {distinct} distinct whole numbers; to change that, pass \
             `--task {other}`, or set `task = \"{other}\"` in a config",
            outcome.task(),
            quoted(&table.columns()[column].name)
        )
    });
    Ok((outcome, assumed))
}

fn classes(table: &Table, column: usize, rows: &[usize]) -> Result<Outcome> {
    let cells = table.labels(column)?.select(rows);
    // pandas writes the class `1` as `1.0` in a column that has gaps.
    let levels = cells.levels();
    let whole: HashMap<_, _> = levels
        .iter()
        .map(String::as_str)
        .zip(0..)
        .filter(|(l, _)| l.parse::<i64>().is_ok())
        .collect();
    let same_as = |code: usize| whole.get(levels[code].strip_suffix(".0")?).copied();
    let kept: Vec<_> = (0..levels.len()).filter(|&code| same_as(code).is_none()).collect();
    let class = |code| kept.partition_point(|&other| other < same_as(code).unwrap_or(code));
    let labels = cells.codes().flatten().map(class).collect();
    let names: Vec<_> = kept.iter().map(|&code| levels[code].clone()).collect();
    let count = names.len();
    let problem = if count < 2 {
        "every row has the same class, so there is nothing to learn".to_owned()
    } else if count > MAX_CLASSES {
        format!("{count} classes are past the limit of {MAX_CLASSES}; is this the right target?")
    } else if count == rows.len() {
        "every row has a class of its own; is this the right target?".to_owned()
    } else {
        return Ok(Outcome::Classes { labels, names });
    };
    bail!(table.column_error(column, problem))
}
