//! Reports, made from a study's manifest and CSV files and from nothing else.

pub mod across;
mod claims;
mod comparison;
mod curves;
mod decomposition;
mod index;
mod optimality;
mod output;
mod overview;
mod scaling;
mod wording;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use secateur_report::{Document, Figure, Table, Text};

use crate::config::StudyKind;
use crate::progress::note;
use crate::study::Manifest;
use across::ScoreTable;
use claims::Claims;

/// The significance level of every test.
const LEVEL: f64 = 0.05;
/// The name of a study's report, without its extension.
const STEM: &str = "report";

/// A study's report, and what the index of several studies takes from it.
struct Report {
    manifest: Manifest,
    page: Document,
    /// The part of the page that is printed.
    terminal: Document,
    claims: Option<Claims>,
    /// A comparison's mean errors.
    errors: Option<ScoreTable>,
    /// What a comparison shows that no paper claims.
    findings: Vec<Text>,
    /// The figure that sums up a comparison.
    headline: Option<Figure>,
}

impl Report {
    fn read(dir: &Path) -> Result<Self> {
        let manifest = Manifest::read(dir)?;
        let blank = Document::new(&manifest.config.title);
        let mut report = Self {
            manifest: manifest.clone(),
            page: blank.clone(),
            terminal: blank,
            claims: None,
            errors: None,
            findings: Vec::new(),
            headline: None,
        };
        overview::open(&mut report);
        let add = match manifest.config.study {
            StudyKind::Comparison => comparison::add,
            StudyKind::Optimality => optimality::add,
            StudyKind::Decomposition => decomposition::add,
        };
        add(&mut report, &manifest, dir)
            .with_context(|| format!("cannot make the report of {}", dir.display()))?;
        overview::close(&mut report.page, &manifest);
        Ok(report)
    }

    /// Adds a table to both the page and the terminal.
    fn feature(&mut self, table: Table) {
        self.terminal.table(table.clone());
        self.page.table(table);
    }

    /// Adds a paragraph to both the page and the terminal.
    fn announce(&mut self, text: impl Into<Text>) {
        let text = text.into();
        self.terminal.paragraph(text.clone());
        self.page.paragraph(text);
    }

    fn check_claims(&mut self, claims: Claims) {
        self.page.heading("The paper's claims");
        let tally = claims::tally([&claims]);
        self.terminal.paragraph(format!("The paper's claims are in the report. {tally}"));
        self.page.paragraph(Text::strong(tally).then(format!(" {}", claims.source())));
        claims.add_to(&mut self.page, "claims");
        self.claims = Some(claims);
    }
}

/// Writes the report of the study in `dir`, and prints its main tables.
pub fn write(dir: &Path) -> Result<()> {
    let report = Report::read(dir)?;
    publish(dir, STEM, &report.page, &report.terminal)
}

/// Writes the report of each of `studies`, which are folders in `dir`, and an index of them.
pub fn write_with_index(dir: &Path, studies: &[PathBuf]) -> Result<()> {
    let mut reports = Vec::new();
    for study in studies {
        let report = Report::read(study)?;
        output::save(study, STEM, &report.page)?;
        let folder = study.file_name().unwrap_or_default().to_string_lossy();
        reports.push((folder.into_owned(), report));
    }
    let index = index::of(&reports)?;
    publish(dir, "index", &index, &index)
}

fn publish(dir: &Path, stem: &str, page: &Document, terminal: &Document) -> Result<()> {
    output::save(dir, stem, page)?;
    io::stdout().write_all(terminal.to_text().as_bytes())?;
    let path = dir.join(format!("{stem}.html"));
    note(format_args!("\nwrote {}", path.display()));
    Ok(())
}
