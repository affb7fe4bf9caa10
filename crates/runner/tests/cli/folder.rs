//! An output folder: what a run may replace, who may share it, and what a report trusts.

use std::fs::{self, File};
use std::path::Path;

use secateur::study::{Manifest, Record, Terms};

use crate::sandbox::{Sandbox, repo_file};
use crate::study::{FRIEDMAN, SMALL, dataset};

const RUN: [&str; 4] = ["run", "study.toml", "-o", "out"];
const TOTAL: &str = "name,total\nmine,1\n";

#[test]
fn no_file_of_the_users_is_replaced() {
    let names = ["scores.csv", "tuning.csv", "timings.json", "report.md", "tables/errors.csv"];
    for name in names.into_iter().chain(["figures/error-by-size.svg"]) {
        let (sandbox, path) = (Sandbox::with_study(&[SMALL, FRIEDMAN]), format!("out/{name}"));
        sandbox.write(&path, TOTAL);
        assert!(sandbox.fails(&RUN).contains(&format!("{name} was not made by Secateur")));
        assert_eq!(sandbox.read(&path), TOTAL);

        fs::remove_file(sandbox.path(&path)).unwrap();
        sandbox.study("out", &[]);
        sandbox.write(&path, TOTAL);
        assert!(sandbox.fails(&RUN).contains(&format!("{name} has changed")));
        assert_eq!(sandbox.read(&path), TOTAL);
    }
}

#[test]
fn an_index_replaces_no_table_of_the_users() {
    let sandbox = Sandbox::with_study(&["paper = 'hernandez-lobato-2011'", SMALL, FRIEDMAN]);
    sandbox.study("all/s", &[]);
    sandbox.write("all/tables/claims-s.csv", TOTAL);
    assert!(sandbox.fails(&["report", "all"]).contains("claims-s.csv was not made"));
    assert_eq!(sandbox.read("all/tables/claims-s.csv"), TOTAL);
}

#[test]
fn a_study_does_not_replace_its_own_input() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.study("out", &[]);
    let scores = sandbox.read("out/scores.csv");
    let table = "[[datasets]]\nname = 'd'\npath = 'out/scores.csv'\ntarget = 'test_error'\n";
    sandbox.write("study.toml", [SMALL, table].concat());
    assert!(sandbox.fails(&RUN).contains("scores.csv is an input"));
    assert_eq!(sandbox.read("out/scores.csv"), scores);
}

#[test]
fn another_kind_of_study_removes_only_what_the_last_one_wrote() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.write("out/overlap.csv", TOTAL);
    sandbox.study("out", &[]);
    fs::remove_dir_all(sandbox.path("out/.cache")).unwrap();
    sandbox.write("study.toml", ["study = 'decomposition'", SMALL, FRIEDMAN].concat());
    sandbox.study("out", &[]);
    assert!(sandbox.results("out").keys().eq([
        "decomposition.csv",
        "manifest.json",
        "overlap.csv"
    ]));
}

#[test]
fn a_folder_of_the_first_release_takes_a_new_run() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.copy_folder("crates/runner/tests/results-v1/comparison", "out");
    sandbox.write("out/.report-files", "report.md\ntables/errors.csv\ntables/gone.csv\n");
    for name in ["tables/errors.csv", "tables/gone.csv"] {
        sandbox.write(&format!("out/{name}"), "old");
    }
    sandbox.write("out/report.md", secateur_report::Document::STAMP);
    sandbox.study("out", &[]);
    assert_eq!(Manifest::read(&sandbox.path("out")).unwrap().format, Manifest::FORMAT);
    assert!(!sandbox.path("out/tables/gone.csv").exists());
}

#[test]
fn a_second_run_is_refused_and_shards_share_the_folder() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.write("out/.cache/secateur.lock", "");
    let other = File::open(sandbox.path("out/.cache/secateur.lock")).unwrap();
    other.lock().unwrap();
    assert!(sandbox.fails(&RUN).contains("another run is using out"));
    assert!(sandbox.fails(&[&RUN[..], &["--shard", "1/1"]].concat()).contains("another run"));

    other.lock_shared().unwrap();
    sandbox.study("out", &["--shard", "1/1"]);
    assert!(sandbox.fails(&RUN).contains("another run"));
    drop(other);
    sandbox.ok(&["report", "out"]);
}

