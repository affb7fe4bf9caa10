//! The report of a comparison.

mod error_curves;
mod errors;
mod exact;
pub mod grid;
mod ingredients;
mod ranks;
mod sizes;
mod summary;
mod tuning;

use std::path::Path;

use anyhow::Result;

use super::across::Pairs;
use super::curves::Curves;
use super::{Report, claims};
use crate::config::Paper;
use crate::study::{Choice, Manifest, Record, Search};
use grid::Grid;

pub fn add(report: &mut Report, manifest: &Manifest, dir: &Path) -> Result<()> {
    let grid = Grid::read(manifest, dir)?;
    let searches = Search::read(dir)?;
    let errors = grid.errors(&grid.rows);
    let ranked = grid.ranked(&errors);
    let pairs = Pairs::all(&ranked)?;

    match manifest.config.paper {
        Some(Paper::HernandezLobato2011) => {
            report.check_claims(claims::of_regression(&grid, &pairs));
        }
        Some(Paper::Dai2015) => {
            report.check_claims(claims::of_reverse_reduce_error(&errors)?);
            ingredients::add(report, &grid, &errors)?;
        }
        None => {}
    }
    errors::add(report, &grid);
    if errors.rows.len() > 1 {
        summary::add(report, &grid, &errors)?;
        ranks::add(report, &grid, &pairs)?;
    }
    error_curves::add(report, &grid, &Curves::read(dir)?);
    exact::add(report, &grid, &errors, &searches)?;
    sizes::add(&mut report.page, &grid, &searches);
    tuning::add(&mut report.page, manifest, &Choice::read(dir)?);
    report.errors = Some(errors);
    Ok(())
}
