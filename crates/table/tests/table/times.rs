use secateur_table::{Encoder, Options, Table, TimeKind};

use crate::{assert_refused, open, path, read, read_with, shown, try_read};

/// The seconds are those of Python's `datetime`.
const TIMES: [&str; 4] = [
    "day Date [1709164800.0, NaN, -86400.0]",
    "moment Date [1709211900.25, 1000000000.0, NaN]",
    "wait Duration [4440.0, 172801.5, NaN]",
    "clock Duration [34200.0, NaN, 86399.0]",
];

fn column(cells: &[&str]) -> String {
    cells.iter().fold("t,x\n".into(), |text, cell| format!("{text}\"{cell}\",1\n"))
}

#[test]
fn every_format_gives_the_same_seconds() {
    let names = "pandas.csv pandas.feather spark.parquet zoned.csv zoned.parquet polars.parquet duckdb.parquet duckdb.csv";
    for name in names.split(' ') {
        assert_eq!(shown(&open(&format!("times-{name}"))), TIMES, "{name}");
    }
    assert_eq!(shown(&open("times.xlsx")), TIMES);
    let arff = "@relation r\n@attribute day date 'dd MMM yyyy'\n\
                @attribute moment date \"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"\n@attribute wait string\n@data\n\
                '29 Feb 2024',2024-02-29T14:05:00.250+0100,PT1H14M\n\
                ?,2001-09-09T01:46:40.000+0000,P2DT1.5S\n'31 Dec 1969',?,?\n";
    assert_eq!(shown(&read(arff)), TIMES[..3]);
}

#[test]
fn a_date_has_many_spellings() {
    let cells = "2024-02-29T00:00:00Z|2024/2/29|29.02.2024|2/29/2024|2/29/24|29-Feb-2024|Feb 29, 2024|\
                 29 February 2024|2/29/2024 12:00 AM|2024-02-28 19:00:00-05|2024-02-29 00:00:00 UTC";
    for cell in cells.split('|') {
        assert_eq!(shown(&read(column(&[cell])))[0], "t Date [1709164800.0]", "{cell}");
    }
    for cell in ["-1 days +23:00:00", "-1 day, 23:00:00", "-01:00", "-PT1H"] {
        assert_eq!(shown(&read(column(&[cell])))[0], "t Duration [-3600.0]", "{cell}");
    }
}

#[test]
fn codes_and_terms_are_not_times() {
    for cells in [
        ["1.2.10", "1.3.11"],
        ["2023-02-30", "2023-13-01"],
        ["30 days", "at once"],
        ["1:100", "16:9"],
    ] {
        assert_eq!(shown(&read(column(&cells)))[0], format!("t {cells:?}"));
    }
}

#[test]
fn the_order_of_day_and_month_is_shown_by_a_cell_or_asked_for() {
    let either = column(&["01/02/2024", "03/02/2024"]);
    assert_refused(
        try_read(&either),
        "line 2, column \"t\": the date \"01/02/2024\" has two readings",
    );
    let first = |table: Table| table.labels(0).unwrap().get(0).unwrap().to_owned();
    assert_eq!(first(read_with(&either, r#"{"date_order": "mdy"}"#)), "2024-01-02");
    assert_eq!(first(read(column(&["01/02/2024", "13/02/2024"]))), "2024-02-01");
    assert_refused(
        try_read(column(&["2024-01-01", "2024-01-02", "soon"])),
        "line 4, column \"t\": \"soon\" stands among dates",
    );
}

#[test]
fn a_model_takes_only_the_kind_of_time_that_it_learned_from() {
    let fit = |cells: &[&str]| Encoder::fit(&read(column(cells)), &[0]).unwrap();
    let encode = |encoder: &Encoder, cell| {
        encoder.encode(&read(column(&[cell])), &[0]).map(|e| e.matrix[[0, 0]])
    };
    let dates = fit(&["1970-01-03"]);
    assert_eq!([encode(&dates, "2 Jan 1970"), encode(&dates, "")], [Ok(86_400.0), Ok(172_800.0)]);
    assert!(encode(&dates, "45000").is_err() && encode(&dates, "10:00:00").is_err());
    assert!(encode(&fit(&["1.5"]), "10:00:00").is_err());
}

#[test]
fn times_that_were_asked_for_as_text_can_still_be_had() {
    let options = Options { text: vec!["day".into(), "wait".into()], ..Options::default() };
    for name in ["times-pandas.csv", "times-polars.parquet", "times.xlsx"] {
        let table = Table::read_with(path(name), &options).unwrap();
        assert_eq!(table.labels(0).unwrap().levels(), ["1969-12-31", "2024-02-29"], "{name}");
        assert_eq!(table.times(0).unwrap().0, TimeKind::Date);
        assert!(table.is_mostly_numbers(2) && !table.is_mostly_numbers(0));
        assert_eq!(table.numbers(2).unwrap()[..2], [4440.0, 172_801.5]);
    }
}
