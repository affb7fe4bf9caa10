//! `secateur compare`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, repo_file};

const SCORES: &str = "dataset,a,b,c
iris,0.10,0.20,0.31
wine,0.20,0.25,0.22
glass,0.30,0.42,0.50
sonar,0.15,0.11,0.28
vowel,0.12,0.19,0.35
heart,0.21,0.30,0.37
";

fn compare(contents: &str, options: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", contents);
    let output = sandbox.ok(&[&["compare", "scores.csv", "--json"], options].concat());
    serde_json::from_str(&output.stdout).unwrap()
}

fn refusal(contents: &str, options: &[&str]) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", contents);
    sandbox.fails(&[&["compare", "scores.csv"], options].concat())
}

/// One of the tables in `tests/scores`.
fn sample(name: &str) -> String {
    std::fs::read_to_string(repo_file(&format!("crates/runner/tests/scores/scores-{name}.csv")))
        .unwrap()
}

fn best(result: &Value) -> &str {
    result["ranks"].as_object().unwrap().keys().next().unwrap()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{found} is not {expected}");
}

/// The folds of `rf` and `svm`, with a line for each score: `line(fold, method, score)`.
fn long_folds(header: &str, line: impl Fn(usize, &str, &str) -> String) -> String {
    let mut text = format!("{header}\n");
    for (fold, row) in sample("folds").lines().skip(1).enumerate() {
        for (method, score) in ["rf", "svm"].into_iter().zip(row.split(',').skip(1)) {
            text += &(line(fold, method, score) + "\n");
        }
    }
    text
}

/// A study's scores.csv, with two folds whose errors are `error` and half of it.
fn study_scores(errors: [[f64; 2]; 2]) -> String {
    let mut text = "dataset,method,repeat,fold,size,train_error,test_error\n".to_owned();
    for (dataset, errors) in ["x", "'=1+1"].into_iter().zip(errors) {
        for (method, error) in ["a", "b"].into_iter().zip(errors) {
            text += &format!("{dataset},{method},1,1,5,0,{error}\n");
            text += &format!("{dataset},{method},1,2,5,0,{}\n", error / 2.0);
        }
    }
    text
}

#[test]
fn the_numbers_equal_scipy() {
    let result = compare(SCORES, &[]);
    let is_close =
        |found: &Value, expected: f64| (found.as_f64().unwrap() / expected - 1.0).abs() < 1e-6;
    assert_eq!(result["ranks"], json!({ "a": 7.0 / 6.0, "b": 2.0, "c": 17.0 / 6.0 }));
    assert!(is_close(&result["friedman"]["statistic"], 8.333333));
    assert!(is_close(&result["friedman"]["p"], 0.01550385));
    assert!(is_close(&result["critical_difference"], 1.353136));
    let pairs = result["pairs"].as_array().unwrap().iter();
    let pairs: Vec<Value> =
        pairs.map(|pair| json!([pair["a"], pair["b"], pair["p"], pair["p_holm"]])).collect();
    let expected =
        json!([["a", "b", 0.0625, 0.125], ["a", "c", 0.03125, 0.09375], ["b", "c", 0.0625, 0.125]]);
    assert_eq!(Value::from(pairs), expected);
}

#[test]
fn higher_is_better_turns_the_ranks_round() {
    let result = compare(SCORES, &["--higher-is-better"]);
    assert_eq!(result["ranks"]["c"], 7.0 / 6.0);
    assert_eq!(result["pairs"][1]["losses"], 6);
}

#[test]
fn the_default_scale_follows_the_scores() {
    let scale = |contents: &str, options: &[&str]| compare(contents, options)["scale"].clone();
    let rescaled = SCORES.replace("0.15,0.11,0.28", "150000,110000,280000");
    assert_eq!(scale(SCORES, &[]), "raw");
    assert_eq!(scale(&rescaled, &["--scale", "raw"]), "raw");
    assert_eq!(scale(&rescaled.replace("0.10", "0"), &[]), "raw");
    let tests = |result: Value| {
        ["/ranks", "/pairs/0/p", "/pairs/1/p", "/pairs/2/p"]
            .map(|key| result.pointer(key).unwrap().clone())
    };
    assert_eq!(tests(compare(&rescaled, &[])), tests(compare(SCORES, &["--scale", "log"])));
    assert_eq!(scale(&study_scores([[0.3141592653589, 0.4], [0.5, 0.6]]), &[]), "log");
    assert_eq!(scale(&study_scores([[2.0 / 7.0, 3.0 / 7.0], [0.5, 0.6]]), &[]), "raw");
}

