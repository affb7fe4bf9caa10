//! One module a command, each with its own `Args` and `run`.

mod destination;
mod predict;

use anyhow::Result;
use clap::Subcommand;

/// The help text of a command is the doc comment of its `Args`.
#[derive(Subcommand)]
pub enum Command {
    Predict(predict::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Predict(args) => predict::run(args),
        }
    }
}
