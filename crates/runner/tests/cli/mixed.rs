//! `fit` with its default pool, on columns as they really are.

use std::fs;

use secateur_core::Seed;
use secateur_ensemble::Model;

use crate::fit::{error_rate, figure, friedman};
use crate::sandbox::{Output, Sandbox, repo_file};

fn fit(sandbox: &Sandbox, data: &str, more: &[&str]) -> Output {
    sandbox.write("d.csv", data);
    sandbox.ok(&[&["fit", "d.csv", "--target", "y", "-o", "model"], more].concat())
}

fn predict(sandbox: &Sandbox, data: &str) -> Vec<f64> {
    sandbox.write("new.csv", data);
    let printed = sandbox.ok(&["predict", "model", "new.csv"]).stdout;
    printed.lines().skip(1).map(|line| line.parse().unwrap()).collect()
}

/// Uniform on [0, 1), and the same for the same arguments.
fn noise(stream: usize, row: usize) -> f64 {
    Seed::new(stream as u64).index(row).get() as f64 / u64::MAX as f64
}

fn rows(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).fold(format!("{header}\n"), |text, index| text + &row(index) + "\n")
}

#[test]
fn the_estimate_is_near_the_error_on_fresh_rows_and_threads_change_nothing() {
    let (sandbox, (train, _), (fresh, truth)) =
        (Sandbox::new(), friedman(1_000, 1), friedman(3_000, 2));
    let summary = fit(&sandbox, &train, &[]).stdout;
    assert!(summary.contains("out-of-fold"), "{summary}");
    let errors = predict(&sandbox, &fresh).into_iter().zip(truth).map(|(f, y)| (f - y) * (f - y));
    let error = errors.sum::<f64>() / 3_000.0;
    assert!(error < 0.014, "the noise alone gives 0.01: {error}");
    assert!((figure(&summary, "pruned ensemble") / error - 1.0).abs() < 0.2, "{error}: {summary}");

    let first = fs::read(sandbox.path("model")).unwrap();
    fit(&sandbox, &train, &["--threads", "1", "--folds", "0"]);
    assert!(first == fs::read(sandbox.path("model")).unwrap());
}

#[test]
fn a_target_of_noise_shows_no_gain_even_with_many_levels() {
    let data = rows("x,code,y", 300, |i| format!("{},c{},{}", noise(1, i), i % 100, noise(2, i)));
    let summary = fit(&Sandbox::new(), &data, &[]).stdout;
    assert!(summary.contains("no better than a constant"), "{summary}");
}

#[test]
fn many_levels_and_missing_cells_carry_signal() {
    let row = |i: usize| {
        let (gap, lift) =
            if noise(1, i) < 0.3 { (String::new(), 1.0) } else { (noise(2, i).to_string(), 0.0) };
        format!("c{},{gap},{}", i % 210, noise(3, i % 210) + lift)
    };
    // The levels have a variance of 0.08, and the gaps of 0.21.
    let summary = fit(&Sandbox::new(), &rows("code,gap,y", 950, row), &[]).stdout;
    assert!(figure(&summary, "pruned ensemble") < 0.03, "{summary}");
}

#[test]
fn a_trend_in_dates_is_tested_on_later_rows_and_carries_on() {
    let sandbox = Sandbox::new();
    let date = |month: usize| format!("{}-{:02}-01", 2010 + month / 12, 1 + month % 12);
    // A walk, whose next steps cannot be told from the earlier ones.
    let walk = |month| (0..=month).map(|step| 1.0 + 8.0 * (noise(1, step) - 0.5)).sum::<f64>();
    let data = rows("when,y", 120, |i| format!("{},{}", date(i * 7 % 120), walk(i * 7 % 120)));
    let (random, later) =
        (fit(&sandbox, &data, &[]).stdout, fit(&sandbox, &data, &["--time", "when"]).stdout);
    assert!(later.contains("on 24 rows,\nthe latest ones"), "{later}");
    assert!(
        figure(&later, "pruned ensemble") > 3.0 * figure(&random, "pruned ensemble"),
        "{random}{later}"
    );

    let data = rows("when,y", 120, |i| format!("{},{}", date(i), i as f64 + noise(1, i)));
    fit(&sandbox, &data, &["--time", "when"]);
    let next = predict(&sandbox, &format!("when\n{}\n", date(123)))[0];
    assert!((next - 123.5).abs() < 2.5, "{next}");
}

