//! Checks a file that a command is to write, before the work that fills it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Refuses an `output` that cannot be written, or that is one of the command's `inputs`.
pub fn check(output: &Path, inputs: &[&Path]) -> Result<()> {
    let name = output.display();
    ensure!(!output.is_dir(), "{name} is a folder; name a file to write");
    if output.exists() && !output.is_file() {
        return Ok(());
    }
    let resolved = fs::canonicalize(output).or_else(|_| std::path::absolute(output))?;
    let is_input = inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|i| i == resolved));
    ensure!(!is_input, "{name} is an input, and writing would replace it; choose another name");
    let folder = resolved.ancestors().skip(1).find(|folder| folder.exists());
    tempfile::tempfile_in(folder.unwrap_or(&resolved))
        .with_context(|| format!("{name}: cannot write the file"))?;
    Ok(())
}

/// As [`check`], for a figure.
pub fn check_svg(output: &Path, inputs: &[&Path]) -> Result<()> {
    check(output, inputs)?;
    let is_svg = output.extension().is_none_or(|ending| ending.eq_ignore_ascii_case("svg"));
    let named = output.with_extension("svg");
    ensure!(is_svg, "the figure is drawn as SVG, so name it {}", named.display());
    Ok(())
}