#[test]
fn a_studys_folds_are_averaged() {
    let scores = study_scores([[2.0, 4.0], [3.0, 5.0]]);
    let result = compare(&scores, &[]);
    assert_eq!(result["datasets"], json!(["x", "=1+1"]));
    assert_eq!(result["ranks"], json!({ "a": 1.0, "b": 2.0 }));
    assert!(refusal(&scores, &["--higher-is-better"]).contains("lower is better"));
    let cut = scores.replace("x,b,1,2,5,0,2\n", "");
    assert!(refusal(&cut, &[]).contains("\"b\" has 1 of the 2 scores"));
}

#[test]
fn other_layouts_give_the_same_result() {
    let rows: Vec<Vec<&str>> = SCORES.lines().map(|line| line.split(',').collect()).collect();
    let lines = |line: &dyn Fn(usize, &[&str]) -> String| -> String {
        rows.iter().enumerate().map(|(i, row)| line(i, row) + "\n").collect()
    };
    let index = |i: usize, heading: &str| {
        if i == 0 { heading.to_owned() } else { i.to_string() }
    };
    let turned = (0..4)
        .map(|column| rows.iter().map(|row| row[column]).collect::<Vec<_>>().join(",") + "\n");
    let long = rows[1..]
        .iter()
        .flat_map(|row| (1..4).map(|i| format!("{},{},{}\n", row[0], rows[0][i], row[i])));
    let layouts = [
        SCORES.replace(',', ";").replace('.', ","),
        SCORES.replace("dataset", ""),
        format!("{SCORES}Average,0.18,0.245,0.338\n"),
        lines(&|i, row| format!("{},{}", index(i, ""), row.join(","))),
        lines(&|i, row| format!("{},{}", index(i, "Task ID"), row[1..].join(","))),
        lines(&|_, row| row[1..].join(",")),
        turned.collect::<String>().replace("dataset", "Method"),
        "dataset,method,error\n".to_owned() + &long.collect::<String>(),
    ];
    let expected = compare(SCORES, &[]);
    for layout in layouts {
        let result = compare(&layout, &[]);
        assert_eq!(
            (&result["ranks"], &result["pairs"]),
            (&expected["ranks"], &expected["pairs"]),
            "{layout}"
        );
    }
}

#[test]
fn methods_can_be_left_out() {
    let result = compare(&SCORES.replace("0.42", ""), &["--methods", "a,c"]);
    assert_eq!(result["ranks"], json!({ "a": 1.0, "c": 2.0 }));
    assert!(refusal(SCORES, &["--methods", "a,z"]).contains("no method \"z\""));
}

#[test]
fn refusals_name_the_cause() {
    assert!(refusal("dataset,a,b\niris,1,2\n", &[]).contains("at least two data sets"));
    assert!(refusal("dataset,a\niris,1\nwine,2\n", &[]).contains("at least two methods"));
    assert!(refusal(&SCORES.replace("0.42", ""), &[]).contains("line 4"));
    assert!(refusal(&SCORES.replace("0.42", "0..42"), &[]).contains("0..42"));
    assert!(refusal(&SCORES.replace("wine", "iris"), &[]).contains("repeats the name \"iris\""));
    assert!(refusal(&SCORES.replace("0.42", "0"), &["--scale", "log"]).contains("\"glass\""));
    assert!(refusal(&SCORES.replace("0.42", "1.7e308"), &[]).contains("beyond"));
    assert!(refusal(SCORES, &["--latex", "scores.csv"]).contains("is an input"));
}

#[test]
fn the_diagram_and_latex_keep_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", SCORES.replace(",a,b,", ",<b>,a_b%,"));
    let output = sandbox.ok(&["compare", "scores.csv", "--diagram", "cd.svg", "--latex", "t.tex"]);
    assert!(output.stdout.contains("Scale: raw") && output.stdout.contains("Friedman"));
    assert!(sandbox.read("cd.svg").contains(">&lt;b&gt;<"));
    assert!(sandbox.read("t.tex").contains("\\textless{}b\\textgreater{} & a\\_b\\% & c"));
}

