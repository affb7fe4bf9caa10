use std::collections::BTreeMap;

use secateur_core::{Constant, Forecast, Metric, MetricError, Scorecard, Target};
use serde::Deserialize;

/// One case of `scripts/fixtures/metrics.py`.
#[derive(Deserialize)]
struct Case {
    #[serde(default)]
    values: Vec<f64>,
    #[serde(default)]
    probabilities: Vec<f64>,
    #[serde(default)]
    labels: Vec<usize>,
    truth: Vec<f64>,
    weights: Vec<f64>,
    scores: BTreeMap<Metric, f64>,
    weighted: BTreeMap<Metric, f64>,
}

#[test]
fn every_metric_agrees_with_scikit_learn_on_pooled_and_on_weighted_rows() {
    let cases: Vec<Case> = serde_json::from_str(include_str!("../fixtures/metrics.json")).unwrap();
    assert!(Metric::ALL.iter().all(|m| cases.iter().any(|case| case.scores.contains_key(m))));
    for (index, case) in cases.iter().enumerate() {
        let classes = Vec::from_iter(case.truth.iter().map(|&y| y as usize));
        let count = case.probabilities.len() / classes.len();
        for (&metric, &expected) in &case.scores {
            let mut card = Scorecard::new(metric);
            for (start, end) in [(0, 3), (3, classes.len())] {
                if count == 0 {
                    let values = Forecast::Values(&case.values[start..end]);
                    card.add(values, Target::Values(&case.truth[start..end])).unwrap();
                } else {
                    let probabilities = &case.probabilities[start * count..end * count];
                    let given =
                        Forecast::Classes { labels: &case.labels[start..end], probabilities };
                    card.add(given, Target::Classes { labels: &classes[start..end], count })
                        .unwrap();
                }
            }
            let weighted = card.scorer().score(|row| case.weights[row]);
            assert!((card.score() - expected).abs() < 1e-12, "{metric} in case {index}");
            assert!((weighted - case.weighted[&metric]).abs() < 1e-12, "{metric} in case {index}");
        }
    }
}

#[test]
fn a_name_reads_back_and_a_wrong_one_gets_a_hint() {
    for metric in Metric::ALL {
        assert_eq!(metric.to_string().parse(), Ok(metric));
        assert_eq!(serde_json::to_value(metric).unwrap(), metric.name());
    }
    for (given, hint) in [("roc_auc", "`auc`"), ("log_loss", "`log-loss`"), ("top", "choose from")]
    {
        let message = serde_json::from_value::<Metric>(given.into()).unwrap_err().to_string();
        assert!(message.contains(hint), "{message}");
    }
}

#[test]
fn the_other_task_and_other_shapes_are_refused() {
    let refusal = Metric::Auc.score(Forecast::Values(&[1.0]), Target::Values(&[1.0])).unwrap_err();
    assert!(refusal.to_string().ends_with("for regression; choose from mse, rmse, mae, r2"));
    let bare = Forecast::Classes { labels: &[1], probabilities: &[] };
    let truth = Target::Classes { labels: &[0], count: 2 };
    assert_eq!(Metric::Error.score(bare, truth), Ok(1.0));
    assert_eq!(Metric::Brier.score(bare, truth), Err(MetricError::Mismatch));
}

#[test]
fn no_constant_on_a_grid_beats_the_best_one() {
    let values = Target::Values(&[0.0, 0.1, 0.2, 0.3, 1.0]);
    let classes = Target::Classes { labels: &[1, 1, 0, 1, 1], count: 2 };
    for metric in Metric::ALL {
        let truth = if metric.task() == values.task() { values } else { classes };
        let loss = |constant: &Constant| {
            let mut card = Scorecard::new(metric);
            card.add_constant(constant, truth).unwrap();
            metric.loss(card.score())
        };
        for x in (0..=100).map(|step| f64::from(step) / 100.0) {
            let other = match truth {
                Target::Values(_) => Constant::Value(x),
                _ => Constant::Class { label: (x > 0.5).into(), probabilities: vec![1.0 - x, x] },
            };
            assert!(loss(&metric.constant(truth)) <= loss(&other) + 1e-12, "{metric} at {x}");
        }
    }
}
