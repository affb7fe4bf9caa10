//! Writes a study's report, or the index of several, with the review of any paper that they test.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use secateur_report::Document;

use crate::papers::{self, Reviewed};
use crate::reports::{Measurements, Report, STEM, output, sweep};
use crate::study::Manifest;

/// A report that has been written.
pub struct Published {
    /// Its HTML page.
    pub page: PathBuf,
    /// Its main tables and findings, as text for a terminal.
    pub summary: String,
}

/// Writes the report of the study in `dir`, from its manifest and CSV files.
pub fn study(dir: &Path) -> Result<Published> {
    let Reviewed { report, .. } = read(dir)?;
    save(dir, STEM, &report.page, &report.terminal)
}

/// Writes the report of each of `studies`, which are folders in `dir`, and an index of them.
pub fn index(dir: &Path, studies: &[PathBuf]) -> Result<Published> {
    let mut all = Vec::new();
    for study in studies {
        let reviewed = read(study)?;
        output::save(study, STEM, &reviewed.report.page)?;
        all.push(reviewed);
    }
    all.sort_by_key(|study| study.report.manifest.config.study as u8);
    let mut page = papers::index(&all)?.unwrap_or_else(|| Document::new("Studies"));
    page.list(all.iter().map(|study| study.report.entry()));
    save(dir, "index", &page, &page)
}

fn read(dir: &Path) -> Result<Reviewed> {
    let whole = Manifest::read(dir)?;
    let make = || {
        whole.verify(dir)?;
        let manifest = sweep::featured(&whole);
        let measurements = Measurements::read(&manifest, dir)?;
        let mut report = Report::open(&manifest, dir);
        sweep::add(&mut report, &whole, dir)?;
        let claims = papers::review(&mut report, &measurements)?;
        report.complete(&measurements, dir)?;
        papers::name_counterparts(&mut report);
        anyhow::Ok(Reviewed { report, claims })
    };
    make().with_context(|| format!("cannot make the report of {}", dir.display()))
}

fn save(dir: &Path, stem: &str, page: &Document, terminal: &Document) -> Result<Published> {
    output::save(dir, stem, page)?;
    Ok(Published { page: dir.join(format!("{stem}.html")), summary: terminal.to_text() })
}
