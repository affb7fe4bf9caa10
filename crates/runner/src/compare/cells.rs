//! A file's cells as names and as scores.

use anyhow::Result;
use indexmap::IndexSet;
use secateur_report::spreadsheet::unescape;
use secateur_table::{Error, Options, Table, Values, quoted};

use super::headings::is_summary;

/// Reads a table by calling `read`, a second time if a column of numbers holds words too: the folds
/// may be numbered, and followed by their `mean`.
pub fn read_table(read: impl Fn(&Options) -> Result<Table, Error>) -> Result<Table, Error> {
    let options = Options { known_summaries: Some(is_summary), ..Options::default() };
    let file = read(&options)?;
    let mixed =
        file.columns().iter().filter(|column| matches!(column.values, Values::Mixed { .. }));
    let text: Vec<String> = mixed.map(|column| column.name.clone()).collect();
    if text.is_empty() { Ok(file) } else { read(&Options { text, ..options }) }
}

/// A name for each row.
#[derive(Default)]
pub struct Names {
    /// In the order of first appearance.
    pub distinct: IndexSet<String>,
    /// Each row's place among those.
    pub codes: Vec<usize>,
}

impl Names {
    /// A column's cells, of which none may be missing.
    pub fn read(file: &Table, column: usize) -> Result<Self> {
        let labels = file.labels(column)?;
        let missing = |row| file.cell_error(row, column, "the name is missing").into();
        (0..file.rows())
            .map(|row| labels.get(row).map(unescape).ok_or_else(|| missing(row)))
            .collect()
    }

    /// The names that the file gives its rows, if those are text.
    pub fn of_rows(file: &Table) -> Option<Self> {
        let Values::Text(labels) = &file.row_names()?.values else { return None };
        Some((0..file.rows()).map(|row| unescape(labels.get(row).unwrap_or(""))).collect())
    }

    pub fn get(&self, row: usize) -> &str {
        &self.distinct[self.codes[row]]
    }
}

impl<T: AsRef<str>> FromIterator<T> for Names {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        let mut names = Self::default();
        for name in rows {
            let known = names.distinct.get_index_of(name.as_ref());
            names
                .codes
                .push(known.unwrap_or_else(|| names.distinct.insert_full(name.as_ref().into()).0));
        }
        names
    }
}

/// Whether most of a column's cells are scores.
pub fn holds_scores(file: &Table, column: usize) -> bool {
    let Values::Text(labels) = &file.columns()[column].values else {
        return file.is_mostly_numbers(column);
    };
    let scores = labels.levels().iter().filter(|cell| decorated(file, cell).is_some());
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
        Some(cell) => decorated(file, cell).or_else(|| file.parse_number(cell)).ok_or_else(|| {
            let message = format!("{} is not a score such as 80.1 or 80.1 ± 0.5", quoted(cell));
            file.cell_error(row, column, message).into()
        }),
    };
    (0..file.rows()).map(score).collect()
}

/// The first number of `80.1 ± 0.5` or `80.1% (0.5)`, as papers print a score with its spread.
fn decorated(file: &Table, cell: &str) -> Option<f64> {
    let cell = cell.replace('$', "");
    let cut = |sign| cell.split_once(sign);
    let (score, spread) = ["±", "+/-", "+-", "\\pm", "("].into_iter().find_map(cut)?;
    file.parse_number(spread.trim_end_matches([')', ' ']))?;
    // The sign that ends `80.1 ± 0.5%` is for both numbers.
    let percent = if cell.ends_with('%') && !score.contains('%') { "%" } else { "" };
    file.parse_number(&format!("{}{percent}", score.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spread_is_left_out() {
        let file =
            Table::from_bytes("scores.csv", b"a,b\n1,2\n".into(), &Options::default()).unwrap();
        let score = |cell| decorated(&file, cell);
        for cell in ["80.1 ± 0.5", "80.1±.5", "80,1 +/- 0,5", "80.1 (0.5%)", "$80.1 \\pm 0.5$"] {
            assert_eq!(score(cell), Some(80.1), "{cell}");
        }
        assert_eq!(["80.1% (0.5%)", "80.1 ± 0.5%", "0.801 ± 0.005"].map(score), [Some(0.801); 3]);
        assert_eq!(score("−0.5 ± 0.1"), Some(-0.5));
        assert_eq!(["1,250 ± 3", "7 (small)", "iris (3)", "7"].map(score), [None; 4]);
    }
}
