//! Headers, row names and comments.

use crate::{assert_refused, read, read_with, shown, try_read};

#[test]
fn a_first_row_that_could_be_data_is_not_taken_for_names() {
    for text in [
        "1,red,a\n2,blue,b\n",
        "3,5,9\n4,1,7\n",
        "0,1\n1,1\n0,0\n",
        "x,s\nb,t\nx,s\n",
        "5.1,-,3\n4.9,2,3\n",
        "7\n8\n",
        "2024-01-01,a\n2024-01-02,a\n",
    ] {
        assert_refused(try_read(text), "set --no-header, or --header-line 1");
        let rows = text.lines().count();
        assert_eq!(read_with(text, r#"{"no_header": true}"#).rows(), rows, "{text}");
        assert_eq!(read_with(text, r#"{"header_line": 1}"#).rows(), rows - 1, "{text}");
    }
}

#[test]
fn numbers_are_names_where_the_rows_below_differ_from_them() {
    for text in [
        "0,1,2\n5,6,7\n",
        "0\n0.5\n",
        ",0,1\n0,0,1\n",
        "set,10,20\niris,0.5,0.4\n",
        "town,2019,2020\nUlm,3,4\n",
        "y,3,1\n0.5,1,2\n",
    ] {
        assert_eq!(read(text).rows(), 1, "{text}");
    }
}

#[test]
fn a_header_that_is_one_cell_short_needs_signs_of_r() {
    let short = [
        "x,y\n1,5,6\n2,7,8\n",
        "x\ty\nAl\t5\t6\nBo\t7\t8\n",
        "id\ty\n1\t5\t6\n2\t7\t8\n",
        "\"x\",\"y\"\n\"1\",\"5\",\"6\"\n\"2\",\"7\",\"8\"\n",
        "x y\n31 5 6\n12 7 8\n",
    ];
    for text in short {
        assert_refused(try_read(text), "--row-names");
        assert_eq!(shown(&read_with(text, r#"{"row_names": true}"#))[1], "y [6.0, 8.0]", "{text}");
    }
    for text in [
        "x\ty\n1\t5\t6\n2\t7\t8\n",
        "\"x\",\"y\"\n\"Al\",5,6\n\"Bo\",7,8\n",
        "y\n1 6\n2 8\n",
        "x y\n1 0,5 6\n2 1,5 8\n",
    ] {
        assert_eq!(shown(&read(text)).last().unwrap(), "y [6.0, 8.0]", "{text}");
    }
    let either = "y\n1 378\n2 984\n";
    assert_refused(try_read(either), "--separator");
    assert_eq!(shown(&read_with(either, r#"{"separator": "space"}"#)), ["y [378.0, 984.0]"]);
    assert_eq!(shown(&read_with(either, r#"{"separator": ";"}"#)), ["y [1378.0, 2984.0]"]);
}

#[test]
fn further_header_rows_are_refused_until_a_line_is_named() {
    let units = "size,price\nm2,EUR\n50,100\n60,120\n";
    assert_refused(try_read(units), "line 2: this row looks like more of the header");
    assert_eq!(shown(&read_with(units, r#"{"data_line": 3}"#))[0], "size [50.0, 60.0]");
    let words = format!("Q1,Q2,Q3\nColour?,Size?,Kind?\n{}", "r,S,a\ng,L,b\n".repeat(10));
    assert_refused(try_read(words), "--data-line 3");
}

#[test]
fn a_row_that_starts_with_a_hash_is_not_dropped() {
    assert_eq!(read("colour,x\n#FF0000,1\n#N/A,2\n#1,3\n").rows(), 3);
    assert_eq!(read("x\n1\n#N/A\n").rows(), 2);
    assert_eq!(shown(&read("#,x\n1,2\n")), ["# [1.0]", "x [2.0]"]);
    let either = "town,x\nUlm,1\n# Bonn,2\n";
    assert_refused(try_read(either), "line 3: this line may be a comment or a row");
    assert_eq!(read_with(either, r##"{"comment": "#"}"##).rows(), 1);
    assert_eq!(read_with(either, r#"{"comment": ""}"#).rows(), 2);
    assert_eq!(read_with("% a, b\nx,y\n% 1,2\n3,4\n", r#"{"comment": "%"}"#).rows(), 1);
}

#[test]
fn a_header_may_be_marked_as_a_comment() {
    for text in ["# made today\n# y x\n0.5 1\n", "# y,x\n0.5,1\n", "# a,b\ny,x\n0.5,1\n"] {
        assert_eq!(shown(&read(text)), ["y [0.5]", "x [1.0]"], "{text}");
    }
    assert_eq!(read("# y,x\n0.5,1\n").find("# y"), Some(0));
    assert_eq!(read("# of rooms,x\n2.5,1\n").columns()[0].name, "# of rooms");
}

#[test]
fn the_keys_are_those_that_a_reading_takes() {
    use secateur_table::Reading;
    let refusal = serde_json::from_str::<Reading>(r#"{"other": 1}"#).unwrap_err().to_string();
    let expected: Vec<_> = refusal.split('`').skip(3).step_by(2).collect();
    assert_eq!(expected, Reading::KEYS);
}
