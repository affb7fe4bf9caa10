//! Finds the header among the first rows of a sheet or a text file.

use super::Source;
use super::builder::Header;
use crate::number::{is_missing, looks_like_number};
use crate::{Error, Place, quoted};

/// How many rows are looked at.
pub(super) const SAMPLE_ROWS: usize = 200;

/// The first rows that are not empty.
#[derive(Default)]
pub(super) struct Sample {
    pub rows: Vec<Vec<String>>,
    positions: Vec<usize>,
}

impl Sample {
    pub fn push(&mut self, position: usize, row: Vec<String>) {
        if filled(&row) > 0 {
            self.rows.push(row);
            self.positions.push(position);
        }
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() >= SAMPLE_ROWS
    }

    /// The rows from the header on. Those above it are titles.
    pub fn table(&self) -> &[Vec<String>] {
        &self.rows[find_header(&self.rows)..]
    }

    /// The header and its line or row number.
    pub fn header(
        &self,
        source: &Source,
        place: fn(usize) -> Place,
    ) -> Result<(Header, usize), Error> {
        let [names, body @ ..] = self.table() else {
            return Err(source.error("the file is empty"));
        };
        let titles = self.rows.len() - 1 - body.len();
        let position = self.positions[titles];
        if is_data(names, body) {
            let problem = "this row holds numbers where column names should be; add a header row";
            return Err(source.error(problem).at(place(position)));
        }
        let mut header = Header::new(names.clone(), place);
        if let Some(title) = self.rows[..titles].iter().flatten().find(|cell| !cell.is_empty()) {
            let (title, place) = (quoted(title), place(position));
            header.notes.push(format!("the header is {place}; skipped {title} above it"));
        }
        Ok((header, position))
    }
}

pub(super) fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

fn find_header(rows: &[Vec<String>]) -> usize {
    let mut counts: Vec<_> = rows.iter().map(|row| filled(row)).collect();
    counts.sort_unstable();
    let usual = counts.get(counts.len() / 2).copied().unwrap_or(0);
    let is_wide = |row: &Vec<String>| {
        let tops_row_names = row[0].is_empty() && filled(row) + 1 == usual;
        tops_row_names || 2 * filled(row) > usual
    };
    let first = rows.iter().position(is_wide).unwrap_or(0);
    // A title may be wide too. Then a fuller row of words follows it, and numbers follow that.
    let has_numbers = |row: &Vec<String>| row.iter().any(|cell| looks_like_number(cell));
    let has_gaps = |row: &Vec<String>| row.iter().any(|cell| !cell.is_empty() && is_missing(cell));
    let is_fuller_header = |&index: &usize| {
        filled(&rows[first]) < filled(&rows[index])
            && !has_gaps(&rows[index])
            && !has_numbers(&rows[index])
            && rows.get(index + 1).is_some_and(has_numbers)
    };
    let mut above_data =
        (first + 1..rows.len()).take_while(|&i| filled(&rows[i - 1]) < usual.max(2));
    above_data.find(is_fuller_header).unwrap_or(first)
}

/// Whether a supposed header is a row of data. Numbers can be names if they are whole and count
/// upward, as pandas' default names and years do, or if a word beside them tops a number.
fn is_data(names: &[String], body: &[Vec<String>]) -> bool {
    let tops_a_number = |(name, cell): (&String, &String)| {
        !looks_like_number(name) && !is_missing(name) && looks_like_number(cell)
    };
    let numbers = names.iter().filter(|name| looks_like_number(name));
    let whole: Option<Vec<u32>> = numbers.map(|name| name.parse().ok()).collect();
    !whole.is_some_and(|whole| whole.is_sorted_by(|a, b| a < b))
        && !names.iter().zip(body.first().into_iter().flatten()).any(tops_a_number)
}
