//! Checks the lengths in Arrow's messages. Polars allocates what they say, so a damaged one would
//! end the process.

use std::io::{Read, Seek, SeekFrom};

use polars_arrow::io::ipc::format::ipc::planus::ReadAsRoot;
use polars_arrow::io::ipc::format::ipc::{MessageHeaderRef, MessageRef};

use super::Decoded;
use crate::limits;

/// The most that Zstandard, the stronger codec, makes of one byte.
const BEST_RATIO: i64 = 1 << 16;
const DAMAGED: &str = "it is damaged or cut short";

/// Checks the message at `start` of a file of `size` bytes, and gives the start of the next. A
/// file's footer says where a message's body is; in a stream it follows at once.
pub(super) fn check(
    file: &mut (impl Read + Seek),
    size: u64,
    start: u64,
    body: Option<u64>,
) -> Decoded<Option<u64>> {
    file.seek(SeekFrom::Start(start))?;
    let length = match i32::from_le_bytes(read(file)?) {
        -1 => i32::from_le_bytes(read(file)?),
        length => length,
    };
    if length == 0 {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    file.take(length.try_into()?).read_to_end(&mut bytes)?;
    let body = body.unwrap_or(file.stream_position()?);
    let message = MessageRef::read_as_root(&bytes)?;
    let batch = match message.header()? {
        Some(MessageHeaderRef::RecordBatch(batch)) => Some(batch),
        Some(MessageHeaderRef::DictionaryBatch(dictionary)) => dictionary.data()?,
        _ => None,
    };
    if let Some(batch) = batch {
        let buffers = batch.buffers()?.ok_or(DAMAGED)?;
        let mut lengths = batch.nodes()?.into_iter().flatten().map(|node| node.length());
        let mut counts = batch.variadic_buffer_counts()?.into_iter().flatten();
        if lengths.any(|length| length > limits::CELLS as i64)
            || counts.any(|count| count as usize > buffers.len())
        {
            return Err(DAMAGED.into());
        }
        for buffer in buffers.iter().filter(|buffer| buffer.length() != 0) {
            let first = body.saturating_add(buffer.offset().try_into()?);
            if first.saturating_add(buffer.length().try_into()?) > size {
                return Err(DAMAGED.into());
            } else if batch.compression()?.is_some() {
                file.seek(SeekFrom::Start(first))?;
                if i64::from_le_bytes(read(file)?) / BEST_RATIO > buffer.length() {
                    return Err(DAMAGED.into());
                }
            }
        }
    }
    Ok(Some(body.saturating_add(message.body_length()?.try_into()?)))
}

fn read<const N: usize>(file: &mut impl Read) -> Decoded<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map_err(|_| DAMAGED)?;
    Ok(bytes)
}
