//! NumPy's `.npy` arrays.
//!
//! One axis is a column `0`; two are rows by columns `0`, `1`, ...; three are members by rows by
//! classes, as columns `0:0`, `0:1`, ...

use std::io::{BufReader, Read};

use super::builder::{Header, Rows};
use super::cells::Cells;
use super::{Options, Source};
use crate::{Error, Place, Table, limits, quoted};

#[derive(Clone, Copy)]
enum Kind {
    Float,
    Signed,
    Unsigned,
    Truth,
    Unicode,
}

/// What the file's header says.
struct Layout {
    kind: Kind,
    item_bytes: usize,
    column_major: bool,
    /// Members, rows and columns a member; the first is 1 for fewer than three axes.
    shape: [usize; 3],
    axes: usize,
}

pub(super) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let (layout, _) = open(source)?;
    let [members, _, each] = layout.shape;
    let name = |column: usize| match layout.axes {
        3 => format!("{}:{}", column / each, column % each),
        _ => column.to_string(),
    };
    let names = (0..members * each).map(name).collect();
    Header::new(names, Place::Row).build(source, options, |modes| {
        let is_text = matches!(layout.kind, Kind::Truth | Kind::Unicode);
        let modes: Vec<_> = modes.iter().map(|mode| mode.or_text(is_text)).collect();
        let mut rows = Rows::new(&modes, layout.shape[1]);
        layout.read_items(open(source)?.1, &mut rows).map_err(|error| source.unreadable(error))?;
        rows.positions.extend(1..=layout.shape[1]);
        Ok(rows)
    })
}

/// The layout, checked against the file's size, and a reader at the first item.
fn open<'a>(source: &'a Source) -> Result<(Layout, impl Read + 'a), Error> {
    let cut_short = || source.error("the npy file is cut short");
    let mut reader = BufReader::new(source.bytes()?);
    let (mut magic, mut length, mut header) = ([0; 8], [0; 4], String::new());
    reader.read_exact(&mut magic).map_err(|_| cut_short())?;
    let length_bytes = if magic[6] == 1 { 2 } else { 4 };
    reader.read_exact(&mut length[..length_bytes]).map_err(|_| cut_short())?;
    let length = u32::from_le_bytes(length).into();
    reader.by_ref().take(length).read_to_string(&mut header).map_err(|e| source.unreadable(e))?;

    let layout = Layout::parse(&header).map_err(|problem| source.error(problem))?;
    let [members, rows, each] = layout.shape;
    limits::check_size(rows, members.saturating_mul(each)).map_err(|mut limit| {
        limit += "; an array is rows by columns, or members by rows by classes";
        source.error(limit)
    })?;
    let data = ((members * each * rows) as u64).saturating_mul(layout.item_bytes as u64);
    if source.size.saturating_sub((magic.len() + length_bytes) as u64 + length) < data {
        return Err(cut_short());
    }
    Ok((layout, reader))
}

impl Layout {
    /// Parses a header such as `{'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }`.
    fn parse(header: &str) -> Result<Self, String> {
        let value = |key: &str, open: char, close: char| {
            let (_, rest) = header.split_once(key)?;
            Some(rest.trim_start().strip_prefix(open)?.split_once(close)?.0)
        };
        let dtype = value("'descr':", '\'', '\'').unwrap_or("structured");
        let size = dtype.get(2..).and_then(|size| size.parse::<u16>().ok()).map(usize::from);
        let (kind, item_bytes) = match (dtype.as_bytes(), size) {
            ([b'<', b'f', ..], Some(size @ (2 | 4 | 8))) => (Kind::Float, size),
            ([b'<' | b'|', b'i', ..], Some(size @ (1 | 2 | 4 | 8))) => (Kind::Signed, size),
            ([b'<' | b'|', b'u', ..], Some(size @ (1 | 2 | 4 | 8))) => (Kind::Unsigned, size),
            ([b'|', b'b', ..], Some(1)) => (Kind::Truth, 1),
            ([b'<', b'U', ..], Some(size @ 1..)) => (Kind::Unicode, 4 * size),
            _ => {
                return Err(format!(
                    "arrays of type {} cannot be read; save `array.astype(float)`, or \
                     `array.astype(str)` for labels",
                    quoted(dtype)
                ));
            }
        };
        let axes: Option<Vec<usize>> = value("'shape':", '(', ')').and_then(|axes| {
            axes.split_terminator(',').map(|axis| axis.trim().parse().ok()).collect()
        });
        let axes = axes.unwrap_or_default();
        let shape = match *axes {
            [rows] => [1, rows, 1],
            [rows, columns] => [1, rows, columns],
            [members, rows, classes] => [members, rows, classes],
            _ => return Err("the array must have one, two or three axes".into()),
        };
        let column_major = header.contains("'fortran_order': True");
        Ok(Self { kind, item_bytes, column_major, shape, axes: axes.len() })
    }

    fn read_items(&self, mut reader: impl Read, rows: &mut Rows) -> std::io::Result<()> {
        let [members, count, each] = self.shape;
        if self.shape.contains(&0) {
            return Ok(());
        }
        let (outer, inner) = if self.column_major { (each, members) } else { (members, each) };
        let mut run = vec![0; inner * self.item_bytes];
        for slow in 0..outer {
            for row in 0..count {
                reader.read_exact(&mut run)?;
                for (fast, item) in run.chunks_exact(self.item_bytes).enumerate() {
                    let (member, column) =
                        if self.column_major { (fast, slow) } else { (slow, fast) };
                    self.set(&mut rows.columns[member * each + column], row, item);
                }
            }
        }
        Ok(())
    }

    fn set(&self, cells: &mut Cells, row: usize, item: &[u8]) {
        let bits = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match (self.kind, item.len()) {
            (Kind::Float, 2) => {
                cells.set_number(row, half::f16::from_bits(bits(item) as u16).into())
            }
            (Kind::Float, 4) => cells.set_number(row, f32::from_bits(bits(item) as u32).into()),
            (Kind::Float, _) => cells.set_number(row, f64::from_bits(bits(item))),
            (Kind::Unsigned, _) => cells.set_whole(row, bits(item).into()),
            (Kind::Signed, size) => {
                let spare = 64 - 8 * size;
                cells.set_whole(row, ((bits(item) << spare).cast_signed() >> spare).into());
            }
            (Kind::Truth, _) => cells.set_label(row, if item == [0] { "False" } else { "True" }),
            (Kind::Unicode, _) => {
                let points = item.chunks_exact(4).map(|point| bits(point) as u32);
                let text: String =
                    points.take_while(|&p| p != 0).filter_map(char::from_u32).collect();
                cells.set_label(row, text.trim());
            }
        }
    }
}
