//! Trees and boosters against other libraries. `scripts/fixtures/tree_peers.py` writes the fixture.

use ndarray::{Array2, s};
use secateur_learner::*;
use serde_json::{Value, from_value};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::tree::decision_tree_regressor::{
    DecisionTreeRegressor, DecisionTreeRegressorParameters,
};

use crate::regression;

/// For each case of the fixture: our last output for each row, the peer's, and the ideal.
fn beside(peer: &str, learner: &dyn Learner) -> Vec<[Vec<f64>; 3]> {
    let fixture: Value = serde_json::from_str(include_str!("../fixtures/trees.json")).unwrap();
    let rows: Vec<[Option<f64>; 4]> = from_value(fixture["inputs"].clone()).unwrap();
    let inputs = Array2::from(rows).mapv(|cell| cell.unwrap_or(f64::NAN));
    let case = |case: &Value| {
        let values: Vec<f64> = from_value(case["target"].clone()).unwrap();
        let labels = Vec::from_iter(values.iter().map(|&label| label as usize));
        let target = match from_value(case["classes"].clone()).unwrap() {
            None => Target::Values(&values),
            Some(count) => Target::Classes { labels: &labels, count },
        };
        let samples = Samples::with_levels(inputs.view(), &[0; 4], target).unwrap();
        let ours = single(learner, &samples, 1).unwrap().predict(inputs.view()).unwrap();
        let ideal = (0..values.len()).map(|row| target.ideal(row, ours.dim().2 - 1)).collect();
        [ours.slice(s![0, .., -1]).to_vec(), from_value(case[peer].clone()).unwrap(), ideal]
    };
    fixture["cases"].as_array().unwrap().iter().map(case).collect()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

fn booster(rounds: usize) -> BoostingParams {
    BoostingParams { rounds, patience: 0, leaves: 6, min_leaf: 15, l2: 2.0, ..Default::default() }
}

#[test]
fn a_tree_is_scikit_learns_also_with_missing_cells() {
    let tree = TreeParams { max_depth: Some(4), min_leaf: 9, smoothing: 0.0, ..Default::default() };
    for [ours, theirs, _] in beside("tree", &tree) {
        assert!(distance(&ours, &theirs) < 1e-4, "{}", distance(&ours, &theirs));
    }
}

#[test]
fn a_boosters_first_round_is_lightgbms_but_for_the_rounding_of_its_leaves() {
    for [ours, theirs, ideal] in beside("one round", &booster(1)) {
        let base = vec![ideal.iter().sum::<f64>() / 400.0; 400];
        let share = distance(&ours, &theirs) / distance(&base, &theirs);
        assert!(share < 0.05, "{share}");
    }
}

#[test]
fn a_booster_fits_as_lightgbm_does() {
    for [ours, theirs, ideal] in beside("sixty rounds", &booster(60)) {
        let [own, other] = [&ours, &theirs].map(|fitted| distance(fitted, &ideal));
        assert!((own / other - 1.0).abs() < 0.04, "{own} against {other}");
        assert!(distance(&ours, &theirs) < 0.25 * other, "{}", distance(&ours, &theirs) / other);
    }
}

#[test]
fn a_regression_tree_is_smartcores() {
    for (rows, depth, min_leaf) in [(40, 3, 2), (300, 6, 4), (3000, 8, 10)] {
        let (inputs, targets) = Generator::Friedman1.draw(rows, 1.0, 3);
        let matrix = DenseMatrix::new(rows, 10, inputs.iter().copied().collect(), false).unwrap();
        let settings = DecisionTreeRegressorParameters::default()
            .with_min_samples_leaf(min_leaf)
            // smartcore counts the root as a level.
            .with_max_depth(depth + 1);
        let theirs = DecisionTreeRegressor::fit(&matrix, &targets, settings).unwrap();
        let tree = TreeParams { max_depth: Some(depth), min_leaf, ..Default::default() };
        let ours = single(&tree, &regression(&inputs, &targets), 1).unwrap();
        let ours = Vec::from_iter(ours.predict(inputs.view()).unwrap());
        assert!(distance(&ours, &theirs.predict(&matrix).unwrap()) < 1e-9, "{rows} rows");
    }
}
