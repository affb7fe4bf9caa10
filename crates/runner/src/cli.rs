//! The command line.

use anyhow::{Context, Result};
use clap::Parser;

use crate::commands::Command;

/// Trains ensembles, prunes them and shows the effect with sound statistics.
#[derive(Parser)]
#[command(name = "secateur", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Number of threads; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

/// Runs the command that the process's arguments name.
pub fn run() -> Result<()> {
    let cli = Cli::parse();
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()
            .with_context(|| format!("cannot start {threads} threads"))?;
    }
    cli.command.run()
}
