//! The regression pruners against plain transcriptions of their definitions.

use ndarray::{Array2, array, s};
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use secateur_pruning::{Predictions, Problem, Rule, Selection, Target};
use serde_json::{Value, json};

use crate::{argmin, greedy, order, seeded, select, unused, with};

#[derive(Debug)]
pub struct Pool {
    pub values: Array2<f64>,
    pub target: Vec<f64>,
}

impl Pool {
    /// Members that share part of their error, and differ in accuracy.
    pub fn random(members: usize, rows: usize, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut noise = move || rng.gen_range(-1.0..1.0);
        let target: Vec<f64> = (0..rows).map(|_| 3.0 * noise()).collect();
        let shared: Vec<f64> = (0..rows).map(|_| 0.3 * noise()).collect();
        let spreads: Vec<f64> = (0..members).map(|_| 1.5 + noise()).collect();
        let values = Array2::from_shape_fn((members, rows), |(m, n)| {
            target[n] + shared[n] + spreads[m] * noise()
        });
        Self { values, target }
    }

    pub fn problem(&self) -> Problem<'_> {
        Problem::new(Predictions::Values(self.values.view()), Target::Values(&self.target)).unwrap()
    }

    fn mse(&self, subset: &[usize]) -> f64 {
        let residual =
            |row| subset.iter().map(|&m| self.values[[m, row]] - self.target[row]).sum::<f64>();
        let squares: f64 = (0..self.target.len()).map(|row| residual(row).powi(2)).sum();
        squares / (self.target.len() * subset.len().pow(2)) as f64
    }
}

/// Whole numbers on 16 rows: sums are exact, and ties common.
fn whole_pool() -> impl Strategy<Value = Pool> {
    (1..10_usize)
        .prop_flat_map(|members| prop::collection::vec(-2..3_i8, (members + 1) * 16))
        .prop_map(|cells| {
            let table =
                Array2::from_shape_vec((cells.len() / 16, 16), cells).unwrap().mapv(f64::from);
            Pool { values: table.slice(s![1.., ..]).to_owned(), target: table.row(0).to_vec() }
        })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn ordered_and_best_single(pool in whole_pool()) {
        let members = pool.values.nrows();
        let expected = order(members, |subset, member| (pool.mse(&with(subset, member)), pool.mse(&[member])));
        prop_assert_eq!(&select(json!("ordered"), &pool.problem(), Some(members)).members, &expected);
        prop_assert_eq!(select(json!("best-single"), &pool.problem(), None).members, [expected[0]]);
    }

    #[test]
    fn greedy_with_replacement(pool in whole_pool(), steps in 1..20_usize) {
        let selection = select(json!("greedy"), &pool.problem(), Some(steps));
        prop_assert_eq!((selection.members, selection.weights), greedy(pool.values.nrows(), steps, |picks| pool.mse(picks)));
    }

    #[test]
    fn perrone_cooper_in_a_single_pass(pool in whole_pool()) {
        let mut subset = Vec::new();
        for member in order(pool.values.nrows(), |_, member| pool.mse(&[member])) {
            if subset.is_empty() || pool.mse(&with(&subset, member)) < pool.mse(&subset) {
                subset.push(member);
            }
        }
        prop_assert_eq!(select(json!({"name": "perrone-cooper", "retry": false}), &pool.problem(), None).members, subset);
    }

    #[test]
    fn perrone_cooper(pool in whole_pool()) {
        let members = pool.values.nrows();
        let mut subset = vec![argmin(0..members, |member| pool.mse(&[member]))];
        loop {
            let mut helpful = unused(members, &subset);
            helpful.retain(|&member| pool.mse(&with(&subset, member)) < pool.mse(&subset));
            if helpful.is_empty() {
                break;
            }
            subset.push(argmin(helpful, |member| pool.mse(&[member])));
        }
        prop_assert_eq!(select(json!("perrone-cooper"), &pool.problem(), None).members, subset);
    }
}

#[test]
fn greedy_on_many_members_in_either_memory_order() {
    let pool = Pool::random(403, 75, 1);
    let expected = greedy(403, 40, |picks| pool.mse(picks));
    let by_row = pool.values.t().as_standard_layout().into_owned();
    for values in [pool.values.view(), by_row.t()] {
        let problem =
            Problem::new(Predictions::Values(values), Target::Values(&pool.target)).unwrap();
        let selection = select(json!("greedy"), &problem, Some(40));
        assert_eq!((selection.members, selection.weights), expected);
    }
}

