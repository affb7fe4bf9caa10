use std::io::Read;

use secateur_table::{Options, Place, Table};

use crate::{CLEAN, assert_refused, open, path, read, set, shown, try_read};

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
        "day Date [1709164800.0, NaN]",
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
fn a_sheet_is_chosen_by_name() {
    let sheet = |name: &str| {
        Table::read_with(path("survey.xlsx"), &set(&format!(r#"{{"sheet": "{name}"}}"#)))
    };
    assert_eq!(sheet("about").unwrap().columns()[0].name, "Measured in March");
    assert_refused(sheet("Date"), r#"the sheets are "About", "Data""#);
}

#[test]
fn a_formula_without_a_value_is_an_error_of_its_column() {
    let table = open("formulas.xlsx");
    assert_eq!(shown(&table)[..2], [r#"region ["NA", "EU"]"#, "x [1.0, NaN]"]);
    assert_refused(Ok(table), "row 3, column \"twice\": the formula has no saved value");
}

#[test]
fn a_folder_of_parts_is_one_table_with_its_partitions() {
    let whole = shown(&read("x,city,year\n1.5,Le Mans,9\n2.5,Le Mans,10\n3.5,Nice,10\n"));
    for writer in ["pandas", "polars", "duckdb"] {
        assert_eq!(shown(&open(&format!("parts-{writer}"))), whole, "{writer}");
    }
}

#[test]
fn parts_come_in_numeric_order_and_must_be_alike() {
    let folder = tempfile::tempdir().unwrap();
    let add = |from: &str, to: &str| std::fs::copy(path(from), folder.path().join(to)).unwrap();
    assert_refused(Table::read(folder.path()), "holds no Parquet files");
    add("parts-pandas/city=Nice/year=10/part-0.parquet", "part-10.parquet");
    add("parts-pandas/city=Le%20Mans/year=9/part-0.parquet", "part-2.parquet");
    add("types.parquet", "_common_metadata");
    assert_eq!(shown(&Table::read(folder.path()).unwrap()), ["x [1.5, 3.5]"]);
    add("types.parquet", "part-11.parquet");
    assert_refused(Table::read(folder.path()), "do not have the column \"x\" alike");
}

#[test]
fn a_named_index_is_marked() {
    let table = open("named-index.parquet");
    let index = table.columns().iter().filter(|column| column.is_index);
    assert_eq!(index.map(|column| &column.name).collect::<Vec<_>>(), ["city"]);
}

#[test]
fn gzip_may_hold_any_format() {
    for bytes in [CLEAN.into(), std::fs::read(path("snappy.parquet")).unwrap()] {
        let mut packed = Vec::new();
        flate2::read::GzEncoder::new(&bytes[..], Default::default())
            .read_to_end(&mut packed)
            .unwrap();
        assert_eq!(shown(&read(&packed)), shown(&read(CLEAN)));
        assert_refused(try_read(&packed[..packed.len() - 9]), "cannot unpack the file as gzip");
    }
}

#[test]
fn a_file_that_is_no_table_is_named_for_what_it_is() {
    assert_refused(Table::read(path("archive.npz")), "npz archive");
    for json in [r#"[{"a": 1, "b": 2}]"#, "{\"a\":1,\"b\":2}\n{\"a\":3,\"b\":4}", "[\n [1, 2]\n]"] {
        assert_refused(try_read(json), "this is JSON");
    }
    assert_refused(try_read("<!DOCTYPE html>\n<p>Sign in, please"), "a web page");
    assert_refused(try_read(b"\x80\x04\x95"), "pickle");
}

#[test]
fn an_option_that_the_format_cannot_use_gets_a_note() {
    let table = Table::read_with(path("snappy.parquet"), &set(r#"{"sheet": "a"}"#)).unwrap();
    assert!(table.notes()[0].starts_with("--sheet has no effect"));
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
    for name in [
        "cube.npy",
        "snappy.parquet",
        "types.parquet",
        "pandas.feather",
        "polars.arrow",
        "polars.arrows",
        "pandas.arrows",
        "survey.xlsx",
    ] {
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

#[test]
fn a_stream_may_have_missing_categories_and_new_levels_in_each_batch() {
    assert_eq!(shown(&open("pandas.arrows")), shown(&read(CLEAN)));
}

#[test]
fn a_number_for_missing_matches_its_single_precision_form() {
    for name in ["single.parquet", "single.npy"] {
        let table = Table::read_with(path(name), &set(r#"{"missing": ["-999.9"]}"#)).unwrap();
        assert_eq!(shown(&table), ["0 [0.5, NaN]"], "{name}");
    }
}

#[test]
fn a_large_array_is_dealt_to_its_columns_in_either_order() {
    let (rows, columns) = (30_001, 5);
    for (order, steps) in [("False", [columns, 1]), ("True", [1, rows])] {
        let header =
            format!("{{'descr': '<i4', 'fortran_order': {order}, 'shape': ({rows}, {columns})}}");
        let mut bytes = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
        bytes.extend(format!("{header:117}\n").bytes());
        bytes.extend((0..rows * columns).flat_map(i32::to_le_bytes));
        let table = read(bytes);
        for column in 0..columns {
            let expected = (0..rows).map(|row| f64::from(row * steps[0] + column * steps[1]));
            assert!(table.numbers(column as usize).unwrap().iter().copied().eq(expected));
        }
    }
}
