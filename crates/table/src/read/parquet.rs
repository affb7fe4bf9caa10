//! Parquet, read a column at a time.

use std::borrow::Cow;
use std::fs::File;

use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::builder::{Header, Rows};
use super::cells::{Cells, Mode};
use super::{Options, Source};
use crate::{Error, Place, Table, limits, quoted};

const BATCH_ROWS: usize = 1 << 16;

pub(super) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let damaged = |error| source.error(format!("cannot read the file as Parquet: {error}"));
    let file = open(source).map_err(damaged)?;
    let leaves = file.metadata().file_metadata().schema_descr().columns();
    let (flat, nested): (Vec<_>, Vec<_>) = (0..leaves.len()).partition(|&leaf| {
        leaves[leaf].path().parts().len() == 1 && leaves[leaf].max_rep_level() == 0
    });
    let mut header = Header::new(
        flat.iter().map(|&leaf| leaves[leaf].name().trim().into()).collect(),
        Place::Row,
    );
    header.notes.extend(nested.iter().map(|&leaf| {
        format!("column {} is nested and is left out", quoted(&leaves[leaf].path().string()))
    }));
    header.notes.dedup();

    let size_of = |rows: i64| usize::try_from(rows).unwrap_or(usize::MAX);
    let sizes: Vec<_> =
        file.metadata().row_groups().iter().map(|g| size_of(g.num_rows())).collect();
    let count = sizes.iter().fold(0, |sum: usize, &size| sum.saturating_add(size));
    limits::check_size(count, flat.len()).map_err(|limit| source.error(limit))?;

    header.build(source, options, |modes| {
        let mode = |(mode, &leaf): (&Mode, &usize)| mode.or_text(is_text(&leaves[leaf]));
        let modes: Vec<_> = modes.iter().zip(&flat).map(mode).collect();
        let mut rows = Rows::new(&modes, count);
        let mut start = 0;
        for (group, &size) in sizes.iter().enumerate() {
            let group = file.get_row_group(group).map_err(damaged)?;
            for (cells, &leaf) in rows.columns.iter_mut().zip(&flat).filter(|c| c.0.is_wanted()) {
                let chunk = Chunk { column: &leaves[leaf], rows: start..start + size, cells };
                (group.get_column_reader(leaf).and_then(|reader| chunk.read(reader)))
                    .map_err(|error| damaged(error).in_column(leaves[leaf].name()))?;
            }
            start += size;
        }
        rows.positions.extend(1..=count);
        Ok(rows)
    })
}

fn open(source: &Source) -> Result<Box<dyn FileReader>> {
    Ok(match &source.contents {
        Some(contents) => Box::new(SerializedFileReader::new(contents.clone())?),
        None => Box::new(SerializedFileReader::new(File::open(source.path())?)?),
    })
}

/// Strings, truth values, dates and times are levels, as they would be in a CSV file.
fn is_text(column: &ColumnDescriptor) -> bool {
    use {ConvertedType as Old, LogicalType as New};
    match (column.physical_type(), column.logical_type_ref(), column.converted_type()) {
        (_, Some(New::Float16), _) | (_, _, Old::DECIMAL) => false,
        (_, Some(New::Time(_) | New::Timestamp(_)), _)
        | (_, _, Old::DATE | Old::TIMESTAMP_MILLIS | Old::TIMESTAMP_MICROS) => true,
        (physical, ..) => {
            !matches!(physical, Type::INT32 | Type::INT64 | Type::FLOAT | Type::DOUBLE)
        }
    }
}

enum Value<'a> {
    Number(f64),
    Whole(i128),
    Text(Cow<'a, str>),
}

/// One column of one row group.
struct Chunk<'a> {
    column: &'a ColumnDescPtr,
    rows: std::ops::Range<usize>,
    cells: &'a mut Cells,
}

impl Chunk<'_> {
    fn read(self, reader: ColumnReader) -> Result<()> {
        let column = self.column;
        let kind = column.converted_type();
        let text = |text: String| Value::Text(text.into());
        let whole = |value: i128| match kind {
            ConvertedType::DECIMAL => {
                Value::Number(value as f64 / 10_f64.powi(column.type_scale()))
            }
            ConvertedType::UINT_32 => Value::Whole((value as u32).into()),
            ConvertedType::UINT_64 => Value::Whole((value as u64).into()),
            ConvertedType::DATE => text(Field::Date(value as i32).to_string()),
            _ => Value::Whole(value),
        };
        let is_decimal = kind == ConvertedType::DECIMAL;
        let is_half = column.logical_type_ref() == Some(&LogicalType::Float16);
        match reader {
            ColumnReader::DoubleColumnReader(r) => self.copy(r, |&x| Value::Number(x)),
            ColumnReader::FloatColumnReader(r) => self.copy(r, |&x| Value::Number(x.into())),
            ColumnReader::Int32ColumnReader(r) => self.copy(r, |&x| whole(x.into())),
            ColumnReader::Int64ColumnReader(r) => self.copy(r, |&x| whole(x.into())),
            ColumnReader::Int96ColumnReader(r) => self.copy(r, |x| whole(x.to_millis().into())),
            ColumnReader::BoolColumnReader(r) => {
                self.copy(r, |&x| Value::Text(if x { "True" } else { "False" }.into()))
            }
            ColumnReader::ByteArrayColumnReader(r) => self.copy(r, |x| match x.data() {
                bytes if is_decimal => whole(big_endian(bytes)),
                bytes => Value::Text(String::from_utf8_lossy(bytes)),
            }),
            ColumnReader::FixedLenByteArrayColumnReader(r) => self.copy(r, |x| match x.data() {
                bytes if is_decimal => whole(big_endian(bytes)),
                &[a, b] if is_half => Value::Number(half::f16::from_le_bytes([a, b]).into()),
                bytes => text(bytes.escape_ascii().to_string()),
            }),
        }
    }

    fn copy<T: DataType>(
        self,
        mut reader: ColumnReaderImpl<T>,
        convert: impl Fn(&T::T) -> Value,
    ) -> Result<()> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        for start in self.rows.clone().step_by(BATCH_ROWS) {
            let wanted = BATCH_ROWS.min(self.rows.end - start);
            levels.clear();
            values.clear();
            if reader.read_records(wanted, Some(&mut levels), None, &mut values)?.0 < wanted {
                return Err(ParquetError::EOF("the column ends early".into()));
            }
            // A null has a level of 0 and no value. A column that allows none has no levels.
            let filled = (0..wanted).filter(|&row| levels.get(row) != Some(&0));
            for (row, value) in filled.zip(&values) {
                match convert(value) {
                    Value::Number(number) => self.cells.set_number(start + row, number),
                    Value::Whole(whole) => self.cells.set_whole(start + row, whole),
                    Value::Text(text) => self.cells.set_label(start + row, text.trim()),
                }
            }
        }
        Ok(())
    }
}

/// A two's complement number, most significant byte first.
fn big_endian(bytes: &[u8]) -> i128 {
    let sign = bytes.first().map_or(0, |&first| i128::from(first.cast_signed() >> 7));
    bytes.iter().fold(sign, |value, &byte| (value << 8) | i128::from(byte))
}
