//! One module a command, each with its own `Args` and `run`.

use anyhow::Result;
use clap::Subcommand;

/// The help text of a command is the doc comment of its `Args`.
#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {}
    }
}
