use secateur_table::{Options, Place, Table};

use crate::{CLEAN, read, shown, try_read};

fn path(name: &str) -> String {
    format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn open(name: &str) -> Table {
    Table::read(path(name)).unwrap()
}

#[test]
fn parquet_gives_the_clean_table_with_every_codec() {
    for codec in ["snappy", "zstd", "gzip", "lz4", "brotli"] {
        assert_eq!(shown(&open(&format!("{codec}.parquet"))), shown(&read(CLEAN)), "{codec}");
    }
}

#[test]
fn arrow_files_and_streams_give_the_clean_table() {
    for name in ["pandas.feather", "polars.arrow", "polars.arrows"] {
        assert_eq!(shown(&open(name)), shown(&read(CLEAN)), "{name}");
    }
}

#[test]
fn parquet_types_become_numbers_or_levels() {
    let table = open("types.parquet");
    let expected = [
        "half [0.5, -2.0]",
        "single [0.25, NaN]",
        "unsigned [4000000000.0, 1.0]",
        "decimal [-1.25, 300.5]",
        r#"truth ["True", "False"]"#,
        r#"code ["01", "02"]"#,
        r#"day ["2024-02-29", "?"]"#,
    ];
    assert_eq!(shown(&table), expected);
    assert!(table.notes()[0].contains("nested"));
}

#[test]
fn a_workbook_gives_the_clean_table_and_names_its_sheet() {
    let table = open("survey.xlsx");
    assert_eq!(shown(&table), shown(&read(CLEAN)));
    assert_eq!(table.place(2), Place::Row(7));
    assert!(table.notes()[1].starts_with("read the sheet \"Data\", not \"About\""));
}

#[test]
fn options_apply_to_every_format() {
    let count = vec!["count".to_owned()];
    let options = Options { text: count.clone(), only: Some(count), ..Options::default() };
    for name in ["survey.xlsx", "snappy.parquet"] {
        let table = Table::read_with(path(name), &options).unwrap();
        assert_eq!(shown(&table), [r#"count ["3", "4", "5", "6"]"#]);
    }
}

#[test]
fn arrays_read_alike_in_either_memory_order() {
    for order in ["", "-fortran"] {
        let matrix = shown(&open(&format!("matrix{order}.npy")));
        assert_eq!(matrix, ["0 [-4.0, -2.0, 0.0]", "1 [-3.0, -1.0, 1.0]"]);
        assert_eq!(
            shown(&open(&format!("cube{order}.npy"))),
            [
                "0:0 [-4.0, -2.0, 0.0]",
                "0:1 [-3.0, -1.0, 1.0]",
                "1:0 [2.0, 4.0, 6.0]",
                "1:1 [3.0, 5.0, 7.0]"
            ]
        );
    }
    assert_eq!(shown(&open("matrix-big-endian.npy")), shown(&open("matrix.npy")));
    assert_eq!(shown(&open("labels.npy")), [r#"0 ["café", "01", "b"]"#]);
    assert!(Table::read(path("objects.npy")).unwrap_err().message.contains("astype"));
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for name in ["cube.npy", "snappy.parquet", "polars.arrow", "survey.xlsx"] {
        let bytes = std::fs::read(path(name)).unwrap();
        for length in (8..bytes.len()).step_by(37) {
            assert!(try_read(&bytes[..length]).is_err(), "{name} cut to {length}");
        }
    }
}

#[test]
fn a_damaged_byte_gives_an_error_or_a_whole_table() {
    for name in ["cube.npy", "snappy.parquet", "types.parquet", "survey.xlsx"] {
        let bytes = std::fs::read(path(name)).unwrap();
        for at in 0..bytes.len().min(2000) {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1 << (at % 8);
            if let Ok(table) = try_read(damaged) {
                assert_eq!(shown(&table).len(), table.columns().len());
            }
        }
    }
}
