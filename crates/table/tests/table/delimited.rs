use proptest::prelude::*;
use secateur_table::{Options, Place, Table};

use crate::{CLEAN, assert_refused, read, read_with, shown, try_read};

#[test]
fn a_clean_file_has_typed_columns() {
    assert_eq!(
        shown(&read(CLEAN)),
        [
            "größe [1.5, -2.25, NaN, 1200.0]",
            "count [3.0, 4.0, 5.0, 6.0]",
            r#"colour ["red", "dark blue", "?", "café"]"#
        ]
    );
}

#[test]
fn every_way_of_saving_it_gives_the_clean_table() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let each_line = |edit: &dyn Fn(usize, &str) -> String| -> String {
        CLEAN.lines().enumerate().map(|(index, line)| edit(index, line) + "\n").collect()
    };
    let variants = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace('\n', ",,\n,,,,\n"),
        CLEAN.replace("red", " \"red\""),
        CLEAN.replace(",5,", "n/a,5,NULL"),
        CLEAN.replace("1200", "\"$1,200.00\"").replace("-2.25", "(2.25)").replace("1.5", "150%"),
        CLEAN.replace('é', "e\u{301}").replace('ö', "o\u{308}"),
        "  größe count  colour \n 1.5 3  red\n-2.25  4 \"dark blue\"\nNaN  5  NaN\n1200 6 café\n"
            .into(),
        CLEAN.replace(",red\n", ",red\n# checked, twice, by me, too\n#done\n") + "# end,,\n",
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("Field survey\n\n{CLEAN}"),
        format!("Field survey,,\n,,\n{CLEAN}"),
        format!("Field survey, March\n# second draft\n{CLEAN}"),
        format!("sep=;\r\n{european}"),
        european.replace("1200", "1.200").replace('-', "−"),
        european.replace("1200", "1\u{a0}200,00").replace(';', "\t"),
        each_line(&|_, line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(&|_, line| format!(",{line}")),
        each_line(&|i, line| {
            if i == 0 { format!("\"\",{line}") } else { format!("{i},{line}") }
        }),
        each_line(&|i, line| {
            if i == 0 { line.into() } else { format!("\"{i}\",{line}") }
        }),
        "größe count colour\n1 1.5 3 red\n2 -2.25 4 \"dark blue\"\n3 NA 5 NA\n4 1200 6 café".into(),
    ];
    for variant in variants {
        assert_eq!(shown(&read(&variant)), shown(&read(CLEAN)), "{variant}");
    }
    let utf16 =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(shown(&read(utf16)), shown(&read(CLEAN)));
}

