//! `secateur fit`: from a table to a pruned model, with an estimate of its error.

mod learners;
mod summary;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use secateur_core::{Seed, Watch};
use secateur_ensemble::{ByteSize, Dataset, TestPlan};
use secateur_table::Encoder;

use super::{columns, destination, method};
use crate::progress::{Progress, note, warn};

/// Train and prune an ensemble on a table, and save it
///
/// Says how the columns were read and what was chosen, and estimates the error of the pruned and
/// of the full ensemble on rows that tuning, training and selection did not see.
#[derive(clap::Args)]
#[command(after_help = "Example:
  secateur fit datasets/servo.csv --target rise_time -o servo.model
  secateur fit datasets/glass.csv --target Type --learner tree --keep 30 -o glass.model")]
pub struct Args {
    /// The table: CSV, TSV, xlsx, Parquet, Arrow, ARFF or npy
    data: PathBuf,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    roles: columns::Args,
    #[command(flatten)]
    learners: learners::Args,
    #[command(flatten)]
    method: method::Args,
    /// Estimate the error by K-fold cross-validation; 0 skips the estimate [default: the
    /// cheapest test that is sound]
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// The most that the model file may take, such as 100kB
    #[arg(long, value_name = "BYTES")]
    max_size: Option<ByteSize>,
    /// The root of every random choice
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    destination::check(&args.output, &[&args.data])?;
    args.method.check()?;
    let mut dataset = Dataset::read(&args.data, &args.roles.into())?;
    let notes = dataset.notes().into_iter().chain(dataset.group_copies());
    notes.for_each(|text| note(format_args!("note: {text}")));
    dataset.warnings().iter().for_each(warn);
    let (task, seed) = (dataset.target.task(), Seed::new(args.seed));
    let mut pipeline = args.learners.pipeline(&dataset)?;
    pipeline.metric = args.method.metric().or(pipeline.metric);
    pipeline.max_size = args.max_size;
    let usual = pipeline.usual_method(pipeline.metric_for(task));
    (pipeline.method, pipeline.keep) =
        (Some(args.method.method_or(usual, task)?), args.method.keep());
    let plan = TestPlan::new(&dataset, &pipeline, args.folds, seed)?;
    pipeline.check(task)?;

    // The user can see at once, and not minutes later, that a column was misread.
    let mut out = io::stdout();
    let width =
        Encoder::new(&dataset.inputs, &plan.model.train, pipeline.takes_raw_inputs())?.width();
    let printed = write!(out, "{}", summary::data(&dataset, width));
    let progress = Progress::new("fit", plan.runs().map(|rows| pipeline.fits(rows) as u64).sum());
    let (fit, assessment) = pipeline
        .fit_and_assess(&dataset, &plan, seed, Watch::following(&|fits| progress.advance(fits)))
        .with_context(|| format!("cannot fit a model to {}", args.data.display()))?;
    drop(progress);
    let bytes = fit.model(&dataset)?.save(&args.output)?;
    let pruned = &fit.trained.pruned;
    if pruned.outcome.search_finished == Some(false) {
        warn(format_args!(
            "`{}` reached its work limit; its best selection so far is kept",
            pruned.method
        ));
    }

    // Only now may a closed pipe end the run.
    printed?;
    write!(out, "{}", summary::choices(&pipeline, &fit.trained, &args.output, bytes))?;
    if let Some(assessment) = assessment {
        write!(out, "\n{}", summary::estimate(&dataset, &plan, &assessment))?;
    }
    Ok(())
}
