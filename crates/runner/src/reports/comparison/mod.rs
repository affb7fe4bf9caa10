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

use anyhow::Result;

use super::{Report, protocol};

use grid::Grid;

pub fn add(report: &mut Report, grid: &Grid) -> Result<()> {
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
    error_curves::add(report, grid, &grid.curves);
    let plain = grid.by_plain_error()?;
    let errors = plain.errors(&plain.rows);
    exact::add(report, &plain, &errors, &grid.searches)?;
    sizes::add(&mut report.page, grid, &grid.searches);
    tuning::add(&mut report.page, grid.manifest, &grid.choices);
    report.errors = Some(errors);
    Ok(())
}
