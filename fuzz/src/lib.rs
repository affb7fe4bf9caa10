//! What the table targets share.

use secateur_table::{Encoder, Options, Table};

/// Reads `bytes` as the file `name`. Whatever can be encoded must encode to finite numbers.
pub fn read_and_encode(name: &str, bytes: &[u8]) {
    let options = Options { keep_empty_rows: bytes.len().is_multiple_of(2), ..Options::default() };
    let Ok(table) = Table::from_bytes(name, bytes.to_vec(), &options) else {
        return;
    };
    let rows: Vec<_> = (0..table.rows()).collect();
    if let Ok(encoder) = Encoder::fit(&table, &rows[..rows.len() / 2]) {
        let matrix = encoder.encode(&table, &rows).expect("fitting checked the columns").matrix;
        assert!(matrix.iter().all(|cell| cell.is_finite()));
    }
}
