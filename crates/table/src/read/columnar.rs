//! Makes a table of Arrow arrays, a column on each thread.

use polars_arrow::array::ArrayRef;
use polars_arrow::datatypes::Field;
use rayon::prelude::*;

use super::builder::{Header, Rows};
use super::cells::Cells;
use super::{Options, Source, arrow, contain};
use crate::{Error, Place, Table, limits, quoted};

/// Gives the arrays of a field, which hold its rows in order.
type Decoder<'a> = Box<dyn Fn(usize) -> Result<Vec<ArrayRef>, Error> + Sync + 'a>;

/// Columns whose names and types are known, and whose cells are decoded on demand.
pub(super) struct Columnar<'a> {
    pub fields: Vec<Field>,
    pub rows: usize,
    pub decode: Decoder<'a>,
}

impl Columnar<'_> {
    pub fn read(&self, source: &Source, options: &Options) -> Result<Table, Error> {
        let fields = &self.fields;
        let (flat, nested): (Vec<_>, Vec<_>) =
            (0..fields.len()).partition(|&field| arrow::is_flat(&fields[field].dtype));
        limits::check_size(self.rows, flat.len()).map_err(|limit| source.error(limit))?;
        let names = flat.iter().map(|&field| fields[field].name.trim().into()).collect();
        let mut header = Header::new(names, Place::Row);
        header.notes.extend(nested.iter().map(|&field| {
            format!("column {} is nested and is left out", quoted(&fields[field].name))
        }));
        header.build(source, options, |modes| {
            let columns: Vec<_> = (modes.par_iter().zip(&flat))
                .map(|(mode, &field)| {
                    let mut cells =
                        Cells::new(mode.or_text(arrow::is_text(&fields[field].dtype)), 0);
                    if cells.is_wanted() {
                        contain::panics(source, || self.copy(source, field, &mut cells))
                            .map_err(|error| error.in_column(&fields[field].name))?;
                    }
                    Ok(cells)
                })
                .collect();
            let columns = columns.into_iter().collect::<Result<_, Error>>()?;
            Ok(Rows { columns, positions: (1..=self.rows).collect() })
        })
    }

    fn copy(&self, source: &Source, field: usize, cells: &mut Cells) -> Result<(), Error> {
        let arrays = (self.decode)(field)?;
        if arrays.iter().map(|array| array.len()).sum::<usize>() != self.rows {
            return Err(contain::damaged(source));
        }
        cells.reserve(self.rows);
        let mut start = 0;
        for array in arrays {
            let cell = arrow::cells(&*array).map_err(|problem| source.error(problem))?;
            (0..array.len()).for_each(|row| cells.set_cell(start + row, cell(row)));
            start += array.len();
        }
        Ok(())
    }
}
