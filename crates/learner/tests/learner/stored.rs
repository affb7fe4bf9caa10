use secateur_learner::*;

use crate::both_learners;
use crate::raw::{Table, tree_learners};

fn pools() -> Vec<Pool> {
    let (inputs, values) = Generator::Friedman3.draw(12, 0.1, 1);
    let labels: Vec<usize> = (0..12).map(|row| row % 3).collect();
    let targets = [Target::Values(&values), Target::Classes { labels: &labels, count: 3 }];
    let fit = |target| {
        let samples = Samples::new(inputs.view(), target).unwrap();
        let [networks, trees] =
            both_learners().map(|learner| bag(&*learner, &samples, 2, 1).unwrap());
        let mut mixed = networks.clone();
        mixed.append(trees.clone()).unwrap();
        let boosting = BoostingParams { rounds: 2, patience: 0, min_leaf: 2, ..Default::default() };
        mixed.append(bag(&boosting, &samples, 1, 1).unwrap()).unwrap();
        [networks, trees, mixed.subset(&[4, 2, 1])]
    };
    targets.into_iter().flat_map(fit).collect()
}

#[test]
fn a_restored_pool_predicts_the_same() {
    let inputs = Generator::Friedman3.draw(50, 0.1, 2).0;
    for pool in pools() {
        let restored = Pool::from_bytes(&pool.to_bytes().unwrap()).unwrap();
        assert_eq!(restored.predict(inputs.view()).unwrap(), pool.predict(inputs.view()).unwrap());
    }
}

#[test]
fn restored_trees_predict_the_same_from_raw_inputs() {
    let (train, test) = (Table::draw(400, 1), Table::draw(200, 2).inputs);
    for classes in [None, Some(2), Some(3)] {
        for learner in tree_learners() {
            let pool = bag(&*learner, &train.samples(classes), 2, 1).unwrap();
            let bytes = pool.to_bytes().unwrap();
            let restored = Pool::from_bytes(&bytes).unwrap();
            assert_eq!(restored.predict(test.view()).unwrap(), pool.predict(test.view()).unwrap());
            assert_eq!(restored.to_bytes().unwrap(), bytes);
        }
    }
}

/// Trees and boosters as release 0.2 wrote them. The files never change.
#[test]
fn frozen_trees_predict_what_they_did() {
    let frozen: serde_json::Value =
        serde_json::from_str(include_str!("../fixtures/pools-2.json")).unwrap();
    let numbers = |list: &serde_json::Value| {
        Vec::from_iter(list.as_array().unwrap().iter().map(|x| x.as_f64().unwrap_or(f64::NAN)))
    };
    let inputs = ndarray::Array2::from_shape_vec((12, 4), numbers(&frozen["inputs"])).unwrap();
    for case in frozen["pools"].as_array().unwrap() {
        let bytes = Vec::from_iter(numbers(&case["bytes"]).iter().map(|&byte| byte as u8));
        let found = Pool::from_bytes(&bytes).unwrap().predict(inputs.view()).unwrap();
        assert_eq!(Vec::from_iter(found), numbers(&case["predictions"]));
    }
}

#[test]
fn an_unknown_kind_asks_for_a_newer_release() {
    let bytes = [2u32, 1, 1, 77, 4, 0, 1].map(u32::to_le_bytes).concat();
    assert!(Pool::from_bytes(&bytes).unwrap_err().to_string().contains("needs a newer release"));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_finite_numbers_come_back_exactly(
        numbers in proptest::collection::vec(proptest::num::f64::ANY, 6),
        code: u32,
    ) {
        use secateur_core::tree::*;
        let x = Vec::from_iter(numbers.iter().map(|&x| if x.is_finite() { x } else { f64::MAX }));
        let split = |test, children| Node::Split { split: Split { input: 1, test, missing: Side::Low }, children };
        let leaves = [&[][..], &[(2, x[1])], &[(0, x[2]), (2, x[3])]].map(Leaf::new).map(Node::Leaf);
        let splits = [split(Test::AtMost(x[0]), [1, 2]), split(Test::Among([code, 3].into_iter().collect()), [3, 4])];
        let tree = Tree::new([&splits[..], &leaves].concat()).unwrap();
        let sums = vec![TreeSum { base: x[3..].to_vec(), trees: vec![tree; 2] }];
        let bytes = Pool::of_boosters(2, Some(3), sums.clone()).unwrap().to_bytes().unwrap();
        let restored = Pool::from_bytes(&bytes).unwrap();
        let block: &Boosters = restored.blocks().next().unwrap().downcast().unwrap();
        proptest::prop_assert_eq!(block.sums(), sums);
    }
}

#[test]
fn damaged_bytes_are_refused_or_safe_to_use() {
    let inputs = Generator::Friedman3.draw(3, 0.1, 2).0;
    for bytes in pools().iter().map(|pool| pool.to_bytes().unwrap()) {
        for at in 0..bytes.len() {
            assert!(Pool::from_bytes(&bytes[..at]).is_err());
            for byte in [0, 1, 255] {
                let mut damaged = bytes.clone();
                damaged[at] = byte;
                if let Ok(pool) = Pool::from_bytes(&damaged) {
                    assert_eq!(pool.predict(inputs.view()).is_ok(), pool.inputs() == 4);
                }
            }
        }
    }
    assert!(matches!(Pool::from_bytes(&99u32.to_le_bytes()), Err(Error::NewerLayout(99))));
}
