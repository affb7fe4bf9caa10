//! The cache: however a study's work is divided, its results are the same.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use secateur::study::Manifest;

use crate::sandbox::Sandbox;
use crate::study::{FRIEDMAN, SMALL, methods, servo};

const KINDS: [&str; 3] =
    ["study = 'comparison'", "study = 'optimality'", "study = 'decomposition'"];

fn cached(sandbox: &Sandbox, shelf: &str) -> Vec<PathBuf> {
    let entries =
        |folder| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries(sandbox.path("out/.cache").join(shelf)).flat_map(entries).collect()
}

#[test]
fn threads_and_shards_change_no_byte() {
    for kind in KINDS {
        let sandbox = Sandbox::with_study(&[kind, SMALL, FRIEDMAN, &servo()]);
        sandbox.study("one", &["--threads", "1"]);
        for threads in ["2", "7"] {
            sandbox.study(threads, &["--threads", threads]);
            assert_eq!(sandbox.results(threads), sandbox.results("one"));
        }
        for shard in ["3/5", "1/5", "5/5", "2/5", "4/5"] {
            sandbox.study("shards", &["--shard", shard]);
        }
        sandbox.ok(&["report", "shards"]);
        assert_eq!(sandbox.results("shards"), sandbox.results("one"));
    }
}

#[test]
fn a_killed_run_resumes() {
    let sandbox = Sandbox::with_study(&[&SMALL.replace("repeats = 2", "repeats = 20"), FRIEDMAN]);
    let mut command = sandbox.command(&["run", "study.toml", "-o", "out"]);
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while cached(&sandbox, "scores").len() < 12 && run.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(1));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(!sandbox.study("out", &[]).contains("trained 120 pools"));
    assert!(sandbox.study("whole", &[]).contains("trained 120 pools"));
    assert_eq!(sandbox.results("out"), sandbox.results("whole"));
}

#[test]
fn damaged_files_in_the_cache_are_made_again() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.study("out", &[]);
    let before = sandbox.results("out");
    assert_eq!(before["searches.csv"].lines().count(), 1);
    for (index, path) in
        ["pools", "scores"].iter().flat_map(|shelf| cached(&sandbox, shelf)).enumerate()
    {
        let mut bytes = fs::read(&path).unwrap();
        let last = bytes.len() - 3;
        match index % 3 {
            0 => bytes.clear(),
            1 => bytes.truncate(last),
            _ => bytes[last] ^= 1,
        }
        fs::write(path, bytes).unwrap();
    }
    assert!(sandbox.study("out", &[]).contains("trained 12 pools"));
    assert_eq!(sandbox.results("out"), before);
}

#[test]
fn files_under_each_others_names_are_made_again() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.study("out", &[]);
    let before = sandbox.results("out");
    let paths = [cached(&sandbox, "pools"), cached(&sandbox, "scores")].concat();
    let contents = Vec::from_iter(paths.iter().map(|path| fs::read(path).unwrap()));
    for (path, next) in paths.iter().zip(contents.iter().cycle().skip(1)) {
        fs::write(path, next).unwrap();
    }
    assert!(sandbox.study("out", &[]).contains("trained 12 pools"));
    assert_eq!(sandbox.results("out"), before);
}

#[test]
fn a_run_with_nothing_to_do_keeps_the_timings() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.study("out", &[]);
    let timings = sandbox.read("out/timings.json");
    assert!(sandbox.study("out", &[]).contains("6 of them in the cache"));
    assert_eq!(sandbox.read("out/timings.json"), timings);
}

#[test]
fn a_new_pruner_refits_nothing_and_changes_no_other_score() {
    for kind in KINDS {
        let sandbox = Sandbox::with_study(&[kind, SMALL, FRIEDMAN, &methods("'bagging', 'sdp'")]);
        sandbox.study("out", &[]);
        let pools = cached(&sandbox, "pools").len();
        sandbox.write(
            "study.toml",
            [kind, SMALL, FRIEDMAN, &methods("'ordered', 'bagging', 'sdp'")].concat(),
        );
        assert!(sandbox.study("out", &[]).contains("trained 0 pools"));
        assert_eq!(cached(&sandbox, "pools").len(), pools);
        sandbox.study("fresh", &[]);
        assert_eq!(sandbox.results("out"), sandbox.results("fresh"));
    }
}

