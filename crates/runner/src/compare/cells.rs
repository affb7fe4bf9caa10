//! A file's cells as names and as scores.

use anyhow::Result;
use secateur_report::spreadsheet::unescape;
use secateur_table::{Error, Labels, Options, Table, Values, quoted};

use super::headings::{SUMMARIES, is_one_of};

/// Reads a table by calling `read`, a second time if a column of numbers holds words too: the folds
/// may be numbered, and followed by their `mean`.
pub fn read_table(read: impl Fn(&Options) -> Result<Table, Error>) -> Result<Table, Error> {
    let options = Options {
        known_summaries: Some(|label| is_one_of(label, SUMMARIES)),
        ..Options::default()
    };
    let file = read(&options)?;
    let mixed =
        file.columns().iter().filter(|column| matches!(column.values, Values::Mixed { .. }));
    let text: Vec<String> = mixed.map(|column| column.name.clone()).collect();
    if text.is_empty() { Ok(file) } else { read(&Options { text, ..options }) }
}

pub fn texts(labels: &Labels) -> impl Iterator<Item = Option<String>> {
    let levels = labels.levels();
    labels.codes().map(|code| Some(unescape(&levels[code?]).to_owned()))
}

pub fn names(file: &Table, column: usize) -> Result<Vec<String>> {
    let labels = file.labels(column)?;
    let name = |(row, text): (usize, Option<String>)| {
        text.ok_or_else(|| file.cell_error(row, column, "the name is missing").into())
    };
    texts(&labels).enumerate().map(name).collect()
}

/// Whether most of a column's cells are scores.
pub fn holds_scores(file: &Table, column: usize) -> bool {
    let Values::Text(labels) = &file.columns()[column].values else {
        return file.is_mostly_numbers(column);
    };
    let scores = labels.levels().iter().filter(|cell| decorated(cell).is_some());
    file.is_mostly_numbers(column) || 2 * scores.count() > labels.levels().len()
}

/// Whether a column could label its rows, as text and whole numbers can.
pub fn holds_labels(file: &Table, column: usize) -> bool {
    match &file.columns()[column].values {
        Values::Numbers(numbers) => {
            numbers.iter().all(|number| number.is_nan() || number.fract() == 0.0)
        }
        Values::Text(labels) => {
            let whole = labels.levels().iter().filter(|level| level.parse::<i64>().is_ok());
            !holds_scores(file, column) || 2 * whole.count() > labels.levels().len()
        }
        _ => true,
    }
}

/// A column's scores, with NaN where one is missing.
pub fn scores(file: &Table, column: usize) -> Result<Vec<f64>> {
    let labels = match (file.numbers(column), &file.columns()[column].values) {
        (Err(_), Values::Text(labels)) if !file.is_mostly_numbers(column) => labels,
        (numbers, _) => return Ok(numbers?.into_owned()),
    };
    let score = |row: usize| match labels.get(row) {
        None => Ok(f64::NAN),
        Some(cell) => decorated(cell).or_else(|| plain(cell)).ok_or_else(|| {
            let message = format!("{} is not a score such as 80.1 or 80.1 ± 0.5", quoted(cell));
            file.cell_error(row, column, message).into()
        }),
    };
    (0..file.rows()).map(score).collect()
}

/// The first number of `80.1 ± 0.5` or `80.1% (0.5)`, as papers print a score with its spread.
fn decorated(cell: &str) -> Option<f64> {
    let cell = cell.replace('$', "");
    let (score, spread) =
        ["±", "+/-", "+-", "\\pm", "("].iter().find_map(|sign| cell.split_once(sign))?;
    plain(spread.trim_end_matches([')', ' '])).and(plain(score))
}

fn plain(cell: &str) -> Option<f64> {
    let cell = cell.trim().trim_end_matches(['%', ' ']);
    // In `1,250` the comma could also part the thousands.
    let is_unclear =
        |(whole, rest): (&str, &str)| rest.len() == 3 && whole.trim_start_matches('-') != "0";
    let number = cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
    number.filter(|_| !cell.split_once(',').is_some_and(is_unclear))
}

#[cfg(test)]
mod tests {
    use super::decorated;

    #[test]
    fn a_spread_is_left_out() {
        for cell in ["80.1 ± 0.5", "80.1±.5", "80,1 +/- 0,5", "80.1% (0.5%)", "$80.1 \\pm 0.5$"] {
            assert_eq!(decorated(cell), Some(80.1), "{cell}");
        }
        assert_eq!(["1,250 ± 3", "7 (small)", "iris (3)", "7"].map(decorated), [None; 4]);
    }
}
