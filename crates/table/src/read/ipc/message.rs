//! Arrow's messages, with their lengths checked. Polars allocates what they say, so a damaged one
//! would end the process.

use std::io::{Read, Seek, SeekFrom};

use polars_arrow::io::ipc::format::ipc::RecordBatchRef;

use super::Decoded;
use crate::limits;

/// The most that Zstandard, the stronger codec, makes of one byte.
const BEST_RATIO: i64 = 1 << 16;
pub(super) const DAMAGED: &str = "it is damaged or cut short";

/// The message at `start`, without its body, or `None` at the end of a stream.
pub(super) fn read(file: &mut (impl Read + Seek), start: u64) -> Decoded<Option<Vec<u8>>> {
    file.seek(SeekFrom::Start(start))?;
    let length = match i32::from_le_bytes(next(file)?) {
        -1 => i32::from_le_bytes(next(file)?),
        length => length,
    };
    let mut bytes = Vec::new();
    file.take(length.try_into()?).read_to_end(&mut bytes)?;
    Ok((length != 0).then_some(bytes))
}

/// Checks a batch whose body starts at `body` in a file of `size` bytes.
pub(super) fn check(
    batch: RecordBatchRef,
    file: &mut (impl Read + Seek),
    body: u64,
    size: u64,
) -> Decoded<()> {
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
            if i64::from_le_bytes(next(file)?) / BEST_RATIO > buffer.length() {
                return Err(DAMAGED.into());
            }
        }
    }
    Ok(())
}

fn next<const N: usize>(file: &mut impl Read) -> Decoded<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map_err(|_| DAMAGED)?;
    Ok(bytes)
}
