//! The cells of Arrow arrays, which polars makes of Parquet files, Arrow files and its frames.

use polars_arrow::array::{
    Array, BinaryArray, BinaryViewArray, BooleanArray, DictionaryArray, DictionaryKey,
    FixedSizeBinaryArray, PrimitiveArray, Utf8Array, Utf8ViewArray,
};
use polars_arrow::datatypes::{ArrowDataType as Type, IntegerType, PhysicalType};
use polars_arrow::types::NativeType;
use polars_utils::float16::pf16;

use super::cells::Cell;

/// Gives the cell of a row.
pub(super) type Getter<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

/// Whether a column of this type has one value in each row.
pub(super) fn is_flat(kind: &Type) -> bool {
    use PhysicalType::{FixedSizeList, LargeList, List, Map, Struct, Union};
    !matches!(kind.to_physical_type(), List | LargeList | FixedSizeList | Struct | Map | Union)
}

/// Strings, truth values, dates and times are levels, as they would be in a CSV file.
pub(super) fn is_text(kind: &Type) -> bool {
    match kind {
        Type::Extension(extension) => is_text(&extension.inner),
        Type::Dictionary(_, values, _) => is_text(values),
        Type::Timestamp(..) | Type::Date32 | Type::Date64 | Type::Time32(_) | Type::Time64(_) => {
            true
        }
        _ => !matches!(kind.to_physical_type(), PhysicalType::Primitive(_) | PhysicalType::Null),
    }
}

/// The cells of a flat array, or why they cannot be read.
pub(super) fn cells(array: &dyn Array) -> Result<Getter<'_>, String> {
    let filled = filled_cells(array, array.dtype())?;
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
        Type::Float32 => primitive(array, |x: f32| Cell::Number(x.into())),
        Type::Float64 => primitive(array, Cell::Number),
        Type::Int8 => primitive(array, Cell::whole::<i8>),
        Type::Int16 => primitive(array, Cell::whole::<i16>),
        Type::Int32 | Type::Time32(_) => primitive(array, Cell::whole::<i32>),
        Type::Int64 | Type::Time64(_) | Type::Timestamp(..) | Type::Duration(_) => {
            primitive(array, Cell::whole::<i64>)
        }
        Type::Int128 => primitive(array, Cell::Whole),
        Type::UInt8 => primitive(array, Cell::whole::<u8>),
        Type::UInt16 => primitive(array, Cell::whole::<u16>),
        Type::UInt32 => primitive(array, Cell::whole::<u32>),
        Type::UInt64 => primitive(array, Cell::whole::<u64>),
        Type::Decimal(_, scale) => primitive(array, move |x: i128| decimal(x, scale)),
        Type::Decimal32(_, scale) => primitive(array, move |x: i32| decimal(x.into(), scale)),
        Type::Decimal64(_, scale) => primitive(array, move |x: i64| decimal(x.into(), scale)),
        Type::Date32 => primitive(array, |days: i32| date(days.into())),
        Type::Date64 => primitive(array, |millis: i64| date(millis.div_euclid(86_400_000))),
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

fn date(days: i64) -> Cell<'static> {
    let time = chrono::DateTime::from_timestamp(days * 86_400, 0);
    time.map_or(Cell::Missing, |time| Cell::Text(time.date_naive().to_string().into()))
}
