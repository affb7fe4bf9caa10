//! Finds the header among the first rows of a sheet or a text file.

use std::collections::HashSet;

use super::Source;
use super::builder::Header;
use super::mode::{Declared, Mode};
use crate::missing::is_missing_number as is_missing;
use crate::number::looks_like_number;
use crate::{Error, Place, Reading, quoted, time};

/// How many rows are looked at.
pub(super) const SAMPLE_ROWS: usize = 200;

/// The first rows that are not empty, but for those that the user says to skip.
pub(super) struct Sample<'a> {
    pub rows: Vec<Vec<String>>,
    positions: Vec<usize>,
    reading: &'a Reading,
}

impl<'a> Sample<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        Self { rows: Vec::new(), positions: Vec::new(), reading }
    }

    /// Adds a row, and says whether it was kept.
    pub fn push(&mut self, position: usize, row: Vec<String>) -> bool {
        let Reading { no_header, header_line, data_line, .. } = *self.reading;
        let is_data = data_line.is_none_or(|line| position >= line);
        let is_kept = filled(&row) > 0
            && match header_line {
                Some(line) => position == line || (position > line && is_data),
                // The header is then the first row.
                None => is_data || (!no_header && self.rows.is_empty()),
            };
        if is_kept {
            self.rows.push(row);
            self.positions.push(position);
        }
        is_kept
    }

    /// Puts a header above the rows.
    pub fn set_header(&mut self, position: usize, names: Vec<String>) {
        self.rows.insert(0, names);
        self.positions.insert(0, position);
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() >= SAMPLE_ROWS
    }

    pub fn position(&self, row: usize) -> usize {
        self.positions[row]
    }

    /// How many rows stand above the header.
    pub fn titles(&self) -> usize {
        let Reading { no_header, header_line, data_line, .. } = *self.reading;
        if no_header || header_line.or(data_line).is_some() { 0 } else { find_header(&self.rows) }
    }

    /// The rows from the header on.
    pub fn table(&self) -> &[Vec<String>] {
        &self.rows[self.titles()..]
    }

    /// The header, and the first line or row that may hold data.
    pub fn header(
        &self,
        source: &Source,
        place: fn(usize) -> Place,
    ) -> Result<(Header, usize), Error> {
        let Reading { no_header, header_line, data_line, .. } = *self.reading;
        if header_line.is_some()
            && (no_header || data_line.is_some_and(|line| Some(line) <= header_line))
        {
            return Err(source
                .error("--header-line must be above --data-line, and cannot go with --no-header"));
        } else if let Some(line) = header_line.filter(|line| self.positions.first() != Some(line)) {
            return Err(source
                .error("--header-line points here, but no row starts here")
                .at(place(line)));
        }
        let [names, body @ ..] = self.table() else {
            return Err(source.error(if data_line.is_some() {
                "no row follows --data-line"
            } else {
                "the file is empty"
            }));
        };
        let titles = self.titles();
        let position = self.positions[titles];
        let numbered = || (0..names.len()).map(|column| column.to_string()).collect();
        let mut header = Header::new(if no_header { numbered() } else { names.clone() }, place);
        header.may_hold_summaries = true;
        if no_header {
            return Ok((header, position));
        }
        if header_line.is_none() && is_data(names, body) {
            let problem = format!(
                "this row looks like data, where column names should be; set --no-header, or \
                 --header-line {position} if these are the names"
            );
            return Err(source.error(problem).at(place(position)));
        }
        if let (extra @ 1.., None) = (self.further_header_rows(names, body), data_line) {
            let (second, data) = (self.positions[titles + 1], self.positions[titles + extra] + 1);
            let problem = format!(
                "this row looks like more of the header, such as units or types; set --data-line \
                 {data} to skip it, --header-line {second} if it holds the names, or --data-line \
                 {second} if it is data"
            );
            return Err(source.error(problem).at(place(second)));
        }
        if let Some(title) = self.rows[..titles].iter().flatten().find(|cell| !cell.is_empty()) {
            let (title, place) = (quoted(title), place(position));
            header.notes.push(format!("the header is {place}; skipped {title} above it"));
        }
        Ok((header, data_line.unwrap_or(0).max(position + 1)))
    }

    /// `modes` with the target's settled: so many distinct numbers are not classes.
    pub fn settled(&self, modes: &[Mode]) -> Vec<Mode> {
        let are_quantities = |column| {
            let numbers = cells(&self.rows, column).filter(|cell| looks_like_number(cell));
            2 * numbers.collect::<HashSet<_>>().len() > SAMPLE_ROWS
        };
        let settle = |(column, &mode): (usize, &Mode)| match mode {
            Mode::Target if are_quantities(column) => mode.given(Declared::Numbers),
            _ => mode.given(Declared::Nothing),
        };
        modes.iter().enumerate().map(settle).collect()
    }

    /// How many rows below the names are not data either.
    fn further_header_rows(&self, names: &[String], body: &[Vec<String>]) -> usize {
        let is_one_of = |cell: &String, words: &str| words.split(' ').any(|word| word == cell);
        if let [types, flags, ..] = body
            && flags.iter().any(|cell| is_one_of(cell, "class meta ignore"))
            && flags
                .iter()
                .all(|cell| cell.is_empty() || is_one_of(cell, "class meta ignore weight c m i w"))
            && (flags.iter().any(String::is_empty)
                || types
                    .iter()
                    .all(|cell| is_one_of(cell, "d c s t discrete continuous string time")))
        {
            // Orange's format.
            return 2;
        }
        let listed = self.reading.missing.as_deref().unwrap_or_default();
        let is_further = |row: &Vec<String>, below: &[Vec<String>]| {
            let is_word = |cell: &String| !is_missing(cell) && !listed.contains(cell);
            let is_odd = |&(column, cell): &(usize, &String)| {
                is_word(cell) && cells(below, column).all(|other| other != cell)
            };
            let odd = || row.iter().enumerate().filter(is_odd);
            let over_numbers = odd().filter(|&(column, _)| hold_numbers(below, column)).count();
            let over_levels = odd().filter(|&(column, _)| hold_few_levels(below, column)).count();
            let repeats_a_name =
                names.windows(2).any(|pair| !pair[0].is_empty() && pair[0] == pair[1]);
            !row.iter().any(|cell| looks_like_number(cell))
                && (over_numbers > usize::from(!repeats_a_name) || over_levels == row.len().max(3))
        };
        (0..body.len().min(3)).take_while(|&at| is_further(&body[at], &body[at + 1..])).count()
    }
}

