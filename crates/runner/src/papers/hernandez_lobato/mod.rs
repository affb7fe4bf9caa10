//! The 2011 paper, on pruning regression ensembles.

mod comparison;
mod decomposition;
mod equivalence;
mod optimality;
pub mod standardised;
mod superiority;

use anyhow::Result;

use super::claims::Claims;
use crate::config::StudyKind;
use crate::reports::Measurements;

pub const AUTHORS: &str = "Hernández-Lobato, Martínez-Muñoz and Suárez (2011)";
pub const SOURCE: &str = "“Empirical analysis and evaluation of approximate techniques for pruning \
    regression bagging ensembles”, Neurocomputing 74, 2250–2264. The copy that we worked from ends \
    before its Table 2, so the only numbers given as the paper's are those in its text.";

pub const HINDSIGHT: &str = "the three tests of “significantly better” and their family of eight \
    comparisons (Holm's correction over all pairs, which came first, is still in the table of pairs); the \
    margin of “comparable”; counting each data set once in the decomposition; and the single pass as a \
    second reading of Perrone and Cooper's method. Raw targets, and no decay in the decomposition, \
    were inferred from the ranges of the paper's plots. No seed was picked for its result.";

/// The two methods that the paper proposes.
const PRUNERS: [&str; 2] = ["ordered", "sdp"];

pub fn claims(measurements: &Measurements) -> Result<Claims> {
    Ok(match measurements {
        Measurements::Comparison(board) => comparison::claims(&board.by_plain_error()?)?,
        Measurements::Optimality(study) => optimality::claims(study),
        Measurements::Decomposition(study) => decomposition::claims(study),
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
