//! Puts a document's files into a folder, and takes away those of the last report that it lacks.

use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use secateur_report::{Document, File};
use secateur_table::write_atomically;

/// The files that the last report made, one a line. No other file is ever removed.
const LISTING: &str = ".report-files";

pub fn save(dir: &Path, stem: &str, document: &Document) -> Result<()> {
    let files = document.files(stem);
    let is_page = |file: &&File| file.contents.contains(Document::STAMP);
    for page in files.iter().filter(is_page) {
        refuse_foreign(&dir.join(&page.path))?;
    }

    let before = fs::read_to_string(dir.join(LISTING)).unwrap_or_default();
    let is_stale = |path: &&str| is_part(path) && files.iter().all(|file| file.path != *path);
    for path in before.lines().filter(is_stale).map(|path| dir.join(path)) {
        if path.exists() {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }

    let paths = files.iter().map(|file| format!("{}\n", file.path));
    update(&dir.join(LISTING), &paths.collect::<String>())?;
    files.iter().try_for_each(|file| update(&dir.join(&file.path), &file.contents))
}

fn update(path: &Path, contents: &str) -> Result<()> {
    if !fs::read(path).is_ok_and(|old| old == contents.as_bytes()) {
        write_atomically(path, contents)?;
    }
    Ok(())
}

/// `index.html` and `report.tex` are names that a user's own work may have.
fn refuse_foreign(path: &Path) -> Result<()> {
    let old = fs::read(path).unwrap_or_default();
    ensure!(
        old.is_empty() || String::from_utf8_lossy(&old).contains(Document::STAMP),
        "{} was not made by Secateur, and the report would replace it; move it first",
        path.display()
    );
    Ok(())
}

/// Whether the path is that of a table or a figure, and so cannot lead out of the folder.
fn is_part(path: &str) -> bool {
    let components: Vec<Component> = Path::new(path).components().collect();
    matches!(components[..], [Component::Normal(folder), Component::Normal(_)]
        if folder == "tables" || folder == "figures")
}