#[test]
fn a_faulty_file_is_refused_with_its_line_and_cause() {
    let cases: [(&[u8], &str); 10] = [
        (b"", "the file is empty"),
        (b"a,b\n1,caf\xe9\n", "line 2: the text is not UTF-8"),
        (b"a,b\n1,2\n3,\"x\n4,5\n", "line 3: a quote opens and is never closed"),
        (b"a,b,c\r\n\r\n1,2,3\r\n4,5\r\n", "line 4: the header on line 1 has 3 cells"),
        (b"a,b\n1,\"x\ny\"\n2,z\n3,5,w\n", "line 5: the header on line 1 has 2 cells"),
        (b"a,b\n1.5,2,5\n2.5,3,5\n", "line 2: the header on line 1 has 2 cells"),
        (b"5.1,3.5,setosa\n4.9,3,setosa\n", "line 1: this row looks like data"),
        (b"a,b,a\n1,2,3\n", "two columns are named \"a\""),
        (b"\x1f\x8b\x08", "cannot unpack the file as gzip"),
        (b"PK\x03\x04", "a zip archive"),
    ];
    for (contents, expected) in cases {
        let message = try_read(contents).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

/// Several blocks of `x,y`, with `last` as the final `x`.
fn long_file(last: &str) -> String {
    let rows: String = (0..150_000).map(|row| format!("{row}.5,\"a\r\nb\"\r\n")).collect();
    format!("x,y\r\n{rows}{last},c\r\n")
}

#[test]
fn a_missing_marker_deep_in_a_column_leaves_it_numeric() {
    for marker in ["NA", "?", ""] {
        let table = read(long_file(marker));
        let numbers = table.numbers(0).unwrap();
        assert!(numbers[150_000].is_nan());
        assert!((0..150_000).all(|row| numbers[row] == row as f64 + 0.5));
        assert_eq!(table.labels(1).unwrap().levels(), ["a\r\nb", "c"]);
    }
}

#[test]
fn one_typo_among_numbers_is_an_error_with_its_place() {
    let message = read(long_file("12..5")).numbers(0).unwrap_err().to_string();
    let expected = "data.csv, line 300002, column \"x\": \"12..5\" is not a number";
    assert!(message.starts_with(expected), "{message}");
}

#[test]
fn a_mark_with_two_readings_is_not_guessed() {
    for contents in [
        "a;b\n1.234;1\n12;2\n",
        "a;b\n1,234;1\n5,678;2\n",
        "a\tb\n1.155\t1\n937\t2\n",
        "a\n1,155\n937\n",
        "a\tb\n1,234\t1\n5,678\t2\n",
        "a,b\n\"1,234\",1\n",
    ] {
        let message = read(contents).numbers(0).unwrap_err().to_string();
        assert!(message.contains("line 2") && message.contains("--decimal"), "{message}");
    }
    assert_eq!(shown(&read("a\tb\n1.234\t1\n5.678\t2\n"))[0], "a [1.234, 5.678]");
    assert_eq!(shown(&read("a;b\n1.234;0,5\n"))[0], "a [1234.0]");
    assert_eq!(shown(&read("a;b\n1.234;0.5\n"))[0], "a [1.234]");
}

#[test]
fn stray_quotes_are_refused_and_an_option_settles_them() {
    let ditto = "a,b,c\n1,x,2\n3,\",4\n5,\",6\n";
    assert_refused(try_read(ditto), "line 3: a quote opens here and closes on a later line");
    assert_eq!(read_with(ditto, r#"{"quotes": "none"}"#).rows(), 3);
    assert_eq!(read_with(ditto, r#"{"quotes": "double"}"#).rows(), 2);
    assert_eq!(read("a,b,c\nx,\"Good, I think.\nOr not, who knows.\",y\n").rows(), 1);
    for text in ["a,b\n\"6\" pipe,1\n", "a,b\n\"x,1\ny,2\n\"z,3\n", "a,b,c\n1,\"x,y\n2,u,v\"\n"] {
        assert_refused(try_read(text), "--quotes none");
    }
    assert_eq!(shown(&read("a,b\n6\" pipe,1\n7\" pipe,2\n"))[0], r#"a ["6\" pipe", "7\" pipe"]"#);
}

#[test]
fn a_backslash_escapes_a_quote_only_where_nothing_else_reads() {
    assert_eq!(read("a,b\n\"C:\\\",1\n").labels(0).unwrap().levels(), ["C:\\"]);
    assert_eq!(read("a,b\n\"x\\y \\\"z\\\"\",1\n").labels(0).unwrap().levels(), ["x\\y \"z\""]);
}

#[test]
fn a_separator_can_be_named() {
    assert_eq!(shown(&read_with("a:b\n1:2\n", r#"{"separator": ":"}"#)), ["a [1.0]", "b [2.0]"]);
}

#[test]
fn one_column_is_not_split() {
    assert_eq!(shown(&read("x\n1,5\n2,25\n")), ["x [1.5, 2.25]"]);
    assert_eq!(shown(&read("soil type\nred\nvery damp\n")), [r#"soil type ["red", "very damp"]"#]);
}

#[test]
fn numbers_in_a_text_column_keep_their_spelling() {
    assert_eq!(shown(&read("a,b\n01,1\nx,2\ny,3\n"))[0], r#"a ["01", "x", "y"]"#);
}

#[test]
fn row_names_are_kept_apart() {
    let table = read(",a\niris,1\nwine,2\n");
    assert_eq!(shown(&table), ["a [1.0, 2.0]"]);
    assert_eq!(table.row_names().unwrap().values, read("n\niris\nwine\n").columns()[0].values);
}

#[test]
fn options_choose_columns_types_and_empty_rows() {
    let options = Options {
        text: vec!["code".into()],
        only: Some(vec!["code".into(), "x".into()]),
        keep_empty_rows: true,
        ..Options::default()
    };
    let read = |text: &str| Table::from_bytes("data.csv", text.into(), &options).unwrap();
    let table = read("x,Code,z,z\n1,01,5,5\n\n,,,\n2,1,5,5\n");
    assert_eq!(shown(&table), ["x [1.0, NaN, 2.0]", r#"Code ["01", "?", "1"]"#]);
    assert_eq!(table.place(2), Place::Line(5));
    assert_eq!(shown(&read("x\r\n1\r\n\r\n3\r\n")), ["x [1.0, NaN, 3.0]"]);
    let several_blocks = format!("x\r\n{}1", format!("1{}", "\r\n".repeat(100)).repeat(12_000));
    assert_eq!(read(&several_blocks).rows(), 1_200_001);
}

#[test]
fn names_match_exactly_and_then_by_case() {
    let table = read("Skew,skew,Price\n1,2,3\n");
    assert_eq!(["skew", "SKEW", "price"].map(|name| table.find(name)), [Some(1), None, Some(2)]);
    assert!(table.index("Prize").unwrap_err().message.ends_with("did you mean \"Price\"?"));
}

#[test]
fn a_matrix_has_a_row_for_each_complete_finite_column() {
    let table = read("a,b,c,d\n1,2,3,inf\n4,5,,6\n");
    assert_eq!(
        table.clone().into_matrix(&[1, 0]).unwrap(),
        ndarray::array![[2.0, 5.0], [1.0, 4.0]]
    );
    let place = |column| table.clone().into_matrix(&[column]).unwrap_err().place;
    assert_eq!([place(2), place(3)], [Some(Place::Line(3)), Some(Place::Line(2))]);
}

#[test]
fn too_many_columns_are_refused() {
    let header: String = (0..=secateur_table::limits::COLUMNS).map(|c| format!("c{c},")).collect();
    assert!(try_read(header).unwrap_err().message.contains("limit of 100000 columns"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_a_csv_writer_writes_is_read_back(
        rows in prop::collection::vec((prop::num::f64::NORMAL, "x[é,;\"\n ]{0,4}y"), 1..20),
        separator in prop::sample::select(b",;\t".as_slice()),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["number", "text"]).unwrap();
        rows.iter().for_each(|row| writer.serialize(row).unwrap());
        let written = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        let table = read_with(&written, r#"{"quotes": "double"}"#);
        let (numbers, labels) = (table.numbers(0).unwrap(), table.labels(1).unwrap());
        for (row, (number, text)) in rows.iter().enumerate() {
            prop_assert_eq!((numbers[row], labels.get(row)), (*number, Some(text.as_str())));
        }
    }

    #[test]
    fn no_text_causes_a_panic(text in "[a1.,;\"\t\r\n é\u{feff}%-]{0,40}") {
        if let Ok(table) = try_read(text) {
            prop_assert_eq!(shown(&table).len(), table.columns().len());
        }
    }
}

#[test]
fn a_number_within_text_is_read_as_the_file_writes_numbers() {
    let texts = ["80,5", "80.5", "1,250", " 50% "];
    let parsed = |contents| texts.map(|text| read(contents).parse_number(text));
    assert_eq!(parsed("a;b\nx;1\n"), [Some(80.5), Some(80.5), None, Some(0.5)]);
    assert_eq!(parsed("a;b\nx;0,5\n"), [Some(80.5), None, Some(1.25), Some(0.5)]);
    assert_eq!(parsed("a,b\nx,0.5\n"), [None, Some(80.5), Some(1250.0), Some(0.5)]);
}

#[test]
fn a_target_keeps_its_spelling_unless_it_is_plainly_a_quantity() {
    let options = Options { target: Some("y".into()), ..Options::default() };
    let target = |distinct: usize| {
        let rows: String = (0..300).map(|row| format!("a,0{}\n", row % distinct)).collect();
        let table = Table::from_bytes("data.csv", format!("x,y\n{rows}").into(), &options).unwrap();
        table.labels(1).unwrap().get(1).unwrap().to_owned()
    };
    assert_eq!([target(30), target(300)], ["01", "1"]);
}
