//! `secateur report`, and the reports that `run` writes.

use std::fs;

use crate::sandbox::{Sandbox, repo_file};
use crate::study::{FRIEDMAN, SMALL, methods};

const PAPER: &str = "paper = \"hernandez-lobato-2011\"";
const METHODS: &str = r#"methods = ["bagging", "ordered", "sdp"]"#;

/// Runs a tiny study of generated data sets into the folder `all/NAME`.
fn study(sandbox: &Sandbox, name: &str, top: &str, compare: &str, datasets: &[&str]) -> String {
    let mut config = format!(
        "{top}\n[validation]\nfolds = 3\nrepeats = 1\n\
         [learner]\nhidden = 2\ndecay = 0.1\nmax_iterations = 5\nscale_target = {}\n\
         [ensemble]\nmembers = 5\nkeep = 2\n[compare]\n{compare}\n",
        name == "scaled"
    );
    for name in datasets {
        config += &format!(
            "[[datasets]]\nname = '{name}'\ngenerator = 'friedman1'\ntrain = 20\ntest = 10\n"
        );
    }
    sandbox.write("study.toml", config);
    sandbox.ok(&["run", "study.toml", "-o", &format!("all/{name}")]).stdout
}

const EIGHT: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

/// Replaces a study's test errors with `error(position of the data set, method, fold)`.
fn rescore(sandbox: &Sandbox, name: &str, error: impl Fn(usize, &str, usize) -> f64) {
    let path = format!("all/{name}/scores.csv");
    let old = sandbox.read(&path);
    let mut new = format!("{}\n", old.lines().next().unwrap());
    for line in old.lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        let dataset = EIGHT.iter().position(|&name| name == cells[0]).unwrap();
        let error = error(dataset, cells[1], cells[3].parse().unwrap());
        new += &format!("{},{error}\n", cells[..6].join(","));
    }
    sandbox.forge(&format!("all/{name}"), "scores.csv", &new);
}

fn line_with(text: &str, words: &str) -> String {
    let line = text.lines().find(|line| line.contains(words));
    line.unwrap_or_else(|| panic!("no {words} in {text}")).to_owned()
}

#[test]
fn a_report_is_rebuilt_from_the_stored_results_alone() {
    let sandbox = Sandbox::new();
    let printed = study(&sandbox, "s", "", METHODS, &["a", "b"]);
    let listing = sandbox.read("all/s/.report-files");
    for file in
        ["manifest.json", "scores.csv", "curves.csv", "searches.csv", "tuning.csv", "timings.json"]
    {
        sandbox.write(&format!("clone/{file}"), sandbox.read(&format!("all/s/{file}")));
    }
    assert_eq!(sandbox.ok(&["report", "clone"]).stdout, printed);
    assert!(
        listing.contains("figures/critical-difference.svg")
            && listing.contains("tables/errors.tex")
    );
    for (_, file) in listing.lines().map(|line| line.split_once("  ").unwrap()) {
        assert_eq!(sandbox.read(&format!("clone/{file}")), sandbox.read(&format!("all/s/{file}")));
    }
    assert!(!sandbox.read("clone/report.md").contains("paper"));
}

#[test]
fn the_verdict_follows_the_scores_either_way() {
    let sandbox = Sandbox::new();
    study(&sandbox, "s", PAPER, METHODS, &EIGHT);
    for (ratios, verdict) in
        [([0.8; 2], "Confirmed"), ([1.25; 2], "Contradicted"), ([0.8, 1.25], "Not confirmed")]
    {
        // The data sets' units differ by a factor of ten million.
        rescore(&sandbox, "s", |dataset, method, _| {
            10_f64.powi(dataset as i32)
                * if method == "bagging" { 1.0 } else { ratios[dataset % 2] }
        });
        sandbox.ok(&["report", "all"]);
        for page in ["all/index.md", "all/s/report.md"] {
            let claim = line_with(&sandbox.read(page), "the whole bagging ensemble");
            assert!(claim.ends_with(&format!("| **{verdict}** |")), "{claim}");
        }
    }
}

