//! NumPy's `.npy` arrays.
//!
//! One axis is a column `0`; two are rows by columns `0`, `1`, ...; three are members by rows by
//! classes, as columns `0:0`, `0:1`, ...

use std::io::{self, BufReader, Read};
use std::iter::StepBy;
use std::slice::Iter;

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};

use super::Source;
use super::builder::{Header, RawTable};
use super::cells::{Cell, Cells, Number};
use super::mode::Declared;
use crate::{Error, Options, Place, Table, limits, quoted};

/// About so many items are dealt to their columns at a time, so that they stay in the cache.
const TILE: usize = 1 << 16;

pub(super) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::UnexpectedEof => source.error("the npy file is cut short"),
        _ => source.error(format!("cannot read the file as npy: {error}")),
    };
    let open =
        || NpyFile::new(BufReader::with_capacity(1 << 16, source.bytes()?)).map_err(unreadable);
    let file = open()?;
    let axes: Vec<_> = file.shape().iter().map(|&axis| axis as usize).collect();
    let shape @ [members, count, each] = match *axes {
        [rows] => [1, rows, 1],
        [rows, columns] => [1, rows, columns],
        [members, rows, classes] => [members, rows, classes],
        _ => return Err(source.error("the array must have one, two or three axes")),
    };
    limits::check_size(count, members.saturating_mul(each)).map_err(|limit| {
        source.error(limit + "; an array is rows by columns, or members by rows by classes")
    })?;
    let dtype = file.dtype();
    let unknown_type = || {
        source.error(format!(
            "arrays of type {} cannot be read; save `array.astype(float)`, or \
             `array.astype(str)` for labels",
            quoted(dtype.descr().trim_matches('\''))
        ))
    };
    let (DType::Plain(item), Some(item_bytes @ 1..), false) =
        (&dtype, dtype.num_bytes(), dtype.uses_pickled_array())
    else {
        return Err(unknown_type());
    };
    if source.size < file.len().saturating_mul(item_bytes as u64) {
        return Err(unreadable(io::ErrorKind::UnexpectedEof.into()));
    }

    let name = |column: usize| match axes.len() {
        3 => format!("{}:{}", column / each, column % each),
        _ => column.to_string(),
    };
    let names = (0..members * each).map(name).collect();
    Header::new(names, Place::Row).build(source, options, |modes| {
        use TypeChar::{Bool, Float, Int, Uint, UnicodeStr};
        let is_text = matches!(item.type_char(), Bool | UnicodeStr);
        let holds = if is_text { Declared::Strings } else { Declared::Numbers };
        let modes: Vec<_> = modes.iter().map(|mode| mode.given(holds)).collect();
        let mut rows = RawTable::new(&modes, count);
        let items = Items { file: open()?, shape, rows: &mut rows };
        match (item.type_char(), item_bytes) {
            (Float, 2) => items.cells(|x: half::f16| Cell::Number(x.into())),
            (Float, 4) => items.numbers::<f32>(),
            (Float, 8) => items.numbers::<f64>(),
            (Int, 1) => items.numbers::<i8>(),
            (Int, 2) => items.numbers::<i16>(),
            (Int, 4) => items.numbers::<i32>(),
            (Int, 8) => items.numbers::<i64>(),
            (Uint, 1) => items.numbers::<u8>(),
            (Uint, 2) => items.numbers::<u16>(),
            (Uint, 4) => items.numbers::<u32>(),
            (Uint, 8) => items.numbers::<u64>(),
            (Bool, _) => items.cells(Cell::truth),
            (UnicodeStr, _) => items.cells(|text: String| match text.as_str() {
                // An array of strings cannot hold a missing value, so `astype(str)` spells it.
                "nan" | "<NA>" => Cell::Missing,
                _ => Cell::Text(text.into()),
            }),
            _ => return Err(unknown_type()),
        }
        .map_err(unreadable)?;
        rows.positions.extend(1..=count);
        Ok(rows)
    })
}

struct Items<'a, R: Read> {
    file: NpyFile<R>,
    /// Members, rows and columns a member; the first is 1 for fewer than three axes.
    shape: [usize; 3],
    rows: &'a mut RawTable,
}

impl<R: Read> Items<'_, R> {
    fn numbers<N: Deserialize + Number>(self) -> io::Result<()> {
        self.deal(|column, start, items| column.set_numbers::<N>(start, items.copied()))
    }

    fn cells<T: Deserialize + Clone>(self, cell: impl Fn(T) -> Cell<'static>) -> io::Result<()> {
        self.deal(|column, start, items: StepBy<Iter<T>>| {
            (start..).zip(items).for_each(|(row, item)| column.set_cell(row, cell(item.clone())));
        })
    }

    /// Calls `set` with a column, a row, and some of the column's items from that row on.
    fn deal<T: Deserialize>(
        self,
        set: impl Fn(&mut Cells, usize, StepBy<Iter<T>>),
    ) -> io::Result<()> {
        let [members, count, each] = self.shape;
        if self.shape.contains(&0) {
            return Ok(());
        }
        let ((outer, outer_step), (inner, inner_step)) = match self.file.order() {
            Order::C => ((members, each), (each, 1)),
            Order::Fortran => ((each, 1), (members, each)),
        };
        let mut items = self.file.data::<T>().map_err(io::Error::other)?;
        let (mut tile, tile_rows) = (Vec::new(), (TILE / inner).max(16));
        for slow in 0..outer {
            for start in (0..count).step_by(tile_rows) {
                tile.clear();
                for item in items.by_ref().take(tile_rows.min(count - start) * inner) {
                    tile.push(item?);
                }
                for fast in 0..inner {
                    let column = &mut self.rows.columns[slow * outer_step + fast * inner_step];
                    set(column, start, tile[fast..].iter().step_by(inner));
                }
            }
        }
        Ok(())
    }
}