#[test]
fn a_known_measure_tells_its_direction() {
    let scores = sample("accuracy");
    for name in ["accuracy", "classif.auc", "Test F1", "neg_mean_squared_error"] {
        assert_eq!(best(&compare(&scores.replace("accuracy", name), &[])), "strong", "{name}");
    }
    assert_eq!(best(&compare(&scores.replace("accuracy", "log_loss"), &[])), "weak");
    assert_eq!(best(&compare(&scores, &["--lower-is-better"])), "weak");
    let in_a_column = scores.replace(",0.", ",auc,0.").replace("accuracy", "metric,result");
    assert_eq!(best(&compare(&in_a_column, &[])), "strong");
    let mixed = in_a_column
        .replace("d7,strong,auc", "d7,strong,rmse")
        .replace("d7,weak,auc", "d7,weak,rmse");
    assert!(refusal(&mixed, &[]).contains("different directions"));
    assert_eq!(best(&compare(&SCORES.replace("a,b,c", "a_acc,b_acc,c_acc"), &[])), "c_acc");
}

#[test]
fn the_folds_of_one_data_set_take_the_corrected_test() {
    let result = compare(&sample("folds"), &["--rope", "0.01"]);
    assert_eq!(result["ranks"], json!({ "rf": 1.1, "svm": 1.9 }));
    assert!(result["friedman"].is_null() && result["test"].as_str().unwrap().contains("corrected"));
    // From SciPy and baycomp.
    let pair = &result["pairs"][0];
    assert_near(&pair["p"], 0.046_603_826_754_671_5, 1e-12);
    assert_near(&pair["mean_interval"][0], -0.039_527_79, 1e-8);
    assert_near(&pair["bayes"]["a_better"], 0.860_048_315_646_853, 1e-12);
    assert_near(&pair["bayes"]["equivalent"], 0.136_374_871_527_9, 1e-12);
    let held_out = compare(&sample("folds"), &["--test-share", "0.3"]);
    assert_near(&held_out["pairs"][0]["p"], 0.179_151_939_749_479, 1e-12);
}

#[test]
fn folds_are_found_in_any_layout() {
    let p = |contents: &str, options: &[&str]| compare(contents, options)["pairs"][0]["p"].clone();
    let tenfold = p(&sample("folds"), &[]);
    let rows: Vec<Vec<String>> =
        sample("folds").lines().map(|line| line.split(',').map(String::from).collect()).collect();
    let turned =
        |column: usize| rows.iter().map(|row| row[column].as_str()).collect::<Vec<_>>().join(",");
    let splits: String = (0..10).map(|fold| format!(",split{fold}_test_score")).collect();
    let layouts = [
        long_folds("dataset,method,fold,error", |fold, method, score| {
            format!("iris,{method},{fold},{score}")
        }),
        long_folds("id,model,rmse", |fold, method, score| {
            format!("Fold{fold:02},{method},{score}")
        }),
        sample("folds")
            .replace('\n', "\nfold ")
            .replacen("fold", "", 1)
            .trim_end_matches("fold ")
            .to_owned(),
        sample("folds") + "mean,0.12,0.14\n",
        format!("model{splits}\n{}\n{}\n", turned(1), turned(2)),
    ];
    for layout in layouts {
        assert_eq!(p(&layout, &[]), tenfold, "{layout}");
    }
    let twice = [
        long_folds("rep,fold,method,error", |fold, method, score| {
            format!("{},{},{method},{score}", fold / 5, fold % 5)
        }),
        long_folds("Resample,model,RMSE", |fold, method, score| {
            format!("Fold{}.Rep{},{method},{score}", fold % 5, fold / 5)
        }),
    ];
    for layout in twice {
        assert_near(&p(&layout, &[]), 0.107_021_844_505_223, 1e-12);
    }
    let seeds = sample("folds").replace("fold", "seed");
    assert!(refusal(&seeds, &[]).contains("--test-share"));
    assert_near(&p(&seeds, &["--test-share", "0.1"]), tenfold.as_f64().unwrap(), 1e-12);
    assert_eq!(p(&sample("folds").replace("fold", "k"), &["--fold-column", "k"]), tenfold);
}

#[test]
fn bookkeeping_is_never_ranked() {
    assert!(refusal(&sample("folds").replace("fold", "k"), &[]).contains("--fold-column"));
    let spread = SCORES.replace(",c\n", ",b_std\n");
    assert!(refusal(&spread, &[]).contains("--methods"));
    assert_eq!(compare(&spread, &["--methods", "a,b"])["pairs"].as_array().unwrap().len(), 1);
    assert!(refusal("dataset,rows,a,b\nx,150,0.1,0.2\ny,178,0.3,0.4\n", &[]).contains("\"rows\""));
    assert!(refusal("model,accuracy,f1\nrf,0.9,0.8\nsvm,0.8,0.7\n", &[]).contains("not data sets"));
}

