//! `secateur run`.

use std::path::PathBuf;

use anyhow::Result;

use crate::config::Overrides;
use crate::progress::note;
use crate::study::{Shard, Study};
use crate::{Catalogue, Terminal};

const EXAMPLES: &str = "\
Examples:
  secateur init houses.csv --target price > houses.toml
  secateur run houses.toml
  secateur run configs/paper/comparison.toml --only servo,boston --repeats 1 -o out/try";

/// Run the study that a config file describes
///
/// Writes the scores, tables, figures and report into the output folder. Finished work is kept in
/// its .cache folder, so a stopped run carries on where it was, and a new pruner refits nothing.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The study, as a TOML file
    config: PathBuf,

    /// The folder for the results [default: the config's `output`, or results/ and its name]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// Run only these data sets
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,

    /// Repeats of the cross-validation, or realisations of a decomposition
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,

    /// The seed, in place of the config's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Do part I of N of the work; `secateur report` then joins the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Write each fold's predictions into DIR for a pruner in another language, and score nothing
    #[arg(long, value_name = "DIR", conflicts_with = "shard")]
    export: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let Args { only, repeats, seed, .. } = args;
    let (overrides, terminal) = (Overrides { only, repeats, seed }, Terminal::default());
    let mut study = Study::load(&args.config, &overrides, Catalogue::default(), &terminal)?;
    if let Some(output) = args.output {
        study.output = output;
    }
    if let Some(shard) = args.shard {
        study.run_shard(shard, &terminal)?;
        let dir = study.output.display();
        note(format_args!("shard {shard} is done; when all are, run: secateur report {dir}"));
        return Ok(());
    }
    if let Some(dir) = args.export {
        note(format_args!("wrote {}", study.export(&dir, &terminal)?.display()));
        return Ok(());
    }
    super::report::show(study.run_and_report(&terminal)?)
}
