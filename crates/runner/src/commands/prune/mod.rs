//! `secateur prune`: prunes anyone's ensemble from a table of its members' predictions.

mod classes;
mod files;
mod members;
mod summary;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use secateur_pruning::{Keep, METHODS, Method, Procedure, Task};
use secateur_table::write_atomically;
use serde_json::{Map, Value};

use super::destination;
use crate::progress::{Progress, note, warn};
use members::Ensemble;

/// Prune any ensemble, given a table of its members' predictions
///
/// The table has the target and one column for each member, or for class probabilities one column
/// `MEMBER:CLASS` for each member and class. Use rows that the members were NOT trained on: the
/// estimate of the pruned ensemble's error holds only for those.
#[derive(clap::Args)]
#[command(after_help = "Example:
  secateur prune predictions.csv --target y --keep 20
  secateur prune predictions.csv --target y --keep auto --curve curve.svg
  secateur prune probabilities.npy --truth y.npy --method greedy --option loss=brier --json")]
pub struct Args {
    #[command(flatten)]
    input: files::Args,
    /// The pruning method [default: ordered for regression, margin-distance for classes]
    #[arg(long, value_name = "NAME", value_parser = method_parser())]
    method: Option<String>,
    /// An option of the method, such as voting=soft; may be repeated
    #[arg(long = "option", value_name = "KEY=VALUE", value_parser = parse_option)]
    options: Vec<(String, Value)>,
    /// How many members to keep, or `auto` to choose by cross-validation. For greedy it counts
    /// steps, and for a method that sets its own size it is a cap [default: a fifth, or no cap]
    #[arg(long, value_name = "N|auto", value_parser = parse_keep)]
    keep: Option<Keep>,
    /// Estimate the error by K-fold cross-validation; 0 skips the estimate [default: 10]
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// Vouch that no member was trained on these rows, and skip the check for memorised ones
    #[arg(long)]
    held_out: bool,
    /// Draw the cross-validated error against the size, as SVG
    #[arg(long, value_name = "FILE")]
    curve: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// The root of every random choice
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

fn method_parser() -> PossibleValuesParser {
    PossibleValuesParser::new(METHODS.iter().map(|info| {
        let tasks: Vec<String> = info.tasks.iter().map(Task::to_string).collect();
        PossibleValue::new(info.name).help(format!("{} ({})", info.summary, tasks.join(", ")))
    }))
}

fn parse_keep(text: &str) -> Result<Keep> {
    if text == "auto" {
        return Ok(Keep::Auto);
    }
    Ok(Keep::Count(text.parse().context("expected a number of members, or `auto`")?))
}

fn parse_option(text: &str) -> Result<(String, Value)> {
    let (key, value) = text.split_once('=').context("expected KEY=VALUE")?;
    // Numbers and truth values are spelled as in JSON, and words need no quotes.
    Ok((key.into(), value.parse().unwrap_or_else(|_| value.into())))
}

pub fn run(args: Args) -> Result<()> {
    if let Some(path) = &args.curve {
        destination::check(path, &args.input.files())?;
        let is_svg = path.extension().is_none_or(|ending| ending.eq_ignore_ascii_case("svg"));
        ensure!(
            is_svg,
            "the curve is drawn as SVG, so name it {}",
            path.with_extension("svg").display()
        );
    }
    let options = Map::from_iter(args.options);
    // A mistake in a named method's options need not wait for a large file to be read.
    let named = args.method.map(|name| Method::new(&name, options.clone())).transpose()?;
    let ensemble = Ensemble::read(&args.input)?;
    ensemble.notes.iter().for_each(|text| note(format_args!("note: {text}")));

    let start = Instant::now();
    let problem = ensemble.problem()?;
    let checking_time = start.elapsed();
    let task = problem.task();
    let method = named.map_or_else(|| Method::default_for(task).with_options(options), Ok)?;
    ensure!(method.supports(task), summary::other_task(&method, task));
    summary::outliers(&ensemble.names, &problem).into_iter().for_each(warn);

    let procedure = Procedure {
        method,
        keep: args.keep.unwrap_or_default(),
        folds: args.folds,
        curve: args.curve.is_some(),
        held_out: args.held_out,
        seed: args.seed,
    };
    let progress = OnceLock::new();
    let advance = |total: usize| {
        progress.get_or_init(|| Progress::new("cross-validating", total as u64)).advance(1)
    };
    let mut pruned = procedure.run(&problem, &advance)?;
    drop(progress);
    pruned.time += checking_time;

    if let Some((path, svg)) = args.curve.zip(summary::chart(&pruned, task)) {
        write_atomically(&path, svg.as_bytes())?;
    }
    let text = if args.json {
        pruned.memorised.iter().for_each(|sign| warn(summary::no_estimate(sign)));
        let mut json = pruned.to_json();
        json["members"] =
            pruned.outcome.selection.members.iter().map(|&m| ensemble.names[m].as_str()).collect();
        format!("{json:#}\n")
    } else {
        summary::text(&pruned, &ensemble.names, &problem)
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}