pub(super) fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The cells of a column that are not missing.
fn cells(rows: &[Vec<String>], column: usize) -> impl Iterator<Item = &String> {
    rows.iter().filter_map(move |row| row.get(column)).filter(|cell| !is_missing(cell))
}

fn hold_numbers(rows: &[Vec<String>], column: usize) -> bool {
    cells(rows, column)
        .take(15)
        .map(|cell| if looks_like_number(cell) { 1 } else { -1 })
        .sum::<i32>()
        > 0
}

fn hold_few_levels(rows: &[Vec<String>], column: usize) -> bool {
    let levels: HashSet<_> = cells(rows, column).collect();
    !levels.is_empty() && 5 * levels.len() <= rows.len()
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

/// Whether a word in this row tops a column of numbers.
pub(super) fn names_numbers(row: &[String], body: &[Vec<String>]) -> bool {
    row.iter().enumerate().any(|(column, name)| {
        name.contains(char::is_alphabetic)
            && !is_missing(name)
            && !looks_like_number(name)
            && hold_numbers(body, column)
    })
}

/// Whether a supposed header could as well be a row of data.
pub(super) fn is_data(names: &[String], body: &[Vec<String>]) -> bool {
    if names_numbers(names, body) {
        return false;
    }
    let named = || names.iter().enumerate().filter(|(_, name)| !is_missing(name));
    let recurs = |(column, name): (usize, &String)| cells(body, column).any(|cell| cell == name);
    let numbers: Vec<_> = named().filter(|(_, name)| looks_like_number(name)).collect();
    if numbers.is_empty() {
        let is_time = |cell: &String| time::parse(cell, None).is_some();
        let fits = |(column, name)| {
            recurs((column, name)) || (is_time(name) && cells(body, column).any(is_time))
        };
        return named().next().is_some() && named().all(fits);
    }
    // Numbers can be names if they are whole and go up, as pandas' default names and years do.
    let whole: Option<Vec<u32>> = numbers.iter().map(|(_, name)| name.parse().ok()).collect();
    let Some(whole) = whole.filter(|whole| whole.is_sorted_by(|a, b| a < b)) else {
        return true;
    };
    let (first, last) = (whole[0], whole[whole.len() - 1]);
    let counts =
        (last - first) as usize + 1 == whole.len() && (first == 0 || (first == 1 && last > 1));
    let is_year = |year: u32| (1900..2100).contains(&year);
    let stands_apart = |&(column, name): &(usize, &String)| {
        let is_alike = |cell: &String| {
            cell.parse().is_ok_and(|whole| is_year(whole) || !name.parse().is_ok_and(is_year))
        };
        !cells(body, column).any(is_alike)
    };
    let tops_row_names = names[0].is_empty() && body.iter().all(|row| !row[0].is_empty());
    !(tops_row_names
        || (counts && !numbers.iter().copied().all(recurs))
        || (whole.len() > 1 && numbers.iter().all(stands_apart)))
}
