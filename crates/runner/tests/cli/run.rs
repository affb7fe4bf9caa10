//! What each kind of study measures.

use secateur::study::{Choice, CurvePoint, Manifest, Overlap, Score, Search, Terms};

use crate::sandbox::{Sandbox, repo_file};
use crate::study::{FRIEDMAN, SMALL, dataset, methods, servo};

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-6 * a.abs().max(b.abs())
}

fn mean_test_error(scores: &[Score]) -> f64 {
    scores.iter().map(|score| score.test_error).sum::<f64>() / scores.len() as f64
}

#[test]
fn a_comparison_scores_every_method_in_every_fold() {
    let list = "'single', 'bagging', 'adaboost-r2', 'ncl', 'ordered', 'sdp', 'exact', \
                { name = 'ordered', label = 'five', keep = 5 }";
    let sandbox = Sandbox::with_study(&[SMALL, &methods(list), &servo()]);
    sandbox.ok(&["run", "study.toml"]);
    let dir = "results/study";

    let text = sandbox.read("results/study/scores.csv");
    assert!(text.starts_with(
        "dataset,method,repeat,fold,size,train_error,test_error\nservo,single,1,1,1,"
    ));
    assert_eq!(text.lines().count(), 1 + 8 * 6);
    for (method, size) in [("bagging", 8), ("ncl", 8), ("ordered", 3), ("five", 5)] {
        assert!(sandbox.scores(dir, method).iter().all(|score| score.size == size));
    }
    // The target's variance is 2.4.
    assert!(mean_test_error(&sandbox.scores(dir, "bagging")) < 1.2);

    let curves: Vec<CurvePoint> = sandbox.records(dir);
    for (method, size) in [("bagging", 8), ("ordered", 3)] {
        let point = curves.iter().find(|point| point.method == method && point.size == size);
        assert!(close(point.unwrap().test_error, mean_test_error(&sandbox.scores(dir, method))));
    }
    let mut searches: Vec<Search> = sandbox.records(dir);
    searches.retain(|search| search.method == "exact");
    assert_eq!(searches.len(), 6);
    for (search, ordered) in searches.iter().zip(sandbox.scores(dir, "ordered")) {
        assert_eq!(search.proved_optimal, Some(true));
        assert!(search.error.unwrap() <= ordered.train_error * (1.0 + 1e-12));
    }
    let choices: Vec<Choice> = sandbox.records(dir);
    assert_eq!(choices.len(), 6);
    assert!(
        choices
            .iter()
            .all(|choice| [0.1, 1.0].contains(&choice.settings["decay"].as_f64().unwrap()))
    );
    assert!(!sandbox.read("results/study/manifest.json").contains(env!("CARGO_MANIFEST_DIR")));
}

#[test]
fn classifiers_are_selected_on_held_out_rows_and_measured_against_the_whole_bag() {
    let study = |ensemble: &str| {
        let head = "validation = { folds = 3, repeats = 1 }\nlearner.kind = 'tree'\nensemble.members = 9\n";
        let sandbox = Sandbox::with_study(&[head, ensemble, &dataset("glass", "Type")]);
        sandbox.study("out", &[]);
        sandbox
    };
    let (held_out, whole) = (study(""), study("ensemble.pruning_share = 0"));
    let labels = |sandbox: &Sandbox| {
        let methods = Manifest::read(&sandbox.path("out")).unwrap().config.compare.methods;
        Vec::from_iter(methods.into_iter().map(|method| method.label))
    };
    assert_eq!(labels(&held_out), ["single", "bagging", "unpruned", "ordered"]);
    assert_eq!(labels(&whole), ["single", "bagging", "ordered"]);
    assert_eq!(held_out.scores("out", "bagging"), whole.scores("out", "bagging"));
    // The smaller pool has not memorised the pruning rows.
    for (pool, bag) in held_out.scores("out", "unpruned").iter().zip(whole.scores("out", "bagging"))
    {
        assert!(pool.train_error > bag.train_error);
    }
}

#[test]
fn a_variant_gives_the_scores_of_a_study_of_its_own() {
    let variants = "[[variants]]\nname = 'small'\nensemble.members = 4\n\
                    [[variants]]\nname = 'large'\n\
                    [[variants]]\nname = 'trees'\nlearner.kind = 'tree'\n";
    let together = Sandbox::with_study(&[SMALL, variants, FRIEDMAN]);
    together.study("out", &[]);
    let alone = Sandbox::with_study(&[&SMALL.replace("members = 8", "members = 4"), FRIEDMAN]);
    alone.study("out", &[]);

    let scores = together.scores("out", "ordered");
    assert_eq!(
        [0, 6, 12].map(|row| scores[row].dataset.as_str()),
        ["friedman1/small", "friedman1/large", "friedman1/trees"]
    );
    assert_eq!(mean_test_error(&scores[..6]), mean_test_error(&alone.scores("out", "ordered")));
}

