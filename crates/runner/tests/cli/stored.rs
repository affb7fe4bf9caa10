//! Results in format 1, which every later release must open. Never regenerate them.

use secateur::study::{Choice, Manifest, Overlap, Score, Search, Terms};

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
