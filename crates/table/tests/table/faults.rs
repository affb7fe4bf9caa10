//! The files in `faults/`, each of a kind that has been misread.

use secateur_table::{Encoder, Error, Table, Values};

use crate::{assert_refused, set, shown};

fn try_open(name: &str, json: &str) -> Result<Table, Error> {
    Table::read_with(format!("{}/tests/faults/{name}", env!("CARGO_MANIFEST_DIR")), &set(json))
}

#[track_caller]
fn open(name: &str) -> Table {
    try_open(name, "{}").unwrap()
}

#[test]
fn these_are_the_table_of_houses() {
    let houses = shown(&open("houses.csv"));
    for name in ["total-then-mean.csv", "comment.csv", "cr.arff", "aligned.txt"] {
        assert_eq!(shown(&open(name)), houses, "{name}");
    }
    assert_eq!(shown(&try_open("two-headers.csv", r#"{"header_line": 2}"#).unwrap()), houses);
}

#[test]
fn each_pair_is_one_table() {
    for [a, b] in [["duration-ns.parquet", "duration-us.parquet"], ["dates.parquet", "dates.csv"]] {
        assert_eq!(shown(&open(a)), shown(&open(b)), "{a}");
    }
    // The other columns differ, since the workbook holds only 16 digits.
    assert_eq!(shown(&open("merged.xlsx"))[..2], shown(&open("merged.csv"))[..2]);
    assert_eq!(open("duration-ns.parquet").numbers(0).unwrap()[0], 74.0 * 60.0);
}

#[test]
fn a_refusal_names_the_option_that_reads_the_file() {
    let cases = [
        (
            "thousands.csv",
            "--decimal",
            r#"{"decimal": "point"}"#,
            40,
            "size [1773.0, 1039.0, 581.0",
        ),
        ("stray-quotes.csv", "--quotes none", r#"{"quotes": "none"}"#, 40, "size [1773.9"),
        (
            "dashes.csv",
            "--missing",
            r#"{"missing": ["-"]}"#,
            40,
            "size [NaN, NaN, NaN, NaN, NaN, NaN, 1713.3",
        ),
        ("three-line-header.tab", "--data-line 4", r#"{"data_line": 4}"#, 30, r#"col ["r", "g""#),
        ("no-header.data", "--no-header", r#"{"no_header": true}"#, 30, "0 [5.0, 5.013"),
        ("cp1252.csv", "--encoding", r#"{"encoding": "cp1252"}"#, 40, "size [1773.9"),
        ("two-headers.csv", "--header-line 2", r#"{"header_line": 2}"#, 40, "size [1773.9"),
        ("short-header.csv", "--row-names", r#"{"row_names": true}"#, 40, "price [1773.9"),
    ];
    for (name, option, json, rows, start) in cases {
        assert_refused(try_open(name, "{}"), option);
        let table = try_open(name, json).unwrap();
        assert_eq!(table.rows(), rows, "{name}");
        assert!(shown(&table)[0].starts_with(start), "{name}: {}", shown(&table)[0]);
        Encoder::fit(&table, &[0]).unwrap();
    }
    assert_eq!(
        try_open("cp1252.csv", r#"{"encoding": "latin-1"}"#).unwrap().labels(2).unwrap().get(2),
        Some("Orléans")
    );
    assert_refused(try_open("extra-cell.csv", "{}"), "line 2: the header on line 1 has 4 cells");
    assert_refused(try_open("libsvm.txt", "{}"), "LIBSVM");
}

#[test]
fn these_have_the_columns_that_their_writers_meant() {
    let cases = [
        ("pandas-index.parquet", "x y", 0.1257302210933933),
        ("savetxt.csv", "y m0 m1 m2 m3 m4 m5 m6 m7 m8 m9", 6.443),
        ("keel.dat", "A B Class", 0.0),
        ("r-escaped-quote.txt", "x s l t y", -0.626453810742332),
        ("r-decimal-comma.txt", "x l t y", -0.626453810742332),
        ("r-one-column.txt", "y", 378.0),
    ];
    for (name, names, first) in cases {
        let table = open(name);
        let found: Vec<_> = table.columns().iter().map(|column| &*column.name).collect();
        assert_eq!((&*found.join(" "), table.numbers(0).unwrap()[0]), (names, first), "{name}");
    }
    assert_eq!(open("r-escaped-quote.txt").labels(1).unwrap().get(5), Some("6\" pipe"));
}

#[test]
fn a_quoted_na_is_a_level() {
    assert_eq!(open("level-na.csv").labels(1).unwrap().levels(), ["APAC", "EU", "NA"]);
}

#[test]
fn labels_past_the_precision_of_a_float_stay_apart() {
    let mut table = open("big-labels.csv");
    assert!(matches!(table.columns()[1].values, Values::Numbers(_)));
    table.keep_rows(&[1, 0]).unwrap();
    let labels = table.labels(1).unwrap();
    assert_eq!(
        [0, 1].map(|row| labels.get(row).unwrap()),
        ["9007199254740992", "9007199254740993"]
    );
}
