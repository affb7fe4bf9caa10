use std::sync::atomic::{AtomicUsize, Ordering};

use linfa::prelude::{Dataset, Fit, Predict};
use ndarray::{Array1, Array2, Axis};
use secateur_learner::*;

use crate::{both_learners, mse, network, regression};

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let (inputs, targets) = Generator::Friedman1.draw(60, 1.0, 1);
    let samples = regression(&inputs, &targets);
    let run = |threads| {
        let work = || {
            let tuned =
                tune(&[&network(3, 0.1), &TreeParams::default()], &samples, &Tuning::default(), 1)
                    .unwrap();
            (
                tuned,
                both_learners()
                    .map(|learner| bag(&*learner, &samples, 9, 1).unwrap().to_bytes().unwrap()),
            )
        };
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
    };
    assert_eq!(run(1), run(2));
    assert_eq!(run(1), run(7));
}

#[test]
fn a_smaller_bag_is_the_start_of_a_larger_one() {
    let (inputs, targets) = Generator::Peak.draw(40, 0.0, 1);
    let bagged = |members, seed| {
        bag(&network(3, 0.1), &regression(&inputs, &targets), members, seed).unwrap()
    };
    assert_eq!(bagged(5, 1).subset(&[0, 1]).to_bytes().unwrap(), bagged(2, 1).to_bytes().unwrap());
    assert_ne!(bagged(2, 2).to_bytes().unwrap(), bagged(2, 1).to_bytes().unwrap());
}

#[test]
fn a_member_scores_the_classes_that_its_sample_lacks() {
    let inputs = Array2::from_shape_fn((40, 1), |(row, _)| row as f64);
    let labels: Vec<usize> = (0..40).map(|row| if row < 20 { 0 } else { 2 }).collect();
    let samples =
        Samples::new(inputs.view(), Target::Classes { labels: &labels, count: 4 }).unwrap();
    for learner in both_learners() {
        let scores = bag(&*learner, &samples, 3, 1).unwrap().predict(inputs.view()).unwrap();
        assert_eq!(scores.dim(), (3, 40, 4));
        assert!(scores.sum_axis(Axis(2)).iter().all(|sum| (sum - 1.0).abs() < 1e-12));
        assert!(scores[(0, 0, 0)] > 0.8 && scores[(0, 39, 2)] > 0.8, "{learner:?}");
    }
}

#[test]
fn boosting_keeps_a_first_member_that_is_perfect_or_weak() {
    let inputs = Array2::zeros((40, 1));
    let alternating: Vec<f64> = (0..40).map(|row| f64::from(row % 2)).collect();
    for (targets, stop) in
        [(vec![3.0; 40], BoostStop::PerfectFit), (alternating, BoostStop::WeakMember)]
    {
        let samples = regression(&inputs, &targets);
        let boosted =
            adaboost_r2(&network(2, 0.1), &samples, 10, BoostLoss::Linear, 1, Default::default())
                .unwrap();
        assert_eq!((boosted.pool.len(), boosted.weights, boosted.stop), (1, vec![1.0], stop));
    }
}

#[test]
fn boosting_improves_on_a_shallow_tree() {
    let (inputs, targets) = Generator::Friedman1.draw(200, 1.0, 1);
    let samples = regression(&inputs, &targets);
    let tree = TreeParams { max_depth: Some(3), ..Default::default() };
    let boosted =
        adaboost_r2(&tree, &samples, 20, BoostLoss::Square, 1, Default::default()).unwrap();
    assert_eq!(
        (boosted.pool.len(), boosted.weights.len(), boosted.stop),
        (20, 20, BoostStop::Complete)
    );
    let alone = single(&tree, &samples, 1).unwrap();
    assert!(mse(&boosted.pool, &inputs, &targets) < 0.7 * mse(&alone, &inputs, &targets));
}

