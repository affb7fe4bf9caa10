//! Parquet files, decoded by polars a column at a time.

use std::fmt::Display;
use std::io::{Cursor, Read, Seek, SeekFrom};

use polars_arrow::array::ArrayRef;
use polars_arrow::datatypes::Field;
use polars_buffer::Buffer;
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::read::{
    BasicDecompressor, PageReader, RowGroupMetadata, column_iter_to_arrays, infer_schema,
    read_metadata,
};

use super::arrow::Schema;
use super::columnar::Columnar;
use super::{Source, contain};
use crate::{Error, Options};

pub(super) fn open<'a>(source: &'a Source, options: &Options) -> Result<Columnar<'a>, Error> {
    let metadata = read_metadata(&mut source.bytes()?).map_err(|e| unreadable(source, e))?;
    let schema = infer_schema(&metadata).map_err(|e| unreadable(source, e))?;
    let pandas = metadata.key_value_metadata().iter().flatten().find(|pair| pair.key == "pandas");
    let pandas = pandas.and_then(|pair| pair.value.clone());
    let groups = metadata.row_groups;
    let rows = groups.iter().map(RowGroupMetadata::num_rows).fold(0, usize::saturating_add);
    let schema = Schema { fields: schema.iter_values().cloned().collect(), rows, pandas };
    Ok(schema.columns(source, options, move |_, field| {
        let mut arrays = Vec::new();
        for group in groups.iter().filter(|group| group.num_rows() > 0) {
            arrays.extend(decode(source, group, field)?);
        }
        Ok(arrays)
    }))
}

fn decode(
    source: &Source,
    group: &RowGroupMetadata,
    field: &Field,
) -> Result<Vec<ArrayRef>, Error> {
    let chunk = group.columns_under_root_iter(&field.name).and_then(|mut chunks| chunks.next());
    let chunk = chunk.ok_or_else(|| contain::damaged(source))?;
    let (range, mut file) = (chunk.byte_range(), source.bytes()?);
    let length = range.end.min(source.size).saturating_sub(range.start);
    let mut bytes = Vec::with_capacity(length as usize);
    file.seek(SeekFrom::Start(range.start))
        .and_then(|_| file.take(length).read_to_end(&mut bytes))
        .map_err(|error| source.unreadable(error))?;
    let bytes = Buffer::from_vec(bytes);
    let pages = || PageReader::new(Cursor::new(bytes.clone()), chunk, Vec::new(), usize::MAX);
    if !hold_rows(pages(), group.num_rows()) {
        return Err(contain::damaged(source));
    }
    let pages = vec![BasicDecompressor::new(pages(), Vec::new())];
    let types = vec![&chunk.descriptor().descriptor.primitive_type];
    let decoded = column_iter_to_arrays(pages, types, field.clone(), None);
    Ok(decoded.map_err(|error| unreadable(source, error))?.0)
}

/// Polars allocates what a page's header says, so a damaged count would end the process.
fn hold_rows(mut pages: PageReader, rows: usize) -> bool {
    let add = |sum: usize, page| match page {
        Ok(CompressedPage::Data(page)) => sum.checked_add(page.num_values()),
        Ok(CompressedPage::Dict(_)) | Err(_) => None,
    };
    pages.read_dict().is_ok() && pages.try_fold(0, add) == Some(rows)
}

fn unreadable(source: &Source, error: impl Display) -> Error {
    source.error(format!("cannot read the file as Parquet: {error}"))
}
