//! Pruning inside the trees.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use ndarray::{Array2, Axis};
use rand::Rng;
use secateur_core::maths::standard_normal;
use secateur_core::tree::{Leaf, Side, Split, Test, Tree, TreeSum, Unfolded};
use secateur_core::{Seed, Target, Watch};
use secateur_pruning::splits::{Original, Path, Rows, Shrink, ShrinkError, answers};

/// Two numbers from 0 to 1, of which the second is sometimes missing, and one of six levels.
fn inputs(rows: usize, seed: u64) -> Array2<f64> {
    let mut rng = Seed::new(seed).rng();
    Array2::from_shape_fn((rows, 3), |(_, input)| match input {
        1 if rng.gen_bool(0.2) => f64::NAN,
        2 => rng.gen_range(0..6).into(),
        _ => rng.r#gen(),
    })
}

/// Full trees of random splits, whose leaves add nothing.
fn random_trees(scores: usize, count: usize) -> TreeSum {
    let mut rng = Seed::new(1).rng();
    let trees = (0..count).map(|tree| {
        let Ok(tree) = Tree::unfold(0, |depth| {
            let input = rng.gen_range(0..3);
            let test = match input {
                2 => Test::Among((0..6).filter(|_| rng.r#gen()).collect()),
                _ => Test::AtMost(f64::from(rng.gen_range(1..10)) / 10.0),
            };
            Ok::<_, Infallible>(match depth {
                3 => Unfolded::Leaf(Leaf::one(tree % scores, 0.0)),
                _ => Unfolded::Split(Split { input, test, missing: Side::High }, [depth + 1; 2]),
            })
        });
        tree
    });
    TreeSum { base: vec![0.0; scores], trees: trees.collect() }
}

/// A function of all three inputs that six leaves express.
fn truth(inputs: &Array2<f64>) -> Vec<f64> {
    let value = |row: &[f64]| {
        3.0 * f64::from(row[0] <= 0.3 && [1.0, 4.0].contains(&row[2]))
            - 2.0 * f64::from(row[1] <= 0.6 || row[1].is_nan())
    };
    inputs.rows().into_iter().map(|row| value(&row.to_vec())).collect()
}

fn predict(sum: &TreeSum, inputs: &Array2<f64>, classes: Option<usize>) -> Vec<f64> {
    inputs.rows().into_iter().flat_map(|row| answers(sum.scores(&row.to_vec()), classes)).collect()
}

/// Shrinks random trees whose answers are taken to be the targets, so that these are the aims.
fn shrink_to_targets(shrink: Shrink, rows: Rows) -> Path {
    let outputs = rows.target.classes().unwrap_or(1);
    let shape = (rows.target.rows(), outputs);
    let ideal = Array2::from_shape_fn(shape, |(row, output)| rows.target.ideal(row, output));
    let trees = random_trees(if outputs > 2 { outputs } else { 1 }, 60).trees;
    let original = Original::Answers { trees: &trees, answers: ideal.view() };
    shrink.run(original, Rows { inputs: rows.inputs.view(), ..rows }, Watch::default()).unwrap()
}

fn mean_square(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / a.len() as f64
}

#[test]
fn a_small_function_of_numbers_levels_and_missing_cells_is_recovered() {
    let (seen, unseen) = (inputs(600, 1), inputs(600, 2));
    let target = truth(&seen);
    let path = shrink_to_targets(Shrink::to(12), Rows::new(seen.view(), Target::Values(&target)));
    let error = mean_square(&predict(&path.largest().sum, &unseen, None), &truth(&unseen));
    assert!(error < 1e-3, "{error}");
}

#[test]
fn a_stump_has_the_values_that_minimise_the_objective() {
    let inputs = Array2::from_shape_fn((10, 3), |(row, _)| f64::from(row >= 4));
    let target = inputs.column(0).mapv(|high| 7.0 * high).to_vec();
    let shrink = Shrink { penalty: Some(2.0), ..Shrink::to(2) };
    let path = shrink_to_targets(shrink, Rows::new(inputs.view(), Target::Values(&target)));
    // With a free base, the gap is spanned by four springs in a row: each side's rows and penalty.
    let give = [4.0, 2.0 * (1.0 + 0.005 * 4.0), 2.0 * (1.0 + 0.005 * 6.0), 6.0].map(f64::recip);
    let force = 7.0 / give.iter().sum::<f64>();
    let found = predict(&path.largest().sum, &inputs, None);
    assert!((found[0] - force * give[0]).abs() < 1e-5, "{found:?}");
    assert!((found[9] - (7.0 - force * give[3])).abs() < 1e-5, "{found:?}");
}

#[test]
fn noise_gets_a_large_penalty_and_is_not_fitted() {
    let (seen, mut rng) = (inputs(1000, 1), Seed::new(3).rng());
    let noise = Vec::from_iter((0..1000).map(|_| standard_normal(&mut rng)));
    let run = |target| shrink_to_targets(Shrink::to(80), Rows::new(seen.view(), target));
    let clean = truth(&seen);
    let (noisy, clean) = (run(Target::Values(&noise)), run(Target::Values(&clean)));
    assert!(noisy.penalty > 100.0 * clean.penalty, "{} {}", noisy.penalty, clean.penalty);
    // Even 80 leaves that were not chosen for the purpose would fit 0.08 of the noise.
    let fitted = mean_square(&predict(&noisy.largest().sum, &seen, None), &[0.0; 1000]);
    assert!(fitted < 0.04, "{fitted}");
}

#[test]
fn every_stage_keeps_to_its_size_and_the_last_learns_the_classes() {
    let seen = inputs(500, 1);
    for count in [2, 3, 5] {
        let labels = Vec::from_iter(truth(&seen).iter().map(|y| (y + 2.0) as usize % 3 % count));
        let rows = Rows::new(seen.view(), Target::Classes { labels: &labels, count });
        let scores = if count == 2 { 1 } else { count };
        for leaves in [scores, scores + 1, 17, 90] {
            let path = shrink_to_targets(Shrink::to(leaves), rows);
            assert_eq!(path.stages[0].leaves, scores);
            assert!(path.stages.is_sorted_by(|a, b| a.leaves < b.leaves));
            assert!(path.largest().leaves <= leaves);
            for stage in &path.stages {
                let trees = &stage.sum.trees;
                let of = |score| trees.iter().filter(|tree| tree.output() == Some(score)).count();
                let rounds = (0..scores).map(of).fold(1, usize::max);
                assert_eq!(stage.leaves, stage.sum.leaf_count() + rounds * scores - trees.len());
            }
            let chances = predict(&path.largest().sum, &seen, Some(count));
            let right = chances.chunks(count).zip(&labels).filter(|(p, y)| p[**y] > 0.9).count();
            assert!(leaves < 90 || right == 500, "{count} classes: {right}");
        }
    }
}

#[test]
fn units_threads_and_rows_without_weight_change_nothing() {
    let (seen, mut rng) = (inputs(400, 1), Seed::new(3).rng());
    let target = Vec::from_iter(truth(&seen).iter().map(|y| y + standard_normal(&mut rng)));
    let run = |inputs: &Array2<f64>, target: &[f64], weights: Option<&[f64]>| {
        let rows = Rows { weights, ..Rows::new(inputs.view(), Target::Values(target)) };
        predict(&shrink_to_targets(Shrink::to(40), rows).largest().sum, &seen, None)
    };
    let plain = run(&seen, &target, None);
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| run(&seen, &target, None)), plain);
    }
    for unit in [2f64.powi(-900), 2f64.powi(900)] {
        let scaled = |values: &[f64]| Vec::from_iter(values.iter().map(|y| y * unit));
        assert_eq!(run(&seen, &scaled(&target), None), scaled(&plain));
    }
    let more = ndarray::concatenate(Axis(0), &[inputs(50, 9).view(), seen.view()]).unwrap();
    let weights = [vec![0.0; 50], vec![8.0; 400]].concat();
    assert_eq!(run(&more, &[vec![99.0; 50], target].concat(), Some(&weights)), plain);
}

