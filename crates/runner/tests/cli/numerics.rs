//! Stored outputs, which tie the cache's version numbers to the very bits that the code gives.
//!
//! If a change fails a test here, caches made before it are stale. Raise the constant that the
//! failure names, and store the outputs for the new version with `UPDATE_NUMERICS=1 cargo test`.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use ndarray::{Array2, Array3, Axis};
use rand::Rng;
use secateur::study::{LEARNER_NUMERICS, PRUNER_NUMERICS, Score};
use secateur_core::simd::InstructionSet;
use secateur_core::{Seed, Settings};
use secateur_pruning::{METHODS, Predictions, Problem, Target};
use serde_json::Value;

use crate::sandbox::{Sandbox, repo_file};
use crate::study::{FRIEDMAN, dataset, methods, servo};

type Outputs = BTreeMap<String, f64>;

/// A new output makes no cache stale, but it must be stored before it can guard one.
fn compare(name: &str, version: u32, outputs: &Outputs) {
    let path = repo_file(&format!("crates/runner/tests/numerics/{name}-{version}.json"));
    let mut stored: Outputs =
        fs::read(&path).map_or(Outputs::new(), |bytes| serde_json::from_slice(&bytes).unwrap());
    if std::env::var_os("UPDATE_NUMERICS").is_some() {
        stored = outputs
            .iter()
            .map(|(key, new)| (key.clone(), *stored.get(key).unwrap_or(new)))
            .collect();
        fs::write(&path, serde_json::to_string_pretty(&stored).unwrap() + "\n").unwrap();
    }
    for (key, output) in outputs {
        let stored =
            stored.get(key).unwrap_or_else(|| panic!("store {key} with UPDATE_NUMERICS=1"));
        assert!(
            output == stored,
            "{key} was {stored} and is now {output}: raise {}_NUMERICS",
            name.to_uppercase()
        );
    }
}

#[test]
fn the_learners_give_the_outputs_of_their_version() {
    let head = "validation = { folds = 2, repeats = 1, group_copies = false }\n\
                ensemble = { members = 3, pruning_share = 0.25, raw_inputs = false }\n";
    let networks = "[[variants]]\nname = 'networks'\nlearner = { hidden = 2, decay = [0.1, 30], max_iterations = 8 }\n";
    let wide = "[[variants]]\nname = 'wide'\nlearner = { hidden = 7, decay = 0.01, max_iterations = 35 }\n";
    let chick = dataset("chick", "weight") + "task = 'regression'\ncategorical = ['Chick']\n";
    let trees = "[[variants]]\nname = 'trees'\nlearner = { kind = 'tree', feature_share = 0.7 }\n";
    let teams = "[[variants]]\nname = 'teams'\nlearner = { kind = 'boosting', min_leaf = 3 }\n\
                 ensemble.out_of_fold = 3\n";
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
        [wide, &methods("'bagging'"), &chick, &dataset("glass", "Type")].concat(),
        [trees, &methods("'bagging'"), &servo()].concat(),
        [networks, trees, &methods("'bagging'"), &dataset("breast-cancer", "Class")].concat(),
        [teams, &methods("'ordered'"), &dataset("rock", "perm")].concat(),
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

/// The variable is read once, so each instruction set needs a process of its own.
#[test]
fn every_instruction_set_gives_those_outputs() {
    let is_updating = std::env::var_os("UPDATE_NUMERICS").is_some();
    for set in InstructionSet::available().iter().filter(|_| !is_updating) {
        let mut tests = Command::new(std::env::current_exe().unwrap());
        let output = tests.arg("of_their_version").env("SECATEUR_SIMD", set.name()).output();
        let said = String::from_utf8(output.unwrap().stdout).unwrap();
        assert!(said.contains("ok. 2 passed"), "with {}: {said}", set.name());
    }
}

/// Other values than the default of every option of the built-in methods.
fn other_values(option: &str, usual: &Value) -> Vec<Value> {
    let words = |words: &[&str]| words.iter().map(|&word| word.into()).collect();
    let mut values = match (option, usual) {
        (_, Value::Bool(usual)) => vec![(!usual).into()],
        ("voting" | "ordering", _) => words(&["hard", "soft"]),
        ("prefix", _) => words(&["shortest", "longest"]),
        ("size", _) => words(&["keep", "own"]),
        ("loss", _) => words(&["error", "log-loss", "brier"]),
        ("share", _) => vec![0.5.into()],
        ("target", _) => vec!["moving".into(), 0.3.into()],
        (_, Value::Number(usual)) if usual.is_u64() => vec![4.into()],
        ("max_nodes", _) => vec![1.into()],
        _ => panic!("list other values of the option `{option}` here"),
    };
    values.retain(|value| value != usual);
    values
}

#[test]
fn the_pruners_give_the_outputs_of_their_version() {
    // Twenty members on 90 rows, from uniform noise, so that no learner is involved.
    let noise = |seed| {
        let mut rng = Seed::new(seed).rng();
        Array2::from_shape_fn((20, 90), |_| rng.r#gen::<f64>())
    };
    let truth = noise(0).row(0).to_vec();
    let values = noise(1) + ndarray::aview1(&truth) - 0.5;
    let class = |value: f64| usize::from(value > 0.35) + usize::from(value > 0.65);
    let (labels, classes) = (values.mapv(class), Vec::from_iter(truth.iter().copied().map(class)));
    let closeness = Array3::from_shape_fn((20, 90, 3), |(member, row, class)| {
        1.0 / (0.05 + (values[(member, row)] - 0.2 - 0.3 * class as f64).abs())
    });
    let shares = &closeness / &closeness.sum_axis(Axis(2)).insert_axis(Axis(2));
    let classes = Target::Classes { labels: &classes, count: 3 };
    let problems = [
        ("values", Problem::new(Predictions::Values(values.view()), Target::Values(&truth))),
        (
            "labels",
            Problem::new(Predictions::Labels { labels: labels.view(), classes: 3 }, classes),
        ),
        ("probabilities", Problem::new(Predictions::Probabilities(shares.view()), classes)),
    ];

    let mut outputs = Outputs::new();
    for (info, (kind, problem)) in
        METHODS.iter().flat_map(|info| problems.iter().map(move |p| (info, p)))
    {
        let problem = problem.as_ref().unwrap();
        let changes = info.options().iter().flat_map(|(option, usual)| {
            other_values(option, usual).into_iter().map(|value| vec![(option.clone(), value)])
        });
        for options in changes.chain([Vec::new()]).map(Settings::from_iter) {
            let method = info.with_options(&options).unwrap();
            if method.check_task(problem.task()).is_ok() {
                let outcome = method.prune(problem, Some(5), 1).unwrap();
                let selection = outcome.selection;
                let key = format!("{} {} on {kind}", info.name, Value::from(options));
                // Other members, or another order, can give the same error rate.
                let places = selection.members.iter().zip(&selection.weights).zip(1..);
                let mark =
                    places.map(|((&member, weight), place)| (member * place + 1) as f64 * weight);
                outputs.extend(outcome.lower_bound.map(|bound| (format!("{key}: bound"), bound)));
                outputs.insert(format!("{key}: members"), mark.sum());
                outputs.insert(format!("{key}: error"), selection.error(problem).unwrap());
            }
        }
    }
    compare("pruner", PRUNER_NUMERICS, &outputs);
}
