//! The options for reading, through every command. The table crate tests the readers themselves.

use crate::sandbox::{Sandbox, repo_file};

fn fault(name: &str) -> String {
    repo_file(&format!("crates/table/tests/faults/{name}"))
}

fn stored(name: &str) -> String {
    repo_file(&format!("crates/runner/tests/models/{name}"))
}

/// Fits a few trees, and gives all that was printed.
fn fit(sandbox: &Sandbox, args: &[&str]) -> String {
    let small = ["fit", "-o", "model", "--learner", "tree", "--members", "5", "--folds", "0"];
    let output = sandbox.ok(&[&small, args].concat());
    output.stdout + &output.stderr
}

#[test]
fn every_command_names_the_option_and_takes_it() {
    let (sandbox, file) = (Sandbox::new(), fault("thousands.csv"));
    fit(&sandbox, &[&file, "--target", "price", "--decimal", "point"]);
    sandbox.write("scores.csv", "set;a;b\nx;1,155;937\ny;2,670;1,705\nz;581;1,381\n");
    let commands: [&[&str]; 4] = [
        &["init", &file, "--target", "price"],
        &["predict", "model", &file],
        &["prune", &file, "--target", "price", "--keep", "1", "--held-out"],
        &["compare", "scores.csv", "--lower-is-better"],
    ];
    for command in commands {
        assert!(sandbox.fails(command).contains("--decimal"), "{command:?}");
        sandbox.ok(&[command, &["--decimal", "point"]].concat());
    }
}

#[test]
fn a_config_has_the_options_as_keys() {
    let (sandbox, file) = (Sandbox::new(), fault("dashes.csv"));
    let config = sandbox.ok(&["init", &file, "--target", "price", "--missing", "-"]).stdout;
    let config = config.replace("\"mlp\"", "\"tree\"").replace("repeats = 10", "repeats = 1");
    sandbox.write("study.toml", &config);
    sandbox.ok(&["run", "study.toml", "-o", "results"]);
    sandbox.write("study.toml", config.replace("missing = [\"-\"]", ""));
    let message = sandbox.fails(&["run", "study.toml", "-o", "other"]);
    assert!(message.contains("the key `missing`"), "{message}");
}

#[test]
fn a_model_remembers_the_words_for_missing() {
    let (sandbox, file) = (Sandbox::new(), fault("dashes.csv"));
    fit(&sandbox, &[&file, "--target", "price", "--missing", "-,-999"]);
    sandbox.write("new.csv", "size,rooms,city,rate\n,2,Nice,0.5\n-,2,Nice,0.5\n-999,2,Nice,0.5\n");
    let output = sandbox.ok(&["predict", "model", "new.csv"]);
    assert!(output.stderr.contains("3 in \"size\""), "{}", output.stderr);
}

#[test]
fn a_model_of_times_predicts_alike_from_every_format() {
    let sandbox = Sandbox::new();
    for files in [["duration-ns.parquet", "duration-us.parquet"], ["dates.parquet", "dates.csv"]] {
        fit(&sandbox, &[&fault(files[0]), "--target", "y", "--task", "regression"]);
        let [own, other] = files.map(|file| sandbox.ok(&["predict", "model", &fault(file)]).stdout);
        assert_eq!(own, other);
        assert!(own.lines().skip(2).any(|line| Some(line) != own.lines().nth(1)), "{own}");
    }
}

/// These files are never made again. Those of version 1 learned from times without their units.
#[test]
fn stored_models_of_times_predict_as_they_did() {
    let cases = [
        ("v1-duration", "duration-ns.parquet"),
        ("v1-date", "dates.parquet"),
        ("v2-duration", "duration-us.parquet"),
        ("v2-date", "dates.csv"),
    ];
    for (name, rows) in cases {
        let found =
            Sandbox::new().ok(&["predict", &stored(&format!("{name}.model")), &fault(rows)]);
        let expected = std::fs::read_to_string(stored(&format!("{name}.csv"))).unwrap();
        assert_eq!(found.stdout, expected, "{name}");
    }
}

#[test]
fn summary_rows_and_an_index_are_no_data() {
    let sandbox = Sandbox::new();
    let printed = fit(&sandbox, &[&fault("total-then-mean.csv"), "--target", "price"]);
    assert!(printed.contains("40 rows") && printed.contains("line 43 is left out"), "{printed}");
    let indexed = repo_file("crates/table/tests/files/named-index.parquet");
    let roles = secateur_ensemble::Roles::target("x");
    let dataset = secateur_ensemble::Dataset::read(indexed.as_ref(), &roles).unwrap();
    assert_eq!(dataset.set_aside[0].name, "city");
}

#[test]
fn a_study_reads_a_folder_of_parts() {
    let sandbox = Sandbox::new();
    for city in ["Lyon", "Nice"] {
        let part = std::fs::read(fault("dates.parquet")).unwrap();
        sandbox.write(&format!("parts/city={city}/0.parquet"), part);
    }
    let config = sandbox.ok(&["init", "parts", "--target", "y"]).stdout;
    assert!(config.contains("the 120 rows") && config.contains("\"Lyon\", \"Nice\""), "{config}");
    sandbox.write(
        "study.toml",
        config.replace("\"mlp\"", "\"tree\"").replace("repeats = 8", "repeats = 1"),
    );
    sandbox.ok(&["run", "study.toml", "-o", "results"]);
}

#[test]
fn long_labels_are_two_classes_to_prune() {
    let file = fault("big-labels.csv");
    let args = ["prune", &file, "--target", "y", "--task", "classification", "--json"];
    let result: serde_json::Value = serde_json::from_str(&Sandbox::new().ok(&args).stdout).unwrap();
    // Most members miss on 41 of the 60 rows.
    assert!((result["full_error"].as_f64().unwrap() - 41.0 / 60.0).abs() < 1e-12, "{result}");
}

#[test]
fn a_year_may_be_both_the_time_and_a_category() {
    let sandbox = Sandbox::new();
    sandbox.table("d.csv", "year,y", 40, |r| format!("{},{r}.5", 2000 + r / 4));
    let config = sandbox.prints("init d.csv --target y --time year --categorical year");
    assert!(config.contains("categorical; \"2000\""), "{config}");
}
