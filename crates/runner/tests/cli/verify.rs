use secateur::study::{Choice, MemberPair, Record, Score};

use crate::sandbox::Sandbox;
use crate::study::{FRIEDMAN, SMALL, dataset, methods, servo};

#[test]
fn equal_runs_agree_and_a_changed_digit_is_found() {
    let sandbox = Sandbox::with_study(&[SMALL, &methods("'bagging', 'ordered'"), FRIEDMAN]);
    sandbox.study("old/s", &[]);
    sandbox.study("new/s", &[]);
    sandbox.study("short/s", &["--repeats", "1"]);
    for (study, against) in [("new/s", "old"), ("new/s", "old/s"), ("short/s", "old")] {
        let said = sandbox.ok(&["verify", study, "--against", against]).stdout;
        assert!(said.ends_with(&format!("The scores equal those in {against}.\n")), "{said}");
    }

    let mut scores: Vec<Score> = sandbox.records("new/s");
    scores[1].test_error = scores[1].test_error.next_up();
    scores.pop();
    Score::write(&sandbox.path("new/s"), &scores).unwrap();
    let output = sandbox.command(&["verify", "new/s", "--against", "old"]).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        said.contains("scores.csv, friedman1, method bagging, repeat 1, fold 2: test_error was")
    );
    assert!(said.contains("(and 1 more)"), "{said}");
}

#[test]
fn an_absent_optional_data_set_is_named_and_is_no_difference() {
    let optional =
        "\n[[datasets]]\nname = 'extra'\npath = 'extra.csv'\ntarget = 'y'\noptional = true\n";
    let sandbox = Sandbox::with_study(&[SMALL, &methods("'bagging'"), &servo(), optional]);
    sandbox.study("without", &[]);
    let rows = (0..30).map(|row| format!("{row}.25,{}.5\n", row * row % 17));
    sandbox.write("extra.csv", String::from("x,y\n") + &String::from_iter(rows));
    sandbox.study("with", &[]);
    let said = sandbox.ok(&["verify", "without", "--against", "with"]).stdout;
    assert!(said.contains("no file for it: extra") && said.contains("The scores equal"), "{said}");
}

#[test]
fn rows_that_share_their_names_are_each_compared() {
    let pool = "learner = [{ kind = 'tree', min_leaf = 2 }, { kind = 'tree', min_leaf = 5 }]
validation = { folds = 2, repeats = 1 }
ensemble = { members = 6, keep = 3 }
compare = { methods = ['bagging'], diversity = true }";
    let sandbox = Sandbox::with_study(&[pool, &dataset("sonar", "Class")]);
    sandbox.study("old", &[]);
    sandbox.study("new", &[]);
    let mut pairs: Vec<MemberPair> = sandbox.records("new");
    pairs[1].kappa += 0.5;
    MemberPair::write(&sandbox.path("new"), &pairs).unwrap();
    let mut choices: Vec<Choice> = sandbox.records("new");
    choices[0].settings["min_leaf"] = 3.into();
    Choice::write(&sandbox.path("new"), &choices).unwrap();

    let output = sandbox.command(&["verify", "new", "--against", "old"]).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(said.contains("kappa-error.csv, sonar, method bagging, row 2: kappa was"), "{said}");
    assert!(said.contains("tuning.csv, sonar, repeat 1, fold 1: min_leaf was `2`"), "{said}");
}