#[test]
fn long_tables_of_other_tools_are_read() {
    let expected = compare(&sample("long"), &[]);
    assert_eq!(expected["ranks"], json!({ "rf": 1.0, "svm": 2.0, "knn": 3.0 }));
    let renamed = sample("long").replace("task_id,learner_id,classif.ce", "corpus,system,x");
    assert!(refusal(&renamed, &[]).contains("--method-column"));
    let named = ["--dataset-column", "corpus", "--method-column", "system", "--score-column", "x"];
    assert_eq!(compare(&renamed, &named), expected);
    assert!(refusal(&renamed, &named[2..]).contains("--dataset-column"));
    assert!(refusal(&renamed, &["--method-column", "sytem"]).contains("did you mean"));
}

#[test]
fn seeds_are_averaged_and_other_mixtures_refused() {
    let twice = |heading: &str, labels: [&str; 2]| {
        let mut text = format!("task_id,learner_id,ce,{heading}\n");
        for line in sample("long").lines().skip(1) {
            let (names, score) = line.rsplit_once(',').unwrap();
            let score: f64 = score.parse().unwrap();
            let noise = if names.ends_with("rf") { 0.1 } else { 0.0 };
            text += &format!(
                "{names},{},{}\n{names},{},{}\n",
                score + noise,
                labels[0],
                score - noise,
                labels[1]
            );
        }
        text
    };
    let expected = compare(&sample("long"), &[]);
    let result = compare(&twice("seed", ["1", "2"]), &[]);
    assert_eq!(
        (&result["ranks"], &result["datasets"]),
        (&expected["ranks"], &expected["datasets"])
    );
    assert_near(&result["pairs"][0]["mean"], expected["pairs"][0]["mean"].as_f64().unwrap(), 1e-15);
    assert!(refusal(&twice("depth", ["3", "5"]), &[]).contains("--score-column"));
    assert!(
        refusal(&twice("depth", ["3", "5"]), &["--score-column", "ce"]).contains("tells apart")
    );
    assert!(refusal(&twice("metric", ["rmse", "mae"]), &[]).contains("tells apart"));
    assert!(refusal(&twice("split", ["train", "test"]), &[]).contains("training scores"));
    assert_eq!(compare(&twice("part", ["x", "y"]), &["--fold-column", "part"]), result);
}

#[test]
fn names_may_come_last_and_scores_with_their_spread() {
    for scores in [sample("names-last"), sample("names-last").replace("dataset", "corpus")] {
        let result = compare(&scores, &["--higher-is-better"]);
        assert_eq!((best(&result), &result["datasets"][0]), ("forest", &json!("iris")));
    }
    let plain = sample("plus-minus").replace(" ± 0.5", "").replace(" ± 0.7", "");
    assert_eq!(compare(&sample("plus-minus"), &[]), compare(&plain, &[]));
    assert!(refusal(&sample("plus-minus").replace("82.1 ±", "8z ±"), &[]).contains("line 4"));
}

#[test]
fn gaps_are_refused_or_left_out() {
    assert!(refusal(&sample("gap"), &[]).contains("--complete-rows"));
    let without = sample("gap").replace("d2,0.4429,,0.2457\n", "");
    assert_eq!(compare(&sample("gap"), &["--complete-rows"]), compare(&without, &[]));
    let long = sample("long").replace("t3,svm,0.2294\n", "");
    assert_eq!(compare(&long, &["--complete-rows"])["datasets"].as_array().unwrap().len(), 7);
    let folds = sample("folds").replace("0.146", "");
    assert_eq!(compare(&folds, &["--complete-rows"])["folds"]["count"], 9);
}

#[test]
fn a_control_makes_the_family_smaller() {
    let result = compare(&sample("control"), &["--control", "A"]);
    let pairs = result["pairs"].as_array().unwrap().iter();
    let pairs: Vec<Value> = pairs
        .map(|pair| json!([pair["a"], pair["b"], pair["p_holm"], pair["significant"]]))
        .collect();
    assert_eq!(Value::from(pairs), json!([["A", "B", 0.0625, false], ["A", "C", 0.0625, false]]));
    let lenient = compare(&sample("control"), &["--control", "A", "--alpha", "0.1"]);
    assert_eq!(lenient["pairs"][0]["significant"], true);
    assert!(lenient["critical_difference"].as_f64() < result["critical_difference"].as_f64());
    assert!(refusal(SCORES, &["--control", "z"]).contains("no method \"z\""));
    assert!(refusal(SCORES, &["--alpha", "5"]).contains("between 0 and 1"));
    assert!(refusal(SCORES, &["--rope", "-1"]).contains("not negative"));
}

