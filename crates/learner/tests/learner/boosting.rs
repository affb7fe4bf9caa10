use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::Array2;
use rand::Rng;
use secateur_core::tree::TreeSum;
use secateur_learner::*;

use crate::raw::Table;
use crate::{mse, regression};

fn sums(pool: &Pool) -> &[TreeSum] {
    pool.blocks().next().unwrap().downcast::<Boosters>().unwrap().sums()
}

fn on_counts(learner: &BoostingParams, samples: &Samples, counts: &[u32]) -> Pool {
    let draw = |_| (Some(counts.to_vec()), Seed::new(1));
    Trainer::new(samples, Watch::default()).train(learner, Draws { count: 1, draw: &draw }).unwrap()
}

fn fixed(rounds: usize) -> BoostingParams {
    BoostingParams { rounds, patience: 0, ..Default::default() }
}

#[test]
fn it_stops_at_the_round_that_is_best_on_the_rows_outside_its_draw() {
    let (inputs, targets) = Generator::Friedman1.draw(400, 4.0, 1);
    let counts = Vec::from_iter((0..400).map(|row| u32::from(row >= 100)));
    let samples = regression(&inputs, &targets);
    let learner = BoostingParams { row_share: 0.7, rate: 0.2, ..fixed(150) };
    let whole = sums(&on_counts(&learner, &samples, &counts))[0].clone();
    let loss = |trees: usize| {
        let start = TreeSum { base: whole.base.clone(), trees: whole.trees[..trees].to_vec() };
        let held_out = inputs.slice(ndarray::s![..100, ..]).to_owned();
        mse(&Pool::of_boosters(10, None, vec![start]).unwrap(), &held_out, &targets[..100])
    };
    let best = secateur_core::lowest((0..=150).map(loss).enumerate());
    let stopped = on_counts(&BoostingParams { patience: 60, ..learner }, &samples, &counts);
    assert!((5..90).contains(&best));
    assert_eq!(sums(&stopped)[0].trees, whole.trees[..best]);
}

#[test]
fn it_learns_nothing_from_the_targets_outside_its_draw() {
    let (inputs, mut targets) = Generator::Friedman1.draw(200, 1.0, 1);
    let counts = Vec::from_iter((0..200).map(|row| row % 3));
    let before = on_counts(&fixed(20), &regression(&inputs, &targets), &counts);
    targets.iter_mut().step_by(3).for_each(|target| *target = 1e30);
    assert_eq!(
        sums(&on_counts(&fixed(20), &regression(&inputs, &targets), &counts)),
        sums(&before)
    );
}

#[test]
fn alone_it_holds_rows_out_and_stops_early_on_noise() {
    let (inputs, _) = Generator::Friedman1.draw(1000, 1.0, 1);
    let noise = Generator::Friedman1.draw(1000, 1.0, 2).1;
    let pool = single(&BoostingParams::default(), &regression(&inputs, &noise), 1).unwrap();
    assert!(sums(&pool)[0].trees.len() < 20);
}

#[test]
fn trees_keep_to_their_limits_and_their_inputs() {
    let (inputs, targets) = Generator::Friedman1.draw(600, 1.0, 1);
    let trees = |learner| {
        let pool = single(&learner, &regression(&inputs, &targets), 1).unwrap();
        sums(&pool)[0].trees.clone()
    };
    let stumps = trees(BoostingParams { max_depth: Some(1), ..fixed(5) });
    assert!(stumps.len() == 5 && stumps.iter().all(|tree| tree.leaf_count() == 2));
    for tree in trees(BoostingParams { leaves: 9, min_leaf: 35, feature_share: 0.2, ..fixed(9) }) {
        let mut sizes = vec![0; tree.nodes().len()];
        inputs.rows().into_iter().for_each(|row| sizes[tree.reach(|input| row[input]).0] += 1);
        let used = std::collections::BTreeSet::from_iter(tree.splits().map(|split| split.input));
        assert!(tree.leaf_count() <= 9 && used.len() <= 2);
        assert!(sizes.iter().all(|&size| size == 0 || size >= 35), "{sizes:?}");
    }
}

#[test]
fn each_leaf_is_the_mean_of_the_rows_that_reach_it() {
    let table = Table::draw(3000, 1);
    let samples = table.samples(None);
    for (random_thresholds, bins) in [(false, 255), (true, 255), (false, 3), (false, 4095)] {
        let learner = BoostingParams {
            rate: 1.0,
            l2: 0.0,
            leaves: 200,
            min_leaf: 3,
            random_thresholds,
            bins,
            ..fixed(1)
        };
        let pool = single(&learner, &samples, 1).unwrap();
        let TreeSum { base, trees } = &sums(&pool)[0];
        let mut residuals = vec![Vec::new(); trees[0].nodes().len()];
        for (row, target) in table.inputs.rows().into_iter().zip(&table.values) {
            let (at, leaf) = trees[0].reach(|input| row[input]);
            residuals[at].push(target - base[0] - leaf.values()[0].1);
        }
        residuals.retain(|leaf| !leaf.is_empty());
        assert_eq!(residuals.len(), trees[0].leaf_count());
        for leaf in residuals {
            assert!(leaf.len() >= 3 && (leaf.iter().sum::<f64>() / leaf.len() as f64).abs() < 0.13);
        }
    }
}

