//! `secateur shrink`. `python/tests/test_shrink.py` checks its files with the real libraries.

use std::fs;

use serde_json::Value;

use crate::Sandbox;
use crate::sandbox::repo_file;

const PRICE: &str = "price.txt train.csv --target price";

/// A folder with the files of `scripts/fixtures/foreign.py`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in fs::read_dir(repo_file("crates/runner/tests/foreign")).unwrap().flatten() {
        fs::copy(file.path(), sandbox.path(file.file_name())).unwrap();
    }
    sandbox
}

fn words(arguments: &str) -> Vec<&str> {
    ["shrink"].into_iter().chain(arguments.split(' ')).collect()
}

/// The report on the held-out rows.
fn shrink(sandbox: &Sandbox, arguments: &str) -> Value {
    let arguments = format!("{arguments} --held-out test.csv --json");
    serde_json::from_str(&sandbox.ok(&words(&arguments)).stdout).unwrap()
}

#[track_caller]
fn assert_close(found: &Value, expected: &Value) {
    let ratio = found.as_f64().unwrap() / expected.as_f64().unwrap();
    assert!((ratio - 1.0).abs() < 1e-6, "{found} is not {expected}");
}

#[test]
fn a_model_has_its_librarys_loss_and_the_written_one_has_the_reported() {
    let sandbox = sandbox();
    let losses: Value = serde_json::from_str(&sandbox.read("losses.json")).unwrap();
    let stopped = "--target price --drop town,grade";
    for (model, roles, rounds, key) in [
        ("price.txt", "--target price", "", "price.txt"),
        ("grade.ubj", "--target grade", "", "grade.ubj"),
        ("stopped.json", stopped, "", "all"),
        ("stopped.json", stopped, " --rounds best", "best"),
    ] {
        let first =
            shrink(&sandbox, &format!("{model} train.csv {roles} -o a --leaves 15{rounds}"));
        assert_close(&first["held_out"]["original_loss"], &losses[key]);
        assert!(first["leaves"].as_u64().unwrap() <= 15);
        let second = shrink(&sandbox, &format!("a train.csv {roles} -o b"));
        assert_close(&second["held_out"]["original_loss"], &first["held_out"]["loss"]);
        assert_eq!(second["original_leaves"], first["leaves"]);
    }
}

#[test]
fn without_held_out_rows_a_tenth_is_kept_and_no_error_is_claimed() {
    let sandbox = sandbox();
    let text = sandbox.ok(&words(&format!("{PRICE} -o one.txt --threads 1"))).stdout;
    assert!(text.contains("unknown") && !text.contains("error"), "{text}");
    let report = shrink(&sandbox, &format!("{PRICE} -o three.txt --threads 3"));
    assert_eq!(report["original_leaves"], 60);
    assert!(matches!(report["leaves"].as_u64(), Some(5 | 6)));
    assert_eq!(sandbox.read("one.txt"), sandbox.read("three.txt"));
}

#[test]
fn a_tolerance_is_cross_fitted_and_the_curve_is_drawn() {
    let sandbox = sandbox();
    let report = shrink(&sandbox, &format!("{PRICE} -o a --tolerance 0.5 --curve curve.svg"));
    let held_out = &report["held_out"];
    let most = 1.5 * held_out["original_loss"].as_f64().unwrap();
    let mut curve = held_out["curve"].as_array().unwrap().iter();
    let first = curve.find(|point| point[1].as_f64().unwrap() <= most).unwrap();
    assert_eq!((&first[0], &held_out["cross_fitted"]), (&report["leaves"], &true.into()));
    assert!(sandbox.read("curve.svg").contains("original, 60 leaves"));
}

#[test]
fn rows_without_weight_count_for_nothing() {
    let sandbox = sandbox();
    let rows = sandbox.read("train.csv").replace('\n', ",2\n").replacen(",2\n", ",w\n", 1);
    sandbox.write("weighted.csv", rows + &"0,0,Ely,900,a,0\n".repeat(9));
    sandbox.ok(&words("price.txt weighted.csv --target price --weight w -o weighted.txt"));
    sandbox.ok(&words(&format!("{PRICE} -o plain.txt")));
    let values = |name| {
        Vec::from_iter(
            sandbox
                .read(name)
                .lines()
                .filter(|line| line.starts_with("leaf_value"))
                .map(String::from),
        )
    };
    assert_eq!(values("weighted.txt"), values("plain.txt"));
}

