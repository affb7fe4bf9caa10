use ndarray::{Array2, array};
use secateur_learner::*;

use crate::{mse, regression};

#[test]
fn a_full_tree_reproduces_its_rows() {
    let (inputs, targets) = Generator::Friedman1.draw(100, 1.0, 1);
    let pool = single(&TreeParams::default(), &regression(&inputs, &targets), 1).unwrap();
    assert_eq!(mse(&pool, &inputs, &targets), 0.0);
}

#[test]
fn a_stump_gives_the_frequencies_in_its_leaves() {
    let inputs = Array2::from_shape_fn((8, 1), |(row, _)| row as f64);
    let target = Target::Classes { labels: &[0, 0, 0, 0, 1, 1, 2, 1], count: 3 };
    let stump = TreeParams { max_depth: Some(1), smoothing: 0.0, ..Default::default() };
    let pool = single(&stump, &Samples::new(inputs.view(), target).unwrap(), 1).unwrap();
    let scores = pool.predict(array![[3.4], [3.6]].view()).unwrap();
    assert!(
        (scores - array![[[1.0, 0.0, 0.0], [0.0, 0.75, 0.25]]]).iter().all(|gap| gap.abs() < 1e-15)
    );
}

#[test]
fn a_split_between_tied_inputs_is_found() {
    // Whichever way ties are ordered, the classes on either side of the one split can be equal.
    let inputs = Array2::from_shape_fn((10, 1), |(row, _)| (row / 5) as f64);
    for odd in 0..5 {
        let labels: Vec<usize> = (0..10).map(|row| usize::from(row >= 5 || row == odd)).collect();
        let samples =
            Samples::new(inputs.view(), Target::Classes { labels: &labels, count: 3 }).unwrap();
        let tree = TreeParams { smoothing: 0.0, ..Default::default() };
        let pool = single(&tree, &samples, 1).unwrap();
        assert_eq!(pool.predict(array![[1.0]].view()).unwrap()[(0, 0, 1)], 1.0, "odd row {odd}");
    }
}

#[test]
fn each_tree_keeps_to_its_own_share_of_the_inputs() {
    let (inputs, targets) = Generator::Friedman2.draw(100, 1.0, 1);
    let learner = TreeParams { feature_share: 0.5, ..Default::default() };
    let pool = bag(&learner, &regression(&inputs, &targets), 8, 1).unwrap();
    let used_by = |member| {
        let tree = pool.subset(&[member]);
        let matters = |&input: &usize| {
            let mut changed = inputs.clone();
            changed.column_mut(input).fill(0.0);
            tree.predict(changed.view()).unwrap() != tree.predict(inputs.view()).unwrap()
        };
        (0..4).filter(matters).collect::<Vec<_>>()
    };
    assert!((0..8).all(|member| used_by(member).len() == 2));
    assert!((1..8).any(|member| used_by(member) != used_by(0)));
}

#[test]
fn smoothing_spreads_its_share_over_all_the_classes() {
    let inputs = array![[0.0], [1.0]];
    let samples = Samples::new(inputs.view(), Target::Classes { labels: &[0, 1], count: 4 });
    let tree = TreeParams { smoothing: 0.5, ..Default::default() };
    let shares = single(&tree, &samples.unwrap(), 1).unwrap().predict(array![[1.0]].view());
    assert_eq!(shares.unwrap(), array![[[0.125, 0.625, 0.125, 0.125]]]);
}

#[test]
fn absent_classes_take_no_room() {
    let (inputs, _) = Generator::Friedman2.draw(2000, 1.0, 1);
    let labels = Vec::from_iter((0..2000).map(|row| row % 500));
    let samples = Samples::new(inputs.view(), Target::Classes { labels: &labels, count: 500 });
    let pool = single(&ForestParams::default(), &samples.unwrap(), 1).unwrap();
    assert!(pool.to_bytes().unwrap().len() < 2000 * 8);
}

#[test]
fn a_forest_draws_its_inputs_at_each_split() {
    // Only one input matters, so a stump is useless unless it draws that one.
    let (inputs, _) = Generator::Friedman1.draw(200, 1.0, 1);
    let targets = Vec::from_iter(inputs.column(0).iter().map(|&x| f64::from(x > 0.5)));
    let useful = |max_depth| {
        let forest = ForestParams { max_depth, split_share: Some(0.3), ..Default::default() };
        let pool = bag(&forest, &regression(&inputs, &targets), 200, 1).unwrap();
        (0..200).filter(|&tree| mse(&pool.subset(&[tree]), &inputs, &targets) < 0.12).count()
    };
    assert!((40..80).contains(&useful(Some(1))));
    assert!(useful(Some(6)) > 160);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_stump_has_the_least_impurity_of_any_split(
        rows in proptest::collection::vec((0..4u8, 0..4u8, 0..3usize), 1..90),
        min_leaf in 1..4usize,
    ) {
        let inputs = Array2::from(rows.iter().map(|row| [f64::from(row.0), f64::from(row.1)]).collect::<Vec<_>>());
        let labels: Vec<usize> = rows.iter().map(|row| row.2).collect();
        let impurity = |side: &[usize]| {
            let count = |class| side.iter().filter(|&&row| labels[row] == class).count() as f64;
            (0..3).map(|class| count(class) * (1.0 - count(class) / side.len() as f64)).sum::<f64>()
        };
        let all: Vec<usize> = (0..rows.len()).collect();
        let mut least = impurity(&all);
        for (input, threshold) in (0..6).map(|cut| (cut / 3, (cut % 3) as f64)) {
            let (low, high): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&row| inputs[(row, input)] <= threshold);
            if low.len().min(high.len()) >= min_leaf {
                least = least.min(impurity(&low) + impurity(&high));
            }
        }

        let samples = Samples::new(inputs.view(), Target::Classes { labels: &labels, count: 3 }).unwrap();
        let stump = TreeParams { max_depth: Some(1), smoothing: 0.0, min_leaf, ..Default::default() };
        let scores = single(&stump, &samples, 1).unwrap().predict(inputs.view()).unwrap();
        let found: f64 = all.iter().map(|&row| 1.0 - scores[(0, row, labels[row])]).sum();
        proptest::prop_assert!((found - least).abs() < 1e-9, "{} against {}", found, least);
    }
}
