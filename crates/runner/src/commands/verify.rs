//! `secateur verify`: whether studies gave the same results as before.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::study::{Agreement, Manifest};

/// The differences that are listed for one study.
const MOST_LISTED: usize = 10;

/// Say whether studies gave the same results as an earlier run, and where they differ
///
/// Compares the CSV files digit for digit. Of a partial run, only the folds that both runs have are
/// compared. The exit code is 1 if anything differs.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  secateur verify out/mine --against results/mine
  secateur verify out/paper/comparison out/paper/rre --against results/paper")]
pub struct Args {
    /// The output folders of the studies
    #[arg(required = true, value_name = "DIR")]
    studies: Vec<PathBuf>,
    /// The earlier output folder, or a folder that holds one of the same name for each study
    #[arg(long, value_name = "DIR")]
    against: PathBuf,
}

pub fn run(Args { studies, against }: Args) -> Result<()> {
    let (mut out, mut rows, mut differing) = (io::stdout(), 0, Vec::new());
    for study in &studies {
        let before = match study.file_name() {
            Some(name) if !against.join(Manifest::FILE).exists() => against.join(name),
            _ => against.clone(),
        };
        let agreement = Agreement::between(&before, study)?;
        write!(out, "{}", describe(study, &agreement))?;
        rows += agreement.rows;
        differing.extend((!agreement.differences.is_empty()).then(|| study.display().to_string()));
    }
    let against = against.display();
    ensure!(
        differing.is_empty(),
        "the scores of {} differ from those in {against}",
        differing.join(", ")
    );
    ensure!(rows > 0, "there are no scores to compare with those in {against}");
    Ok(writeln!(out, "The scores equal those in {against}.")?)
}

fn describe(study: &Path, Agreement { rows, skipped, differences }: &Agreement) -> String {
    let mut text = format!("{}: ", study.display());
    text += &match (rows, differences.len()) {
        (0, _) => "not compared, since the runs share no fold and one is partial".into(),
        (_, 0) => format!("all {rows} rows are equal"),
        _ => "differs".into(),
    };
    if !skipped.is_empty() {
        text += &format!("; left out, since one run had no file for it: {}", skipped.join(", "));
    }
    for difference in differences.iter().take(MOST_LISTED) {
        text += &format!("\n  {difference}");
    }
    if differences.len() > MOST_LISTED {
        text += &format!(
            "\n  and in {} more pairs of a file and a data set",
            differences.len() - MOST_LISTED
        );
    }
    text + "\n"
}
