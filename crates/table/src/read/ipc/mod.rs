//! Arrow files (Feather) and Arrow streams, decoded by polars.

mod lengths;

use std::io::{BufReader, Read, Seek};
use std::sync::Arc;

use polars_arrow::array::{ArrayRef, DictionaryArray, PrimitiveArray};
use polars_arrow::datatypes::{ArrowDataType, Field, IntegerType, Metadata};
use polars_arrow::io::ipc::read::{
    FileReader, StreamReader, StreamState, read_file_dictionaries, read_file_metadata,
    read_stream_metadata,
};
use polars_arrow::record_batch::RecordBatch;

use super::arrow::Schema;
use super::cells::Cell;
use super::columnar::Columnar;
use super::{Source, arrow};
use crate::{Error, Options};

type Decoded<T> = Result<T, Box<dyn std::error::Error>>;

/// The record batches of a file, each with an array for each field.
struct Batches {
    fields: Vec<Field>,
    pandas: Option<String>,
    arrays: Vec<Vec<ArrayRef>>,
}

pub(super) fn open_file<'a>(source: &'a Source, options: &Options) -> Result<Columnar<'a>, Error> {
    columns(source, options, decode_file(BufReader::new(source.bytes()?), source.size))
}

pub(super) fn open_stream<'a>(
    source: &'a Source,
    options: &Options,
) -> Result<Columnar<'a>, Error> {
    columns(source, options, decode_stream(BufReader::new(source.bytes()?), source.size))
}

fn columns<'a>(
    source: &'a Source,
    options: &Options,
    batches: Decoded<Batches>,
) -> Result<Columnar<'a>, Error> {
    let Batches { fields, pandas, arrays } =
        batches.map_err(|error| source.error(format!("cannot read the file as Arrow: {error}")))?;
    let lengths = arrays.iter().filter_map(|batch| Some(batch.first()?.len()));
    let schema = Schema { fields, rows: lengths.fold(0, usize::saturating_add), pandas };
    Ok(schema.columns(source, options, move |field, _| {
        Ok(arrays.iter().map(|batch| batch[field].clone()).collect())
    }))
}

fn pandas(metadata: Option<&Metadata>) -> Option<String> {
    Some(metadata?.get("pandas")?.to_string())
}

fn decode_file(mut bytes: impl Read + Seek, size: u64) -> Decoded<Batches> {
    let mut metadata = read_file_metadata(&mut bytes)?;
    for block in metadata.blocks.iter().chain(metadata.dictionaries.iter().flatten()) {
        let start = u64::try_from(block.offset)?;
        lengths::check(
            &mut bytes,
            size,
            start,
            Some(start + u64::try_from(block.meta_data_length)?),
        )?;
    }
    let fields: Vec<_> = metadata.schema.iter_values().cloned().collect();
    let pandas = pandas(metadata.custom_schema_metadata.as_deref());
    // Polars refuses the key of -1 that pandas leaves under a missing category. So keys are read
    // as plain numbers, and joined with their levels here.
    let levels =
        read_file_dictionaries(&mut bytes, &metadata, &mut Vec::new(), Default::default())?;
    metadata.dictionaries = None;
    for field in Arc::make_mut(&mut metadata.schema).iter_values_mut() {
        if let ArrowDataType::Dictionary(key, ..) = field.dtype {
            field.dtype = key.into();
        }
    }
    let levels: Vec<_> =
        metadata.ipc_schema.fields.iter().map(|field| levels.get(&field.dictionary_id?)).collect();
    let mut batches = Vec::new();
    for batch in FileReader::new(bytes, metadata, None, None) {
        let arrays = batch?.into_arrays().into_iter().zip(&levels);
        let join = |(array, levels): (_, &Option<_>)| match *levels {
            Some(levels) => with_levels(&array, levels),
            None => Ok(array),
        };
        batches.push(arrays.map(join).collect::<Decoded<_>>()?);
    }
    Ok(Batches { fields, pandas, arrays: batches })
}

fn with_levels(keys: &ArrayRef, levels: &ArrayRef) -> Decoded<ArrayRef> {
    let cell = arrow::cells(&**keys)?;
    let key = |row| if let Cell::Whole(key) = cell(row) { Some(key as u64) } else { None };
    let keys: PrimitiveArray<u64> = (0..keys.len()).map(key).collect();
    let kind = ArrowDataType::Dictionary(IntegerType::UInt64, levels.dtype().clone().into(), false);
    Ok(DictionaryArray::try_new(kind, keys, levels.clone())?.boxed())
}

fn decode_stream(mut bytes: impl Read + Seek, size: u64) -> Decoded<Batches> {
    let mut next = Some(0);
    while let Some(start) = next {
        next = lengths::check(&mut bytes, size, start, None)?;
    }
    bytes.rewind()?;
    let metadata = read_stream_metadata(&mut bytes)?;
    let fields = metadata.schema.iter_values().cloned().collect();
    let pandas = pandas(metadata.custom_schema_metadata.as_ref());
    let batch = |state: Result<_, _>| match state? {
        StreamState::Some(batch) => Ok(RecordBatch::into_arrays(batch)),
        StreamState::Waiting => Err("it is cut short".into()),
    };
    let batches = StreamReader::new(bytes, metadata, None).map(batch).collect::<Decoded<_>>()?;
    Ok(Batches { fields, pandas, arrays: batches })
}