#[test]
fn tuning_follows_the_data() {
    let candidates: [&dyn Learner; 2] = [&network(7, 0.001), &network(7, 10.0)];
    for (noise, best) in [(0.0, 0), (100.0, 1)] {
        let (inputs, targets) = Generator::Friedman3.draw(100, noise, 1);
        let fits = AtomicUsize::new(0);
        let count = |amount| _ = fits.fetch_add(amount as usize, Ordering::Relaxed);
        let tuning = Tuning { watch: Watch::following(&count), ..Default::default() };
        let tuned = tune(&candidates, &regression(&inputs, &targets), &tuning, 1).unwrap();
        assert_eq!(tuned.best, best);
        assert_eq!(fits.load(Ordering::Relaxed), tuning.fits(2, 100));
    }
    assert_eq!(Tuning::default().fits(30, 100_000), 30);
}

#[test]
fn a_watch_can_cancel() {
    let (inputs, targets) = Generator::Friedman3.draw(20, 0.1, 1);
    let result = bag_watched(
        &network(2, 0.1),
        &regression(&inputs, &targets),
        5,
        1,
        Watch::cancelling(&|| true),
    );
    assert!(matches!(result, Err(Error::Cancelled(_))));
}

#[test]
fn estimators_classify_and_can_be_bagged_like_any_linfa_model() {
    let inputs = Array2::from_shape_fn((60, 1), |(row, _)| (row / 20 * 100 + row) as f64);
    let data = Dataset::new(inputs, (0..60).map(|row| row / 20).collect::<Array1<usize>>());
    let estimator = Estimator::new(network(3, 0.1)).seed(3);
    assert_eq!(estimator.fit(&data).unwrap().predict(&data.records), data.targets);
    let bagged = Bagged::fit(&estimator, &data, 4, 1).unwrap().subset(&[3, 1]);
    let predictions: Array2<usize> = bagged.predictions(&data.records);
    assert_eq!(predictions.nrows(), 2);
    assert_eq!(predictions.row(1), data.targets);
}

#[test]
fn generators_have_the_moments_of_their_definitions() {
    // By numerical integration of each definition.
    for (generator, mean, deviation) in [
        (Generator::Friedman1, 14.41, 4.88),
        (Generator::Friedman2, 479.5, 378.9),
        (Generator::Friedman3, 1.324, 0.3166),
        (Generator::Peak, 10.42, 8.725),
    ] {
        let targets = Array1::from(generator.draw(50_000, 0.0, 1).1);
        assert!((targets.mean().unwrap() / mean - 1.0).abs() < 0.015, "{generator:?}");
        assert!((targets.std(1.0) / deviation - 1.0).abs() < 0.02, "{generator:?}");
    }
}

#[test]
fn a_bootstrap_sample_holds_about_63_percent_of_the_rows() {
    let counts = bootstrap(10_000, 1, 0);
    assert_eq!(counts.iter().sum::<u32>(), 10_000);
    assert!((6200..6450).contains(&counts.iter().filter(|&&count| count > 0).count()));
}

#[test]
fn a_mixed_pool_predicts_as_its_blocks_do_in_any_order() {
    let (inputs, targets) = Generator::Friedman1.draw(2100, 1.0, 1);
    let samples = regression(&inputs, &targets);
    let [mut pool, trees] = both_learners().map(|learner| bag(&*learner, &samples, 2, 1).unwrap());
    let apart = [&pool, &trees].map(|pool| pool.predict(inputs.view()).unwrap());
    let apart = ndarray::concatenate![Axis(0), apart[0], apart[1]];
    pool.append(trees).unwrap();
    let order = [3, 0, 1, 2];
    assert_eq!(pool.subset(&order).predict(inputs.view()).unwrap(), apart.select(Axis(0), &order));
}

#[test]
fn a_grid_has_each_combination_once() {
    let kind = NetworkParams::kind();
    let given = serde_json::json!({"decay": [1, 0.5, 1.0], "max_iterations": 9});
    let grid = kind.grid(given.as_object().unwrap()).unwrap();
    let candidates = kind.candidates(&grid).unwrap();
    assert_eq!((candidates.len(), grid.combinations()), (6, 6));
    assert_eq!(candidates[3].learner.describe(), "networks of 7 hidden units with decay 0.5");
    assert!(candidates.iter().all(|candidate| candidate.settings["max_iterations"] == 9));
}
