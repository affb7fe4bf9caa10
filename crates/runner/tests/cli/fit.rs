use std::fs;

use secateur_learner::Generator;

use crate::dataset::table;
use crate::sandbox::{Output, Sandbox, repo_file};

/// Fits `model` with settings that make it quick.
pub fn quick_fit(sandbox: &Sandbox, data: &str, target: &str, more: &[&str]) -> Output {
    let quick = ["--members", "10", "--hidden", "5", "--decay", "0.1"];
    sandbox.ok(&[&["fit", data, "--target", target, "-o", "model"], &quick[..], more].concat())
}

/// The figure on the line of the summary that starts with `label`.
pub fn figure(summary: &str, label: &str) -> f64 {
    let line = summary.lines().find_map(|line| line.trim().strip_prefix(label)).unwrap();
    line.split_whitespace().next().unwrap().trim_end_matches('%').parse().unwrap()
}

/// The pruned ensemble's error rate, in percent.
pub fn error_rate(summary: &str) -> f64 {
    let line = summary.lines().find(|line| line.trim().starts_with("pruned ensemble")).unwrap();
    line.split_whitespace().find_map(|word| word.strip_suffix('%')).unwrap().parse().unwrap()
}

pub fn friedman(rows: usize, seed: u64) -> (String, Vec<f64>) {
    let (inputs, targets) = Generator::Friedman3.draw(rows, 0.1, seed);
    let row = |(x, y): (ndarray::ArrayView1<f64>, &f64)| {
        format!("{},{},{},{},{y}\n", x[0], x[1], x[2], x[3])
    };
    let rows: String = inputs.rows().into_iter().zip(&targets).map(row).collect();
    (format!("a,b,c,d,y\n{rows}"), targets)
}

#[test]
fn the_estimate_is_near_the_error_on_fresh_rows() {
    for (rows, source) in [(1_000, "in 5 further runs"), (10_000, "from the saved model")] {
        let sandbox = Sandbox::new();
        sandbox.write("train.csv", friedman(rows, 1).0);
        let summary = quick_fit(&sandbox, "train.csv", "y", &["--max-iterations", "100"]).stdout;
        assert!(summary.contains(source), "{summary}");

        let (fresh, truth) = friedman(5_000, 2);
        sandbox.write("fresh.csv", fresh);
        let predictions = sandbox.ok(&["predict", "model", "fresh.csv"]).stdout;
        let errors =
            predictions.lines().skip(1).zip(&truth).map(|(p, y)| p.parse::<f64>().unwrap() - y);
        let error = errors.map(|error| error * error).sum::<f64>() / 5_000.0;
        assert!(error < 0.02, "the noise alone gives 0.01, and the mean 0.11: {error}");
        assert!(
            (figure(&summary, "pruned ensemble") / error - 1.0).abs() < 0.2,
            "{error}: {summary}"
        );
    }
}

/// 200 rows whose target is a coin toss for each `copies` equal rows.
fn coin_tosses(copies: usize) -> String {
    let (inputs, _) = Generator::Friedman1.draw(200, 0.0, 3);
    let row = |index: usize| {
        let x = inputs.row(index / copies);
        format!("{},{},{},{}\n", index / copies, x[0], x[1], x[2] < 0.5)
    };
    format!("subject,a,b,y\n{}", (0..200).map(row).collect::<String>())
}

#[test]
fn trees_that_memorise_noise_get_no_credit_for_it() {
    let sandbox = Sandbox::new();
    let error = |more: &[&str]| {
        let args = ["fit", "d.csv", "--target", "y", "-o", "model", "--learner", "tree"];
        let summary = sandbox.ok(&[&args, more].concat()).stdout;
        assert!(summary.contains("other rows"), "{summary}");
        error_rate(&summary)
    };
    sandbox.write("d.csv", coin_tosses(1));
    assert!(error(&[]) > 40.0);
    sandbox.write("d.csv", coin_tosses(4));
    assert!(error(&[]) > 35.0 && error(&["--group", "subject"]) > 35.0);
}