#[test]
fn too_few_data_sets_leave_a_claim_untested() {
    let sandbox = Sandbox::new();
    study(&sandbox, "s", PAPER, METHODS, &["a", "b"]);
    assert!(
        line_with(&sandbox.read("all/s/report.md"), "the whole bagging ensemble")
            .contains("Untested")
    );
}

#[test]
fn fresh_draws_take_the_plain_test_and_folds_the_corrected_one() {
    let sandbox = Sandbox::new();
    study(&sandbox, "s", "", METHODS, &["a", "b"]);
    // Differences of -4, -5 and -6 give t = -8.66 and p = 0.013, or corrected p = 0.032; and
    // -2, -3 and -4 give p = 0.035, or corrected p = 0.081.
    rescore(&sandbox, "s", |dataset, method, fold| match method {
        "bagging" => 10.0,
        "ordered" => (7 + 2 * dataset - fold) as f64,
        _ => (13 + fold) as f64,
    });
    let rows = |sandbox: &Sandbox| {
        sandbox.ok(&["report", "all/s"]);
        ["| a |", "| b |"].map(|start| line_with(&sandbox.read("all/s/tables/errors.md"), start))
    };
    let marked = "| a | 10.000 | **5.000** | <ins>15.000</ins> |";
    assert_eq!(rows(&sandbox), [marked, "| b | 10.000 | **7.000** | <ins>15.000</ins> |"]);
    let manifest = sandbox.read("all/s/manifest.json");
    sandbox.write("all/s/manifest.json", manifest.replace("\"rows\": null", "\"rows\": 30"));
    assert_eq!(rows(&sandbox), [marked, "| b | 10.000 | 7.000 | <ins>15.000</ins> |"]);
}

#[test]
fn the_index_says_how_much_of_the_gain_survives_standardising() {
    let sandbox = Sandbox::new();
    for (name, pruned) in [("raw", 0.8), ("scaled", 0.95)] {
        study(&sandbox, name, PAPER, METHODS, &["a", "b"]);
        rescore(&sandbox, name, |_, method, _| if method == "bagging" { 1.0 } else { pruned });
    }
    sandbox.ok(&["report", "all"]);
    let index = sandbox.read("all/index.html");
    assert!(index.contains("25% of the gain from pruning survives"));
    assert!(index.contains("href=\"scaled/report.html\""));
}

#[test]
fn the_ingredients_of_reverse_reduce_error_are_measured_apart() {
    let sandbox = Sandbox::new();
    let mut config =
        "paper = 'dai-2015'\n[validation]\nfolds = 2\nrepeats = 1\n[learner]\nkind = 'tree'\n\
        [ensemble]\nmembers = 5\n[compare]\nmethods = ['bagging', 'reduce-error', 'rre',\n\
        { name = 'rre', label = 're-sized-soft', subtract = false },\n\
        { name = 'rre', label = 'rre-longest', prefix = 'longest' },\n\
        { name = 'rre', label = 're-longest', prefix = 'longest', subtract = false }]\n"
            .to_owned();
    for name in EIGHT {
        let path = repo_file("datasets/glass.csv");
        config += &format!(
            "[[datasets]]\nname = '{name}'\npath = '{path}'\ntarget = 'Type'\ntask = 'classification'\n"
        );
    }
    sandbox.write("study.toml", config);
    sandbox.ok(&["run", "study.toml", "-o", "all/s"]);
    rescore(&sandbox, "s", |_, method, _| match method {
        "rre" => 0.25,
        "re-sized-soft" => 0.2,
        "rre-longest" => 0.28,
        _ => 0.3,
    });
    sandbox.ok(&["report", "all/s"]);
    let page = sandbox.read("all/s/report.md");
    assert!(line_with(&page, "| Subtraction |").ends_with("+5.00 | 0 of 8 | 0.0078 |"));
    assert!(line_with(&page, "| All three |").ends_with("-5.00 | 8 of 8 | 0.0078 |"));
    assert!(line_with(&page, "| rre-longest |").ends_with("**-2.00** |"));
    let verdict = "**Depends on the reading**<br>Confirmed for rre-longest. Contradicted for rre.";
    assert!(line_with(&page, "Subtracting the worst").contains(verdict));

    rescore(&sandbox, "s", |_, method, _| if method.starts_with("rre") { 0.3 } else { 0.2 });
    sandbox.ok(&["report", "all"]);
    let index = sandbox.read("all/index.md");
    assert!(line_with(&index, "Subtracting the worst").contains("**Contradicted**"));
    assert!(line_with(&index, "- **2015").contains("no claim holds"));
}

