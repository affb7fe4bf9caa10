//! `secateur prune`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, repo_file};

fn pool(name: &str) -> String {
    repo_file(&format!("crates/pruning/tests/pools/{name}"))
}

fn result(sandbox: &Sandbox, file: &str, more: &[&str]) -> Value {
    let output = sandbox.ok(&[&["prune", file, "--target", "y", "--json"], more].concat());
    serde_json::from_str(&output.stdout).unwrap()
}

fn with_table(header: &str, rows: impl IntoIterator<Item = String>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", format!("{header}\n{}\n", Vec::from_iter(rows).join("\n")));
    sandbox
}

fn with_rows(header: &str, rows: &[&str]) -> Sandbox {
    with_table(header, rows.iter().map(|row| row.to_string()))
}

fn refusal(sandbox: &Sandbox, more: &[&str]) -> String {
    sandbox.fails(&[&["prune", "p.csv", "--target", "y"], more].concat())
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

pub fn npy(shape: &str, numbers: &[f64]) -> Vec<u8> {
    let header = format!(
        "{:<117}\n",
        format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}")
    );
    let numbers: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &numbers].concat()
}

#[test]
fn a_reference_pool_gives_the_reference_members_and_bound() {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(pool("expected.json")).unwrap()).unwrap();
    let ratio = |ours: &Value, theirs: &Value| ours.as_f64().unwrap() / theirs.as_f64().unwrap();
    let (sandbox, expected) = (Sandbox::new(), &expected["boston"]);
    let ordered = result(&sandbox, &pool("boston.csv"), &[]);
    assert_eq!(ordered["members"], expected["ordered_20"]["members"]);
    assert_eq!(
        (&ordered["method"], &ordered["weights"][19], &ordered["intercept"]),
        (&json!("ordered"), &json!(0.05), &json!(0.0))
    );
    assert!((ratio(&ordered["error"], &expected["ordered_20"]["mse"]) - 1.0).abs() < 1e-9);
    assert!(ratio(&ordered["estimate"]["error"], &ordered["error"]) > 1.0);
    assert!(ordered["seconds"].is_f64() && ordered.get("lower_bound").is_none());

    let sdp =
        result(&sandbox, &pool("boston.csv"), &["--method", "sdp", "--keep", "20", "--folds", "0"]);
    assert!((ratio(&sdp["lower_bound"], &expected["sdp_bound_20"]) - 1.0).abs() < 1e-5);
    assert!(sdp["proved_optimal"].is_boolean() && sdp.get("estimate").is_none());
}

#[test]
fn auto_draws_the_curve_and_repeats_on_any_threads() {
    let (sandbox, file) = (Sandbox::new(), pool("friedman1.csv"));
    let run = |threads| {
        sandbox
            .ok(&[
                "prune",
                &file,
                "--target",
                "y",
                "--keep",
                "auto",
                "--curve",
                "c.svg",
                "--threads",
                threads,
            ])
            .stdout
    };
    assert_mentions(&run("1"), &["of 100 members", "10-fold", "optimistic"]);
    assert_eq!(run("1"), run("7"));
    assert_mentions(&sandbox.read("c.svg"), &["<svg", "all members"]);
}

/// A number from 0 to 1 that looks random.
pub fn noise(row: usize, column: usize) -> f64 {
    (((row * 131 + column * 7919) as f64).sin() * 43_758.545_3).rem_euclid(1.0)
}

fn forty_members(prediction: impl Fn(usize, usize) -> f64) -> Sandbox {
    let header: String = (1..=40).map(|member| format!(",m{member}")).collect();
    let row = |row| {
        (1..=40).fold(noise(row, 0).to_string(), |line, member| {
            format!("{line},{}", prediction(row, member))
        })
    };
    with_table(&format!("y{header}"), (0..120).map(row))
}

#[test]
fn noise_shows_no_gain_and_biased_members_do() {
    let biased =
        forty_members(|row, member| noise(row, 0) + noise(row, member) - 0.5 + (member % 2) as f64);
    assert_mentions(&biased.ok(&["prune", "p.csv", "--target", "y"]).stdout, &["Pruning helps"]);
    let output = forty_members(noise).ok(&["prune", "p.csv", "--target", "y", "--keep", "auto"]);
    assert_mentions(&output.stdout, &["Pruning does not help"]);
}

#[test]
fn memorised_rows_get_the_reason_and_no_estimate() {
    let forest =
        forty_members(|row, tree| noise(row, if noise(row, 50 + tree) < 0.632 { 0 } else { tree }));
    let output = forest.ok(&["prune", "p.csv", "--target", "y"]).stdout;
    assert_mentions(&output, &["no estimate", "trained on these rows", "--held-out"]);
    assert!(!output.contains("cross-validation"));
    let json = result(&forest, "p.csv", &[]);
    assert!(json["memorised"].is_string() && json.get("estimate").is_none());
    assert!(result(&forest, "p.csv", &["--held-out"])["estimate"].is_object());
}

