//! The options that say where the predictions are, and what their columns hold.

use std::path::PathBuf;

use secateur_core::Task;
use secateur_ensemble::predictions::{PredictionFiles, PredictionRoles, Spelling};

use crate::commands::columns::task_parser;
use crate::commands::reading;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The members' predictions: CSV, TSV, xlsx, Parquet, Arrow, ARFF or npy
    predictions: PathBuf,
    /// The column of true values; an npy file's columns are 0, 1, ...
    #[arg(long, value_name = "COLUMN", required_unless_present = "truth")]
    target: Option<String>,
    /// Another file that holds the target; if it has several columns, --target names one
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// The task [default: told from the table]
    #[arg(long, value_parser = task_parser())]
    task: Option<Task>,
    /// All the classes, in the order in which the members number them; a member's only column of
    /// probabilities is for the last [default: the target's, sorted, if the data bear that out]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', allow_hyphen_values = true)]
    classes: Option<Vec<String>>,
    /// The column that names the rows and matches them with those of --truth; "" for row names
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// A column whose equal rows stay together in every fold [default: rows that repeat]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Columns that are not members
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    drop: Vec<String>,
    /// Columns that are members, though they look like ids or fold numbers
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    member: Vec<String>,
    #[command(flatten)]
    reading: reading::Args,
}

impl From<Args> for PredictionFiles {
    fn from(args: Args) -> Self {
        let Args { predictions, target, truth, task, classes, id, group, drop, member, reading } =
            args;
        let classes = classes.map(|names| names.iter().map(|name| name.trim().into()).collect());
        let spelling = Spelling::Program;
        let roles = PredictionRoles { target, task, classes, id, group, drop, member, spelling };
        Self { predictions, truth, reading: reading.into(), roles }
    }
}
