use ndarray::{Array2, array};
use rand::{Rng, SeedableRng};
use secateur_learner::*;

use crate::{mse, network, regression};

fn raw(hidden: usize, decay: f64) -> NetworkParams {
    NetworkParams { hidden, decay, scale_target: false, ..Default::default() }
}

#[derive(serde::Deserialize)]
struct NnetFits {
    inputs: Vec<[f64; 2]>,
    values: Vec<f64>,
    labels: Vec<usize>,
    regression: f64,
    two_classes: f64,
    three_classes: f64,
}

#[test]
fn the_best_of_several_fits_has_the_objective_of_nnet() {
    let nnet: NnetFits = serde_json::from_str(include_str!("../fixtures/nnet.json")).unwrap();
    let inputs = Array2::from(nnet.inputs);
    let halves: Vec<usize> = nnet.labels.iter().map(|&label| label.min(1)).collect();
    for (target, expected) in [
        (Target::Values(&nnet.values), nnet.regression),
        (Target::Classes { labels: &halves, count: 2 }, nnet.two_classes),
        (Target::Classes { labels: &nnet.labels, count: 3 }, nnet.three_classes),
    ] {
        let samples = Samples::new(inputs.view(), target).unwrap();
        let fit = |seed| single(&raw(2, 0.1), &samples, seed).unwrap().convergence()[0].objective;
        let best = (0..40).map(fit).fold(f64::MAX, f64::min);
        assert!((best / expected - 1.0).abs() < 1e-4, "{best} against {expected}");
    }
}

#[test]
fn large_unscaled_targets_are_fitted_and_larger_ones_refused() {
    let (inputs, targets) = Generator::Friedman1.draw(200, 0.0, 1);
    for factor in [1e-6, 1e3, 3e5] {
        let scaled: Vec<f64> = targets.iter().map(|y| y * factor).collect();
        let pool = bag(&raw(5, 0.0), &regression(&inputs, &scaled), 5, 1).unwrap();
        let share = mse(&pool, &inputs, &scaled) / (24.0 * factor * factor);
        assert!(
            share < 0.1 || factor < 1.0 && share < 2.0,
            "{share} of the variance is left at {factor}"
        );
    }
    let huge: Vec<f64> = targets.iter().map(|y| y * 1e12).collect();
    let refusal = single(&raw(5, 0.0), &regression(&inputs, &huge), 1).unwrap_err();
    assert!(refusal.to_string().contains("scale_target"));
}

#[test]
fn wide_networks_train() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for width in [200, 2000, 20_000] {
        let inputs = Array2::from_shape_fn((60, width), |_| rng.r#gen::<f64>());
        let targets = inputs.column(0).to_vec();
        // The whole inverse Hessian of the widest would take 40 GB.
        let pool = single(&network(5, 0.01), &regression(&inputs, &targets), 1).unwrap();
        assert!(mse(&pool, &inputs, &targets) < 0.002, "{width} inputs");
    }
}

#[test]
fn a_constant_column_plays_no_part() {
    let inputs = Array2::from_shape_fn((30, 2), |(row, column)| [row as f64, 0.1][column]);
    let targets = inputs.column(0).to_vec();
    let pool = single(&network(3, 0.0), &regression(&inputs, &targets), 1).unwrap();
    let predictions = pool.predict(array![[7.0, 0.1], [7.0, 1e6]].view()).unwrap();
    assert_eq!(predictions[(0, 0, 0)], predictions[(0, 1, 0)]);
    assert!((predictions[(0, 0, 0)] - 7.0).abs() < 0.1);
}

#[test]
fn variation_survives_any_offset_and_scale() {
    for (offset, step) in [(1e9, 1e-3), (0.0, 1e-200), (0.0, 1e200)] {
        let inputs = Array2::from_shape_fn((50, 1), |(row, _)| offset + step * row as f64);
        let targets: Vec<f64> = (0..50).map(|row| 1e9 + f64::from(row)).collect();
        for learner in [&network(3, 0.001) as &dyn Learner, &TreeParams::default()] {
            let pool = single(learner, &regression(&inputs, &targets), 1).unwrap();
            assert!(mse(&pool, &inputs, &targets) < 0.2, "{learner:?} at {offset} + {step}");
        }
    }
}