#[test]
fn the_aim_is_halfway_to_the_original_and_rows_count_by_their_weights() {
    let (seen, mut booster) = (inputs(2, 1), random_trees(1, 2));
    booster.base = vec![10.0];
    let rows = Rows::new(seen.view(), Target::Values(&[0.0, 8.0]));
    let rows = Rows { weights: Some(&[3.0, 1.0]), ..rows };
    let path = Shrink::to(1).run(Original::Scores(&booster), rows, Watch::default()).unwrap();
    assert!((path.largest().sum.base[0] - (2.0 + 10.0) / 2.0).abs() < 1e-12);
}

#[test]
fn bad_requests_are_refused_and_a_run_can_be_cancelled() {
    let (seen, booster) = (inputs(3, 1), random_trees(1, 5));
    let run = |shrink: Shrink, rows, watch| shrink.run(Original::Scores(&booster), rows, watch);
    let refusal = |shrink, rows| run(shrink, rows, Watch::default()).unwrap_err().to_string();
    let (rows, shrink) = (Rows::new(seen.view(), Target::Values(&[1.0, 2.0, 3.0])), Shrink::to(9));
    let with_target = |target| Rows { target, ..rows };
    let refusals = [
        (refusal(Shrink::to(0), rows), "at least 1"),
        (refusal(Shrink { penalty: Some(f64::NAN), ..shrink }, rows), "penalty is NaN"),
        (refusal(shrink, with_target(Target::Values(&[1.0]))), "3 rows but 1 targets"),
        (refusal(shrink, with_target(Target::Values(&[1.0, f64::NAN, 1.0]))), "NaN in row 1"),
        (refusal(shrink, with_target(Target::Classes { labels: &[0, 1, 2], count: 3 })), "needs 3"),
        (refusal(shrink, Rows { weights: Some(&[1.0, 1.0, -1.0]), ..rows }), "-1 in row 2"),
        (refusal(shrink, Rows { weights: Some(&[0.0; 3]), ..rows }), "above 0"),
        (refusal(shrink, Rows { inputs: seen.slice(ndarray::s![.., ..1]), ..rows }), "1 inputs"),
    ];
    for (refusal, expected) in refusals {
        assert!(refusal.contains(expected), "{refusal}");
    }
    let calls = AtomicUsize::new(0);
    let cancel = || calls.fetch_add(1, Ordering::Relaxed) > 8;
    assert!(matches!(
        run(shrink, rows, Watch::cancelling(&cancel)),
        Err(ShrinkError::Cancelled(_))
    ));
}

