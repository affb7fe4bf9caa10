//! Studies on splits that are not drawn at random, and on stored predictions.

use secateur::study::Manifest;

use crate::sandbox::Sandbox;

const HEAD: &str = "learner.kind = 'tree'\nensemble.members = 4\nvalidation.folds = 3\n\
                    compare.methods = ['single', 'bagging']\n";
const TABLE: &str = "[[datasets]]\nname = 'd'\npath = 'd.csv'\ntarget = 'y'\n";
const RUN: [&str; 4] = ["run", "study.toml", "-o", "out"];

fn test_errors(sandbox: &Sandbox, method: &str) -> Vec<f64> {
    sandbox
        .scores("out", method)
        .iter()
        .map(|score| (score.test_error * 1e9).round() / 1e9)
        .collect()
}

fn test_to_train(sandbox: &Sandbox) -> Option<f64> {
    Manifest::read(&sandbox.path("out")).unwrap().test_to_train(0)
}

#[test]
fn a_column_gives_the_folds_and_is_no_input() {
    let sandbox = Sandbox::with_study(&[HEAD, TABLE, "fold = 'part'"]);
    let rows = |part, y| format!("a,{part},{y}.5\nb,{part},{y}.5\n").repeat(4);
    let data = ["x,part,y\n".into(), rows(10, 0), rows(2, 6), rows(3, 12), rows(4, 6)].concat();
    sandbox.write("d.csv", &data);
    sandbox.study("out", &[]);
    // Each fold is predicted by the mean of the other three.
    assert_eq!(test_errors(&sandbox, "single"), [0.0, 64.0, 0.0, 64.0]);
    assert_eq!(test_to_train(&sandbox), Some(1.0 / 3.0));
    assert_eq!(Manifest::read(&sandbox.path("out")).unwrap().datasets[0].attributes, 1);

    for (cell, message) in [("a,,0", "has no fold"), ("a,-1,0", "cannot be negative")] {
        sandbox.write("d.csv", data.replacen("a,10,0", cell, 1));
        assert!(sandbox.fails(&RUN).contains(message));
    }
    sandbox.write("d.csv", &data);
    sandbox.write(
        "study.toml",
        [HEAD, TABLE, "fold = 'part'\ngroup = 'x'\ncategorical = ['x']"].concat(),
    );
    assert!(sandbox.fails(&RUN).contains("is in another fold"));
}

#[test]
fn stored_predictions_are_pruned_and_tested_on_other_rows() {
    let table = "[[datasets]]\nname = 'p'\npredictions = 'p.csv'\ntarget = 'y'\n";
    let head = "validation = { folds = 3, repeats = 2 }\nensemble.keep = 0.5\n";
    let sandbox = Sandbox::with_study(&[head, table]);
    let row = |row: usize| {
        let y = (row * row % 37) as f64 + 0.5;
        format!("{},{},{},{},{y}\n", y + 1.0, y + 5.0, y - 1.0, y + 3.0)
    };
    sandbox.write("p.csv", "a,b,c,d,y\n".to_owned() + &String::from_iter((0..18).map(row)));
    assert!(sandbox.study("out", &[]).contains("trained 0 pools"));
    for (method, error) in [("best-single", 1.0), ("unpruned", 4.0), ("ordered", 0.0)] {
        assert_eq!(test_errors(&sandbox, method), [error; 6]);
    }
    assert!(sandbox.read("out/report.md").contains("stored predictions of 4 members"));
    sandbox.write("study.toml", [head, "compare.methods = ['single']\n", table].concat());
    assert!(sandbox.fails(&RUN).contains("only predictions"));
}
