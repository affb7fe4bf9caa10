//! Recognises the row of totals that ends many spreadsheets.

use secateur_table::{Table, Values};

/// In a shorter table, a sum could be a coincidence.
const FEWEST_ROWS: usize = 6;
/// Room for cells that were rounded for display.
const TOLERANCE: f64 = 1e-4;

/// Whether the last row holds the sum of the target, and of each numeric column that it fills.
pub(super) fn ends_in_totals(table: &Table, target: usize) -> bool {
    let is_blank_or_sum = |values: &Values| match values {
        Values::Numbers(numbers) => numbers[numbers.len() - 1].is_nan() || ends_in_sum(numbers),
        Values::Text(_) | Values::Mixed { .. } => true,
    };
    let is_total = |numbers: &[f64]| {
        // A rare class of 1 among 0s is not a total.
        numbers.iter().filter(|x| x.abs() > 0.0).count() > 2 && ends_in_sum(numbers)
    };
    table.rows() >= FEWEST_ROWS
        && table
            .numbers(target)
            .is_ok_and(|numbers| is_total(&numbers) && numbers.last() != Some(&0.0))
        && table.columns().iter().all(|column| is_blank_or_sum(&column.values))
}

fn ends_in_sum(numbers: &[f64]) -> bool {
    numbers.split_last().is_some_and(|(last, rest)| {
        let sum: f64 = rest.iter().filter(|x| !x.is_nan()).sum();
        (sum - last).abs() <= TOLERANCE * last.abs()
    })
}