#[test]
fn labels_in_any_spelling_give_one_result() {
    let rows = ["a,b,a,a", "b,b,b,a", "a,a,b,a", "b,b,a,b", "a,a,a,b", "b,b,b,b"];
    for (target, predicted) in [
        (["hid", "hId"], ["hid", "hId"]),
        (["1", "2"], ["1.0", "2.0"]),
        (["no", "yes"], ["0", "1"]),
        (["1", "2"], ["0", "1"]),
    ] {
        let spell = |cells: &str, [a, b]: [&str; 2]| cells.replace('a', a).replace('b', b);
        let sandbox = with_table(
            "y,p,q,r",
            rows.map(|row| spell(&row[..1], target) + &spell(&row[1..], predicted)),
        );
        let json = result(&sandbox, "p.csv", &["--method", "reduce-error", "--keep", "1"]);
        assert_eq!(
            (&json["members"], &json["error"], &json["full_error"]),
            (&json!(["p"]), &json!(1.0 / 6.0), &json!(0.0))
        );
    }
}

#[test]
fn probabilities_in_each_layout_give_one_result() {
    let sandbox = with_rows(
        "q:yes,y,p:no,p:yes,q:no",
        &["0.75,yes,0.625,0.375,0.25", "0.625,no,0.75,0.25,0.375"],
    );
    sandbox.write("one.csv", "y,q,p\nyes,0.75,0.375\nno,0.625,0.25\n");
    sandbox.write("p.npy", npy("(2, 2, 2)", &[0.25, 0.75, 0.375, 0.625, 0.625, 0.375, 0.75, 0.25]));
    sandbox.write("y.csv", "y\nyes\nno\n");
    let greedy = ["--method", "greedy", "--option", "loss=brier", "--keep", "4"];
    for (file, more, members) in [
        ("p.csv", &[][..], ["q", "p"]),
        ("one.csv", &[], ["q", "p"]),
        ("p.npy", &["--truth", "y.csv"], ["0", "1"]),
    ] {
        let json = result(&sandbox, file, &[&greedy[..], more].concat());
        assert_eq!(
            (&json["members"], &json["weights"], &json["error"]),
            (&json!(members), &json!([0.5, 0.5]), &json!(0.0))
        );
    }
}

#[test]
fn npy_files_must_have_the_same_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("p.npy", npy("(3, 2)", &[1.5, 9.0, 2.5, 9.0, 3.5, 9.0]));
    sandbox.write("y.npy", npy("(3,)", &[1.5, 2.5, 3.0]));
    sandbox.write("short.npy", npy("(2,)", &[1.5, 2.5]));
    assert_mentions(&sandbox.ok(&["prune", "p.npy", "--truth", "y.npy"]).stdout, &["kept 1 of 2"]);
    assert_mentions(
        &sandbox.fails(&["prune", "p.npy", "--truth", "short.npy"]),
        &["2 rows", "has 3"],
    );
}

#[test]
fn row_numbers_and_rows_without_a_target_are_left_out() {
    let row = |n| {
        format!(
            "{n},{n},{},0.5,<b>{n}",
            if n == 11 { String::new() } else { noise(n, 0).to_string() }
        )
    };
    let sandbox = with_table(",id,y,=1+1,note", (0..12).map(row));
    assert_mentions(&refusal(&sandbox, &[]), &["note", "--drop"]);
    let output = sandbox.ok(&["prune", "p.csv", "--target", "y", "--drop", "note"]);
    assert_mentions(&output.stdout, &["kept 1 of 1", "=1+1", "11 rows"]);
    assert_mentions(&output.stderr, &["1 of 12 rows", "counts the rows"]);
}

#[test]
fn a_bad_prediction_names_the_member_and_the_line() {
    for (header, rows, parts) in [
        ("y,m1,m2", ["1.5,1,2", "2.5,2,NaN", "3.5,3,4"], ["m2", "line 3"]),
        ("y,m1,m2", ["1.5,1,", "2.5,2,", "3.5,3,"], ["m2", "line 2"]),
        ("y,m1,m2", ["1.5,1,2", "2.5,2,3", "3.5,3,"], ["m2", "2 of the 3"]),
        ("y,m1,m2", ["1.5,1,2", "2.5,1e200,3", "3.5,3,4"], ["m1", "line 3"]),
        ("y,m1,m2", ["a,a,b", "b,,b", "a,a,a"], ["m1", "line 3"]),
        ("y,m:a,m:b", ["a,1,0", "b,0,1", "a,3,-2"], ["a probability", "line 4"]),
        ("y,m:a,m:b", ["a,1,0", "c,0,1", "a,1,0"], ["no probability for class", "line 3"]),
        ("y,m:a,m:b,n:a", ["a,1,0,1", "b,0,1,0", "a,1,0,1"], ["no column for class", "n"]),
    ] {
        assert_mentions(&refusal(&with_rows(header, &rows), &[]), &parts);
    }
    let misspelled =
        with_table("y,m1,m2", (0..20).map(|row| ["a,a,A", "b,b,B"][row % 2].to_string()));
    assert_mentions(&refusal(&misspelled, &[]), &["m2", "never has class"]);
}

#[test]
fn bad_settings_are_explained() {
    let sandbox = with_rows("y,m1,m2", &["1.5,1,2", "2.5,2,3", "3.5,3,4"]);
    for (more, part) in [
        (&["--keep", "0"][..], "keep 0 of 2"),
        (&["--keep", "3"], "keep 3 of 2"),
        (&["--keep", "most"], "`auto`"),
        (&["--folds", "4"], "4 folds on 3 rows"),
        (&["--method", "kappa"], "does not work for regression"),
        (&["--method", "greedy", "--option", "los=brier"], "did you mean `loss`"),
        (&["--curve", "c.png"], "c.svg"),
        (&["--drop", "m1,m2"], "no column is left"),
    ] {
        assert_mentions(&refusal(&sandbox, more), &[part]);
    }
}
