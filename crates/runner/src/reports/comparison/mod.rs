//! The report of a comparison.

pub mod control;
mod cross_table;
mod error_curves;
mod errors;
mod exact;
mod ranks;
mod row;
pub mod scoreboard;
mod sizes;
mod summary;
mod tuning;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::curves::Curves;
use super::{Report, protocol};
use crate::study::{Choice, Record, Search};
use scoreboard::Scoreboard;

pub fn add(report: &mut Report, board: &Scoreboard, dir: &Path) -> Result<()> {
    let errors = board.errors(&board.rows);
    errors::add(report, board)?;
    if let Some(sentence) = protocol::against_a_constant(board) {
        report.announce(sentence);
    }
    if errors.rows.len() > 1 {
        summary::add(report, board, &errors)?;
        ranks::add(report, board, &errors)?;
    }
    control::add(report, board, &errors)?;
    error_curves::add(report, board, &Curves::read(dir)?);
    // The file has the other points of a sweep too.
    let reported = BTreeSet::from_iter(board.rows.iter().map(|row| &row.scenario.name));
    let mut searches = Search::read(dir)?;
    searches.retain(|search| reported.contains(&search.dataset));
    let plain = board.by_plain_error()?;
    let errors = plain.errors(&plain.rows);
    exact::add(report, &plain, &errors, &searches)?;
    sizes::add(&mut report.page, board, &searches);
    tuning::add(&mut report.page, board.manifest, &Choice::read(dir)?);
    report.errors = Some(errors);
    Ok(())
}
