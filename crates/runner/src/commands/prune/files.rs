//! The options that say where the predictions are.

use std::path::PathBuf;

use secateur_core::Task;
use secateur_ensemble::predictions::PredictionFiles;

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
    /// Another file that holds the target for the same rows; if it has several columns, --target
    /// names one
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// The task [default: told from the table]
    #[arg(long, value_parser = task_parser())]
    task: Option<Task>,
    /// Columns that are not members
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    drop: Vec<String>,
    #[command(flatten)]
    reading: reading::Args,
}

impl From<Args> for PredictionFiles {
    fn from(Args { predictions, target, truth, task, drop, reading }: Args) -> Self {
        Self { predictions, target, truth, task, drop, reading: reading.into() }
    }
}
