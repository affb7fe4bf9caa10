//! Whether columns of probabilities rise or fall with one of two classes.

use secateur_core::pick;

use super::clues::{correlation, spread};
use super::sheet::Sheet;

/// Whether the members rise with a `truth` of 0 and 1, once multiplied by their `sign`.
pub(super) fn rise(
    sheet: &Sheet,
    columns: &[usize],
    truth: &[f64],
    sign: impl Fn(usize) -> f64,
) -> bool {
    let (inverted, judged) = inverted(sheet, columns, truth, &sign);
    let (rows, truth) = rows_of_both(truth);
    let mut sums = vec![0.0; rows.len()];
    for member in spread(columns.len(), 64) {
        let cells = sheet.numbers_on(columns[member], rows.iter().copied()).into_iter().flatten();
        let present = sums.iter_mut().zip(cells).filter(|(_, share)| !share.is_nan());
        present.for_each(|(sum, share)| *sum += sign(member) * share);
    }
    correlation(&sums, &truth) > 0.0 && 4 * inverted < judged
}

/// How many of a sample of the members clearly fall as a `truth` of 0 and 1 rises, once multiplied
/// by their `sign`, and the size of that sample.
pub(super) fn inverted(
    sheet: &Sheet,
    columns: &[usize],
    truth: &[f64],
    sign: impl Fn(usize) -> f64,
) -> (usize, usize) {
    let (rows, truth) = rows_of_both(truth);
    let is_inverted = |&member: &usize| {
        sheet.numbers_on(columns[member], rows.iter().copied()).is_some_and(|cells| {
            let correlation = sign(member) * correlation(&Vec::from_iter(cells), &truth);
            correlation * (rows.len() as f64).sqrt() < -3.5
        })
    };
    let judged = spread(columns.len(), 16);
    (judged.clone().filter(is_inverted).count(), judged.count().max(1))
}

/// A sample of the rows of each of two classes, however rare one is, and their classes.
fn rows_of_both(truth: &[f64]) -> (Vec<usize>, Vec<f64>) {
    let (first, second): (Vec<usize>, Vec<usize>) =
        (0..truth.len()).partition(|&r| truth[r] == 0.0);
    let sample = |rows: Vec<usize>| spread(rows.len(), 300).map(move |row| rows[row]);
    let rows: Vec<usize> = sample(first).chain(sample(second)).collect();
    let truth = pick(truth, &rows);
    (rows, truth)
}