#[test]
fn a_constant_target_or_a_single_row_is_predicted_exactly() {
    for rows in [1, 20] {
        let (inputs, targets) = (Generator::Friedman2.draw(rows, 0.0, 1).0, vec![4.5; rows]);
        for learner in crate::both_learners() {
            let pool = bag(&*learner, &regression(&inputs, &targets), 2, 1).unwrap();
            assert_eq!(mse(&pool, &inputs, &targets), 0.0);
        }
    }
}

#[test]
fn a_prediction_is_finite_and_ignores_the_other_rows() {
    let (mut inputs, targets) = Generator::Friedman1.draw(2500, 1.0, 1);
    let pool = single(&network(3, 0.1), &regression(&inputs, &targets), 1).unwrap();
    inputs.row_mut(0).assign(&array![1e308, -1e308, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let all = pool.predict(inputs.view()).unwrap();
    assert!(all.iter().all(|value| value.is_finite()));
    assert_eq!(
        all[(0, 2401, 0)],
        pool.predict(inputs.slice(ndarray::s![2401..2402, ..])).unwrap()[(0, 0, 0)]
    );
}

#[test]
fn the_iteration_limit_is_reported() {
    let (inputs, targets) = Generator::Friedman1.draw(100, 1.0, 1);
    let limited = NetworkParams { max_iterations: 3, ..Default::default() };
    let end =
        |learner| single(learner, &regression(&inputs, &targets), 1).unwrap().convergence()[0];
    assert_eq!((end(&limited).iterations, end(&limited).converged), (3, false));
    assert!(end(&network(5, 0.1)).converged);
}

#[test]
fn ncl_lowers_the_error_of_the_mean_at_any_scale() {
    let (inputs, targets) = Generator::Friedman2.draw(80, 125.0, 1);
    // A first step of 1 is many orders of magnitude too large for this target.
    let params = NetworkParams { scale_target: false, ..Default::default() };
    let samples = regression(&inputs, &targets);
    let bagged = bag(&params, &samples, 10, 1).unwrap();
    let trained = ncl(&bagged, &params, &samples, &NclParams::default(), Watch::default()).unwrap();
    assert!(mse(&trained, &inputs, &targets) < 0.9 * mse(&bagged, &inputs, &targets));

    let untrained =
        ncl(&bagged, &params, &samples, &NclParams { epochs: 0, lambda: 0.5 }, Watch::default())
            .unwrap();
    assert_eq!(untrained.to_bytes().unwrap(), bagged.to_bytes().unwrap());
}

#[test]
fn a_fit_and_ncl_can_be_cancelled_part_way() {
    let (inputs, targets) = Generator::Friedman1.draw(100, 1.0, 1);
    let (samples, params) = (regression(&inputs, &targets), NetworkParams::default());
    let calls = std::sync::atomic::AtomicUsize::new(0);
    // One member reports its progress only once.
    let cancel = || calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) >= 5;
    let watch = Watch::cancelling(&cancel);
    let draws = Draws { count: 1, draw: &|_| (None, Seed::new(1)) };
    assert_eq!(
        Trainer::new(&samples, watch).train(&params, draws).unwrap_err().to_string(),
        "cancelled"
    );
    let bagged = bag(&params, &samples, 3, 1).unwrap();
    let refusal = ncl(&bagged, &params, &samples, &NclParams::default(), watch).unwrap_err();
    assert_eq!(refusal.to_string(), "cancelled");
}

#[test]
fn bad_data_and_settings_are_named() {
    let message =
        |inputs: Array2<f64>, target| Samples::new(inputs.view(), target).unwrap_err().to_string();
    assert!(
        message(array![[1.0], [f64::NAN]], Target::Values(&[1.0, 2.0]))
            .contains("input 1 of row 2")
    );
    assert!(message(array![[1.0]], Target::Values(&[f64::NAN])).contains("target of row 1"));
    assert!(
        message(array![[1.0]], Target::Values(&[1.0, 2.0])).contains("1 rows but the target has 2")
    );
    assert!(message(array![[1.0]], Target::Classes { labels: &[2], count: 2 }).contains("class 2"));
    assert!(network(0, 0.1).check().unwrap_err().to_string().contains("hidden is 0"));
    assert!(network(1, f64::NAN).check().unwrap_err().to_string().contains("decay is NaN"));
}
