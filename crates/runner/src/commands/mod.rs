//! One module a command, each with its own `Args` and `run`.

pub mod cli;
mod columns;
mod compare;
mod destination;
mod fit;
mod init;
mod method;
mod predict;
mod prune;
mod reading;
mod report;
mod run;
mod shrink;
mod verify;

use anyhow::Result;
use clap::Subcommand;

/// The help text of a command is the doc comment of its `Args`.
#[derive(Subcommand)]
pub enum Command {
    Run(run::Args),
    Init(init::Args),
    Fit(fit::Args),
    Predict(predict::Args),
    Prune(prune::Args),
    Shrink(shrink::Args),
    Report(report::Args),
    Verify(verify::Args),
    Compare(compare::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Run(args) => run::run(args),
            Self::Init(args) => init::run(args),
            Self::Fit(args) => fit::run(args),
            Self::Predict(args) => predict::run(args),
            Self::Prune(args) => prune::run(args),
            Self::Shrink(args) => shrink::run(args),
            Self::Report(args) => report::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Compare(args) => compare::run(args),
        }
    }
}
