//! Reports, made from a study's manifest and CSV files and from nothing else.

pub mod across;
pub mod comparison;
mod curves;
pub mod decomposition;
mod diversity;
pub mod optimality;
pub mod output;
pub mod overview;
mod protocol;
pub mod sweep;
mod times;
pub mod wording;

use std::path::Path;

use anyhow::Result;
use secateur_report::{Document, Figure, Table, Text};

use crate::config::StudyKind;
use crate::study::Manifest;
use across::ScoreTable;
use comparison::scoreboard::Scoreboard;
use decomposition::Decomposition;
use optimality::Optimality;
use wording::count;

/// The name of a study's report, without its extension.
pub const STEM: &str = "report";

/// What a study's CSV files hold.
pub enum Measurements<'a> {
    Comparison(Scoreboard<'a>),
    Optimality(Optimality<'a>),
    Decomposition(Decomposition<'a>),
}

impl<'a> Measurements<'a> {
    pub fn read(manifest: &'a Manifest, dir: &Path) -> Result<Self> {
        Ok(match manifest.config.study {
            StudyKind::Comparison => Self::Comparison(Scoreboard::read(manifest, dir)?),
            StudyKind::Optimality => Self::Optimality(Optimality::read(manifest, dir)?),
            StudyKind::Decomposition => Self::Decomposition(Decomposition::read(manifest, dir)?),
        })
    }
}

/// A study's report, and what an index of several studies may take from it.
pub struct Report {
    pub manifest: Manifest,
    /// The name of the study's folder.
    pub folder: String,
    pub page: Document,
    /// The part of the page that is printed.
    pub terminal: Document,
    /// A comparison's mean errors.
    pub errors: Option<ScoreTable>,
    /// What a comparison shows, in a sentence each.
    pub findings: Vec<Text>,
    /// The figure that sums up a comparison.
    pub headline: Option<Figure>,
}

impl Report {
    /// The title, the description and the caveats.
    pub fn open(manifest: &Manifest, dir: &Path) -> Self {
        let blank = Document::new(&manifest.config.title);
        let mut report = Self {
            manifest: manifest.clone(),
            folder: dir.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            page: blank.clone(),
            terminal: blank,
            errors: None,
            findings: Vec::new(),
            headline: None,
        };
        overview::open(&mut report);
        report
    }

    /// Adds the results and the protocol.
    pub fn complete(&mut self, measurements: &Measurements, dir: &Path) -> Result<()> {
        match measurements {
            Measurements::Comparison(board) => comparison::add(self, board, dir)?,
            Measurements::Optimality(study) => optimality::add(self, study),
            Measurements::Decomposition(study) => decomposition::add(self, study),
        }
        diversity::add(&mut self.page, &self.manifest, dir)?;
        times::add(&mut self.page, dir);
        overview::close(&mut self.page, &self.manifest);
        Ok(())
    }

    /// Adds a table to both the page and the terminal.
    pub fn feature(&mut self, table: Table) {
        self.terminal.table(table.clone());
        self.page.table(table);
    }

    /// Adds a paragraph to both the page and the terminal.
    pub fn announce(&mut self, text: impl Into<Text>) {
        let text = text.into();
        self.terminal.paragraph(text.clone());
        self.page.paragraph(text);
    }

    /// A link to the report from the folder above it.
    pub fn link(&self) -> Text {
        Text::link(&self.manifest.config.title, format!("{}/{STEM}", self.folder))
    }

    /// The study's line in an index.
    pub fn entry(&self) -> Text {
        let manifest = &self.manifest;
        let covered = manifest.datasets.len();
        let datasets = match manifest.missing.len() {
            0 => count(covered, "data set"),
            missing => format!("{covered} of {} data sets", covered + missing),
        };
        self.link().then(format!(
            ": {} of {} on {datasets}{}.",
            manifest.config.study,
            count(manifest.config.compare.methods.len(), "method"),
            if manifest.partial { ", a partial run" } else { "" }
        ))
    }
}
