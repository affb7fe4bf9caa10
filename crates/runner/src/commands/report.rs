//! `secateur report`: the reports of finished studies, made again from their stored results.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::Catalogue;
use crate::progress::note;
use crate::publish::{self, Published};
use crate::study::{Manifest, join_shards};

/// Make a study's report again, or an index of several studies
///
/// Reads the manifest and the CSV files, and writes report.html, report.md, report.tex, tables/ and
/// figures/. It needs neither the data nor the cache. Shards that have run are joined first. A
/// folder of studies gets each study's report, and index.html.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  secateur report results/paper/comparison
  secateur report results/paper")]
pub struct Args {
    /// A study's output folder, or a folder of them
    dir: PathBuf,
}

pub fn run(Args { dir }: Args) -> Result<()> {
    let name = dir.display();
    ensure!(!dir.is_file(), "{name} is a file; name the folder that `secateur run` wrote");
    if holds_study(&dir)? {
        return show(publish::study(&dir)?);
    }
    let mut studies = Vec::new();
    for entry in fs::read_dir(&dir).with_context(|| format!("cannot read {name}"))? {
        let path = entry?.path();
        if path.is_dir() && holds_study(&path)? {
            studies.push(path);
        }
    }
    ensure!(
        !studies.is_empty(),
        "there is no finished study in {name}: neither it nor a folder in it has a {}. \
         `secateur run` makes one",
        Manifest::FILE
    );
    studies.sort();
    show(publish::index(&dir, &studies)?)
}

/// Prints a report's main tables, and where the rest is.
pub fn show(Published { page, summary }: Published) -> Result<()> {
    io::stdout().write_all(summary.as_bytes())?;
    note(format_args!("\nwrote {}", page.display()));
    Ok(())
}

fn holds_study(dir: &Path) -> Result<bool> {
    join_shards(dir, &Catalogue::default())?;
    Ok(dir.join(Manifest::FILE).exists())
}
