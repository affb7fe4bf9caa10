use std::fs;

use secateur_ensemble::Model;

use crate::dataset::table;
use crate::fit::quick_fit;
use crate::sandbox::{Sandbox, repo_file};

fn stored(name: &str) -> String {
    repo_file(&format!("crates/runner/tests/models/{name}"))
}

/// A sandbox with a `model` that tells the class from `code` alone.
fn with_model() -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |i: usize| format!("{},{}", i % 7, ["01,\"a, b\"", "1,=1+1", "x,-1"][i % 3]);
    sandbox.write("train.csv", table("x,code,y", row));
    quick_fit(&sandbox, "train.csv", "y", &["--categorical", "code", "--folds", "0"]);
    sandbox
}

fn records(csv: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    reader.into_deserialize().map(Result::unwrap).collect()
}

#[test]
fn classes_keep_their_labels_and_codes_their_spelling() {
    let sandbox = with_model();
    sandbox.write("new.csv", "extra;CODE;x\n12..5;1;2,5\n1;01;3\n");
    let output = sandbox.ok(&["predict", "model", "new.csv"]);
    let rows = records(&output.stdout);
    assert_eq!(rows[0], ["prediction", "probability_-1", "probability_=1+1", "probability_a, b"]);
    assert_eq!([&rows[1][0], &rows[2][0]], ["'=1+1", "a, b"]);
    let shares: Vec<f64> = rows[2][1..].iter().map(|share| share.parse().unwrap()).collect();
    assert!(shares[2] > 0.5 && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    assert_eq!(output.stderr, "");
}

#[test]
fn new_levels_and_empty_rows_get_a_prediction_and_a_warning() {
    let sandbox = with_model();
    sandbox.write("new.csv", "x,code\n1,new\n,\n2,newer\n3,x\n");
    let output = sandbox.ok(&["predict", "model", "new.csv", "-o", "out.csv"]);
    let rows = records(&sandbox.read("out.csv"));
    assert_eq!((rows.len(), rows[4][0].as_str()), (5, "-1"));
    assert_eq!(output.stderr.matches("column \"code\" holds levels").count(), 1);
    assert!(output.stderr.contains("first on line 3"), "{}", output.stderr);
}

#[test]
fn rows_keep_their_order_across_blocks() {
    let sandbox = with_model();
    let class = |row: usize| (row * row / 7) % 3;
    let rows: String = (0..30_000).map(|row| ["1,01\n", "2,1\n", "3,x\n"][class(row)]).collect();
    sandbox.write("new.csv", format!("x,code\n{rows}"));
    let rows = records(&sandbox.ok(&["predict", "model", "new.csv"]).stdout);
    let expected = (0..30_000).map(|row| ["a, b", "'=1+1", "-1"][class(row)]);
    assert!(rows[1..].iter().map(|row| &row[0]).eq(expected));
}

#[test]
fn a_file_that_does_not_suit_the_model_is_refused() {
    let sandbox = with_model();
    let cases = [
        ("a,b\n1,2\n", "missing: \"x\", \"code\""),
        ("x,code\nsmall,1\n", "line 2, column \"x\": \"small\" is not a number"),
    ];
    for (data, expected) in cases {
        sandbox.write("new.csv", data);
        let message = sandbox.fails(&["predict", "model", "new.csv"]);
        assert!(message.contains(expected), "{message}");
    }
    assert!(
        sandbox
            .fails(&["predict", "model", "train.csv", "-o", "train.csv"])
            .contains("is an input")
    );
    assert!(sandbox.fails(&["predict", "train.csv", "model"]).contains("not a model file"));
}

/// These files are never made again: every release must give the predictions stored beside them.
#[test]
fn stored_files_predict_as_they_did() {
    let kinds = ["v1-mlp", "v1-tree", "v2-mixed"];
    let of_both_tasks = |kind| [format!("{kind}-regression"), format!("{kind}-classification")];
    for name in kinds.into_iter().flat_map(of_both_tasks) {
        let model = stored(&format!("{name}.model"));
        let found = records(&Sandbox::new().ok(&["predict", &model, &stored("rows.csv")]).stdout);
        let expected = records(&fs::read_to_string(stored(&format!("{name}.csv"))).unwrap());
        assert_eq!(found.concat().len(), expected.concat().len());
        for (found, expected) in found.concat().iter().zip(expected.concat()) {
            match (found.parse::<f64>(), expected.parse::<f64>()) {
                // Networks compute in single precision, and the order of their sums may change.
                (Ok(a), Ok(b)) => assert!((a - b).abs() <= 1e-4 * b.abs(), "{name}: {a}, {b}"),
                _ => assert_eq!(found, &expected),
            }
        }
    }
}

#[test]
fn every_changed_byte_and_every_cut_is_refused() {
    let bytes = fs::read(stored("v1-mlp-regression.model")).unwrap();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert!(Model::from_bytes(&changed).is_err() && Model::from_bytes(&bytes[..at]).is_err());
    }
}

#[test]
fn a_newer_file_and_a_damaged_one_are_told_apart() {
    for (at, expected) in [(9, "version 257, which is newer"), (100, "damaged")] {
        let (sandbox, mut bytes) =
            (Sandbox::new(), fs::read(stored("v1-tree-regression.model")).unwrap());
        bytes[at] += 1;
        sandbox.write("model", bytes);
        let message = sandbox.fails(&["predict", "model", &stored("rows.csv")]);
        assert!(message.contains(expected), "{message}");
    }
}