#[test]
fn one_outlier_does_little_harm() {
    let error = |name: &str| {
        let data = fs::read_to_string(repo_file(&format!("crates/runner/tests/fit/{name}.csv")));
        figure(&fit(&Sandbox::new(), &data.unwrap(), &[]).stdout, "pruned ensemble")
    };
    let (clean, spoilt) = (error("outlier-clean"), error("outlier"));
    assert!(spoilt < 2.0 * clean, "{spoilt} against {clean}");
}

#[test]
fn tripled_rows_leave_the_estimate_alone_and_rows_equal_by_chance_are_left_apart() {
    let sandbox = Sandbox::new();
    let row = |i| format!("{},{},{}", noise(1, i), noise(2, i), noise(1, i) + noise(3, i) > 1.0);
    let log_loss = |fit: &Output| figure(&fit.stdout, "pruned ensemble");
    let once = log_loss(&fit(&sandbox, &rows("a,b,y", 150, row), &[]));
    let tripled = fit(&sandbox, &rows("a,b,y", 450, |i| row(i % 150)), &[]);
    assert!(tripled.stderr.contains("300 rows repeat"), "{}", tripled.stderr);
    // About one standard error. Copies in other folds would take the loss to near 0.
    assert!((log_loss(&tripled) - once).abs() < 0.05, "{once}: {}", tripled.stdout);

    let cell = |stream, i| (5.0 * noise(stream, i)) as u8;
    let row = |i| format!("{},{},{}", cell(1, i), cell(2, i), (cell(1, i) + cell(2, i)) % 2 == 0);
    let discrete = fit(&sandbox, &rows("a,b,y", 300, row), &[]);
    assert!(!discrete.stderr.contains("repeat") && error_rate(&discrete.stdout) < 5.0);
}

#[test]
fn a_giveaway_a_rare_class_and_values_far_out_of_range_are_pointed_out() {
    let sandbox = Sandbox::new();
    let class = |i: usize| if i < 4 { 2 } else { i % 2 };
    let row = |i| format!("{},{},k{}", noise(1, i), class(i) as f64 + noise(2, i) / 2.0, class(i));
    let warnings = fit(&sandbox, &rows("x,leak,y", 80, row), &["--folds", "0"]).stderr;
    assert!(warnings.contains("\"leak\" alone") && !warnings.contains("\"x\" alone"), "{warnings}");
    assert!(warnings.contains("rarest with 4 of 80 rows: \"k2\""), "{warnings}");
    sandbox.write("new.csv", "x,leak\n1.2,0\n50,0\n");
    let warnings = sandbox.ok(&["predict", "model", "new.csv"]).stderr;
    assert!(warnings.contains("\"x\" is far outside") && warnings.contains("line 3"), "{warnings}");
}

#[test]
fn keep_and_method_apply_and_the_smallest_tables_fit() {
    let sandbox = Sandbox::new();
    let members = |data: &str, more: &[&str]| {
        fit(&sandbox, data, more);
        Model::load(&sandbox.path("model")).unwrap().members()
    };
    assert_eq!(members(&friedman(60, 1).0, &["--method", "ordered", "--keep", "3"]), 3);
    assert!(members("x,y\n1,0.5\n2,1.5\n4,2.5\n3,2\n7,9\n", &["--keep", "2"]) <= 2);
    assert!(members("x,y\n1,a\n2,a\n4,b\n3,b\n7,c\n", &["--method", "kappa", "--keep", "99"]) > 9);
}

#[test]
fn a_model_keeps_within_its_size_or_is_refused() {
    let sandbox = Sandbox::new();
    // Steps, which only the trees learn well.
    let steps =
        |i| (0..3).map(|input| noise(9, 9 * input + (9.0 * noise(input, i)) as usize)).sum::<f64>();
    let data = rows("a,b,c,y", 600, |i| {
        format!("{},{},{},{}", noise(0, i), noise(1, i), noise(2, i), steps(i))
    });
    for (limit, bytes, more) in
        [("1.5kB", 1_500, &[][..]), ("20kB", 20_000, &[]), ("3000", 3_000, &["--members", "40"])]
    {
        let summary = fit(&sandbox, &data, &[&["--max-size", limit], more].concat()).stdout;
        assert!(fs::read(sandbox.path("model")).unwrap().len() <= bytes, "{summary}");
        let share = figure(&summary, "pruned ensemble") / figure(&summary, "best constant");
        assert!(share < if more.is_empty() { 0.25 } else { 1.0 }, "{summary}");
    }
    let refusal =
        sandbox.fails(&["fit", "d.csv", "--target", "y", "-o", "tiny", "--max-size", "200"]);
    assert!(
        refusal.contains("the smallest model takes") && !sandbox.path("tiny").exists(),
        "{refusal}"
    );
}
