//! `secateur prune`: prunes anyone's ensemble from a table of its members' predictions.

mod files;
mod summary;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Result, ensure};
use secateur_ensemble::predictions::{PredictionFiles, Verdict};
use secateur_ensemble::{Blend, PredictionTable};
use secateur_pruning::Procedure;
use secateur_table::write_atomically;

use super::{destination, method};
use crate::progress::{Progress, note, warn};

/// Prune any ensemble, given a table of its members' predictions
///
/// The table has the target and one column for each member, or for class probabilities one column
/// `MEMBER:CLASS` for each member and class. Use rows that the members were NOT trained on: the
/// estimate of the pruned ensemble's error holds only for those.
#[derive(clap::Args)]
#[command(after_help = "Example:
  secateur prune predictions.csv --target y --keep 20
  secateur prune predictions.csv --target y --keep auto --curve curve.svg
  secateur prune predictions.csv --truth truth.csv --id customer -o best.blend
  secateur prune probabilities.npy --truth y.npy --classes no,yes --metric auc --json")]
pub struct Args {
    #[command(flatten)]
    input: files::Args,
    #[command(flatten)]
    method: method::Args,
    /// Estimate the error by K-fold cross-validation; 0 skips the estimate [default: 10]
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// Vouch that no member was trained on these rows, and skip the check for memorised ones
    #[arg(long)]
    held_out: bool,
    /// Draw the cross-validated score against the size, as SVG
    #[arg(long, value_name = "FILE")]
    curve: Option<PathBuf>,
    /// Save the selection as a blend, which `predict` applies to the members' new predictions
    #[arg(short, long, value_name = "BLEND")]
    output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// The root of every random choice
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let files = PredictionFiles::from(args.input);
    if let Some(path) = &args.curve {
        destination::check_svg(path, &files.paths())?;
    }
    if let Some(path) = &args.output {
        destination::check(path, &files.paths())?;
        ensure!(args.curve.as_ref() != Some(path), "the blend and the curve need a file each");
    }
    args.method.check()?;
    let ensemble = PredictionTable::read(&files)?;
    ensemble.notes.iter().for_each(|text| note(format_args!("note: {text}")));

    let start = Instant::now();
    let problem = ensemble.problem()?.scored_by(args.method.metric())?;
    let checking_time = start.elapsed();
    let method = args.method.method(problem.task(), problem.has_probabilities())?;
    summary::outliers(&ensemble.names, &problem).into_iter().for_each(warn);

    let procedure = Procedure {
        method,
        keep: args.method.keep(),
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

    if let Some((path, svg)) = args.curve.zip(summary::chart(&pruned)) {
        write_atomically(&path, svg.as_bytes())?;
    }
    if let Some(path) = &args.output {
        Blend::new(&ensemble, &pruned.outcome.selection)?.save(path)?;
        note(format_args!("saved the blend as {}", path.display()));
    }
    let verdict = Verdict::of(&ensemble, &pruned);
    let text = if args.json {
        pruned.memorised.iter().for_each(|sign| warn(summary::no_estimate(sign)));
        verdict.doubts.iter().for_each(warn);
        let mut json = pruned.to_json();
        json["best_single"] = ensemble.names[pruned.best_single].as_str().into();
        json["verdict"] = verdict.to_string().into();
        json["members"] =
            pruned.outcome.selection.members.iter().map(|&m| ensemble.names[m].as_str()).collect();
        format!("{json:#}\n")
    } else {
        summary::text(&pruned, &verdict, &ensemble.names, problem.rows())
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}
