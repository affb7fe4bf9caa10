//! Trains ensembles, prunes them and shows the effect with sound statistics.
//!
//! This crate is the `secateur` program. A [`config`] describes a study, and [`study`] runs it and
//! stores its results as CSV files, from which the reports are made.

mod catalogue;
mod commands;
pub mod compare;
pub mod config;
mod grouped;
mod ledger;
mod monitor;
mod papers;
mod progress;
pub mod publish;
mod reports;
pub mod study;

pub use catalogue::Catalogue;
pub use commands::cli::main;
pub use monitor::{Monitor, Silent};
pub use progress::Terminal;