#[test]
fn no_pair_is_marked_unless_the_omnibus_test_is_significant() {
    let scores = "a,b,c\n2.6,5.3,11.1\n2.9,2.2,7.8\n4.6,3.4,11.3\n1,7.9,5.6\n4.8,10.7,9.9\n1.1,10.7,8.7\n7.5,7.2,11.4\n";
    let result = compare(scores, &[]);
    assert_near(&result["omnibus"]["p"], 0.093_305_481_653_953, 1e-12);
    assert_eq!(
        (&result["pairs"][1]["p_holm"], &result["pairs"][1]["significant"]),
        (&json!(0.046875), &json!(false))
    );
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", scores);
    let text = sandbox.ok(&["compare", "scores.csv"]).stdout;
    assert!(text.contains("no evidence") && text.contains("0.047") && !text.contains("0.047+"));
    assert!(sandbox.ok(&["compare", "scores.csv", "--alpha", "0.1"]).stdout.contains("0.047+"));
}

#[test]
fn the_bayesian_test_follows_the_direction_and_the_scale() {
    let bayes =
        |contents: &str, options: &[&str]| compare(contents, options)["pairs"][0]["bayes"].clone();
    let gains = bayes(&sample("names-last"), &["--higher-is-better", "--rope", "0.0102"]);
    // From baycomp.
    assert_near(&gains["a_better"], 0.854, 0.008);
    assert_near(&gains["equivalent"], 0.142, 0.008);
    assert_eq!(bayes(&sample("names-last"), &["--rope", "0.0102"])["b_better"], gains["a_better"]);
    assert!(bayes(SCORES, &[]).is_null());

    let ratios = "a,b\n1,1.03\n10,10.2\n100,104\n1000,1030\n5,5.1\n";
    assert!(refusal(ratios, &["--rope", "0.05"]).contains("--scale"));
    assert_eq!(bayes(ratios, &["--rope", "0.05", "--scale", "log"])["equivalent"], 1.0);
}

#[test]
fn a_report_has_every_figure() {
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", sample("long"));
    sandbox.ok(&[
        "compare",
        "scores.csv",
        "--rope",
        "0.01",
        "-o",
        "out",
        "--diagram",
        "holm.svg",
        "--bars",
        "holm",
    ]);
    let bars = |name: &str| sandbox.read(name).matches("stroke-width=\"40\"").count();
    // Neighbours in rank differ on every data set, which Wilcoxon's test sees and Nemenyi's does not.
    assert_eq!((bars("out/figures/critical-difference.svg"), bars("holm.svg")), (2, 0));
    assert_eq!(sandbox.read("out/figures/ranks-holm.svg"), sandbox.read("holm.svg"));
    assert!(sandbox.read("out/figures/posteriors.svg").contains(">rf against svm<"));
    assert!(sandbox.read("out/tables/matrix.csv").contains("rf,W/T/L,,8/0/0,8/0/0"));

    sandbox.write("folds.csv", sample("folds"));
    sandbox.ok(&["compare", "folds.csv", "--rope", "0.01", "-o", "out"]);
    assert!(sandbox.read("out/figures/posteriors.svg").contains(">Density<"));
    assert!(
        sandbox.fails(&["compare", "folds.csv", "--diagram", "cd.svg"]).contains("--bars holm")
    );
}

#[test]
fn a_percentage_is_the_same_with_a_spread_and_without() {
    let scores = "dataset,a,b\nx,80.1% ± 0.5,90%\ny,70.1 ± 0.5%,91%\nz,60% (1),92%\n";
    let shares = "dataset,a,b\nx,0.801,0.9\ny,0.701,0.91\nz,0.6,0.92\n";
    assert_eq!(compare(scores, &[]), compare(shares, &[]));
}

#[test]
fn a_summary_in_another_language_is_no_data_set() {
    let with_mean = SCORES.replace("glass", "Mittelwert,0.9,0.1,0.5\nglass");
    assert_eq!(compare(&with_mean, &[]), compare(SCORES, &[]));
}
