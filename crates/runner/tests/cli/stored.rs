//! Results in each format, which every later release must open. Never regenerate them.

use secateur::study::{Choice, Manifest, MeanDiversity, Overlap, Score, Search, Terms};
use secateur_core::Metric;

use crate::sandbox::Sandbox;

#[test]
fn results_in_format_1_open_without_data_or_cache() {
    let sandbox = Sandbox::new();
    for kind in ["comparison", "optimality", "decomposition"] {
        sandbox.copy_folder(
            &format!("crates/runner/tests/results-v1/{kind}"),
            &format!("studies/{kind}"),
        );
        let manifest = Manifest::read(&sandbox.path("studies").join(kind)).unwrap();
        assert_eq!((manifest.format, manifest.config.study.to_string()), (1, kind.to_owned()));
    }
    sandbox.ok(&["report", "studies"]);
    assert!(sandbox.read("studies/comparison/report.md").contains("servo"));

    assert_eq!(sandbox.records::<Score>("studies/comparison").len(), 48);
    assert_eq!(sandbox.records::<Search>("studies/comparison")[0].proved_optimal, Some(true));
    assert_eq!(sandbox.records::<Choice>("studies/optimality")[0].settings["hidden"], 2);
    assert_eq!(sandbox.records::<Overlap>("studies/optimality")[0].overlap, 1.0);
    assert_eq!(sandbox.records::<Terms>("studies/decomposition")[0].covariance, None);
}

#[test]
fn results_in_format_2_open_without_data_or_cache() {
    let sandbox = Sandbox::new();
    for kind in ["comparison", "optimality", "decomposition"] {
        let dir = format!("studies/{kind}");
        sandbox.copy_folder(&format!("crates/runner/tests/results-v2/{kind}"), &dir);
        assert_eq!(Manifest::read(&sandbox.path(dir)).unwrap().format, 2);
    }
    sandbox.ok(&["report", "studies"]);
    let page = sandbox.read("studies/comparison/report.md");
    for part in ["sweep-mae", "kappa-error", "times.csv", "is tested on test.csv", "out-of-fold"] {
        assert!(page.contains(part), "{part}");
    }
    let score = &sandbox.records::<Score>("studies/comparison")[0];
    assert!(score.test(Metric::Auc) > Some(0.5) && score.test(Metric::Mae).is_none());
    assert_eq!(sandbox.records::<Choice>("studies/comparison")[1].learner, "tree");
    assert!(sandbox.records::<MeanDiversity>("studies/comparison")[0].kappa.is_some());
}
