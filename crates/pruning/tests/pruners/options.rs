//! Methods as config entries.

use secateur_pruning::{METHODS, Method};
use serde_json::{Value, from_value, json};

use crate::regression::Pool;

#[test]
fn every_method_reads_back_what_it_writes() {
    for info in METHODS.iter() {
        let written = serde_json::to_value(info.method()).unwrap();
        assert_eq!(written["name"], info.name);
        assert_eq!(from_value::<Method>(written).unwrap().options(), info.options());
    }
}

#[test]
fn equal_settings_are_written_alike() {
    let written = |entry| serde_json::to_string(&from_value::<Method>(entry).unwrap()).unwrap();
    assert_eq!(
        written(json!("rre")),
        written(json!({"subtract": true, "voting": "soft", "name": "rre"}))
    );
    assert_ne!(written(json!("rre")), written(json!({"name": "rre", "voting": "hard"})));
}

#[test]
fn mistakes_are_explained() {
    let cases: [(Value, &str); 9] = [
        (json!("orderd"), "did you mean `ordered`?"),
        (json!("xyz"), "choose from best-single, "),
        (json!({"name": "rre", "votng": "soft"}), "did you mean `voting`?"),
        (json!({"name": "ordered", "voting": "soft"}), "there are no options"),
        (json!({"name": "rre", "voting": "loud"}), "option `voting`: unknown value `loud`"),
        (json!({"name": "margin-distance", "target": 2}), "option `target`: 2 is not above 0"),
        (json!({"name": "margin-distance", "target": "still"}), "a number or \"moving\""),
        (json!({"name": "gasen", "population": 1}), "option `population`"),
        (json!({"voting": "soft"}), "a table with a `name`"),
    ];
    for (entry, expected) in cases {
        let message = from_value::<Method>(entry).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_method_or_loss_for_the_other_task_is_refused() {
    let pool = Pool::random(3, 5, 0);
    for entry in [json!("kappa"), json!({"name": "greedy", "loss": "brier"})] {
        let error =
            from_value::<Method>(entry).unwrap().prune(&pool.problem(), None, 0).unwrap_err();
        assert!(error.to_string().ends_with("does not work for regression"));
    }
}

#[test]
fn the_manual_lists_every_method_with_its_options() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/methods.md"))
            .unwrap();
    let list = manual.split("\n## ").find(|section| section.starts_with("The list")).unwrap();
    let rows: Vec<&str> = list.lines().filter(|line| line.starts_with("| `")).collect();
    assert_eq!(rows.len(), METHODS.len());
    for (row, info) in rows.into_iter().zip(METHODS.iter()) {
        let method = info.method();
        let task = if let [task] = info.tasks[..] { task.to_string() } else { "both".into() };
        let keep = if method.keeps_exactly() {
            "the size"
        } else if method.sets_own_size() {
            "a cap"
        } else {
            "steps"
        };
        let options = Vec::from_iter(
            method.options().iter().map(|(option, value)| format!("`{option} = {value}`")),
        );
        let start = format!("| `{}` | {task} | {keep} | ", info.name);
        let rest = row.strip_prefix(&start).unwrap_or_else(|| panic!("expected a row {start}"));
        assert!(
            rest.starts_with("see ") || rest.trim_end_matches([' ', '|']) == options.join(", "),
            "{row}"
        );
    }
}
