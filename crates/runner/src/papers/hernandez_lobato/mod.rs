//! The 2011 paper, on pruning regression ensembles.

mod comparison;
mod decomposition;
mod optimality;
pub mod standardised;

use anyhow::Result;

use super::claims::Claims;
use crate::config::StudyKind;
use crate::reports::Measurements;
use crate::reports::across::Pairs;

pub const AUTHORS: &str = "Hernández-Lobato, Martínez-Muñoz and Suárez (2011)";
pub const SOURCE: &str = "“Empirical analysis and evaluation of approximate techniques for pruning \
    regression bagging ensembles”, Neurocomputing 74, 2250–2264. The copy that we worked from ends \
    before its Table 2, so the only numbers given as the paper's are those in its text.";

pub fn claims(measurements: &Measurements) -> Result<Claims> {
    Ok(match measurements {
        Measurements::Comparison(grid) => {
            let ranked = grid.ranked(&grid.errors(&grid.rows));
            comparison::of_regression(grid, &Pairs::all(&ranked)?)
        }
        Measurements::Optimality(study) => optimality::of_optimality(study),
        Measurements::Decomposition(study) => decomposition::of_decomposition(study),
    })
}

/// The part of the paper that a report's table or figure stands for.
pub fn counterpart(study: StudyKind, name: &str) -> Option<&'static str> {
    match (study, name) {
        (StudyKind::Comparison, "datasets") => Some("Table 1"),
        (StudyKind::Comparison, "errors") => Some("Table 2"),
        (StudyKind::Comparison, "sizes") => Some("Table 3"),
        (StudyKind::Optimality, "overlap") => Some("Figure 2"),
        (StudyKind::Optimality, "error-by-size") => Some("Figure 3"),
        _ => name.starts_with("decomposition").then_some("Figures 4 and 5"),
    }
}
