use crate::{read, shown, try_read};

#[test]
fn quoted_levels_load() {
    let table =
        read("@relation r\n@attribute age real\n@attribute ok {'yes', 'no'}\n@data\n18,'no'\n");
    assert_eq!(shown(&table), ["age [18.0]", r#"ok ["no"]"#]);
}

#[test]
fn a_sparse_row_omits_zeros_and_first_levels() {
    let table = read(
        "@relation r\n@attribute a {P,Q}\n@attribute b {W,X}\n@attribute c numeric\n\
         @attribute d numeric\n@attribute e {\"class B\",\"class A\"}\n\
         @data\n{1 X, 3 .5, 4 \"class A\"}\n{}\n",
    );
    let expected = [
        r#"a ["P", "P"]"#,
        r#"b ["X", "W"]"#,
        "c [0.0, 0.0]",
        "d [0.5, 0.0]",
        r#"e ["class A", "class B"]"#,
    ];
    assert_eq!(shown(&table), expected);
}

#[test]
fn escapes_spaces_comments_and_missing_values_read_as_in_weka() {
    let table = read(
        b"% caf\xe9\r\n@RELATION r\r\n@ATTRIBUTE 'the name' STRING\r\n@Attribute n INTEGER % note\r\n\
          @attribute code{01,NA}\r\n@DATA\r\n'it\\'s 5%' 1 01\r\n\r\n'?'\t?\tNA\r\n?, 3, ? % note\r\n",
    );
    assert_eq!(shown(&table)[1..], ["n [1.0, NaN, 3.0]", r#"code ["01", "NA", "?"]"#]);
    let names = table.labels(0).unwrap();
    assert_eq!([0, 1, 2].map(|row| names.get(row)), [Some("it's 5%"), Some("?"), None]);
}

#[test]
fn keel_has_ranges_and_a_word_of_its_own_for_missing() {
    let table = read(
        "@relation r\n@attribute a real[0.0,9.0]\n@attribute b{x,y}\n@input a\n@data\n<null>, y\n",
    );
    assert_eq!(shown(&table), ["a [NaN]", r#"b ["y"]"#]);
}

#[test]
fn a_faulty_file_is_refused_with_its_line_and_cause() {
    let cases = [
        ("", "no @data line"),
        ("@attribute c relational\n", "line 4: \"c\" must be numeric"),
        ("@data\n1,z\n", "line 5, column \"b\": \"z\" is not among the declared levels"),
        ("@data\n12..5,x\n", "line 5, column \"a\": \"12..5\" is not a number"),
        ("@data\n1\n", "line 5: there are 2 attributes, but this row has 1"),
        ("@data\n1,'x\n", "line 5: a quote opens"),
        ("@data\n{2 1}\n", "line 5: at \"2\""),
        ("@data\n1,x,{5}\n", "line 5: the row has a weight"),
    ];
    for (rest, expected) in cases {
        let text = format!("@relation r\n@attribute a real\n@attribute b {{x,y}}\n{rest}");
        let message = try_read(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_small_sparse_file_cannot_fill_the_memory() {
    let attributes: String = (0..20_000).map(|a| format!("@attribute a{a} real\n")).collect();
    let text = format!("@relation r\n{attributes}@data\n{}", "{}\n".repeat(50_000));
    assert!(try_read(text).unwrap_err().message.contains("cells for each byte"));
}