#[test]
fn cut_edited_or_extended_files_are_refused() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.study("new", &[]);
    sandbox.copy_folder("crates/runner/tests/results-v1/comparison", "old");
    for (dir, file) in ["new", "old"].into_iter().flat_map(|dir| {
        ["scores.csv", "curves.csv", "tuning.csv"].map(|name| (dir, format!("{dir}/{name}")))
    }) {
        let whole = sandbox.read(&file);
        let last = whole.lines().last().unwrap();
        let mut damaged = vec![
            whole[..whole.len() - 3].to_owned(),
            whole[..whole.len() - last.len() - 1].to_owned(),
            format!("{whole}{last}\n"),
            format!("{whole}x{last}\n"),
        ];
        damaged.extend((dir == "new").then(|| whole.replacen(",1,", ",2,", 1)));
        for text in damaged {
            sandbox.write(&file, text);
            assert!(sandbox.fails(&["report", dir]).contains("was cut or edited"), "{file}");
        }
        sandbox.write(&file, whole.replace('\n', "\r\n"));
        sandbox.ok(&["report", dir]);
    }
    // Nothing is lost by completing a file that was cut.
    let whole = sandbox.read("new/scores.csv").replace('\r', "");
    sandbox.write("new/scores.csv", &whole[..100]);
    sandbox.study("new", &[]);
    assert_eq!(sandbox.read("new/scores.csv"), whole);
}

#[test]
fn what_a_killed_run_left_half_written_goes() {
    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.study("out", &[]);
    let folders = ["out", "out/tables", "out/.cache/pools/00"];
    let drafts = folders.map(|folder| format!("{folder}/.secateur-abc123.tmp"));
    drafts.iter().for_each(|draft| sandbox.write(draft, "half"));
    sandbox.study("out", &[]);
    assert!(drafts.iter().all(|draft| !sandbox.path(draft).exists()));
}

#[cfg(unix)]
#[test]
fn the_report_job_fails_if_no_shard_started() {
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;

    let sandbox = Sandbox::with_study(&[SMALL, FRIEDMAN]);
    sandbox.study("all/s", &[]);
    // A queue that accepts every job and runs none.
    sandbox.write("bin/sbatch", "#!/bin/sh\necho 7\n");
    fs::set_permissions(sandbox.path("bin/sbatch"), fs::Permissions::from_mode(0o755)).unwrap();
    let succeeds = |script: &str, args: &[&str]| {
        let mut command = Command::new("/bin/sh");
        command.arg(repo_file(&format!("scripts/slurm/{script}"))).args(args);
        command.env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()));
        command.env("SLURM_ARRAY_TASK_ID", "1").current_dir(sandbox.path(""));
        command.output().unwrap().status.success()
    };
    let program = env!("CARGO_BIN_EXE_secateur");
    assert!(succeeds("submit.sh", &["study.toml", "all/s"]));
    assert!(!succeeds("report.sbatch", &[program, "all/s"]));
    assert!(sandbox.fails(&["report", "all"]).contains("none has started"));
    assert!(succeeds("shard.sbatch", &["1", program, "study.toml", "-o", "all/s"]));
    assert!(succeeds("report.sbatch", &[program, "all/s"]));
    sandbox.ok(&["report", "all"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_study_that_cannot_fit_in_memory_is_refused_with_its_need() {
    let sandbox = Sandbox::with_study(&[&FRIEDMAN.replace("test = 50", "test = 10_000_000")]);
    let script = "ulimit -v 4000000 && exec \"$0\" run study.toml --threads 2";
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_secateur")]).current_dir(sandbox.path(""));
    let output = shell.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("needs about 8.8 GB of memory"));
}

fn bytes_in(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| bytes_in(&entry.unwrap().path())).sum(),
        Err(_) => path.metadata().unwrap().len(),
    }
}

#[test]
fn a_finished_decomposition_keeps_only_its_terms() {
    let sandbox =
        Sandbox::with_study(&["study = 'decomposition'", SMALL, &dataset("boston", "medv")]);
    sandbox.study("out", &["--repeats", "20"]);
    let terms = sandbox.read(&format!("out/{}", Terms::FILE));
    assert!(bytes_in(&sandbox.path("out/.cache/scores")) < 3 * terms.len() as u64);
    assert!(sandbox.study("out", &["--repeats", "20"]).contains("20 of them in the cache"));
    assert_eq!(sandbox.read(&format!("out/{}", Terms::FILE)), terms);
}
