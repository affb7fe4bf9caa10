//! Pools that go out to another program, and its selections that come back.

use secateur::study::Score;
use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::study::{SMALL, dataset, methods, servo};

const RUN: [&str; 4] = ["run", "study.toml", "-o", "out"];

/// Selects from each exported pool with `secateur prune`.
fn select(sandbox: &Sandbox, options: &[&str]) -> String {
    let mut selections = "pool,member\n".to_owned();
    for line in sandbox.read("pools/pools.csv").lines().skip(1) {
        let cells = Vec::from_iter(line.split(','));
        let file = format!("pools/{}/selection.csv", cells[0]);
        let prune = ["prune", &file, "--target", "y", "--keep", cells[5], "--folds", "0", "--json"];
        let pruned: Value =
            serde_json::from_str(&sandbox.ok(&[&prune, options].concat()).stdout).unwrap();
        for member in pruned["members"].as_array().unwrap() {
            selections += &format!("{},{}\n", cells[0], member.as_str().unwrap());
        }
    }
    selections
}

#[test]
fn selections_from_exported_pools_get_the_scores_of_the_same_method_inside() {
    let cases = [
        (servo(), "'ordered'", "", &[][..]),
        (dataset("glass", "Type"), "'kappa'", ", voting = 'hard'", &["--method", "kappa"]),
    ];
    for (data, inside, voting, options) in cases {
        let list = format!("{inside}, {{ name = 'external', selections = 'mine.csv'{voting} }}");
        let sandbox = Sandbox::with_study(&[SMALL, &methods(&list), &data]);
        assert!(sandbox.fails(&RUN).contains("--export"));
        sandbox.study("out", &["--export", "pools"]);
        sandbox.write("mine.csv", select(&sandbox, options));
        assert!(sandbox.study("out", &[]).contains("trained 0 pools"));
        let numbers = |method: &str| {
            let numbers = |score: Score| (score.size, score.train_error, score.test_error);
            Vec::from_iter(sandbox.scores("out", method).into_iter().map(numbers))
        };
        assert_eq!(numbers("external"), numbers(inside.trim_matches('\'')));
    }
}

#[test]
fn weights_count_and_stale_or_unclear_selections_are_refused() {
    let list =
        methods("{ name = 'bagging', keep = 2 }, { name = 'external', selections = 'mine.csv' }");
    let sandbox = Sandbox::with_study(&[SMALL, &list, &servo()]);
    sandbox.study("out", &["--export", "pools"]);
    let index = sandbox.read("pools/pools.csv");
    let pools = Vec::from_iter(index.lines().skip(1).map(|line| line.split(',').next().unwrap()));
    let write = |header: &str, rows: &[&str]| {
        let rows =
            pools.iter().flat_map(|pool| rows.iter().map(move |row| format!("{pool},{row}\n")));
        sandbox.write("mine.csv", format!("{header}\n{}", String::from_iter(rows)));
    };
    for (last, is_mean) in [("m1,0.25", true), ("m1,0.5", false)] {
        write("pool,member,weight", &["m1,0.25", "m2,0.5", last]);
        sandbox.study("out", &[]);
        let [own, bagged] = ["external", "bagging"].map(|method| sandbox.scores("out", method));
        assert_eq!(own[0].test_error == bagged[0].test_error, is_mean);
    }
    // The exported test rows give the same error.
    let test = sandbox.read(&format!("pools/{}/test.csv", pools[0]));
    let losses = Vec::from_iter(test.lines().skip(1).map(|line| {
        let cells = Vec::from_iter(line.split(',').map(|cell| cell.parse::<f64>().unwrap()));
        secateur_core::maths::square((cells[1] + cells[2]) / 2.0 - cells[0])
    }));
    let error = losses.iter().sum::<f64>() / losses.len() as f64;
    assert!((error / sandbox.scores("out", "bagging")[0].test_error - 1.0).abs() < 1e-12);

    assert!(sandbox.fails(&[&RUN[..], &["--seed", "2"]].concat()).contains("export the pools"));
    for member in ["1", "m0", "m9"] {
        write("pool,member", &[member]);
        assert!(sandbox.fails(&RUN).contains("from m1 to m8"));
    }
    write("pool,member,weights", &["m1,1"]);
    assert!(sandbox.fails(&RUN).contains("perhaps `weight`"));
}
