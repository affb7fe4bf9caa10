//! What the headings and labels of other tools' tables mean.

/// Each list is in order of preference, in lower case and without punctuation.
pub const DATASETS: &[&str] = &[
    "dataset",
    "datasets",
    "datasetname",
    "datasetid",
    "task",
    "taskname",
    "taskid",
    "problem",
    "benchmark",
];
/// These name the data sets only where nothing else does.
pub const NAMES: &[&str] = &["data", "name", "id"];
pub const METHODS: &[&str] = &[
    "method",
    "methods",
    "methodname",
    "algorithm",
    "algorithms",
    "learner",
    "learnerid",
    "wflowid",
    "framework",
    "classifier",
    "classifiername",
    "estimator",
    "model",
    "models",
    "modelname",
];
/// These say that the splits are those of a cross-validation.
pub const FOLDS: &[&str] = &["fold", "folds", "foldid", "cvfold", "kfold"];
/// Other splits, and repeated runs.
pub const REPEATS: &[&str] = &[
    "repeat",
    "repeats",
    "rep",
    "repetition",
    "split",
    "resample",
    "iteration",
    "iter",
    "run",
    "trial",
    "seed",
    "randomstate",
];
/// Summaries that only tables of scores have.
const STANDINGS: &[&str] = &["rank", "meanrank", "averagerank", "avgrank", "wins"];
/// Columns that describe a data set.
pub const SIZES: &[&str] = &[
    "n",
    "size",
    "rows",
    "nrows",
    "instances",
    "samples",
    "nsamples",
    "cases",
    "features",
    "nfeatures",
    "attributes",
    "classes",
    "nclasses",
    "year",
];
/// Columns that say what the score measures.
pub const METRICS: &[&str] = &["metric", "measure"];

const SPREADS: &[&str] = &["std", "sd", "se", "sem", "stdev", "stddev", "stderr"];
const LOSSES: &[&str] = &[
    "err", "mse", "rmse", "rmsle", "mae", "mape", "smape", "ce", "mmce", "brier", "bbrier",
    "mbrier", "nll", "time", "runtime", "rank", "regret",
];
const GAINS: &[&str] = &[
    "acc",
    "bacc",
    "auc",
    "auroc",
    "auprc",
    "roc",
    "f1",
    "fbeta",
    "r2",
    "rsq",
    "rsquared",
    "precision",
    "recall",
    "sensitivity",
    "specificity",
    "kappa",
    "mcc",
    "ndcg",
    "bleu",
    "reward",
];

pub fn is_one_of(name: &str, list: &[&str]) -> bool {
    list.contains(&words(name).concat().as_str())
}

/// Whether a row or column of this name sums up the others, and must not count as evidence.
pub fn is_summary(name: &str) -> bool {
    secateur_table::is_summary_label(name) || is_one_of(name, STANDINGS)
}

/// Whether more is better, if the name is that of a known measure.
pub fn is_gain(name: &str) -> Option<bool> {
    let words = words(name);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let holds = |part: &str| words.iter().any(|word| word.contains(part));
    // Scikit-learn negates its losses, so that all its scores are gains. A negative log-likelihood
    // is a loss.
    let is_negated = has(&["neg"]);
    if has(LOSSES) || holds("error") || holds("loss") {
        Some(is_negated)
    } else {
        (has(GAINS) || holds("accuracy")).then_some(true)
    }
}

/// Whether the name is like `rf_std`.
pub fn is_spread(name: &str) -> bool {
    words(name).iter().any(|word| SPREADS.contains(&word.as_str()))
}

/// The number in a name such as `Fold03.Rep1` or `split0_test_score`.
pub fn fold_number(name: &str) -> Option<u32> {
    let name = name.to_lowercase();
    let (before, rest) = name.split_once("fold").or_else(|| name.split_once("split"))?;
    let rest = rest.trim_start_matches([' ', '_', '-', '.']);
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    digits
        .parse()
        .ok()
        .filter(|_| !before.ends_with(char::is_alphabetic) && !name.contains("train"))
}

fn words(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_know_their_direction() {
        for gain in
            ["accuracy", "TestAccuracy", "classif.acc", "roc_auc", "neg_log_loss", "test_r2"]
        {
            assert_eq!(is_gain(gain), Some(true), "{gain}");
        }
        for loss in ["classif.ce", "test_error", "Log-Loss", "regr.rmse", "balanced-error"] {
            assert_eq!(is_gain(loss), Some(false), "{loss}");
        }
        assert_eq!(["score", "forest", "vaccine"].map(is_gain), [None; 3]);
    }

    #[test]
    fn folds_are_told_by_their_names() {
        let names = ["Fold03.Rep1", "Rep2.Fold3", "split3_test_score", "fold 3"];
        assert_eq!(names.map(fold_number), [Some(3); 4]);
        assert_eq!(["manifold3", "split3_train_score", "fold"].map(fold_number), [None; 3]);
    }
}
