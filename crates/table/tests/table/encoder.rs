use ndarray::array;
use secateur_table::{Encoder, Options, Table};

use crate::read;

fn with_codes(text: &str) -> Table {
    let options = Options { text: vec!["code".into()], ..Options::default() };
    Table::from_bytes("data.csv", text.into(), &options).unwrap()
}

#[test]
fn fills_and_levels_come_from_the_training_rows_alone() {
    let table = read("x,c\n1,b\n2,c\n9,c\n,a\n1000,new\nNA,NA\n");
    let encoder = Encoder::fit(&table, &[0, 1, 2, 3]).unwrap();
    let encoded = encoder.encode(&table, &[0, 3, 4, 5]).unwrap();
    let expected = array![[1.0, 1.0, 0.0], [2.0, 0.0, 0.0], [1000.0, 0.0, 1.0], [2.0, 0.0, 1.0]];
    assert_eq!(encoded.matrix, expected);
}

#[test]
fn new_levels_give_one_warning_for_their_column() {
    let table = read("c,d\na,x\nb,x\nnew,x\nnewer,x\nnew,x\n");
    let encoded = Encoder::fit(&table, &[0, 1]).unwrap().encode(&table, &[2, 3, 4]).unwrap();
    let [warning] = &encoded.unseen[..] else { panic!("{:?}", encoded.unseen) };
    assert_eq!((warning.column.as_str(), warning.levels.len(), warning.rows), ("c", 2, 3));
}

#[test]
fn a_respelled_level_matches_only_if_that_is_unambiguous() {
    let encoder = Encoder::fit(&with_codes("code\n01\n1\n02\n"), &[0, 1, 2]).unwrap();
    let encoded = encoder.encode(&with_codes("code\n1\n2.0\n1.0\n"), &[0, 1, 2]).unwrap();
    assert_eq!(encoded.matrix, array![[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]);
    assert_eq!(encoded.unseen[0].levels, ["1.0"]);
}

#[test]
fn columns_are_found_by_name_and_all_absent_ones_are_listed() {
    let encoder = Encoder::fit(&read("a,Skew,skew\n1,2,3\n"), &[0]).unwrap();
    let encoded = encoder.encode(&read("skew,extra,A,Skew\n3,x,1,2\n"), &[0]).unwrap();
    assert_eq!(encoded.matrix, array![[1.0, 2.0, 3.0]]);
    let error = encoder.encode(&read("skew,b\n1,2\n"), &[0]).unwrap_err();
    assert!(error.message.ends_with(r#"missing: "a", "Skew""#), "{error}");
}
