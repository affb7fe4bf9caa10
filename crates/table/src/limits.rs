//! The sizes past which a file is refused.

/// Rows in a table.
pub const ROWS: usize = 100_000_000;
/// Columns in a table.
pub const COLUMNS: usize = 100_000;
/// Cells in a table or in an encoded matrix: 16 GB as numbers.
pub const CELLS: usize = 2_000_000_000;
/// Bytes in one row of a text file.
pub const ROW_BYTES: usize = 64 << 20;
/// Bytes in a gzip file once unpacked, which are held in memory.
pub const UNPACKED_BYTES: u64 = 8 << 30;
/// Model inputs, once categorical columns are coded.
pub const INPUTS: usize = 20_000;

/// Says which limit a table of this size is past, if any.
pub(crate) fn check_size(rows: usize, columns: usize) -> Result<(), String> {
    let sizes = [
        (rows, ROWS, "rows"),
        (columns, COLUMNS, "columns"),
        (rows.saturating_mul(columns), CELLS, "cells"),
    ];
    match sizes.iter().find(|(size, limit, _)| size > limit) {
        Some((_, limit, unit)) => Err(format!("the table is past the limit of {limit} {unit}")),
        None => Ok(()),
    }
}