#[test]
fn an_unranked_optimum_is_reported_apart() {
    let sandbox = Sandbox::new();
    let methods = r#"methods = ["bagging", "ordered", { name = "exact", ranked = false }]"#;
    study(&sandbox, "s", "", methods, &["a", "b"]);
    assert!(!sandbox.read("all/s/tables/ranks.csv").contains("exact"));
    assert!(sandbox.read("all/s/report.md").contains("the best in 6 of 6 pools"));
}

#[test]
fn one_method_on_one_data_set_gets_no_tests() {
    let sandbox = Sandbox::new();
    let printed = study(&sandbox, "s", "", "methods = ['bagging']", &["a"]);
    assert!(printed.contains("Test MSE") && !printed.contains("significant"));
    assert!(!sandbox.read("all/s/report.md").contains("Friedman's"));
}

#[test]
fn the_other_kinds_of_study_get_their_figures() {
    let sandbox = Sandbox::new();
    let methods = r#"methods = ["bagging", "ordered", "sdp", "exact"]"#;
    study(&sandbox, "o", &format!("study = 'optimality'\n{PAPER}"), methods, &["a"]);
    assert!(sandbox.read("all/o/figures/overlap.svg").contains(">sdp<"));
    assert!(!sandbox.read("all/o/tables/claims.csv").contains("Untested"));

    study(&sandbox, "d", "study = 'decomposition'", METHODS, &["a"]);
    assert!(sandbox.read("all/d/figures/decomposition-a.svg").contains(">Covariance<"));
    let gains = line_with(&sandbox.read("all/d/tables/gains.csv"), "ordered");
    let shares: Vec<f64> = gains.rsplit(',').take(4).map(|cell| cell.parse().unwrap()).collect();
    assert!((shares[..3].iter().sum::<f64>() - shares[3]).abs() < 1e-5, "{gains}");
}

#[test]
fn names_stay_text() {
    let sandbox = Sandbox::new();
    study(&sandbox, "s", "", METHODS, &["=1+1", "<i>", "a_b%"]);
    assert!(sandbox.read("all/s/tables/errors.csv").contains("\n'=1+1,"));
    assert!(sandbox.read("all/s/tables/errors.tex").contains("a\\_b\\%"));
    for file in ["report.html", "report.md", "figures/error-by-size.svg"] {
        let text = sandbox.read(&format!("all/s/{file}"));
        assert!(text.contains("&lt;i&gt;") && !text.contains("<i>"), "{file}");
    }
}

#[test]
fn missing_data_sets_are_stated() {
    let sandbox = Sandbox::new();
    study(&sandbox, "s", "", METHODS, &["a", "b"]);
    let manifest = sandbox.read("all/s/manifest.json");
    let manifest = manifest.replace("\"missing\": []", "\"missing\": [\"c\"]");
    sandbox.write("all/s/manifest.json", manifest);
    sandbox.ok(&["report", "all/s"]);
    let page = sandbox.read("all/s/report.html");
    assert!(page.contains("covers 2 of 3 data sets"));
}

