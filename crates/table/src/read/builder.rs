//! Makes a table of a header and rows, whichever format they came from.

use std::collections::HashSet;

use super::cells::{Cells, Mode};
use super::{Options, Source};
use crate::number::Notation;
use crate::table::Names;
use crate::text::composed;
use crate::{Column, Error, Place, Table, limits, quoted};

/// The rows of one block or of a whole file.
pub(super) struct Rows {
    pub columns: Vec<Cells>,
    /// The line or row number of each row.
    pub positions: Vec<usize>,
}

impl Rows {
    pub fn new(modes: &[Mode], expected: usize) -> Self {
        let columns = modes.iter().map(|&mode| Cells::new(mode, expected)).collect();
        Self { columns, positions: Vec::new() }
    }

    pub fn append(&mut self, block: Self, source: &Source) -> Result<(), Error> {
        let start = self.positions.len();
        self.positions.extend(block.positions);
        limits::check_size(self.positions.len(), self.columns.len())
            .map_err(|e| source.error(e))?;
        for (column, cells) in self.columns.iter_mut().zip(block.columns) {
            column.append(start, cells);
        }
        Ok(())
    }
}

/// What is known of a table before its rows are read.
pub(super) struct Header {
    /// Trimmed names, of which some may be empty.
    pub names: Vec<String>,
    pub place: fn(usize) -> Place,
    pub notation: Notation,
    pub notes: Vec<String>,
}

impl Header {
    pub fn new(names: Vec<String>, place: fn(usize) -> Place) -> Self {
        Self {
            names: names.iter().map(|name| composed(name).into_owned()).collect(),
            place,
            notation: Notation::PLAIN,
            notes: Vec::new(),
        }
    }

    /// Builds the table from `read_rows`, which runs a second time if a column turns out to be
    /// text after some of its cells were taken for numbers.
    pub fn build(
        self,
        source: &Source,
        options: &Options,
        mut read_rows: impl FnMut(&[Mode]) -> Result<Rows, Error>,
    ) -> Result<Table, Error> {
        limits::check_size(0, self.names.len()).map_err(|limit| source.error(limit))?;
        let mut modes = self.modes(options);
        let mut rows = read_rows(&modes)?;
        let lost: Vec<_> = (0..modes.len()).filter(|&c| rows.columns[c].lost_spellings()).collect();
        if !lost.is_empty() {
            drop(rows);
            lost.into_iter().for_each(|column| modes[column] = Mode::Text);
            rows = read_rows(&modes)?;
        }
        self.finish(source, rows)
    }

    fn modes(&self, options: &Options) -> Vec<Mode> {
        let names = Names::new(&self.names);
        let find = |name: &String| names.find(name);
        let mut modes = vec![Mode::Infer; self.names.len()];
        options.text.iter().filter_map(find).for_each(|column| modes[column] = Mode::Text);
        if let Some(only) = &options.only {
            // By name and not by position, so that a repeated name is still noticed.
            let wanted: HashSet<_> = only.iter().filter_map(find).map(|c| &self.names[c]).collect();
            for (mode, name) in modes.iter_mut().zip(&self.names) {
                if !wanted.contains(name) {
                    *mode = Mode::Skip;
                }
            }
        }
        modes
    }

    fn finish(self, source: &Source, rows: Rows) -> Result<Table, Error> {
        let mut table = Table {
            path: source.path().to_owned(),
            columns: Vec::new(),
            row_names: None,
            positions: rows.positions,
            place: self.place,
            notation: self.notation,
            notes: self.notes,
        };
        let mut seen = HashSet::new();
        let mut is_first = true;
        for (number, (name, cells)) in (1..).zip(self.names.iter().zip(rows.columns)) {
            if !cells.is_wanted() || (name.is_empty() && cells.is_empty()) {
                continue;
            }
            let column = Column { name: name.clone(), values: cells.finish(table.rows()) };
            if names_rows(name) && (is_first || !name.is_empty()) {
                table.row_names.get_or_insert(column);
            } else if name.is_empty() {
                table.notes.push(format!("column {number} has no name and is left out"));
            } else if seen.insert(name) {
                table.columns.push(column);
            } else {
                let message = format!("two columns are named {}; rename one", quoted(name));
                return Err(source.error(message));
            }
            is_first = false;
        }
        Ok(table)
    }
}

/// Whether R or pandas gives this header to row names, at once or after reading them back.
fn names_rows(name: &str) -> bool {
    matches!(name, "" | "...1" | "Unnamed: 0" | "Unnamed: 0.1" | "__index_level_0__")
}