#[test]
fn a_group_is_never_on_both_sides_of_a_split() {
    // The input names the group, and the target is the group's own noise.
    let rows = (0..120).map(|row| format!("g{0},{0},{1}.5\n", row / 6, row / 6 * 37 % 23));
    let error = |roles: &str| {
        let head = "validation = { folds = 4, repeats = 1, group_copies = false }\n\
                    learner.kind = 'tree'\ncompare.methods = ['single']\n";
        let table = "[[datasets]]\nname = 'd'\npath = 'd.csv'\ntarget = 'y'\nnumeric = ['x']\n";
        let sandbox = Sandbox::with_study(&[head, table, roles]);
        sandbox.write("d.csv", "g,x,y\n".to_owned() + &String::from_iter(rows.clone()));
        sandbox.study("out", &[]);
        mean_test_error(&sandbox.scores("out", "single"))
    };
    assert!(error("drop = ['g']") < 5.0);
    assert!(error("group = 'g'") > 30.0);
}

#[test]
fn nothing_is_learnt_from_test_rows() {
    let original = std::fs::read_to_string(repo_file("datasets/servo.csv")).unwrap();
    let train_errors = |data: &str| {
        let table = "[[datasets]]\nname = 'd'\npath = 'd.csv'\ntarget = 'rise_time'\n";
        let sandbox = Sandbox::with_study(&[SMALL, table]);
        sandbox.write("d.csv", data);
        sandbox.study("out", &["--repeats", "1"]);
        Vec::from_iter(sandbox.scores("out", "ordered").iter().map(|score| score.train_error))
    };
    let (before, after) = (
        train_errors(&original),
        train_errors(&original.replacen("E,E,5,4,0.28125095", "E,Z,50,,99.5", 1)),
    );
    // Only the fold that tests the changed row is trained as before.
    assert_eq!(before.iter().zip(after).filter(|(a, b)| *a == b).count(), 1);
}

#[test]
fn an_optimality_study_measures_each_pruner_against_the_best_subset() {
    let sandbox = Sandbox::with_study(&["study = 'optimality'", SMALL, FRIEDMAN]);
    assert!(sandbox.study("out", &[]).contains("`keep` has no effect"));
    let curves: Vec<CurvePoint> = sandbox.records("out");
    assert_eq!(curves.len(), 4 * 8);
    for point in &curves {
        let best =
            curves.iter().find(|best| best.method == "exact" && best.size == point.size).unwrap();
        assert!(best.train_error <= point.train_error);
        assert!(point.size < 8 || best.test_error == point.test_error);
    }
    let overlaps: Vec<Overlap> = sandbox.records("out");
    assert_eq!(overlaps.len(), 2 * 8);
    assert!(overlaps.iter().all(|row| row.proved == 1.0));
    assert!(overlaps.iter().filter(|row| [1, 8].contains(&row.size)).all(|row| row.overlap == 1.0));
    assert!(overlaps.iter().any(|row| row.overlap < 1.0));
}

#[test]
fn the_terms_of_a_decomposition_sum_to_the_error() {
    let list = "'bagging', 'ordered', { name = 'sdp', sizes = [5, 2] }";
    let sandbox = Sandbox::with_study(&[
        "study = 'decomposition'",
        SMALL,
        &methods(list),
        FRIEDMAN,
        &servo(),
    ]);
    sandbox.study("out", &["--repeats", "23"]);
    let rows: Vec<Terms> = sandbox.records("out");
    assert_eq!(rows.len(), 2 * (8 + 8 + 2));
    for row in rows {
        let share = 1.0 / row.size as f64;
        let covariance = row.covariance.unwrap_or(0.0);
        assert!(close(
            row.error,
            share * row.variance + (1.0 - share) * covariance + row.squared_bias
        ));
        assert_eq!(row.covariance_se.is_some(), row.size > 1);
        assert!(row.variance > 0.0 && row.error_se.unwrap() > 0.0);
    }
}

#[test]
fn a_study_goes_on_without_an_optional_file() {
    let absent = "[[datasets]]\nname = 'absent'\npath = 'absent.arff'\ntarget = 'y'\n";
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN, absent, "optional = true"]);
    assert!(sandbox.study("out", &[]).contains("without the data set `absent`"));
    let manifest = Manifest::read(&sandbox.path("out")).unwrap();
    assert_eq!((manifest.missing, manifest.partial), (vec!["absent".to_owned()], false));

    let required = Sandbox::with_study(&[SMALL, FRIEDMAN, absent]);
    assert!(required.fails(&["run", "study.toml"]).contains("absent.arff"));
}

#[test]
fn a_name_that_looks_like_a_formula_stays_text() {
    let sandbox =
        Sandbox::with_study(&[SMALL, &FRIEDMAN.replace("name = 'friedman1'", "name = '=1+1'")]);
    sandbox.study("out", &[]);
    assert!(sandbox.read("out/scores.csv").contains("\n'=1+1,single"));
    assert_eq!(sandbox.scores("out", "single")[0].dataset, "=1+1");
}
