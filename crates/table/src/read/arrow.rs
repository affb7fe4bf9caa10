//! The cells of Arrow arrays, which polars makes of Parquet files, Arrow files and its frames.

use polars_arrow::array::{
    Array, ArrayRef, BinaryArray, BinaryViewArray, BooleanArray, DictionaryArray, DictionaryKey,
    FixedSizeBinaryArray, PrimitiveArray, StructArray, Utf8Array, Utf8ViewArray,
};
use polars_arrow::datatypes::{
    ArrowDataType as Type, Field, IntegerType, IntervalUnit, PhysicalType, TimeUnit,
};
use polars_arrow::types::{NativeType, days_ms, months_days_ns};
use polars_utils::float16::pf16;

use super::cells::{Cell, Cells, Number};
use super::columnar::Columnar;
use super::mode::{Declared, Mode};
use super::{Source, contain};
use crate::TimeKind::{Date, Duration};
use crate::time::{DAY, SECOND};
use crate::{Error, Options};

/// Gives the cell of a row.
pub(super) type Getter<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

/// What a file says of its Arrow arrays.
pub(super) struct Schema {
    pub fields: Vec<Field>,
    pub rows: usize,
    /// The JSON in which pandas describes its frame.
    pub pandas: Option<String>,
}

impl Schema {
    /// The columns, of which `decode` gives the arrays of one field, in the order of their rows.
    pub fn columns<'a>(
        self,
        source: &'a Source,
        options: &Options,
        decode: impl Fn(usize, &Field) -> Result<Vec<ArrayRef>, Error> + Sync + 'a,
    ) -> Columnar<'a> {
        let (Self { fields, rows, pandas }, unitless) = (self, options.unitless_times);
        let pandas: serde_json::Value =
            pandas.and_then(|json| json.parse().ok()).unwrap_or_default();
        let index = pandas["index_columns"].as_array().into_iter().flatten();
        let declare = |field: &Field| match declared(&field.dtype) {
            Some(Declared::Times(_)) if unitless && !matches!(field.dtype, Type::Duration(_)) => {
                Some(Declared::Levels)
            }
            holds => holds,
        };
        Columnar {
            fields: fields.iter().map(|field| (field.name.to_string(), declare(field))).collect(),
            index: index.filter_map(|name| Some(name.as_str()?.to_owned())).collect(),
            rows,
            is_file: true,
            copy: Box::new(move |field, mut start, cells| {
                let arrays = decode(field, &fields[field])?;
                if arrays.iter().map(|array| array.len()).sum::<usize>() != rows {
                    return Err(contain::damaged(source));
                }
                for array in arrays {
                    copy(&*array, unitless, start, cells)
                        .map_err(|problem| source.error(problem))?;
                    start += array.len();
                }
                Ok(())
            }),
        }
    }
}

/// What a column of this type holds, unless it is nested.
fn declared(kind: &Type) -> Option<Declared> {
    use PhysicalType::{FixedSizeList, LargeList, List, Map, Struct, Union};
    Some(match (kind, kind.to_physical_type()) {
        (Type::Extension(extension), _) => declared(&extension.inner)?,
        (Type::Dictionary(_, values, _), _) => match declared(values)? {
            Declared::Strings => Declared::Levels,
            other => other,
        },
        (Type::Timestamp(..) | Type::Date32 | Type::Date64, _) => Declared::Times(Date),
        (Type::Duration(_) | Type::Interval(_) | Type::Time32(_) | Type::Time64(_), _) => {
            Declared::Times(Duration)
        }
        (_, List | LargeList | FixedSizeList | Struct | Map | Union) => return None,
        (_, PhysicalType::Null) => Declared::Nothing,
        (_, PhysicalType::Primitive(_)) => Declared::Numbers,
        _ => Declared::Strings,
    })
}

