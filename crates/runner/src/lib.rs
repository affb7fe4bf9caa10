//! Trains ensembles, prunes them and shows the effect with sound statistics.
//!
//! This crate is the `secateur` program. A [`config`] describes a study, and [`study`] runs it and
//! stores its results as CSV files, from which the reports are made.

pub mod cli;
mod commands;
pub mod config;
pub mod dataset;
pub mod ensemble;
pub mod model;
mod papers;
pub mod progress;
pub mod publish;
mod reports;
pub mod study;
