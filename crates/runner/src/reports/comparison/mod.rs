//! The report of a comparison.

pub mod control;
mod error_curves;
mod errors;
mod exact;
pub mod grid;
mod ranks;
mod row;
mod sizes;
mod summary;
mod tuning;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::curves::Curves;
use super::{Report, protocol};
use crate::study::{Choice, Record, Search};
use grid::Grid;

pub fn add(report: &mut Report, grid: &Grid, dir: &Path) -> Result<()> {
    let errors = grid.errors(&grid.rows);
    errors::add(report, grid)?;
    if let Some(sentence) = protocol::against_a_constant(grid) {
        report.announce(sentence);
    }
    if errors.rows.len() > 1 {
        summary::add(report, grid, &errors)?;
        ranks::add(report, grid, &errors)?;
    }
    control::add(report, grid, &errors)?;
    error_curves::add(report, grid, &Curves::read(dir)?);
    // The file has the other points of a sweep too.
    let reported = BTreeSet::from_iter(grid.rows.iter().map(|row| &row.problem.name));
    let mut searches = Search::read(dir)?;
    searches.retain(|search| reported.contains(&search.dataset));
    let plain = grid.by_plain_error()?;
    let errors = plain.errors(&plain.rows);
    exact::add(report, &plain, &errors, &searches)?;
    sizes::add(&mut report.page, grid, &searches);
    tuning::add(&mut report.page, grid.manifest, &Choice::read(dir)?);
    report.errors = Some(errors);
    Ok(())
}
