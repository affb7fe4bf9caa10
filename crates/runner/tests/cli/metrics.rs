//! What `prune` selects, and by which metric.

use serde_json::Value;

use crate::sandbox::{Sandbox, repo_file};

fn file(name: &str) -> String {
    repo_file(&format!("crates/runner/tests/predictions/{name}"))
}

fn pruned(name: &str, more: &[&str]) -> Value {
    let output =
        Sandbox::new().ok(&[&["prune", &file(name), "--target", "y", "--json"], more].concat());
    serde_json::from_str(&output.stdout).unwrap()
}

#[test]
fn a_rare_class_keeps_an_informative_member() {
    for more in [&[][..], &["--keep", "auto"], &["--method", "greedy"], &["--metric", "auc"]] {
        let result = pruned("imbalanced.csv", more);
        assert!(result["members"][0].as_str().unwrap().starts_with("good"), "{more:?}: {result}");
    }
}

#[test]
fn a_capped_lasso_keeps_members() {
    let [lasso, ordered] = ["lasso", "ordered"]
        .map(|method| pruned("lasso-cap.csv", &["--method", method, "--keep", "5"]));
    assert!((1..=5).contains(&lasso["members"].as_array().unwrap().len()));
    assert!(
        lasso["error"].as_f64().unwrap() < 1.15 * ordered["error"].as_f64().unwrap(),
        "{lasso}"
    );
}

#[test]
fn probabilities_must_sum_to_one() {
    let args = ["prune", &file("not-summing.npy"), "--truth", &file("not-summing-y.npy")];
    assert!(Sandbox::new().fails(&args).contains("the sum of its probabilities"));
}

#[test]
fn the_metric_is_reported_and_must_suit_the_task() {
    let result = pruned("lasso-cap.csv", &["--metric", "rmse"]);
    let number = |key: &str| result[key].as_f64().unwrap();
    assert_eq!(result["metric"], "rmse");
    assert!((number("score").powi(2) / number("error") - 1.0).abs() < 1e-12);
    assert!(number("full_score") < number("best_single_score"));
    assert_eq!(result["estimate"]["constant"]["verdict"], "better");
    let args = ["prune", &file("lasso-cap.csv"), "--target", "y", "--metric", "auc"];
    assert!(Sandbox::new().fails(&args).contains("`auc` does not work for regression"));
}
