//! `sdp` and `exact` against CSDP, stored optima and enumeration.

mod pools;

use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::{Array2, s};
use secateur_pruning::methods::general::ordered;
use secateur_pruning::methods::optimal::sdp;
use secateur_pruning::{Error, ErrorMatrix, Method, Predictions, Problem, Rule, Target, Watch};
use serde_json::{Value, json};

use self::pools::{Pool, SHAPES, Shape, method, random_pool};

const POOLS: [&str; 4] = ["boston", "friedman1", "pollution", "servo"];

fn expected(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("../pools/expected.json")).unwrap()[name].take()
}

#[track_caller]
fn assert_close(ours: f64, theirs: f64, tolerance: f64) {
    assert!((ours - theirs).abs() <= tolerance * theirs.abs(), "{ours} is not {theirs}");
}

/// The lowest error of each size from 1 on, by trying every subset.
fn enumerate(matrix: &ErrorMatrix) -> Vec<f64> {
    fn extend(matrix: &ErrorMatrix, subset: &mut Vec<usize>, sum: f64, lowest: &mut [f64]) {
        for next in subset.last().map_or(0, |last| last + 1)..matrix.members() {
            let sum = sum
                + matrix.get(next, next)
                + 2.0 * subset.iter().map(|&i| matrix.get(next, i)).sum::<f64>();
            subset.push(next);
            let size = subset.len();
            lowest[size - 1] = lowest[size - 1].min(sum / (size * size) as f64);
            extend(matrix, subset, sum, lowest);
            subset.pop();
        }
    }
    let mut lowest = vec![f64::INFINITY; matrix.members()];
    extend(matrix, &mut Vec::new(), 0.0, &mut lowest);
    lowest
}

#[test]
fn sdp_matches_csdp_alone_and_along_a_path() {
    for name in POOLS {
        let (pool, expected) = (Pool::reference(name), expected(name));
        let alone = &pool.prune(json!("sdp"), &[20])[0];
        let along = &pool.prune(json!("sdp"), &Vec::from_iter(1..=20))[19];
        for outcome in [alone, along] {
            assert_close(
                outcome.lower_bound.unwrap(),
                expected["sdp_bound_20"].as_f64().unwrap(),
                5e-6,
            );
            assert_close(
                pool.error(outcome),
                expected["optimum_20"]["mse"].as_f64().unwrap(),
                5e-3,
            );
            assert_eq!((outcome.selection.size(), outcome.proved_optimal), (20, Some(false)));
        }
    }
}

#[test]
fn sdp_matches_csdp_at_extreme_sizes_and_on_singular_matrices() {
    for case in csv::Reader::from_path("tests/pools/sdp.csv").unwrap().deserialize() {
        let (name, rows, members, size, bound): (String, usize, usize, usize, f64) = case.unwrap();
        let outcome = &Pool::reference(&name).corner(members, rows).prune(json!("sdp"), &[size])[0];
        assert_close(outcome.lower_bound.unwrap(), bound, 1e-5);
    }
}

#[test]
fn wild_members_do_not_weaken_the_bound() {
    let tame = Pool::reference("servo").corner(40, 150);
    let bound = tame.prune(json!("sdp"), &[8])[0].lower_bound.unwrap();
    for wildness in [1e4, 1e8] {
        let mut residuals =
            random_pool(Shape::Independent, 145, 1).corner(100, 150).residuals * wildness;
        residuals.slice_mut(s![..40, ..]).assign(&tame.residuals);
        let outcome = &Pool::new(residuals).prune(json!("sdp"), &[8])[0];
        assert!(outcome.selection.members.iter().all(|&member| member < 40));
        // In the relaxation a tiny share of a wild member can still cancel a little of the error.
        assert_close(outcome.lower_bound.unwrap(), bound, 0.05);
    }
}

#[test]
fn exact_proves_the_best_20_of_100() {
    for name in POOLS {
        let outcome = &Pool::reference(name).prune(json!("exact"), &[20])[0];
        let names: Vec<String> =
            outcome.selection.members.iter().map(|m| format!("m{}", m + 1)).collect();
        let optimum = &expected(name)["optimum_20"];
        assert_eq!(json!(names), optimum["members"]);
        assert_eq!(outcome.proved_optimal, Some(true));
        assert_close(outcome.lower_bound.unwrap(), optimum["mse"].as_f64().unwrap(), 1e-8);
    }
}

#[test]
fn exact_finds_every_size_of_32() {
    for name in POOLS {
        let pool = Pool::reference(name);
        let pool = pool.corner(32, pool.zeros.len());
        let optima = &expected(name)["optimum_mse_of_first_32_by_size"];
        for (i, outcome) in pool.prune(json!("exact"), &Vec::from_iter(1..=32)).iter().enumerate() {
            assert_close(pool.error(outcome), optima[i].as_f64().unwrap(), 1e-10);
            assert_eq!(outcome.proved_optimal, Some(true));
        }
    }
}