#[test]
fn the_model_depends_on_the_seed_and_not_on_threads_or_the_estimate() {
    let (sandbox, glass) = (Sandbox::new(), repo_file("datasets/glass.csv"));
    let model = |args: &[&str]| {
        quick_fit(
            &sandbox,
            &glass,
            "Type",
            &[&["--max-iterations", "50", "--hidden", "3"], args].concat(),
        );
        fs::read(sandbox.path("model")).unwrap()
    };
    let first = model(&["--threads", "1", "--folds", "2"]);
    assert!(first == model(&["--threads", "7", "--folds", "0"]));
    assert!(first != model(&["--seed", "2", "--folds", "0"]));
}

#[test]
fn the_smallest_tables_and_a_class_of_one_row_fit() {
    let sandbox = Sandbox::new();
    for data in ["x,y\n1,0.5\n2,1.5\n4,2.5\n3,2\n7,9\n", "x,y\n1,a\n2,a\n4,b\n3,b\n7,c\n"] {
        sandbox.write("d.csv", data);
        quick_fit(&sandbox, "d.csv", "y", &["--hidden", "2"]);
        assert_eq!(sandbox.ok(&["predict", "model", "d.csv"]).stdout.lines().count(), 6);
    }
}

#[test]
fn impossible_requests_are_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    let data = table("x,y", |i| format!("{},{i}.5", i % 7));
    sandbox.write("d.csv", &data);
    let cases: [(&[&str], &[&str]); 7] = [
        (&["-o", "./d.csv"], &["is an input"]),
        (&["-o", "d.csv/model"], &["cannot write"]),
        (&["-o", "model", "--members", "100", "--keep", "101"], &["101", "100"]),
        (&["-o", "model", "--folds", "31"], &["31", "30"]),
        (&["-o", "model", "--method", "rre"], &["does not work for regression"]),
        (&["-o", "model", "--learner", "tree", "--hidden", "3"], &["`--learner mlp`"]),
        (&["-o", "model", "--decay", "NaN"], &["decay"]),
    ];
    for (args, parts) in cases {
        let message = sandbox.fails(&[&["fit", "d.csv", "--target", "y"], args].concat());
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
    assert!(!sandbox.path("model").exists());
    assert_eq!(sandbox.read("d.csv"), data);
}

#[test]
fn sdp_serves_regression_and_keeping_every_member_changes_nothing() {
    let (sandbox, servo) = (Sandbox::new(), repo_file("datasets/servo.csv"));
    for method in ["sdp", "ordered"] {
        let options =
            "--target rise_time -o m --members 10 --keep 10 --hidden 2 --decay 0.1 --method";
        let args: Vec<_> =
            ["fit", &servo].into_iter().chain(options.split(' ')).chain([method]).collect();
        assert!(sandbox.ok(&args).stdout.contains("no clear difference"));
    }
}

#[test]
fn fit_and_prune_read_a_target_alike() {
    let sandbox = Sandbox::new();
    let rows = |row: fn(usize) -> String| format!("y,a,b\n{}", String::from_iter((0..80).map(row)));
    sandbox.write("many.csv", rows(|i| format!("{},{},{}\n", i % 20, i % 20, i * 7 % 20)));
    assert!(
        sandbox.ok(&["init", "many.csv", "--target", "y"]).stdout.contains("task = \"regression\"")
    );
    assert!(sandbox.fails(&["prune", "many.csv", "--target", "y"]).contains("--task"));

    sandbox.write(
        "padded.csv",
        rows(|i| format!("{},1,{}\n", ["01", "1", "2"][i % 3], i % 3 / 2 + 1)),
    );
    let described = sandbox.ok(&["init", "padded.csv", "--target", "y"]).stdout;
    assert!(described.contains("classification into \"1\", \"2\"\n"), "{described}");
    let pruned =
        sandbox.ok(&["prune", "padded.csv", "--target", "y", "--keep", "1", "--json"]).stdout;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&pruned).unwrap()["error"], 0.0);
}
