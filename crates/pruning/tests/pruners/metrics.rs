//! Selection by a given metric, against scoring every candidate in turn.

use ndarray::{Array3, Axis};
use proptest::prelude::*;
use rand::Rng;
use secateur_core::Seed;
use secateur_pruning::{
    Keep, Method, Metric, Predictions, Problem, Procedure, Rule, Selection, Target, Task,
};
use serde_json::json;

use crate::classification::Pool;
use crate::{regression, seeded, select, unused, with};

/// Probabilities without ties. A high `power` pushes them toward 0 and 1.
fn fine_pool(shape: (usize, usize, usize), power: i32, seed: u64) -> Pool {
    let (mut pool, mut rng) = (Pool::random(shape, 4, seed), Seed::new(seed).rng());
    pool.scores.mapv_inplace(|score| (score + rng.gen_range(0.0..0.5_f64)).powi(power));
    pool.scores /= &pool.scores.sum_axis(Axis(2)).insert_axis(Axis(2));
    pool
}

/// The loss of the plain average of `picks`, which may repeat.
fn loss(problem: &Problem, picks: &[usize]) -> f64 {
    let average = Selection::uniform(picks.iter().copied(), Rule::averaging(problem.task()));
    problem.metric().loss(average.score(problem.metric(), problem).unwrap())
}

/// Each pick of `ordered` is a best one, and `best-single` is its first.
fn assert_ordered_by_metric(problem: &Problem) {
    let order = select(json!("ordered"), problem, Some(problem.members())).members;
    for size in 0..order.len() {
        let losses = unused(order.len(), &order[..size]).into_iter();
        let least =
            losses.map(|m| loss(problem, &with(&order[..size], m))).fold(f64::MAX, f64::min);
        let found = loss(problem, &order[..=size]);
        assert!(found <= least + 1e-6 * least.abs(), "{} at {size}", problem.metric());
    }
    let best = select(json!("best-single"), problem, None).members;
    assert!((loss(problem, &best) - loss(problem, &order[..1])).abs() < 1e-6);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30, ..seeded() })]

    #[test]
    fn ordered_goes_by_any_metric(shape in (1..8_usize, 20..300_usize, 2..5_usize), power in prop_oneof![Just(1), Just(8)], seed: u64) {
        let (classes, values) = (fine_pool(shape, power, seed), regression::Pool::random(shape.0, 5 * shape.1, seed));
        for metric in Metric::ALL {
            let problem = if metric.task() == Task::Regression { values.problem() } else { classes.problem() };
            assert_ordered_by_metric(&problem.scored_by(Some(metric)).unwrap());
        }
    }

    /// Ties, probabilities of 0, and a class that never occurs.
    #[test]
    fn coarse_probabilities_are_ranked_and_floored(shape in (1..8_usize, 20..600_usize, 2..5_usize), parts in prop_oneof![Just(1), Just(8)], seed: u64) {
        let mut pool = Pool::random(shape, parts, seed);
        pool.truth.iter_mut().for_each(|class| *class %= 3);
        for metric in [Metric::Auc, Metric::LogLoss] {
            assert_ordered_by_metric(&pool.problem().scored_by(Some(metric)).unwrap());
        }
    }

    #[test]
    fn greedy_goes_by_the_metric_unless_it_has_a_loss(seed: u64) {
        let (classes, values) = (fine_pool((6, 200, 3), 2, seed), regression::Pool::random(6, 200, seed));
        for metric in [Metric::Mae, Metric::R2, Metric::Auc, Metric::LogLoss, Metric::Brier] {
            let problem = if metric.task() == Task::Regression { values.problem() } else { classes.problem() };
            let problem = problem.scored_by(Some(metric)).unwrap();
            let (members, weights) = crate::greedy(6, 8, |picks| loss(&problem, picks));
            let expected = Selection { members, weights, intercept: 0.0, rule: Rule::averaging(metric.task()) };
            let scores = problem.scores(metric, [&select(json!("greedy"), &problem, Some(8)), &expected]).unwrap();
            prop_assert!((scores[0] - scores[1]).abs() < 1e-6, "{metric}");
        }
        let by_auc = classes.problem().scored_by(Some(Metric::Auc)).unwrap();
        prop_assert_eq!(select(json!({"name": "greedy", "loss": "brier"}), &by_auc, Some(8)), select(json!("greedy"), &classes.problem(), Some(8)));
    }

    #[test]
    fn exact_proves_the_best_brier_score(shape in (2..9_usize, 5..40_usize, 2..4_usize), seed: u64) {
        let (pool, keep) = (Pool::random(shape, 8, seed), 1 + seed as usize % shape.0);
        let problem = pool.problem();
        let subsets = (0..1_u32 << shape.0).filter(|bits| bits.count_ones() as usize == keep);
        let brier = |bits: u32| loss(&problem, &Vec::from_iter((0..shape.0).filter(|m| bits >> m & 1 == 1)));
        let least = subsets.map(brier).fold(f64::MAX, f64::min);
        let outcome = "exact".parse::<Method>().unwrap().prune(&problem, Some(keep), 0).unwrap();
        prop_assert_eq!(outcome.proved_optimal, Some(true));
        prop_assert!((outcome.selection.score(Metric::Brier, &problem).unwrap() - least).abs() < 1e-12);
        prop_assert!((0.0..1e-8).contains(&(least - outcome.lower_bound.unwrap())));
    }
}