#[test]
fn bounds_and_proofs_agree_with_enumeration() {
    // From 18 members on, the middle sizes go through the relaxation.
    let pools = [1, 2, 3, 9, 18, 19, 20, 21]
        .into_iter()
        .flat_map(|members| SHAPES.map(|shape| (shape, members)));
    for (seed, (shape, members)) in pools.enumerate() {
        let pool = random_pool(shape, members, seed as u64);
        let problem = pool.problem();
        let matrix = problem.error_matrix().unwrap();
        let (optima, sizes) = (enumerate(matrix), Vec::from_iter(1..=members));
        for options in [json!("exact"), json!("sdp"), json!({"name": "exact", "max_nodes": 1})] {
            for (outcome, size) in pool.prune(options.clone(), &sizes).iter().zip(1..) {
                let case = format!("{options} keeps {size} of {members}, {shape:?}");
                let (chosen, optimum) = (&outcome.selection.members, optima[size - 1]);
                let rounding = 1e-12 * chosen.iter().map(|&i| matrix.get(i, i)).fold(0.0, f64::max);
                let proved = outcome.proved_optimal.unwrap();
                assert!(chosen.len() == size && chosen.is_sorted_by(|a, b| a < b), "{case}");
                assert!(outcome.lower_bound.unwrap() <= optimum + rounding, "{case}");
                assert!(
                    !proved || matrix.mse(chosen) <= optimum * (1.0 + 1e-9) + rounding,
                    "{case}"
                );
                assert!(proved || options != "exact", "{case}");
            }
        }
    }
}

#[test]
fn at_its_limit_exact_gives_a_bound_and_no_proof() {
    let pool = random_pool(Shape::Independent, 40, 3);
    let with_limit =
        |nodes: usize| pool.prune(json!({"name": "exact", "max_nodes": nodes}), &[10]).remove(0);
    let [short, longer, full] = [1, 20, 100_000].map(with_limit);
    assert_eq!(
        [&short, &longer, &full].map(|outcome| outcome.proved_optimal.unwrap()),
        [false, false, true]
    );
    assert!(short.lower_bound < longer.lower_bound && longer.lower_bound < full.lower_bound);
    let problem = pool.problem();
    let matrix = problem.error_matrix().unwrap();
    assert!(
        matrix.mse(&short.selection.members)
            <= matrix.mse(&ordered::order(matrix, 10)) * (1.0 + 1e-12)
    );
}

#[test]
fn one_node_of_exact_bounds_at_least_as_well_as_sdp() {
    let pool = Pool::reference("friedman1");
    let bound = |options: Value| pool.prune(options, &[20])[0].lower_bound;
    assert!(bound(json!({"name": "exact", "max_nodes": 1})) > bound(json!("sdp")));
}

#[test]
fn units_do_not_change_the_members() {
    let pool = Pool::reference("friedman1");
    for name in ["sdp", "exact"] {
        let usual = &pool.prune(json!(name), &[20])[0];
        for scale in [1e-120, 1e-6, 1e6, 1e120] {
            let scaled = &Pool::new(&pool.residuals * scale).prune(json!(name), &[20])[0];
            assert_eq!(scaled.selection, usual.selection);
            assert_close(
                scaled.lower_bound.unwrap() / scale / scale,
                usual.lower_bound.unwrap(),
                1e-6,
            );
        }
    }
}

#[test]
fn identical_members_are_all_optimal() {
    for residual in [0.0, 2.0] {
        let pool = Pool::new(Array2::from_elem((60, 3), residual));
        for name in ["sdp", "exact"] {
            for (outcome, size) in pool.prune(json!(name), &[1, 12, 60]).iter().zip([1, 12, 60]) {
                assert_eq!(outcome.selection.size(), size);
                assert_close(outcome.lower_bound.unwrap(), residual * residual, 1e-5);
            }
        }
    }
}

#[test]
fn sdp_picks_classifiers_that_err_on_different_rows() {
    // Member m errs on block m % 3 of the rows, and the last on none.
    let labels =
        Array2::from_shape_fn((13, 30), |(m, row)| usize::from(m < 12 && row / 10 == m % 3));
    let predictions = Predictions::Labels { labels: labels.view(), classes: 2 };
    let problem =
        Problem::new(predictions, Target::Classes { labels: &[0; 30], count: 2 }).unwrap();
    let outcome =
        method(json!({"name": "sdp", "voting": "soft"})).prune(&problem, Some(4), 1).unwrap();
    let mut kinds: Vec<usize> =
        outcome.selection.members.iter().map(|&m| if m < 12 { m % 3 } else { 3 }).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, [0, 1, 2, 3]);
    assert_eq!((outcome.selection.rule, outcome.lower_bound), (Rule::SoftVote, None));
}

#[test]
fn bad_requests_are_refused() {
    let refusal =
        |options: Value| serde_json::from_value::<Method>(options).unwrap_err().to_string();
    assert!(refusal(json!({"name": "exact", "max_nodes": 0})).contains("max_nodes"));
    assert!(refusal(json!({"name": "sdp", "draws": 0})).contains("draws"));

    let small = random_pool(Shape::Biased, 5, 1);
    let soft = method(json!({"name": "sdp", "voting": "soft"}));
    assert!(soft.prune(&small.problem(), None, 1).unwrap_err().to_string().contains("voting"));

    let large = Pool::new(Array2::ones((sdp::MAX_MEMBERS + 1, 1)));
    for name in ["sdp", "exact"] {
        let refusal = method(json!(name)).prune(&large.problem(), None, 1);
        assert!(matches!(refusal, Err(Error::TooMany { .. })));
    }
}

#[test]
fn a_watch_stops_the_solver_between_steps() {
    let pool = random_pool(Shape::Independent, 60, 1);
    for name in ["sdp", "exact"] {
        let calls = AtomicUsize::new(0);
        let cancel = || calls.fetch_add(1, Ordering::Relaxed) >= 5;
        let problem = pool.problem().watched(Watch::cancelling(&cancel));
        assert_eq!(
            method(json!(name)).prune(&problem, None, 1),
            Err(secateur_core::Cancelled.into())
        );
    }
}