#[test]
fn outdated_files_go_and_the_users_own_stay() {
    let sandbox = Sandbox::new();
    study(&sandbox, "s", "", METHODS, &["a", "b"]);
    sandbox.write("all/s/figures/mine.svg", "mine");
    study(&sandbox, "s", "", METHODS, &["a"]);
    assert!(!sandbox.path("all/s/figures/critical-difference.svg").exists());
    assert_eq!(sandbox.read("all/s/figures/mine.svg"), "mine");

    sandbox.write("all/index.html", "mine");
    assert!(sandbox.fails(&["report", "all"]).contains("not made by Secateur"));
    assert_eq!(sandbox.read("all/index.html"), "mine");
}

#[test]
fn damaged_or_absent_results_are_refused() {
    let sandbox = Sandbox::new();
    assert!(sandbox.fails(&["report", "."]).contains("no finished study"));
    study(&sandbox, "s", "", METHODS, &["a"]);
    rescore(&sandbox, "s", |_, _, _| f64::NAN);
    assert!(sandbox.fails(&["report", "all/s"]).contains("not a finite number"));
    let scores = sandbox.read("all/s/scores.csv");
    sandbox.forge("all/s", "scores.csv", &scores.lines().take(3).collect::<Vec<_>>().join("\n"));
    assert!(sandbox.fails(&["report", "all/s"]).contains("`bagging` on `a`, and has 2"));
    fs::remove_file(sandbox.path("all/s/scores.csv")).unwrap();
    assert!(sandbox.fails(&["report", "all/s"]).contains("scores.csv"));
}

