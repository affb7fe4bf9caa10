//! The two papers that Secateur reproduces: their claims, judged from a study's results.
//!
//! This module builds on the general reports, which know nothing of it.

mod claims;
mod dai;
mod hernandez_lobato;
mod index;
mod verdict;

use anyhow::Result;
use secateur_report::Text;

pub use index::index;

use crate::config::Paper;
use crate::reports::{Measurements, Report};
use claims::{Claims, tally};

/// A study's report, with the claims that it bears on.
pub struct Reviewed {
    pub report: Report,
    pub claims: Option<Claims>,
}

/// Adds the verdicts on the paper that the study's config names, if it names one.
pub fn review(report: &mut Report, measurements: &Measurements) -> Result<Option<Claims>> {
    match (report.manifest.config.paper, measurements) {
        (Some(Paper::HernandezLobato2011), _) => {
            Ok(Some(add_claims(report, hernandez_lobato::claims(measurements)?)))
        }
        (Some(Paper::Dai2015), Measurements::Comparison(board)) => {
            let board = board.by_plain_error()?;
            let claims = add_claims(report, dai::claims(&board)?);
            dai::add_ingredients(report, &board)?;
            Ok(Some(claims))
        }
        _ => Ok(None),
    }
}

fn add_claims(report: &mut Report, claims: Claims) -> Claims {
    report.page.heading("The paper's claims");
    let tally = tally([&claims]);
    report.terminal.paragraph(format!("The paper's claims are in the report. {tally}"));
    report.page.paragraph(Text::strong(tally).then(format!(" {}", source(claims.paper))));
    claims.add_to(&mut report.page, "");
    report.page.paragraph(hindsight(claims.paper));
    claims
}

/// Says in their captions which tables and figures stand for the paper's.
pub fn name_counterparts(report: &mut Report) {
    if report.manifest.config.paper == Some(Paper::HernandezLobato2011) {
        let study = report.manifest.config.study;
        report.page.extend_captions(|name| {
            let part = hernandez_lobato::counterpart(study, name)?;
            Some(format!(" This corresponds to the paper's {part}."))
        });
    }
}

/// The paper's authors and year.
fn short_title(paper: Paper) -> &'static str {
    match paper {
        Paper::HernandezLobato2011 => hernandez_lobato::AUTHORS,
        Paper::Dai2015 => dai::AUTHORS,
    }
}

/// The paper, and how much of it we know.
fn source(paper: Paper) -> String {
    let details = match paper {
        Paper::HernandezLobato2011 => hernandez_lobato::SOURCE,
        Paper::Dai2015 => dai::SOURCE,
    };
    format!("{}, {details}", short_title(paper))
}

/// The choices that were made with results in view, which a reader should discount.
fn hindsight(paper: Paper) -> Text {
    let choices = match paper {
        Paper::HernandezLobato2011 => hernandez_lobato::HINDSIGHT,
        Paper::Dai2015 => dai::HINDSIGHT,
    };
    Text::strong("Chosen after seeing results:").then(format!(" {choices}"))
}
