//! Puts a document's files into a folder, and takes away those of the last report that it lacks.

use std::fs;
use std::path::Path;

use anyhow::Result;
use secateur_report::Document;

use crate::ledger::Ledger;

/// The files that the last report made.
const LISTING: &str = ".report-files";

pub fn save(dir: &Path, stem: &str, document: &Document) -> Result<()> {
    let mut ledger = Ledger::open(dir, LISTING);
    let text = |path: &str| fs::read_to_string(dir.join(path)).unwrap_or_default();
    // Beside results of format 1, the listing has no checksums, and a page is known by its stamp.
    let is_part = |line: &&str| line.starts_with("tables/") || line.starts_with("figures/");
    text(LISTING).lines().filter(is_part).for_each(|path| ledger.adopt(path));
    for page in ["html", "md", "tex"].map(|extension| format!("{stem}.{extension}")) {
        if !ledger.lists(&page) && text(&page).contains(Document::STAMP) {
            ledger.adopt(&page);
        }
    }
    ledger.replace(&document.files(stem))
}