/// Enough members for several panels of close pairs, with and without ties.
#[test]
fn a_large_pool_is_ordered_by_its_auc() {
    for pool in [fine_pool((40, 90, 3), 2, 1), Pool::random((70, 60, 2), 4, 2)] {
        assert_ordered_by_metric(&pool.problem().scored_by(Some(Metric::Auc)).unwrap());
    }
}

#[test]
fn a_published_method_keeps_its_criterion_unless_a_metric_is_given() {
    let pool = fine_pool((12, 300, 3), 2, 0);
    let by = |metric| pool.problem().scored_by(metric).unwrap();
    let members = |entry, metric| select(entry, &by(metric), Some(5)).members;
    let soft = || json!({"name": "reduce-error", "voting": "soft"});
    assert_eq!(members(soft(), None), members(json!("ordered"), Some(Metric::Error)));
    assert_eq!(members(soft(), Some(Metric::Auc)), members(json!("ordered"), Some(Metric::Auc)));
    assert_ne!(members(soft(), None), members(soft(), Some(Metric::Auc)));
    assert_eq!(members(json!("sdp"), None), members(json!("sdp"), Some(Metric::Brier)));

    // A hard vote's probabilities are its shares of the votes.
    let hard = members(json!("reduce-error"), Some(Metric::Brier));
    let brier = |picks: Vec<usize>| {
        Selection::uniform(picks, Rule::HardVote).score(Metric::Brier, &by(None)).unwrap()
    };
    let last = brier(hard.clone());
    assert!(unused(12, &hard).into_iter().all(|m| brier(with(&hard[..4], m)) >= last - 1e-12));
}

/// Sevenths with two decimals have many ties, and sums that are not quite 1.
#[test]
fn rounded_probabilities_are_scored_as_given() {
    let mut pool = Pool::random((6, 200, 3), 7, 2);
    pool.scores.mapv_inplace(|p| (100.0 * p).round() / 100.0);
    for metric in Metric::ALL.into_iter().filter(|metric| metric.task() == Task::Classification) {
        let problem = pool.problem().scored_by(Some(metric)).unwrap();
        let alone = |member| {
            let labels = &Vec::from_iter((0..200).map(|row| pool.label(member, row)));
            let probabilities = pool.scores.index_axis(Axis(0), member).to_slice().unwrap();
            let forecast = secateur_core::Forecast::Classes { labels, probabilities };
            metric.loss(metric.score(forecast, problem.target()).unwrap())
        };
        let procedure = Procedure { folds: Some(0), ..Procedure::new("ordered".parse().unwrap()) };
        let found = procedure.run(&problem, &|_| ()).unwrap().best_single_score;
        assert_eq!(metric.loss(found), (0..6).map(alone).fold(f64::MAX, f64::min), "{metric}");
    }
}