#[test]
fn many_clean_classes_and_hardly_any_penalty_do_not_diverge() {
    let (seen, count) = (inputs(600, 1), 15);
    let class = |row: &[f64]| ((row[0] * 10.0) as usize * 7 + row[2] as usize * 4) % count;
    let labels = Vec::from_iter(seen.rows().into_iter().map(|row| class(&row.to_vec())));
    let rows = Rows::new(seen.view(), Target::Classes { labels: &labels, count });
    let path = shrink_to_targets(Shrink { penalty: Some(1e-3), ..Shrink::to(900) }, rows);
    for stage in path.stages.iter().filter(|stage| stage.leaves > 600) {
        let chances = predict(&stage.sum, &seen, Some(count));
        let wrong = chances.chunks(count).zip(&labels).filter(|(p, y)| p[**y] < 0.5).count();
        assert!(wrong <= 6, "{wrong} rows are wrong at {} leaves", stage.leaves);
    }
    assert!(path.largest().leaves > 600);
}

#[test]
fn the_progress_of_a_run_adds_up_to_its_work() {
    let (seen, booster) = (inputs(300, 1), random_trees(1, 20));
    let target = truth(&seen);
    for penalty in [None, Some(1.0)] {
        let (shrink, done) = (Shrink { penalty, ..Shrink::to(30) }, AtomicU64::new(0));
        let follow = |work| _ = done.fetch_add(work, Ordering::Relaxed);
        let rows = Rows::new(seen.view(), Target::Values(&target));
        shrink.run(Original::Scores(&booster), rows, Watch::following(&follow)).unwrap();
        assert_eq!(done.into_inner(), shrink.work(None));
    }
}
