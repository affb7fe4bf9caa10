//! The options that give a table's columns their roles.

use clap::builder::TypedValueParser;
use secateur_core::Task;
use secateur_ensemble::Roles;

use super::reading;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The column to predict
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// The task [default: told from the target]
    #[arg(long, value_parser = task_parser())]
    task: Option<Task>,
    /// Inputs to read as levels, even if they are digits or look like identifiers
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    categorical: Vec<String>,
    /// Inputs to read as numbers, even if they look like identifiers
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    numeric: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    drop: Vec<String>,
    /// A column whose equal rows stay together in every split; an input only if also named as one
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// A column of dates or numbers: test rows are then later than training rows
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    #[command(flatten)]
    reading: reading::Args,
}

impl From<Args> for Roles {
    fn from(Args { target, task, categorical, numeric, drop, group, time, reading }: Args) -> Self {
        Self { target, task, categorical, numeric, drop, group, time, reading: reading.into() }
    }
}

/// Parses a `--task` option.
pub fn task_parser() -> impl TypedValueParser<Value = Task> {
    reading::one_of(&["regression", "classification"])
}
