use secateur_table::{Encoder, Options, Table};

use crate::{assert_refused, read, read_with, set, shown, try_read};

#[test]
fn a_word_for_missing_is_a_level_only_in_quotes_and_among_text() {
    let text = "a,b,c\n\"NA\",\"NA\",Na\nNA,\"1\",K\nEU,na,K\n";
    assert_eq!(
        shown(&read(text)),
        [r#"a ["NA", "?", "EU"]"#, "b [NaN, 1.0, NaN]", r#"c ["Na", "K", "K"]"#]
    );
    let as_text = Options { text: vec!["b".into()], ..Options::default() };
    assert_eq!(
        shown(&Table::from_bytes("", text.into(), &as_text).unwrap())[1],
        r#"b ["?", "1", "?"]"#
    );
}

#[test]
fn the_words_can_be_set() {
    let table =
        read_with("a,b\nNA,-999.0\n\"none\",NA\nEU,1\n", r#"{"missing": ["none", "-999"]}"#);
    assert_eq!(shown(&table), [r#"a ["NA", "?", "EU"]"#, "b [NaN, NaN, 1.0]"]);
}

#[test]
fn numbers_do_not_become_levels_however_often_a_word_stands_in() {
    for word in ["-", ".", "n.d.", "<LOD"] {
        let text = format!("a,b\n1.5,1\n2.5,1\n{}", format!("{word},1\n").repeat(20));
        assert_refused(try_read(text), "line 4, column \"a\"");
    }
}

#[test]
fn a_bare_word_that_the_model_knows_as_a_level_is_not_guessed() {
    let encoder = Encoder::fit(&read("a\n\"EU\"\n\"NA\"\n\"EU\"\n"), &[0, 1, 2]).unwrap();
    let encode = |text: &str, json| {
        let options = Options { text: vec!["a".into()], ..set(json) };
        let table = Table::from_bytes("new.csv", text.into(), &options).unwrap();
        encoder.encode(&table, &[0]).map(|encoded| encoded.matrix[[0, 0]])
    };
    assert!(encode("a,b\nNA,1\n", "{}").unwrap_err().message.contains("--missing"));
    assert_eq!(encode("a,b\nNA,1\n", r#"{"missing": []}"#), Ok(1.0));
    assert_eq!(encode("a,b\nNA,1\n", r#"{"missing": ["NA"]}"#), Ok(0.0));
    assert_eq!(encode("a,b\n\"NA\",1\n", "{}"), Ok(1.0));
    assert_eq!(encode("\"a\",\"b\"\nNA,1\n", "{}"), Ok(0.0));
}
