//! Stored outputs, which tie the cache's version numbers to the numbers that the code gives.
//!
//! If a change fails a test here, caches made before it are stale. Raise the constant that the
//! failure names, and store the outputs for the new version with `UPDATE_NUMERICS=1 cargo test`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use secateur::study::{LEARNER_NUMERICS, PRUNER_NUMERICS, Score};
use secateur_learner::Generator;
use secateur_pruning::{METHODS, Predictions, Problem, Target, Task};

use crate::sandbox::{Sandbox, repo_file};
use crate::study::{FRIEDMAN, dataset, methods, servo};

/// Wide enough for the rounding of another instruction set, over the few iterations taken here.
const TOLERANCE: f64 = 2e-3;

type Outputs = BTreeMap<String, f64>;

/// Outputs that are not stored, such as those of a new method, make no cache stale.
fn compare(name: &str, version: u32, outputs: &Outputs) {
    let path = repo_file(&format!("crates/runner/tests/numerics/{name}-{version}.json"));
    if std::env::var_os("UPDATE_NUMERICS").is_some() && !Path::new(&path).exists() {
        fs::write(&path, serde_json::to_string_pretty(outputs).unwrap() + "\n").unwrap();
    }
    let stored = fs::read(&path).expect("store this version's outputs with UPDATE_NUMERICS=1");
    for (key, stored) in serde_json::from_slice::<Outputs>(&stored).unwrap() {
        assert!(
            (outputs[&key] - stored).abs() <= TOLERANCE * stored.abs(),
            "{key} was {stored} and is now {}: raise {}_NUMERICS",
            outputs[&key],
            name.to_uppercase()
        );
    }
}

#[test]
fn the_learners_give_the_outputs_of_their_version() {
    let head = "validation = { folds = 2, repeats = 1 }\nensemble = { members = 3, pruning_share = 0.25 }\n";
    let networks = "[[variants]]\nname = 'networks'\nlearner = { hidden = 2, decay = [0.1, 30], max_iterations = 8 }\n";
    let trees = "[[variants]]\nname = 'trees'\nlearner = { kind = 'tree', feature_share = 0.7 }\n";
    let studies = [
        [
            networks,
            &methods(
                "'single', 'bagging', 'unpruned', 'adaboost-r2', { name = 'ncl', epochs = 3 }",
            ),
            &servo(),
            FRIEDMAN,
        ]
        .concat(),
        [trees, &methods("'bagging'"), &servo()].concat(),
        [networks, trees, &methods("'bagging'"), &dataset("breast-cancer", "Class")].concat(),
    ];
    let mut outputs = Outputs::new();
    for study in studies {
        let sandbox = Sandbox::with_study(&[head, &study]);
        sandbox.study("out", &[]);
        for score in sandbox.records::<Score>("out") {
            *outputs.entry(format!("{} {}", score.dataset, score.method)).or_default() +=
                score.test_error;
        }
    }
    compare("learner", LEARNER_NUMERICS, &outputs);
}

#[test]
fn the_pruners_give_the_outputs_of_their_version() {
    // Ten members on 90 rows, from uniform noise, so that no learner is involved.
    let noise = |seed| Generator::Friedman1.draw(90, 0.0, seed).0.reversed_axes();
    let truth = noise(0).row(0).to_vec();
    let values = noise(1) + ndarray::aview1(&truth) - 0.5;
    let class = |value: f64| usize::from(value > 0.35) + usize::from(value > 0.65);
    let (labels, classes) = (values.mapv(class), Vec::from_iter(truth.iter().copied().map(class)));

    let mut outputs = Outputs::new();
    for info in METHODS {
        for task in info.tasks {
            let problem = match task {
                Task::Regression => {
                    Problem::new(Predictions::Values(values.view()), Target::Values(&truth))
                }
                Task::Classification => Problem::new(
                    Predictions::Labels { labels: labels.view(), classes: 3 },
                    Target::Classes(&classes),
                ),
            };
            let problem = problem.unwrap();
            let selection = info.method().prune(&problem, Some(5), 1).unwrap().selection;
            outputs.insert(format!("{} {task}", info.name), selection.error(&problem).unwrap());
        }
    }
    compare("pruner", PRUNER_NUMERICS, &outputs);
}