#[test]
fn any_memory_order_gives_the_same_result() {
    let pool = fine_pool((7, 5000, 2), 2, 1);
    let by_row = pool.scores.view().permuted_axes([1, 2, 0]).as_standard_layout().into_owned();
    let predictions = Predictions::Probabilities(by_row.view().permuted_axes([2, 0, 1]));
    for metric in [Metric::Brier, Metric::LogLoss, Metric::Auc, Metric::Error] {
        let strided = Problem::new(predictions, Target::Classes { labels: &pool.truth, count: 2 });
        let [own, other] = [pool.problem(), strided.unwrap()].map(|problem| {
            let procedure =
                Procedure { folds: Some(0), ..Procedure::new("greedy".parse().unwrap()) };
            let pruned = procedure.run(&problem.scored_by(Some(metric)).unwrap(), &|_| ()).unwrap();
            (pruned.outcome.selection, pruned.score, pruned.full_score, pruned.best_single_score)
        });
        assert_eq!(own, other, "{metric}");
    }
}

/// One row in twenty is positive, and no member ever thinks that the likelier class.
#[test]
fn a_rare_class_is_not_pruned_away() {
    let mut rng = Seed::new(1).rng();
    let risks: Vec<f64> = (0..3000).map(|_| 0.2 * rng.gen_range(0.0..1.0_f64).powi(3)).collect();
    let truth: Vec<usize> = risks.iter().map(|&risk| rng.gen_bool(risk).into()).collect();
    let mut scores = Array3::zeros((50, 3000, 2));
    for (index, mut row) in scores.rows_mut().into_iter().enumerate() {
        let risk =
            if rng.gen_bool(0.2) { 2.0 * risks[index % 3000] } else { rng.gen_range(0.0..0.1) };
        row.assign(&ndarray::array![1.0 - risk, risk]);
    }
    let pool = Pool { scores, truth };
    let auc = |selection: &Selection| selection.score(Metric::Auc, &pool.problem()).unwrap();
    for metric in [None, Some(Metric::Error)] {
        let problem = pool.problem().scored_by(metric).unwrap();
        let method = Method::default_name(problem.metric()).parse().unwrap();
        let procedure = Procedure { keep: Keep::Auto, folds: Some(0), ..Procedure::new(method) };
        let kept = procedure.run(&problem, &|_| ()).unwrap().outcome.selection;
        assert!(kept.size() >= 10, "{metric:?}");
        assert!(metric.is_some() || auc(&kept) > auc(&Selection::uniform(0..50, kept.rule)) - 0.02);
    }
}

#[test]
fn a_member_without_signal_leads_only_if_the_metric_is_given() {
    let mut rng = Seed::new(1).rng();
    let truth: Vec<usize> = (0..400).map(|row| usize::from(row % 20 == 0)).collect();
    for jitter in [0.0, 0.01] {
        let mut scores = Array3::zeros((3, 400, 2));
        for (index, mut row) in scores.rows_mut().into_iter().enumerate() {
            let (noise, sick) = (rng.gen_range(0.0..1.0), truth[index % 400] as f64);
            let risk = if index < 400 { 0.05 + jitter * noise } else { 0.4 * sick + 0.6 * noise };
            row.assign(&ndarray::array![1.0 - risk, risk]);
        }
        let pool = Pool { scores, truth: truth.clone() };
        let by_brier = pool.problem().scored_by(Some(Metric::Brier)).unwrap();
        for method in ["ordered", "greedy"] {
            assert_ne!(select(json!(method), &pool.problem(), Some(1)).members, [0]);
            assert_eq!(select(json!(method), &by_brier, Some(1)).members, [0]);
        }
    }
}

#[test]
fn auto_keeps_few_members_if_they_are_clearly_better() {
    let mut pool = regression::Pool::random(40, 200, 1);
    pool.values.rows_mut().into_iter().skip(2).for_each(|mut member| member += 5.0);
    let procedure = Procedure { keep: Keep::Auto, ..Procedure::new("ordered".parse().unwrap()) };
    assert!(procedure.run(&pool.problem(), &|_| ()).unwrap().keep <= 2);
}
