use secateur_table::{Data, Options, Table, TimeKind};

use crate::{assert_refused, read, set, shown};

fn table(columns: Vec<Data>, options: &Options) -> Result<Table, secateur_table::Error> {
    let named: Vec<_> = ('a'..).map(String::from).zip(columns).collect();
    Table::from_columns("frame", &named, options)
}

#[test]
fn columns_in_memory_give_the_table_of_their_file() {
    let columns = vec![
        Data::Numbers(vec![0.5, f64::NAN]),
        Data::Whole(vec![Some(-999), Some((1 << 53) + 1)]),
        Data::Truths(vec![Some(true), None]),
        Data::Text(vec![None, Some("2024-02-29".into())]),
        Data::Levels { levels: vec!["unused".into(), "NA".into()], codes: vec![Some(1), None] },
        Data::Times { kind: TimeKind::Duration, unit: 1_000_000, counts: vec![None, Some(1500)] },
    ];
    let table = table(columns, &set(r#"{"missing": ["-999"]}"#)).unwrap();
    let file = read("a,b,c,d,f\n0.5,,True,,\n,9007199254740993,,2024-02-29,00:00:01.5\n");
    let mut found = shown(&table);
    assert_eq!(found.remove(4), r#"e ["NA", "?"]"#);
    assert_eq!(found, shown(&file));
    assert_eq!(table.labels(1).unwrap().levels(), ["9007199254740993"]);
}

#[test]
fn no_row_in_memory_is_a_summary() {
    let column = Data::Numbers(vec![1.5, 2.5, 1.0, 2.0, 3.0, 2.25, 12.25]);
    assert_eq!(table(vec![column.clone(), column], &Options::default()).unwrap().rows(), 7);
}

#[test]
fn columns_must_have_one_length() {
    let columns = vec![Data::Numbers(vec![1.0]), Data::Numbers(Vec::new())];
    assert_refused(
        table(columns, &Options::default()),
        "column \"b\": it has 0 rows, but \"a\" has 1",
    );
}