#[test]
fn nothing_stale_is_reused() {
    let table = "[[datasets]]\nname = 'd'\npath = 'd.csv'\ntarget = 'y'\n";
    let list = methods("'bagging', { name = 'ncl', epochs = 3 }, 'ordered'");
    let config = ["seed = 1", SMALL, &list, FRIEDMAN, table].concat();
    let data = String::from_iter(
        (0..40).map(|row| format!("{},{},{}.5\n", row % 7, row % 4, row * row % 11)),
    );
    let sandbox = Sandbox::with_study(&[&config]);
    sandbox.write("d.csv", format!("a,b,y\n{data}"));
    sandbox.study("out", &["--repeats", "1"]);
    let original = sandbox.read("out/scores.csv");

    let check = |name: &str| {
        sandbox.study("out", &["--repeats", "1"]);
        sandbox.study(name, &["--repeats", "1"]);
        assert_eq!(sandbox.results("out"), sandbox.results(name), "{name}");
        assert_ne!(sandbox.read("out/scores.csv"), original, "{name}");
    };
    let edits = [
        ("seed = 1", "seed = 2"),
        ("folds = 3", "folds = 2"),
        ("hidden = 2", "hidden = 3"),
        ("hidden = 2", "hidden = 2\nscale_target = false"),
        ("members = 8", "members = 10"),
        ("members = 8", "members = 6"),
        ("keep = 3", "keep = 4"),
        ("keep = 3", "keep = 3\npruning_share = 0.3"),
        ("epochs = 3", "epochs = 4"),
        ("test = 50", "test = 50\nnoise = 2"),
        ("target = 'y'", "target = 'y'\ncategorical = ['b']"),
    ];
    for (index, (old, new)) in edits.iter().enumerate() {
        sandbox.write("study.toml", config.replace(old, new));
        check(&format!("edit-{index}"));
    }
    sandbox.write("study.toml", &config);
    sandbox.write("d.csv", format!("a,b,y\n{}", data.replace("0.5", "0.7")));
    check("data");
}

#[test]
fn a_partial_run_never_replaces_a_complete_study() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN, &servo()]);
    sandbox.study("out", &[]);
    let complete = sandbox.results("out");
    for part in [["--only", "servo"], ["--repeats", "1"]] {
        assert!(sandbox.study("out", &part).contains("trained 0 pools"));
        assert!(Manifest::read(&sandbox.path("out/partial")).unwrap().partial);
        let scores = sandbox.read("out/partial/scores.csv");
        assert_eq!(scores.lines().count(), 1 + 3 * 6);
        assert!(scores.lines().all(|line| complete["scores.csv"].contains(line)));
    }
    let shard = ["run", "study.toml", "-o", "out", "--only", "servo", "--shard", "1/1"];
    assert!(sandbox.fails(&shard).contains("holds a complete study"));
    assert_eq!(sandbox.results("out"), complete);
}

#[test]
fn a_foreign_or_newer_manifest_is_not_replaced() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    for (manifest, message) in
        [("{\"name\": \"an app\"}", "will not replace"), ("{\"format\": 99}", "upgrade")]
    {
        sandbox.write("out/manifest.json", manifest);
        assert!(sandbox.fails(&["run", "study.toml", "-o", "out"]).contains(message));
        assert_eq!(sandbox.read("out/manifest.json"), manifest);
    }
}

#[test]
fn missing_shards_are_named_and_different_settings_refused() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.study("out", &["--shard", "2/3"]);
    assert!(sandbox.fails(&["report", "out"]).contains("1/3, 3/3"));
    sandbox.study("out", &["--shard", "3/3"]);
    sandbox.study("out", &["--shard", "1/3", "--seed", "2"]);
    let message = sandbox.fails(&["report", "out"]);
    assert!(message.contains("different settings") && message.contains("seed"), "{message}");
    sandbox.study("out", &["--shard", "1/3"]);
    sandbox.ok(&["report", "out"]);
    assert!(sandbox.fails(&["run", "study.toml", "--shard", "0/3"]).contains("from 1 to N"));
}

#[test]
fn shards_are_not_joined_over_a_later_run() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.study("out", &["--shard", "1/1"]);
    sandbox.study("out", &["--seed", "2"]);
    sandbox.ok(&["report", "out"]);
    assert_eq!(Manifest::read(&sandbox.path("out")).unwrap().config.seed, 2);
}
