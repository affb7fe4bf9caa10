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
fn a_test_file_is_scored_after_training_on_every_row() {
    let sandbox = Sandbox::with_study(&[HEAD, TABLE, "test_path = 'test.csv'"]);
    sandbox.write("d.csv", format!("x,y\n{}", "a,0.5\nb,10.5\n".repeat(10)));
    for (rows, error) in [("b,1.5\n", 81.0), ("b,12.5\na,0.5\na,\n", 2.0)] {
        sandbox.write("test.csv", format!("x,y\n{rows}"));
        sandbox.study("out", &["--repeats", "4"]);
        assert_eq!(test_errors(&sandbox, "single"), [error]);
    }
    assert_eq!(test_to_train(&sandbox), None);
    assert!(sandbox.read("out/report.md").contains("is tested on test.csv"));

    sandbox.write("d.csv", format!("x,y\n{}", "a,no\nb,yes\n".repeat(10)));
    sandbox.write("test.csv", "y,x\nyes,b\nyes,a\n");
    sandbox.study("out", &[]);
    assert_eq!(test_errors(&sandbox, "single"), [0.5]);
    sandbox.write("test.csv", "y,x\nyes.,b\n");
    assert!(sandbox.fails(&RUN).contains("line 2"));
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
fn in_time_order_each_stretch_is_tested_after_the_earlier_ones() {
    let sandbox = Sandbox::with_study(&[HEAD, TABLE, "time = 'day'"]);
    let rows = |month: usize| {
        format!("a,2024-0{month}-01,{month}.5\nb,2024-0{month}-01,{month}.5\n").repeat(4)
    };
    sandbox.write("d.csv", ["x,day,y\n".into(), rows(7), rows(1), rows(4), rows(2)].concat());
    sandbox.study("out", &[]);
    // A tree predicts the latest month that it has seen.
    assert_eq!(test_errors(&sandbox, "single"), [1.0, 4.0, 9.0]);
    assert_eq!(test_to_train(&sandbox), None);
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

/// Rows whose target is noise.
fn noise(rows: usize) -> String {
    let (inputs, _) = secateur_learner::Generator::Friedman1.draw(rows, 0.0, 1);
    String::from_iter(
        inputs.rows().into_iter().map(|row| format!("{},{},{}\n", row[0], row[1], row[2])),
    )
}

#[test]
fn copies_of_a_row_stay_in_one_fold() {
    let [grouped, dealt] = ["", "validation.group_copies = false\n"].map(|setting| {
        let sandbox = Sandbox::with_study(&[HEAD, setting, TABLE, "repeats = 1"]);
        sandbox.write("d.csv", format!("a,b,y\n{}", noise(60).repeat(4)));
        sandbox.study("out", &[]);
        test_errors(&sandbox, "single").iter().sum::<f64>() / 3.0
    });
    // The target's variance is 1/12.
    assert!(grouped > 0.08 && dealt < 0.03, "{grouped} and {dealt}");
}

#[test]
fn out_of_fold_the_pruners_see_no_memorised_row() {
    let head = "learner.kind = 'tree'\nvalidation = { folds = 2, repeats = 1 }\n\
                ensemble = { members = 4, keep = 2, out_of_fold = 3 }\ncompare.methods = ['bagging', 'exact']\n";
    let sandbox = Sandbox::with_study(&[head, TABLE]);
    sandbox.write("d.csv", format!("a,b,y\n{}", noise(200)));
    sandbox.study("out", &[]);
    let searches: Vec<secateur::study::Search> = sandbox.records("out");
    for (search, score) in searches.iter().zip(sandbox.scores("out", "exact")) {
        assert!(search.error.unwrap() > 0.08 && score.train_error < 0.04);
    }
    let (bagged, teams) = (test_errors(&sandbox, "bagging"), test_errors(&sandbox, "unpruned"));
    sandbox
        .write("study.toml", [&head.replace("out_of_fold = 3", "out_of_fold = 4"), TABLE].concat());
    assert!(sandbox.study("out", &[]).contains("trained 2 pools"));
    assert_eq!(test_errors(&sandbox, "bagging"), bagged);
    assert_ne!(test_errors(&sandbox, "unpruned"), teams);
}

#[test]
fn trees_learn_from_missing_cells_unless_inputs_are_filled() {
    let [raw, filled] = ["", "ensemble.raw_inputs = false\n"].map(|setting| {
        let sandbox = Sandbox::with_study(&[HEAD, setting, TABLE, "repeats = 1"]);
        sandbox.write("d.csv", format!("x,y\n{}", "1,0.5\n2,0.5\n2,0.5\n3,0.5\n,9.5\n".repeat(12)));
        sandbox.study("out", &[]);
        test_errors(&sandbox, "single").iter().sum::<f64>()
    });
    assert!(raw == 0.0 && filled > 10.0, "{raw} and {filled}");
}