#[test]
fn a_file_that_was_saved_on_windows_gives_the_same_model() {
    let sandbox = sandbox();
    sandbox.ok(&words(&format!("{PRICE} -o plain.txt")));
    sandbox
        .write("price.txt", format!("\u{feff}{}", sandbox.read("price.txt").replace('\n', "\r\n")));
    sandbox.ok(&words(&format!("{PRICE} -o windows.txt")));
    assert_eq!(sandbox.read("windows.txt"), sandbox.read("plain.txt"));
}

#[test]
fn mistakes_are_named_and_nothing_is_written() {
    let sandbox = sandbox();
    let model = sandbox.read("price.txt");
    sandbox.write("cut.txt", &model[..model.len() / 3]);
    sandbox.write("loop.txt", model.replacen("left_child=", "left_child=0 0 0 0\nx=", 1));
    sandbox.write("pickle", [0x80, 4, 0x95]);
    sandbox.write("codes.csv", "size,age,town,price\n1,1,0,1\n2,2,1,2\n");
    for (arguments, expected) in [
        ("cut.txt train.csv --target price", "cut short"),
        ("loop.txt train.csv --target price", "tree 0: its nodes do not form a tree"),
        ("pickle train.csv --target price", "Python pickle"),
        ("losses.json train.csv --target price", "save_model"),
        ("train.csv price.txt --target price", "not a model file"),
        ("price.txt codes.csv --target price", "the model knows"),
        ("price.txt train.csv --target size", "an input of the model"),
        ("stopped.json train.csv --target price", "takes 2 inputs by position"),
        ("grade.ubj train.csv --target grade --classes c,b,a", "worse than a constant"),
        ("grade.ubj train.csv --target price", "has 3 classes"),
        ("grade.ubj train.csv --target grade --leaves 2", "at least 3"),
        (&format!("{PRICE} --held-out train.csv"), "among the training rows"),
        (&format!("{PRICE} --tolerance 0.1"), "--held-out"),
        (&format!("{PRICE} --held-out test.csv --tolerance -1"), "at least 0"),
        (&format!("{PRICE} --held-out test.csv --tolerance 0 --leaves 2"), "the closest has 2"),
        (&format!("{PRICE} --weight size"), "cannot be negative"),
        (&format!("{PRICE} --rounds all"), "only an XGBoost model"),
    ] {
        let message = sandbox.fails(&words(&format!("{arguments} -o out")));
        assert!(message.contains(expected), "{arguments}: {message}");
        assert!(!sandbox.path("out").exists());
    }
    assert!(sandbox.fails(&words(&format!("{PRICE} -o price.txt"))).contains("is an input"));
    assert_eq!(sandbox.read("price.txt"), model);
}

#[test]
fn our_own_model_is_shrunk_and_predicts_as_reported() {
    let sandbox = sandbox();
    sandbox.write("train.csv", sandbox.read("train.csv") + "1,1,Ely,,a\n");
    let fit = |options: &str| {
        let fit = format!("fit train.csv --target price --drop grade -o big.model{options}");
        sandbox.ok(&Vec::from_iter(fit.split(' ')));
    };
    let error = |model| {
        let given = sandbox.ok(&["predict", model, "test.csv"]).stdout;
        let column = |text: &str, at| {
            let cells = text.lines().skip(1).map(|line| line.split(',').nth(at).unwrap());
            Vec::<f64>::from_iter(cells.map(|cell| cell.parse().unwrap()))
        };
        let pairs = column(&given, 0).into_iter().zip(column(&sandbox.read("test.csv"), 3));
        Value::from(pairs.map(|(given, truth)| (given - truth).powi(2)).sum::<f64>() / 100.0)
    };
    for options in [" --learner forest --members 20", " --learner boosting --members 3", ""] {
        fit(options);
        let report =
            shrink(&sandbox, "big.model train.csv --target price -o small.model --leaves 40");
        let held_out = &report["held_out"];
        assert_close(&error("big.model"), &held_out["original_loss"]);
        assert_close(&error("small.model"), &held_out["loss"]);
        assert!(held_out["loss"].as_f64() < Some(0.3), "{report}");
        assert!(report["bytes"].as_u64() < report["original_bytes"].as_u64());
    }
    fit(" --learner mlp --members 3");
    assert!(sandbox.fails(&words("big.model train.csv --target price -o a")).contains("no trees"));
}
