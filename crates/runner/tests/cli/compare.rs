//! `secateur compare`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SCORES: &str = "dataset,a,b,c
iris,0.10,0.20,0.31
wine,0.20,0.25,0.22
glass,0.30,0.42,0.50
sonar,0.15,0.11,0.28
vowel,0.12,0.19,0.35
heart,0.21,0.30,0.37
";

fn compare(contents: &str, options: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", contents);
    let output = sandbox.ok(&[&["compare", "scores.csv", "--json"], options].concat());
    serde_json::from_str(&output.stdout).unwrap()
}

fn refusal(contents: &str, options: &[&str]) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", contents);
    sandbox.fails(&[&["compare", "scores.csv"], options].concat())
}

/// A study's scores.csv, with two folds whose errors are `error` and half of it.
fn study_scores(errors: [[f64; 2]; 2]) -> String {
    let mut text = "dataset,method,repeat,fold,size,train_error,test_error\n".to_owned();
    for (dataset, errors) in ["x", "'=1+1"].into_iter().zip(errors) {
        for (method, error) in ["a", "b"].into_iter().zip(errors) {
            text += &format!("{dataset},{method},1,1,5,0,{error}\n");
            text += &format!("{dataset},{method},1,2,5,0,{}\n", error / 2.0);
        }
    }
    text
}

#[test]
fn the_numbers_equal_scipy() {
    let result = compare(SCORES, &[]);
    let is_close =
        |found: &Value, expected: f64| (found.as_f64().unwrap() / expected - 1.0).abs() < 1e-6;
    assert_eq!(result["ranks"], json!({ "a": 7.0 / 6.0, "b": 2.0, "c": 17.0 / 6.0 }));
    assert!(is_close(&result["friedman"]["statistic"], 8.333333));
    assert!(is_close(&result["friedman"]["p"], 0.01550385));
    assert!(is_close(&result["critical_difference"], 1.353136));
    let pairs = result["pairs"].as_array().unwrap().iter();
    let pairs: Vec<Value> =
        pairs.map(|pair| json!([pair["a"], pair["b"], pair["p"], pair["p_holm"]])).collect();
    let expected =
        json!([["a", "b", 0.0625, 0.125], ["a", "c", 0.03125, 0.09375], ["b", "c", 0.0625, 0.125]]);
    assert_eq!(Value::from(pairs), expected);
}

#[test]
fn higher_is_better_turns_the_ranks_round() {
    let result = compare(SCORES, &["--higher-is-better"]);
    assert_eq!(result["ranks"]["c"], 7.0 / 6.0);
    assert_eq!(result["pairs"][1]["losses"], 6);
}

#[test]
fn the_default_scale_follows_the_scores() {
    let scale = |contents: &str, options: &[&str]| compare(contents, options)["scale"].clone();
    let rescaled = SCORES.replace("0.15,0.11,0.28", "150000,110000,280000");
    assert_eq!(scale(SCORES, &[]), "raw");
    assert_eq!(scale(&rescaled, &["--scale", "raw"]), "raw");
    assert_eq!(scale(&rescaled.replace("0.10", "0"), &[]), "raw");
    assert_eq!(compare(&rescaled, &[]), compare(SCORES, &["--scale", "log"]));
    assert_eq!(scale(&study_scores([[0.3141592653589, 0.4], [0.5, 0.6]]), &[]), "log");
    assert_eq!(scale(&study_scores([[2.0 / 7.0, 3.0 / 7.0], [0.5, 0.6]]), &[]), "raw");
}

#[test]
fn a_studys_folds_are_averaged() {
    let scores = study_scores([[2.0, 4.0], [3.0, 5.0]]);
    let result = compare(&scores, &[]);
    assert_eq!(result["datasets"], json!(["x", "=1+1"]));
    assert_eq!(result["ranks"], json!({ "a": 1.0, "b": 2.0 }));
    assert!(refusal(&scores, &["--higher-is-better"]).contains("lower is better"));
    let cut = scores.replace("x,b,1,2,5,0,2\n", "");
    assert!(refusal(&cut, &[]).contains("\"b\" has 1 of the 2 scores"));
}

#[test]
fn other_layouts_give_the_same_result() {
    let rows: Vec<Vec<&str>> = SCORES.lines().map(|line| line.split(',').collect()).collect();
    let lines = |line: &dyn Fn(usize, &[&str]) -> String| -> String {
        rows.iter().enumerate().map(|(i, row)| line(i, row) + "\n").collect()
    };
    let index = |i: usize, heading: &str| {
        if i == 0 { heading.to_owned() } else { i.to_string() }
    };
    let turned = (0..4)
        .map(|column| rows.iter().map(|row| row[column]).collect::<Vec<_>>().join(",") + "\n");
    let long = rows[1..]
        .iter()
        .flat_map(|row| (1..4).map(|i| format!("{},{},{}\n", row[0], rows[0][i], row[i])));
    let layouts = [
        SCORES.replace(',', ";").replace('.', ","),
        SCORES.replace("dataset", ""),
        format!("{SCORES}Average,0.18,0.245,0.338\n"),
        lines(&|i, row| format!("{},{}", index(i, ""), row.join(","))),
        lines(&|i, row| format!("{},{}", index(i, "Task ID"), row[1..].join(","))),
        lines(&|_, row| row[1..].join(",")),
        turned.collect::<String>().replace("dataset", "Method"),
        "dataset,method,error\n".to_owned() + &long.collect::<String>(),
    ];
    let expected = compare(SCORES, &[]);
    for layout in layouts {
        let result = compare(&layout, &[]);
        assert_eq!(
            (&result["ranks"], &result["pairs"]),
            (&expected["ranks"], &expected["pairs"]),
            "{layout}"
        );
    }
}

#[test]
fn methods_can_be_left_out() {
    let result = compare(&SCORES.replace("0.42", ""), &["--methods", "a,c"]);
    assert_eq!(result["ranks"], json!({ "a": 1.0, "c": 2.0 }));
    assert!(refusal(SCORES, &["--methods", "a,z"]).contains("no method \"z\""));
}

#[test]
fn refusals_name_the_cause() {
    assert!(refusal("dataset,a,b\niris,1,2\n", &[]).contains("at least two data sets"));
    assert!(refusal("dataset,a\niris,1\nwine,2\n", &[]).contains("at least two methods"));
    assert!(refusal(&SCORES.replace("0.42", ""), &[]).contains("line 4"));
    assert!(refusal(&SCORES.replace("0.42", "0..42"), &[]).contains("0..42"));
    assert!(refusal(&SCORES.replace("wine", "iris"), &[]).contains("repeats the name \"iris\""));
    assert!(refusal(&SCORES.replace("0.42", "0"), &["--scale", "log"]).contains("\"glass\""));
    assert!(refusal(SCORES, &["--latex", "scores.csv"]).contains("is an input"));
}

#[test]
fn the_diagram_and_latex_keep_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", SCORES.replace(",a,b,", ",<b>,a_b%,"));
    let output = sandbox.ok(&["compare", "scores.csv", "--diagram", "cd.svg", "--latex", "t.tex"]);
    assert!(output.stdout.contains("Scale: raw") && output.stdout.contains("Friedman"));
    assert!(sandbox.read("cd.svg").contains(">&lt;b&gt;<"));
    assert!(sandbox.read("t.tex").contains("\\textless{}b\\textgreater{} & a\\_b\\% & c"));
}
