//! What the table targets share.

use secateur_table::{Encoder, Options, Quotes, Reading, Separator, Table};

/// Reads `bytes` as the file `name`. Whatever can be encoded must encode to finite numbers.
pub fn read_and_encode(name: &str, bytes: &[u8]) {
    let Ok(table) = Table::from_bytes(name, bytes.to_vec(), &options(bytes.len())) else {
        return;
    };
    let rows: Vec<_> = (0..table.rows()).collect();
    for column in 0..table.columns().len() {
        assert!(
            table.labels(column).is_ok_and(|labels| labels.codes().len() == rows.len())
                || table.numbers(column).is_err()
        );
    }
    if let Ok(encoder) = Encoder::fit(&table, &rows[..rows.len() / 2]) {
        let matrix = encoder.encode(&table, &rows).expect("fitting checked the columns").matrix;
        assert!(matrix.iter().all(|cell| cell.is_finite()));
    }
}

/// The length chooses the options, so that an input stays a plain file.
fn options(length: usize) -> Options {
    let mut reading = Reading::default();
    match length / 2 % 16 {
        0 => reading.no_header = true,
        1 => reading.header_line = Some(2),
        2 => reading.data_line = Some(3),
        3 => reading.row_names = true,
        4 => (reading.no_header, reading.row_names) = (true, true),
        5 => reading.separator = Some(Separator::Spaces),
        6 => reading.quotes = Some(Quotes::None),
        7 => reading.comment = Some("#".into()),
        8 => reading.missing = Some(vec!["-".into(), "0".into()]),
        _ => {}
    }
    let text = vec!["a".into()];
    Options { reading, text, keep_empty_rows: length.is_multiple_of(2), ..Options::default() }
}