#[test]
fn inputs_that_are_mostly_one_value_are_counted_like_the_others() {
    let mut rng = Seed::new(1).rng();
    let inputs = Array2::from_shape_fn((900, 60), |(_, input)| match input % 4 {
        usual @ 1.. if rng.gen_bool(0.8) => [0.0, 0.5, f64::NAN][usual - 1],
        _ => f64::from(rng.gen_range(0..200)) / 200.0,
    });
    let target = |row: ndarray::ArrayView1<f64>| {
        let gap = if row[3].is_nan() { 0.0 } else { 2.0 };
        row[0] + 4.0 * row[57] + 5.0 * row[30] + gap + rng.gen_range(0.0..1.0)
    };
    let targets = Vec::from_iter(inputs.rows().into_iter().map(target));
    let samples = Samples::with_levels(inputs.view(), &[0; 60], Target::Values(&targets)).unwrap();
    let fitted = |learner: &dyn Learner| {
        single(learner, &samples, 1).unwrap().predict(inputs.view()).unwrap()
    };

    // One full step from the mean is a CART tree, but for the rounding of its leaves.
    let booster = BoostingParams { rate: 1.0, l2: 0.0, max_depth: Some(3), ..fixed(1) };
    let tree = TreeParams { max_depth: Some(3), min_leaf: 20, ..Default::default() };
    assert!((fitted(&booster) - fitted(&tree)).iter().all(|gap| gap.abs() < 0.07));

    // The inputs that one tree leaves out must leave no trace for the next.
    let pool =
        single(&BoostingParams { rounds: 6, feature_share: 0.5, ..booster }, &samples, 1).unwrap();
    let sum = &sums(&pool)[0];
    let mut residuals = [(0.0, 0.0f64); 15];
    for (row, target) in inputs.rows().into_iter().zip(&targets) {
        let (total, count) = &mut residuals[sum.trees[5].reach(|input| row[input]).0];
        (*total, *count) = (*total + target - sum.scores(&row.to_vec())[0], *count + 1.0);
    }
    assert!(residuals.iter().all(|(total, count)| total.abs() <= 0.02 * count), "{residuals:?}");
}

#[test]
fn a_wide_table_is_searched_to_its_last_input() {
    let (inputs, _) = Generator::Friedman1.draw(12_000, 1.0, 1);
    let inputs = inputs.into_shape_with_order((400, 300)).unwrap();
    let targets = Vec::from_iter(inputs.column(299).iter().map(|&x| f64::from(x > 0.5)));
    let learner = BoostingParams { feature_share: 0.5, ..fixed(80) };
    let pool = single(&learner, &regression(&inputs, &targets), 1).unwrap();
    assert!(mse(&pool, &inputs, &targets) < 0.005);
}

#[test]
fn a_pool_of_sums_predicts_their_scores_through_the_link() {
    let table = Table::draw(300, 1);
    let pool = single(&fixed(10), &table.samples(Some(3)), 1).unwrap();
    let sum = Boosters::rounded(&sums(&pool)[0], 1);
    let rounded = Pool::of_boosters(pool.inputs(), Some(3), vec![sum.clone()]).unwrap();
    assert!(rounded.to_bytes().unwrap().len() < pool.to_bytes().unwrap().len());
    for rows in [1, 300] {
        let inputs: Array2<f64> = table.inputs.slice(ndarray::s![..rows, ..]).to_owned();
        let shares = rounded.predict(inputs.view()).unwrap();
        for (at, row) in inputs.rows().into_iter().enumerate() {
            let scores = sum.scores(&row.to_vec());
            let odds = secateur_core::maths::ln(shares[(0, at, 2)] / shares[(0, at, 0)]);
            assert!((odds - (scores[2] - scores[0])).abs() < 1e-12);
        }
    }
    assert!(Pool::of_boosters(pool.inputs(), Some(2), vec![sum.clone()]).is_err());
    assert!(Pool::of_boosters(1, Some(3), vec![sum]).is_err());
}

#[test]
fn it_asks_each_round_whether_to_go_on() {
    let (table, asked) = (Table::draw(100, 1), AtomicUsize::new(0));
    let cancel = || asked.fetch_add(1, Ordering::Relaxed) == 7;
    let result =
        bag_watched(&fixed(1_000_000), &table.samples(None), 1, 1, Watch::cancelling(&cancel));
    assert!(matches!(result, Err(Error::Cancelled(_))));
}
