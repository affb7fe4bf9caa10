//! Finds the header among the first rows of a sheet or a text file.

use crate::number::{is_missing, looks_like_number};

/// How many rows are looked at.
pub(super) const SAMPLE_ROWS: usize = 200;

/// The cells of a row up to its last filled one.
fn extent(row: &[String]) -> usize {
    row.iter()
        .rposition(|cell| !cell.is_empty())
        .map_or(0, |last| last + 1)
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The index of the header among `rows`, none of which is empty. The rows above it are titles.
pub(super) fn find_header(rows: &[Vec<String>]) -> usize {
    let mut counts: Vec<_> = rows.iter().map(|row| filled(row)).collect();
    counts.sort_unstable();
    let usual = counts.get(counts.len() / 2).copied().unwrap_or(0);
    let is_wide = |row: &[String]| {
        // A header may leave one cell out, above the row names.
        let tops_row_names = row[0].is_empty() && extent(row) == usual;
        filled(row) >= usual || tops_row_names || (filled(row) > 1 && 2 * filled(row) > usual)
    };
    let Some(first) = rows.iter().position(|row| is_wide(row)) else {
        return 0;
    };
    // Of a short row of words and a full one below it, the full one names the columns.
    let is_words = |row: &[String]| !row.iter().any(|cell| looks_like_number(cell));
    let is_fuller_header = |index: usize| {
        filled(&rows[first]) + 1 < filled(&rows[index])
            && is_words(&rows[index])
            && rows.get(index + 1).is_some_and(|below| !is_words(below))
    };
    (first + 1..rows.len().min(first + 4))
        .find(|&i| is_fuller_header(i))
        .unwrap_or(first)
}

/// Refuses a header that is a row of data. Whole numbers are let through if they count upward,
/// as pandas' default names and years do, or if words stand over numbers beside them.
pub(super) fn check_header(
    header: &[String],
    below: Option<&Vec<String>>,
) -> Result<(), &'static str> {
    let names_a_number = |(name, cell): (&String, &String)| {
        !looks_like_number(name) && !is_missing(name) && looks_like_number(cell)
    };
    if header
        .iter()
        .zip(below.into_iter().flatten())
        .any(names_a_number)
    {
        return Ok(());
    }
    let numbers: Vec<_> = header
        .iter()
        .filter(|name| looks_like_number(name))
        .collect();
    let whole: Option<Vec<u32>> = numbers.iter().map(|name| name.parse().ok()).collect();
    if whole.is_some_and(|whole| whole.windows(2).all(|pair| pair[0] < pair[1])) {
        return Ok(());
    }
    Err("this row holds numbers where column names should be; add a header row above it")
}

/// Tells the user which rows were passed over.
pub(super) fn title_note(titles: &[Vec<String>], header: crate::Place) -> Option<String> {
    let title = titles.first()?.iter().find(|cell| !cell.is_empty())?;
    Some(format!(
        "the header is {header}; the title above it ({}) is skipped",
        crate::quoted(title)
    ))
}
