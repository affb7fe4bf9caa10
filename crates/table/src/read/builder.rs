//! Makes a table of a header and rows, whichever format they came from.

use std::collections::HashSet;

use rayon::prelude::*;

use super::cells::{Cells, remove};
use super::mode::Mode;
use super::{Source, summary};
use crate::missing::is_missing;
use crate::names::Names;
use crate::number::Notation;
use crate::text::composed;
use crate::{Column, Error, Options, Place, SummaryRows, Table, Values, limits, quoted};

/// The rows of one block or of a whole file.
pub(super) struct RawTable {
    pub columns: Vec<Cells>,
    /// The line or row number of each row.
    pub positions: Vec<usize>,
}

impl RawTable {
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
    /// The names of the columns that hold a pandas index.
    pub index: Vec<String>,
    pub place: fn(usize) -> Place,
    pub notation: Notation,
    /// Whether people add totals to tables of this format.
    pub may_hold_summaries: bool,
    /// Whether text stands in quotes, so that a bare `NA` is surely missing.
    pub quotes_text: bool,
    pub notes: Vec<String>,
}

impl Header {
    pub fn new(names: Vec<String>, place: fn(usize) -> Place) -> Self {
        Self {
            names: names.iter().map(|name| composed(name).into_owned()).collect(),
            index: Vec::new(),
            place,
            notation: Notation::PLAIN,
            may_hold_summaries: false,
            quotes_text: false,
            notes: Vec::new(),
        }
    }

    /// Builds the table from `read_rows`, which runs a second time for the columns that turn out
    /// to be text after some of their cells were taken for numbers.
    pub fn build(
        mut self,
        source: &Source,
        options: &Options,
        mut read_rows: impl FnMut(&[Mode]) -> Result<RawTable, Error>,
    ) -> Result<Table, Error> {
        limits::check_size(0, self.names.len()).map_err(|limit| source.error(limit))?;
        let (reading, notation) = (&options.reading, self.notation);
        let mut read_rows = |modes: &[Mode]| {
            let mut rows = read_rows(modes)?;
            if let Some(words) = &reading.missing {
                rows.columns.iter_mut().for_each(|cells| cells.blank_words(words, notation));
            }
            Ok::<_, Error>(rows)
        };
        let mut rows = read_rows(&self.modes(options))?;
        let summaries = self.summaries(source, &rows, options)?;
        let leave_out = |rows: &mut RawTable| {
            if !summaries.is_empty() {
                remove(&mut rows.positions, &summaries);
                rows.columns.iter_mut().for_each(|cells| cells.remove(&summaries));
            }
        };
        leave_out(&mut rows);
        let is_lost: Vec<_> = rows.columns.par_iter().map(Cells::lost_spellings).collect();
        if is_lost.contains(&true) {
            let mode = |&is_lost: &bool| if is_lost { Mode::Words } else { Mode::Skip };
            let mut again = read_rows(&Vec::from_iter(is_lost.iter().map(mode)))?;
            if again.positions.len() != rows.positions.len() + summaries.len() {
                return Err(source.error("the file changed while it was read"));
            }
            leave_out(&mut again);
            let both = rows.columns.iter_mut().zip(again.columns);
            both.filter(|(_, words)| words.is_wanted()).for_each(|(cells, words)| *cells = words);
        }
        self.finish(source, rows, options)
    }

    fn modes(&self, options: &Options) -> Vec<Mode> {
        let names = Names::new(&self.names);
        let row_names = || self.names.iter().position(|name| names_rows(name));
        let find = |name: &String| if name.is_empty() { row_names() } else { names.find(name) };
        let mut modes = vec![Mode::Infer; self.names.len()];
        options.target.iter().filter_map(find).for_each(|column| modes[column] = Mode::Target);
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

    /// The rows to leave out because they hold totals or means, which get a note.
    fn summaries(
        &mut self,
        source: &Source,
        rows: &RawTable,
        options: &Options,
    ) -> Result<Vec<usize>, Error> {
        let reading = &options.reading;
        if !self.may_hold_summaries || reading.summary_rows == Some(SummaryRows::Keep) {
            return Ok(Vec::new());
        }
        let measures: Vec<_> = self.names.iter().map(|name| !names_rows(name)).collect();
        let mut found = summary::find(rows, &measures, self.notation);
        if let Some(is_known) = options.known_summaries {
            found.doubtful.retain(|&row| {
                !rows
                    .columns
                    .iter()
                    .any(|cells| cells.code(row).is_some_and(|code| is_known(&cells.levels[code])))
            });
        }
        let place = |row: usize| (self.place)(rows.positions[row]);
        if let (Some(&row), None) = (found.doubtful.iter().min(), reading.summary_rows) {
            let problem = "this row may be a total or a mean of other rows, and not data; set \
                           --summary-rows to drop or to keep";
            return Err(source.error(problem).at(place(row)));
        }
        let mut all = [found.sure, found.doubtful].concat();
        all.sort_unstable();
        let notes = all
            .iter()
            .take(3)
            .map(|&row| format!("{} is left out: it sums up other rows", place(row)));
        let more = (all.len() > 3).then(|| format!("so are {} more such rows", all.len() - 3));
        let notes: Vec<_> = notes.chain(more).collect();
        self.notes.extend(notes);
        Ok(all)
    }

    fn finish(self, source: &Source, rows: RawTable, options: &Options) -> Result<Table, Error> {
        let RawTable { columns, positions } = rows;
        let present: Vec<_> = (self.names.iter().zip(columns).enumerate())
            .filter(|(_, (name, cells))| {
                cells.is_wanted() && !(name.is_empty() && cells.is_empty())
            })
            .collect();
        let typed: Vec<_> = (present.into_par_iter().enumerate())
            .map(|(order, (index, (name, mut cells)))| {
                if self.quotes_text {
                    cells.assumed_missing.clear();
                }
                let is_row_names = names_rows(name) && (order == 0 || !name.is_empty());
                if is_row_names && !cells.are_numbers() {
                    cells.mode = Mode::Text;
                }
                let column = cells.finish(name, positions.len(), options.reading.date_order);
                (index, is_row_names, Column { is_index: self.index.contains(name), ..column })
            })
            .collect();
        let mut table = Table {
            path: source.path().to_owned(),
            columns: Vec::new(),
            row_names: None,
            positions,
            place: self.place,
            notation: self.notation,
            reading: options.reading.clone(),
            notes: self.notes,
        };
        let mut seen = HashSet::new();
        for (index, is_row_names, column) in typed {
            let name = &self.names[index];
            if let (Values::Text(labels), None) = (&column.values, &options.only)
                && let Some(word) = labels.levels().iter().find(|level| is_missing(level))
            {
                let (name, word) = (quoted(name), quoted(word));
                table.notes.push(format!(
                    "column {name} has the level {word}, which --missing does not name"
                ));
            }
            if is_row_names {
                table.row_names.get_or_insert(column);
            } else if name.is_empty() {
                table.notes.push(format!("column {} has no name and is left out", index + 1));
            } else if seen.insert(name) {
                table.columns.push(column);
            } else {
                return Err(source.error(format!(
                    "two columns are named {}; rename one, or if these are not the names, set \
                     --header-line or --no-header",
                    quoted(name)
                )));
            }
        }
        Ok(table)
    }
}

/// Whether R or pandas gives this header to row names, at once or after reading them back.
fn names_rows(name: &str) -> bool {
    matches!(name, "" | "...1" | "Unnamed: 0")
        || ["Unnamed: 0.", "__index_level_"].iter().any(|start| name.starts_with(start))
}