#[test]
fn the_verdict_says_where_the_tests_disagree() {
    let sandbox = Sandbox::new();
    study(&sandbox, "s", PAPER, r#"methods = ["bagging", "ordered", "sdp", "gasen"]"#, &EIGHT);
    // Both pruners always beat gasen, but sdp by one rank only.
    let ranked = ["ordered", "sdp", "gasen", "bagging"];
    rescore(&sandbox, "s", |_, method, _| {
        1.0 + ranked.iter().position(|&name| name == method).unwrap() as f64
    });
    sandbox.ok(&["report", "all"]);
    let index = sandbox.read("all/index.md");
    let verdict = "| **Depends on the test**<br>Confirmed by Wilcoxon's across data sets. Partly confirmed by Nemenyi's (for ordered only). |";
    assert!(line_with(&index, "significantly better than GASEN").ends_with(verdict));
    assert!(
        line_with(&index, "| sdp | gasen |").ends_with("| **0.031** |"),
        "Holm's is over four pairs"
    );
    let top: Vec<&str> = index.lines().skip(4).take(2).collect();
    assert!(top[0].starts_with("- **2011, a pruned ensemble beats the whole one: confirmed.**"));
    assert!(top[1].contains("Depends on the test: better than GASEN."));
}

#[test]
fn comparable_takes_an_interval_within_the_margin() {
    let sandbox = Sandbox::new();
    study(&sandbox, "s", PAPER, r#"methods = ["ordered", "sdp", "lasso"]"#, &EIGHT);
    let cases = [
        ([0.97, 1.02], "Confirmed"),
        ([0.7, 1.4], "Inconclusive"),
        ([1.1, 1.2], "Contradicted"),
        ([0.8, 0.9], "Exceeded"),
    ];
    for (ratios, verdict) in cases {
        rescore(
            &sandbox,
            "s",
            |dataset, method, _| if method == "lasso" { 1.0 } else { ratios[dataset % 2] },
        );
        sandbox.ok(&["report", "all/s"]);
        let claim = line_with(&sandbox.read("all/s/report.md"), "comparable with lasso");
        assert!(claim.ends_with(&format!("| **{verdict}** |")), "{claim}");
    }
}

#[test]
fn a_study_takes_a_control_a_level_and_a_rope() {
    let sandbox = Sandbox::new();
    let run =
        |settings: &str, datasets: &[&str]| {
            study(&sandbox, "s", "", &format!("{METHODS}\n{settings}"), datasets);
            rescore(&sandbox, "s", |_, method, fold| {
                if method == "sdp" { 100.0 } else { 108.0 + fold as f64 / 100.0 }
            });
            sandbox.ok(&["report", "all/s"]);
            line_with(&sandbox.read("all/s/tables/bayes.md"), "| ordered |")
        };
    assert_eq!(run("", &EIGHT), "| ordered | bagging | &lt;0.1% | **&gt;99.9%** | &lt;0.1% |");
    let worse = run("control = 'sdp'", &EIGHT);
    assert!(
        worse.starts_with("| ordered | sdp | &lt;0.1% |") && worse.ends_with("%** |"),
        "{worse}"
    );
    assert!(sandbox.read("all/s/tables/control.md").contains("| **0.016** |"));
    assert_eq!(
        run("control = 'sdp'\nrope = 0.1\nalpha = 0.01", &EIGHT),
        "| ordered | sdp | &lt;0.1% | **&gt;99.9%** | &lt;0.1% |"
    );
    assert!(sandbox.read("all/s/tables/control.md").contains("| 0.016 |"));
    assert!(run("control = 'sdp'\nrope = 0.1", &["a"]).contains("| **&gt;99.9%** | &lt;0.1% |"));
    assert!(sandbox.read("all/s/tables/bayes.md").contains("correlated t-test"));

    let config = sandbox.read("study.toml");
    for (wrong, cause) in
        [("control = 'sdb'", "did you mean `sdp`"), ("alpha = 5", "between 0 and 1")]
    {
        sandbox.write("study.toml", config.replace("control = 'sdp'", wrong));
        assert!(sandbox.fails(&["run", "study.toml"]).contains(cause));
    }
}

#[test]
fn the_protocol_has_groups_gaps_classes_and_a_constant() {
    let sandbox = Sandbox::new();
    let run = |target: &str, task: &str| {
        let config = format!(
            "validation = {{ folds = 2, repeats = 1 }}\nlearner = {{ kind = 'tree' }}\nensemble = {{ members = 3 }}\n\
             compare = {{ methods = ['bagging'] }}\n\
             [[datasets]]\nname = 'd'\npath = 'd.csv'\ntarget = '{target}'\ntask = '{task}'\ngroup = 'site'\n"
        );
        sandbox.write("study.toml", config);
        let printed = sandbox.ok(&["run", "study.toml", "-o", "out"]).stdout;
        (printed, line_with(&sandbox.read("out/tables/protocol.md"), "| d |"))
    };
    let row = |i: usize| {
        let x = if i < 3 { String::new() } else { (i * i % 7).to_string() };
        format!(
            "s{},{x},{},{}\n",
            i / 4,
            if i.is_multiple_of(4) { "ill" } else { "well" },
            4 * (i % 2)
        )
    };
    sandbox.write("d.csv", format!("site,x,state,y\n{}", (0..40).map(row).collect::<String>()));
    assert_eq!(
        run("state", "classification").1,
        "| d | 10, by site | 3 | 0 | 25.00 | well: 75.0%, ill: 25.0% |"
    );
    let (printed, line) = run("y", "regression");
    assert_eq!(line, "| d | 10, by site | 3 | 0 | 4.000 |");
    assert!(printed.contains("The best constant would have the MSE 4.000"));
}

#[test]
fn the_first_metric_is_ranked_and_tested() {
    let sandbox = Sandbox::new();
    study(&sandbox, "s", PAPER, &format!("{METHODS}\nmetrics = ['r2', 'mae']"), &EIGHT);
    // By R² ordered is the best, and by the MSE the worst. One fold of one data set has no R².
    let old = sandbox.read("all/s/scores.csv");
    let mut new = format!("{}\n", old.lines().next().unwrap());
    for cells in old.lines().skip(1).map(|line| Vec::from_iter(line.split(','))) {
        let (error, r2) = if cells[1] == "ordered" { (2, "0.75") } else { (1, "0.5") };
        let r2 = if (cells[0], cells[3]) == ("a", "1") { "" } else { r2 };
        new += &format!("{},{error},{r2},7\n", cells[..6].join(","));
    }
    sandbox.forge("all/s", "scores.csv", &new);
    sandbox.ok(&["report", "all/s"]);
    let table = |name: &str| sandbox.read(&format!("all/s/tables/{name}.md"));
    assert!(table("ranks").contains("| ordered | 1.00 |"));
    assert!(table("errors").contains("| a | 0.5000 | **0.7500** | 0.5000 |"));
    assert!(table("control").contains("| ordered | bagging | +0.250 | +0.250 | 8 | 0 | 0 |"));
    assert!(table("mae").contains("| a | 7.000 | 7.000 | 7.000 |"));
    assert!(table("claims").contains("ordered is lower than bagging on 0 of 8"));
    assert!(sandbox.read("all/s/report.md").contains("On a, some folds do not define the metric"));

    let compare = ["compare", "all/s/scores.csv", "--score-column", "test_r2", "--complete-rows"];
    assert!(sandbox.ok(&compare).stdout.contains("Higher scores are better"));
    assert!(sandbox.ok(&compare[..2]).stderr.contains("--score-column chooses \"test_r2\""));
}

#[test]
fn a_given_test_file_gets_scores_but_no_tests() {
    let sandbox = Sandbox::new();
    let path = repo_file("datasets/glass.csv");
    let config = format!(
        "learner.kind = 'tree'\nensemble.members = 5\n[compare]\nmetrics = ['auc']\n[[datasets]]\nname = 'glass'\n\
         path = '{path}'\ntest_path = '{path}'\ntarget = 'Type'\ntask = 'classification'\n"
    );
    sandbox.write("study.toml", config);
    let printed = sandbox.ok(&["run", "study.toml", "-o", "out"]).stdout;
    assert!(printed.contains("Test AUC") && printed.contains("would have the AUC 0.5000"));
    let page = sandbox.read("out/report.md");
    assert!(page.contains("no test over the folds suits"));
    assert!(["NaN", "p = ", "Bayesian"].iter().all(|text| !page.contains(text)), "{page}");
}

#[test]
fn searches_are_counted_at_the_point_of_a_sweep_that_is_reported() {
    let sweep = SMALL.replace("keep = 3", "keep = [2, 3, 4]");
    let sandbox = Sandbox::with_study(&[&sweep, &methods("'bagging', 'exact'"), FRIEDMAN]);
    sandbox.study("out", &[]);
    assert!(sandbox.read("out/report.md").contains("the best in 6 of 6 pools"));
}

#[test]
fn a_chart_of_stored_predictions_marks_their_own_size() {
    let row = |row: usize| {
        let members = (1..=10).map(|member| format!(",{}.25", row + row * member % 7));
        format!("{row}.5{}\n", String::from_iter(members))
    };
    let table = "[[datasets]]\nname = 'p'\npredictions = 'p.csv'\ntarget = 'y'\n";
    let chart = |ensemble: &str| {
        let sandbox = Sandbox::with_study(&["validation.repeats = 1\n", ensemble, table]);
        sandbox.write(
            "p.csv",
            format!("y,a,b,c,d,e,f,g,h,i,j\n{}", String::from_iter((0..40).map(row))),
        );
        sandbox.study("out", &[]);
        sandbox.read("out/figures/error-by-size.svg")
    };
    assert!(chart("") == chart("ensemble = { members = 10, keep = 2 }\n"));
}

#[test]
fn settings_are_reported_as_they_were_given() {
    let close = SMALL.replace("[0.1, 1]", "[0.101, 0.104]");
    let sandbox = Sandbox::with_study(&[&close, &methods("'bagging'"), FRIEDMAN]);
    sandbox.study("out", &[]);
    assert!(sandbox.read("out/report.md").contains("decay 0.101, 0.104"));
}