fn copy(array: &dyn Array, unitless: bool, start: usize, to: &mut Cells) -> Result<(), String> {
    let is_copied = match array.dtype() {
        Type::Float64 => copy_numbers::<f64>(array, start, to),
        Type::Float32 => copy_numbers::<f32>(array, start, to),
        Type::Int64 => copy_numbers::<i64>(array, start, to),
        Type::Int32 => copy_numbers::<i32>(array, start, to),
        _ => false,
    };
    if is_copied {
        return Ok(());
    }
    let cell = cells_as(
        array,
        match array.dtype() {
            Type::Timestamp(..) | Type::Duration(_) | Type::Time64(_) if unitless => &Type::Int64,
            Type::Time32(_) if unitless => &Type::Int32,
            kind => kind,
        },
    )?;
    (0..array.len()).for_each(|row| to.set_cell(start + row, cell(row)));
    Ok(())
}

/// Copies the commonest types all at once, if they are wanted as numbers.
fn copy_numbers<N: NativeType + Number>(array: &dyn Array, start: usize, to: &mut Cells) -> bool {
    to.is_single |= N::IS_SINGLE;
    let (Some(numbers), Mode::Infer) =
        (array.as_any().downcast_ref::<PrimitiveArray<N>>(), to.mode)
    else {
        return false;
    };
    to.set_numbers(start, numbers.values().iter().copied());
    for (number, is_valid) in
        to.numbers[start..].iter_mut().zip(array.validity().into_iter().flatten())
    {
        *number = if is_valid { *number } else { f64::NAN };
    }
    true
}

/// The cells of a flat array, or why they cannot be read.
pub(super) fn cells(array: &dyn Array) -> Result<Getter<'_>, String> {
    cells_as(array, array.dtype())
}

fn cells_as<'a>(array: &'a dyn Array, kind: &Type) -> Result<Getter<'a>, String> {
    let filled = filled_cells(array, kind)?;
    Ok(match array.validity() {
        Some(valid) => {
            Box::new(move |row| if valid.get_bit(row) { filled(row) } else { Cell::Missing })
        }
        None => filled,
    })
}

fn filled_cells<'a>(array: &'a dyn Array, kind: &Type) -> Result<Getter<'a>, String> {
    let text = |text: &'a str| Cell::Text(text.into());
    let bytes = |bytes: &'a [u8]| Cell::Text(String::from_utf8_lossy(bytes));
    match *kind {
        Type::Null => Ok(Box::new(|_| Cell::Missing)),
        Type::Extension(ref extension) => filled_cells(array, &extension.inner),
        Type::Boolean => each(array, |a: &BooleanArray, row| Cell::truth(a.value(row))),
        Type::Float16 => primitive(array, |x: pf16| Cell::Number(x.into())),
        Type::Float32 => primitive(array, f32::cell),
        Type::Float64 => primitive(array, Cell::Number),
        Type::Int8 => primitive(array, i8::cell),
        Type::Int16 => primitive(array, i16::cell),
        Type::Int32 => primitive(array, i32::cell),
        Type::Int64 => primitive(array, i64::cell),
        Type::Int128 => primitive(array, Cell::Whole),
        Type::UInt8 => primitive(array, u8::cell),
        Type::UInt16 => primitive(array, u16::cell),
        Type::UInt32 => primitive(array, u32::cell),
        Type::UInt64 => primitive(array, u64::cell),
        Type::Decimal(_, scale) => primitive(array, move |x: i128| decimal(x, scale)),
        Type::Decimal32(_, scale) => primitive(array, move |x: i32| decimal(x.into(), scale)),
        Type::Decimal64(_, scale) => primitive(array, move |x: i64| decimal(x.into(), scale)),
        Type::Date32 => primitive(array, |days: i32| Cell::time(Date, days, DAY)),
        Type::Date64 => primitive(array, |millis: i64| Cell::time(Date, millis, SECOND / 1000)),
        Type::Timestamp(unit, _) => {
            primitive(array, move |x: i64| Cell::time(Date, x, nanos(unit)))
        }
        Type::Time32(unit) => primitive(array, move |x: i32| Cell::time(Duration, x, nanos(unit))),
        Type::Time64(unit) | Type::Duration(unit) => {
            primitive(array, move |x: i64| Cell::time(Duration, x, nanos(unit)))
        }
        Type::Interval(IntervalUnit::DayTime) => primitive(array, |days_ms(days, millis)| {
            interval(0, days, i64::from(millis) * 1_000_000)
        }),
        Type::Interval(IntervalUnit::MonthDayNano) => {
            primitive(array, |months_days_ns(months, days, nanos)| interval(months, days, nanos))
        }
        // Polars decodes Parquet's interval as months, days and nanoseconds.
        Type::Struct(_) => each(array, |parts: &StructArray, row| {
            let parts = match parts.values() {
                [months, days, nanos] => {
                    item(months, row).zip(item(days, row)).zip(item(nanos, row))
                }
                _ => None,
            };
            parts.map_or(Cell::Faulty("the cell is nested"), |((months, days), nanos)| {
                interval(months, days, nanos)
            })
        }),
        Type::Utf8 => each(array, move |a: &Utf8Array<i32>, row| text(a.value(row))),
        Type::LargeUtf8 => each(array, move |a: &Utf8Array<i64>, row| text(a.value(row))),
        Type::Utf8View => each(array, move |a: &Utf8ViewArray, row| text(a.value(row))),
        Type::Binary => each(array, move |a: &BinaryArray<i32>, row| bytes(a.value(row))),
        Type::LargeBinary => each(array, move |a: &BinaryArray<i64>, row| bytes(a.value(row))),
        Type::BinaryView => each(array, move |a: &BinaryViewArray, row| bytes(a.value(row))),
        Type::FixedSizeBinary(_) => each(array, |a: &FixedSizeBinaryArray, row| {
            Cell::Text(a.value(row).escape_ascii().to_string().into())
        }),
        Type::Dictionary(key, ..) => match key {
            IntegerType::Int8 => dictionary::<i8>(array),
            IntegerType::Int16 => dictionary::<i16>(array),
            IntegerType::Int32 => dictionary::<i32>(array),
            IntegerType::Int64 => dictionary::<i64>(array),
            IntegerType::UInt8 => dictionary::<u8>(array),
            IntegerType::UInt16 => dictionary::<u16>(array),
            IntegerType::UInt32 => dictionary::<u32>(array),
            IntegerType::UInt64 => dictionary::<u64>(array),
            _ => Err(unknown_type(array)),
        },
        _ => Err(unknown_type(array)),
    }
}

