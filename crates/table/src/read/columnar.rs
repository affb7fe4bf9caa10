//! Makes a table of typed columns, each on its own thread.

use rayon::prelude::*;

use super::builder::{Header, RawTable};
use super::cells::Cells;
use super::mode::Declared;
use super::{Source, contain};
use crate::{Error, Options, Place, Table, limits, quoted};

/// Sets the cells of a field, from a given row on.
pub(super) type Copier<'a> = Box<dyn Fn(usize, usize, &mut Cells) -> Result<(), Error> + Sync + 'a>;

/// Columns whose names and types are known, and whose cells are decoded on demand.
pub(super) struct Columnar<'a> {
    /// The name of each field, and what it holds unless it is nested.
    pub fields: Vec<(String, Option<Declared>)>,
    /// The names of the fields that hold a pandas index.
    pub index: Vec<String>,
    pub rows: usize,
    /// Rows in memory line up with the caller's other data, so none is ever left out.
    pub is_file: bool,
    pub copy: Copier<'a>,
}

impl Columnar<'_> {
    pub fn read(&self, source: &Source, options: &Options) -> Result<Table, Error> {
        let fields = self.fields.iter().enumerate();
        let flat: Vec<_> = fields
            .filter_map(|(field, (name, holds))| Some((field, name.trim(), (*holds)?)))
            .collect();
        limits::check_size(self.rows, flat.len()).map_err(|limit| source.error(limit))?;
        let mut header = Header::new(flat.iter().map(|field| field.1.into()).collect(), Place::Row);
        header.index = self.index.clone();
        header.may_hold_summaries = self.is_file;
        let nested = self.fields.iter().filter(|(_, holds)| holds.is_none());
        header.notes.extend(
            nested.map(|(name, _)| format!("column {} is nested and is left out", quoted(name))),
        );
        header.build(source, options, |modes| {
            let columns: Vec<_> = (modes.par_iter().zip(&flat))
                .map(|(mode, &(field, name, holds))| {
                    let mut cells = Cells::new(mode.given(holds), self.rows);
                    if cells.is_wanted() {
                        contain::panics(source, || (self.copy)(field, 0, &mut cells))
                            .map_err(|error| error.in_column(name))?;
                    }
                    Ok(cells)
                })
                .collect();
            let columns = columns.into_iter().collect::<Result<_, Error>>()?;
            Ok(RawTable { columns, positions: (1..=self.rows).collect() })
        })
    }
}
