//! Arrow files (Feather) and Arrow streams, decoded by polars.

use std::io::{BufReader, Read, Seek};
use std::sync::Arc;

use polars_arrow::array::{ArrayRef, DictionaryArray, PrimitiveArray};
use polars_arrow::datatypes::{ArrowDataType, Field, IntegerType};
use polars_arrow::io::ipc::read::{
    FileReader, StreamReader, StreamState, read_file_dictionaries, read_file_metadata,
    read_stream_metadata,
};
use polars_arrow::record_batch::RecordBatch;

use super::cells::Cell;
use super::columnar::Columnar;
use super::{Source, arrow};
use crate::Error;

type Decoded<T> = Result<T, Box<dyn std::error::Error>>;

pub(super) fn open_file(source: &Source) -> Result<Columnar<'static>, Error> {
    decode_file(BufReader::new(source.bytes()?)).map_err(|error| unreadable(source, &*error))
}

pub(super) fn open_stream(source: &Source) -> Result<Columnar<'static>, Error> {
    decode_stream(BufReader::new(source.bytes()?)).map_err(|error| unreadable(source, &*error))
}

fn unreadable(source: &Source, error: &dyn std::error::Error) -> Error {
    source.error(format!("cannot read the file as Arrow: {error}"))
}

fn decode_file(mut bytes: impl Read + Seek) -> Decoded<Columnar<'static>> {
    let mut metadata = read_file_metadata(&mut bytes)?;
    let fields: Vec<_> = metadata.schema.iter_values().cloned().collect();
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
    Ok(of_batches(fields, batches))
}

fn with_levels(keys: &ArrayRef, levels: &ArrayRef) -> Decoded<ArrayRef> {
    let cell = arrow::cells(&**keys)?;
    let key = |row| if let Cell::Whole(key) = cell(row) { Some(key as u64) } else { None };
    let keys: PrimitiveArray<u64> = (0..keys.len()).map(key).collect();
    let kind = ArrowDataType::Dictionary(IntegerType::UInt64, levels.dtype().clone().into(), false);
    Ok(DictionaryArray::try_new(kind, keys, levels.clone())?.boxed())
}

fn decode_stream(mut bytes: impl Read + Seek) -> Decoded<Columnar<'static>> {
    let metadata = read_stream_metadata(&mut bytes)?;
    let fields = metadata.schema.iter_values().cloned().collect();
    let batch = |state: Result<_, _>| match state? {
        StreamState::Some(batch) => Ok(RecordBatch::into_arrays(batch)),
        StreamState::Waiting => Err("it is cut short".into()),
    };
    let batches = StreamReader::new(bytes, metadata, None).map(batch).collect::<Decoded<_>>()?;
    Ok(of_batches(fields, batches))
}

/// Each batch has an array for each field.
fn of_batches(fields: Vec<Field>, batches: Vec<Vec<ArrayRef>>) -> Columnar<'static> {
    let lengths = batches.iter().filter_map(|batch| Some(batch.first()?.len()));
    Columnar {
        fields,
        rows: lengths.fold(0, usize::saturating_add),
        decode: Box::new(move |field| {
            Ok(batches.iter().map(|batch| batch[field].clone()).collect())
        }),
    }
}