fn unknown_type(array: &dyn Array) -> String {
    format!("the type {:?} cannot be read; save the column as numbers or text", array.dtype())
}

fn each<'a, A: Array>(
    array: &'a dyn Array,
    cell: impl Fn(&'a A, usize) -> Cell<'a> + 'a,
) -> Result<Getter<'a>, String> {
    let array: &A = array.as_any().downcast_ref().ok_or_else(|| unknown_type(array))?;
    Ok(Box::new(move |row| cell(array, row)))
}

fn primitive<'a, T: NativeType>(
    array: &'a dyn Array,
    cell: impl Fn(T) -> Cell<'a> + 'a,
) -> Result<Getter<'a>, String> {
    each(array, move |array: &PrimitiveArray<T>, row| cell(array.value(row)))
}

fn item<T: NativeType>(array: &ArrayRef, row: usize) -> Option<T> {
    Some(array.as_any().downcast_ref::<PrimitiveArray<T>>()?.value(row))
}

fn dictionary<K: DictionaryKey>(array: &dyn Array) -> Result<Getter<'_>, String> {
    let coded: &DictionaryArray<K> =
        array.as_any().downcast_ref().ok_or_else(|| unknown_type(array))?;
    let levels = cells(&**coded.values())?;
    Ok(Box::new(move |row| levels(coded.key_value(row))))
}

/// The number that the same digits give in a text file.
fn decimal(digits: i128, scale: usize) -> Cell<'static> {
    match scale {
        0 => Cell::Whole(digits),
        // Both are exact as floats, so their quotient is rounded once.
        1..=22 if digits.unsigned_abs() < 1 << 53 => {
            Cell::Number(digits as f64 / 10_i128.pow(scale as u32) as f64)
        }
        _ => format!("{digits}e-{scale}").parse().map_or(Cell::Missing, Cell::Number),
    }
}

fn nanos(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => SECOND,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1000,
        TimeUnit::Nanosecond => 1,
    }
}

fn interval(months: i32, days: i32, nanos: i64) -> Cell<'static> {
    if months != 0 {
        return Cell::Faulty(
            "the interval counts months, which have no fixed length; save it in days",
        );
    }
    Cell::time(Duration, i128::from(days) * i128::from(DAY) + i128::from(nanos), 1)
}
