//! The command line.

use std::ffi::OsString;
use std::io;

use anyhow::{Context, Result};
use clap::Parser;
use secateur_core::simd::InstructionSet;

use super::Command;
use crate::progress::note;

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

/// Runs the program on a command line that starts with its name, and gives its exit code.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    match Cli::try_parse_from(args).map(Cli::run) {
        Ok(Ok(())) => 0,
        Ok(Err(error)) if error.chain().any(is_broken_pipe) => 0,
        Ok(Err(error)) => {
            note(format_args!("error: {error:#}"));
            1
        }
        Err(usage) => {
            // If the stream is closed, the exit code is all that is left.
            let _ = usage.print();
            usage.exit_code() as u8
        }
    }
}

impl Cli {
    fn run(self) -> Result<()> {
        InstructionSet::chosen()?;
        let threads = self.threads.unwrap_or(0);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build();
        pool.context("cannot start the threads")?.install(|| self.command.run())
    }
}

/// Whether the reader of our output has gone away, as `head` does.
fn is_broken_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    let io_error = match cause.downcast_ref::<csv::Error>().map(csv::Error::kind) {
        Some(csv::ErrorKind::Io(inner)) => Some(inner),
        _ => cause.downcast_ref::<io::Error>(),
    };
    io_error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
