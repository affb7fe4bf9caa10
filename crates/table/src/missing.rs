//! The words that mark a missing cell.

/// As programs write them. In a column of text, another spelling may be a level: `Na` is sodium.
const WORDS: [&str; 12] =
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "-nan", "NULL", "null"];

/// Whether a trimmed cell without quotes is missing in any column.
pub(crate) fn is_missing(cell: &str) -> bool {
    WORDS.contains(&cell)
}

/// Whether a trimmed cell is missing in a column of numbers or times, where it can be nothing else.
pub(crate) fn is_missing_number(cell: &str) -> bool {
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell)) || cell == "NaT"
}
