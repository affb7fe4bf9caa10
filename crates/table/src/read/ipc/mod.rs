//! Arrow files (Feather) and Arrow streams, decoded by polars.

mod message;

use std::io::{BufReader, Seek};

use polars_arrow::array::{ArrayRef, DictionaryArray, PrimitiveArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, IntegerType, Metadata};
use polars_arrow::io::ipc::format::ipc::planus::ReadAsRoot;
use polars_arrow::io::ipc::format::ipc::{MessageHeaderRef, MessageRef};
use polars_arrow::io::ipc::read::common::{read_dictionary, read_record_batch};
use polars_arrow::io::ipc::read::{Dictionaries, read_file_metadata, read_stream_metadata};
use polars_arrow::io::ipc::{IpcField, IpcSchema};
use polars_utils::bool::UnsafeBool;

use super::arrow::Schema;
use super::cells::Cell;
use super::columnar::Columnar;
use super::source::ReadSeek;
use super::{Source, arrow};
use crate::{Error, Options};
use message::DAMAGED;

type Decoded<T> = Result<T, Box<dyn std::error::Error>>;
type Bytes<'a> = BufReader<Box<dyn ReadSeek + 'a>>;

pub(super) fn open<'a>(
    source: &'a Source,
    is_stream: bool,
    options: &Options,
) -> Result<Columnar<'a>, Error> {
    let decode = if is_stream { Batches::of_stream } else { Batches::of_file };
    let Batches { schema, pandas, arrays, .. } =
        decode(&mut BufReader::new(source.bytes()?), source.size)
            .map_err(|error| source.error(format!("cannot read the file as Arrow: {error}")))?;
    let lengths = arrays.iter().filter_map(|batch| Some(batch.first()?.len()));
    let rows = lengths.fold(0, usize::saturating_add);
    let schema = Schema { fields: schema.iter_values().cloned().collect(), rows, pandas };
    Ok(schema.columns(source, options, move |field, _| {
        Ok(arrays.iter().map(|batch| batch[field].clone()).collect())
    }))
}

/// The record batches of a file, each with an array for each field.
struct Batches {
    schema: ArrowSchema,
    /// Polars refuses the key of -1 that pandas leaves under a missing category. So keys are read
    /// as the plain numbers of this schema, and joined with their levels here.
    plain_schema: ArrowSchema,
    layout: IpcSchema,
    pandas: Option<String>,
    levels: Dictionaries,
    arrays: Vec<Vec<ArrayRef>>,
}

impl Batches {
    fn new(schema: &ArrowSchema, layout: IpcSchema, metadata: Option<&Metadata>) -> Self {
        let mut plain_schema = schema.clone();
        for field in plain_schema.iter_values_mut() {
            if let ArrowDataType::Dictionary(key, ..) = field.dtype {
                field.dtype = key.into();
            }
        }
        let pandas = metadata.and_then(|metadata| Some(metadata.get("pandas")?.to_string()));
        Self {
            schema: schema.clone(),
            plain_schema,
            layout,
            pandas,
            levels: Dictionaries::default(),
            arrays: Vec::new(),
        }
    }

    fn of_file(bytes: &mut Bytes, size: u64) -> Decoded<Self> {
        let footer = read_file_metadata(bytes)?;
        let mut batches =
            Self::new(&footer.schema, footer.ipc_schema, footer.custom_schema_metadata.as_deref());
        for block in footer.dictionaries.iter().flatten().chain(&footer.blocks) {
            let start = u64::try_from(block.offset)?;
            let message = message::read(bytes, start)?.ok_or(DAMAGED)?;
            batches.add(&message, bytes, start + u64::try_from(block.meta_data_length)?, size)?;
        }
        Ok(batches)
    }

    fn of_stream(bytes: &mut Bytes, size: u64) -> Decoded<Self> {
        let first = read_stream_metadata(bytes)?;
        let mut batches =
            Self::new(&first.schema, first.ipc_schema, first.custom_schema_metadata.as_ref());
        let mut start = bytes.stream_position()?;
        while let Some(message) = message::read(bytes, start)? {
            let body = bytes.stream_position()?;
            start = body.saturating_add(batches.add(&message, bytes, body, size)?);
        }
        Ok(batches)
    }

    /// Decodes the body of a message, which starts at `body`, and gives its length.
    fn add(&mut self, message: &[u8], bytes: &mut Bytes, body: u64, size: u64) -> Decoded<u64> {
        let message = MessageRef::read_as_root(message)?;
        let Self { schema, plain_schema, layout, levels, .. } = self;
        let (scratch, checked) = (&mut Vec::new(), UnsafeBool::default());
        match message.header()? {
            Some(MessageHeaderRef::DictionaryBatch(batch)) => {
                message::check(batch.data()?.ok_or(DAMAGED)?, bytes, body, size)?;
                read_dictionary(batch, schema, layout, levels, bytes, body, scratch, checked)?;
            }
            Some(MessageHeaderRef::RecordBatch(batch)) => {
                message::check(batch, bytes, body, size)?;
                let version = message.version()?;
                let plain = read_record_batch(
                    batch,
                    plain_schema,
                    layout,
                    None,
                    None,
                    levels,
                    version,
                    bytes,
                    body,
                    scratch,
                    checked,
                )?;
                let join = |(array, field): (_, &IpcField)| match field.dictionary_id {
                    Some(id) => with_levels(&array, levels.get(&id).ok_or(DAMAGED)?),
                    None => Ok(array),
                };
                let arrays = plain.into_arrays().into_iter().zip(&layout.fields);
                self.arrays.push(arrays.map(join).collect::<Decoded<_>>()?);
            }
            _ => return Err(DAMAGED.into()),
        }
        Ok(message.body_length()?.try_into()?)
    }
}

fn with_levels(keys: &ArrayRef, levels: &ArrayRef) -> Decoded<ArrayRef> {
    let cell = arrow::cells(&**keys)?;
    let key = |row| if let Cell::Whole(key) = cell(row) { Some(key as u64) } else { None };
    let keys: PrimitiveArray<u64> = (0..keys.len()).map(key).collect();
    let kind = ArrowDataType::Dictionary(IntegerType::UInt64, levels.dtype().clone().into(), false);
    Ok(DictionaryArray::try_new(kind, keys, levels.clone())?.boxed())
}
