//! `secateur fit`: from a table to a pruned model, with an estimate of its error.

mod estimate;
mod learners;
mod plan;
mod recipe;
mod summary;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use secateur_learner::Seed;
use secateur_pruning::{MAX_MEMBERS, Method, Voting};
use secateur_table::{Encoder, write_atomically};

use super::destination;
use crate::dataset::{Dataset, Roles, Task};
use crate::model::Model;
use crate::progress::{Progress, note};
use estimate::Losses;
use plan::Plan;
use recipe::{Recipe, Trained};

/// Tune, bag and prune an ensemble on a table, and save it
///
/// Says how the columns were read and what was chosen, and estimates the error of the pruned and
/// of the full ensemble on rows that tuning, training and selection did not see.
#[derive(clap::Args)]
#[command(after_help = "Example:
  secateur fit datasets/servo.csv --target rise_time -o servo.model
  secateur fit datasets/glass.csv --target Type --learner tree --keep 30 -o glass.model")]
pub struct Args {
    /// The table: CSV, TSV, xlsx, Parquet, ARFF or npy
    data: PathBuf,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    roles: Roles,
    #[command(flatten)]
    learners: learners::Args,
    /// The size of the ensemble before pruning
    #[arg(long, value_name = "N", default_value_t = 100)]
    members: usize,
    /// The most members to keep [default: a fifth]
    #[arg(long, value_name = "N")]
    keep: Option<usize>,
    /// The pruning method; `secateur prune --help` lists them [default: ordered for regression,
    /// margin-distance for classes]
    #[arg(long, value_name = "NAME")]
    method: Option<Method>,
    /// Estimate the error by K-fold cross-validation; 0 skips the estimate [default: by the
    /// number of rows]
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// The root of every random choice
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    destination::check(&args.output, &[&args.data])?;
    let members = args.members;
    ensure!(
        (1..=MAX_MEMBERS).contains(&members),
        "--members is {members}: it must be from 1 to {MAX_MEMBERS}"
    );
    let dataset = Dataset::read(&args.data, &args.roles)?;
    dataset.notes().iter().for_each(|text| note(format_args!("note: {text}")));

    let seed = Seed::new(args.seed);
    let plan = Plan::new(&dataset, args.folds, seed.with("estimate").get())?;
    let encoder = Encoder::fit(&dataset.inputs, &plan.final_rows)?;
    let method = choose_method(args.method, dataset.target.task())?;
    let keep = args.keep.unwrap_or(method.default_keep(members));
    method.check_keep(keep, members)?;
    let candidates = args.learners.candidates(dataset.rows())?;
    let recipe = Recipe { candidates, members, method, keep };

    // The user can see at once, and not minutes later, that a column was misread.
    let mut out = io::stdout();
    let printed = write!(out, "{}", summary::data(&dataset, encoder.width()));
    let (trained, losses) = train(&dataset, &recipe, &plan, seed)
        .with_context(|| format!("cannot fit a model to {}", args.data.display()))?;
    let (target, classes) = (dataset.target_name.clone(), dataset.target.class_names());
    let Trained { encoder, pool, selection, .. } = &trained;
    let model = Model::new(target, classes.map(Vec::from), encoder.clone(), pool, selection)?;
    let bytes = model.to_bytes()?;
    write_atomically(&args.output, &bytes)?;

    // Only now may a closed pipe end the run.
    printed?;
    write!(out, "{}", summary::choices(&recipe, &trained, &args.output, bytes.len()))?;
    if plan.estimates() {
        write!(out, "\n{}", summary::estimate(&dataset, &plan, &losses))?;
    }
    Ok(())
}

/// The given method or the task's usual one. Members vote with their probabilities if they can.
fn choose_method(given: Option<Method>, task: Task) -> Result<Method> {
    let method = given.unwrap_or_else(|| Method::default_for(task));
    ensure!(method.supports(task), "the method `{}` does not work for {task}", method.name());
    let mut options = method.options();
    if let Some(voting) = options.get_mut("voting") {
        *voting = serde_json::to_value(Voting::Soft)?;
    }
    Ok(Method::new(method.name(), options)?)
}

/// The ensemble to save, and the losses on every row that the plan tests.
fn train(dataset: &Dataset, recipe: &Recipe, plan: &Plan, seed: Seed) -> Result<(Trained, Losses)> {
    let runs = plan.folds.iter().map(|fold| &fold.train).chain([&plan.final_rows]);
    let progress = Progress::new("fit", runs.map(|rows| recipe.fits(rows.len()) as u64).sum());
    let trained = recipe.train(dataset, &plan.final_rows, seed, &progress)?;
    let mut losses = Losses::default();
    if !plan.held_out.is_empty() {
        losses.add(dataset, &trained, &plan.final_rows, &plan.held_out)?;
    }
    for (index, fold) in plan.folds.iter().enumerate() {
        progress.describe(&format!("estimating the error, fold {}", index + 1));
        let trial =
            recipe.train(dataset, &fold.train, seed.with("fold").index(index), &progress)?;
        losses.add(dataset, &trial, &fold.train, &fold.test)?;
    }
    Ok((trained, losses))
}