#[test]
fn greedy_returns_its_best_prefix() {
    let pool = Pool { values: array![[1.0], [-1.0]], target: vec![0.0] };
    let selection = select(json!("greedy"), &pool.problem(), Some(3));
    assert_eq!(selection.weights, [0.5, 0.5]);
    assert_eq!(selection.error(&pool.problem()).unwrap(), 0.0);
}

#[test]
fn the_error_matrix_is_the_same_in_any_layout_and_on_any_threads() {
    let pool = Pool::random(22, 150_001, 2);
    let by_row = pool.values.t().as_standard_layout().into_owned();
    let on_threads = |threads| {
        let workers = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        workers.install(|| pool.problem().error_matrix().unwrap().clone())
    };
    assert_eq!(on_threads(1), on_threads(7));
    for values in [pool.values.view(), by_row.t(), by_row.t().slice_move(s![..;2, ..])] {
        let step = 22 / values.nrows();
        let problem =
            Problem::new(Predictions::Values(values), Target::Values(&pool.target)).unwrap();
        let ours = problem.error_matrix().unwrap().mse(&[0, 3, 10]);
        assert!((ours / pool.mse(&[0, 3 * step, 10 * step]) - 1.0).abs() < 1e-12);
        assert!((problem.member_errors()[3] / pool.mse(&[3 * step]) - 1.0).abs() < 1e-12);
    }
}

#[test]
fn ordered_picks_the_reference_members() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pools");
    let expected: Value =
        serde_json::from_slice(&std::fs::read(format!("{folder}/expected.json")).unwrap()).unwrap();
    for name in ["boston", "friedman1", "pollution", "servo"] {
        let mut reader = csv::Reader::from_path(format!("{folder}/{name}.csv")).unwrap();
        let rows: Vec<Vec<f64>> = reader.deserialize().map(Result::unwrap).collect();
        let table = Array2::from_shape_vec((rows.len(), 101), rows.concat()).unwrap();
        let pool = Pool {
            values: table.slice(s![.., 1..]).t().to_owned(),
            target: table.column(0).to_vec(),
        };
        let selection = select(json!("ordered"), &pool.problem(), None);
        let names: Vec<String> =
            selection.members.iter().map(|member| format!("m{}", member + 1)).collect();
        let expected = &expected[name];
        assert_eq!(json!(names), expected["ordered_20"]["members"]);
        let all = Selection::uniform(0..100, Rule::Sum);
        for (selection, mse) in
            [(selection, &expected["ordered_20"]["mse"]), (all, &expected["mse_of_all"])]
        {
            assert!(
                (selection.error(&pool.problem()).unwrap() / mse.as_f64().unwrap() - 1.0).abs()
                    < 1e-10
            );
        }
    }
}

#[test]
fn the_lasso_recovers_a_sparse_combination_and_obeys_a_cap() {
    let mut pool = Pool::random(12, 300, 3);
    pool.target = (2.0 * &pool.values.row(7) - pool.values.row(2) + 5.0).to_vec();
    let selection = select(json!("lasso"), &pool.problem(), None);
    assert_eq!((selection.members.first(), selection.members.last()), (Some(&7), Some(&2)));
    assert!(
        (selection.intercept - 5.0).abs() < 0.01
            && selection.error(&pool.problem()).unwrap() < 1e-4
    );
    assert_eq!(select(json!("lasso"), &pool.problem(), Some(1)).members, [7]);
    let pair = select(json!("lasso"), &pool.problem(), Some(2));
    assert!(pair.size() == 2 && pair.members[0] == 7);
    let positive = select(json!({"name": "lasso", "non_negative": true}), &pool.problem(), None);
    assert!(positive.weights.iter().all(|&weight| weight > 0.0));
}

/// Members of equal merit enter the path together, so its first fit with any has more than the cap.
#[test]
fn a_capped_lasso_is_least_squares_on_the_members_that_it_keeps() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let target: Vec<f64> = (0..2000).map(|_| rng.gen_range(-3.0..3.0)).collect();
    let values =
        Array2::from_shape_fn((30, 2000), |(_, row)| target[row] + rng.gen_range(-2.0..2.0));
    let pool = Pool { values, target };
    for cap in [1, 5] {
        let selection = select(json!("lasso"), &pool.problem(), Some(cap));
        assert_eq!(selection.size(), cap);
        let mut left = ndarray::Array1::from(pool.target.clone()) - selection.intercept;
        for (&member, &weight) in selection.members.iter().zip(&selection.weights) {
            left.scaled_add(-weight, &pool.values.row(member));
        }
        let slope = |&member: &usize| (&left * &pool.values.row(member)).mean().unwrap().abs();
        assert!(
            left.mean().unwrap().abs() < 1e-9 && selection.members.iter().all(|m| slope(m) < 1e-7)
        );
    }
}
