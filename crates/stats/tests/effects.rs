//! Intervals against R's answers, and the Bayesian tests against baycomp's.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use secateur_stats::{
    Alpha, Differences, Interval, Odds, Rope, Scale, SignedRank, holm, mean, median,
};
use serde_json::{Value, from_str, from_value};

#[track_caller]
fn assert_near(found: &[f64], expected: &Value, tolerance: f64) {
    let expected = numbers(expected);
    let is_near = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

fn numbers(list: &Value) -> Vec<f64> {
    from_value(list.clone()).unwrap()
}

fn differences(values: &[f64]) -> Differences {
    Differences::new(values, &vec![0.0; values.len()], Scale::Raw).unwrap()
}

fn places(Odds { below, within, above }: Odds) -> [f64; 3] {
    [below, within, above]
}

fn rope(size: f64) -> Rope {
    Rope::new(size).unwrap()
}

fn baycomp(kind: &str) -> Vec<(Differences, Rope, Value)> {
    let all: Value = from_str(include_str!("fixtures/baycomp.json")).unwrap();
    let case = |case: &Value| {
        let differences =
            Differences::new(&numbers(&case["first"]), &numbers(&case["second"]), Scale::Raw);
        (differences.unwrap(), rope(case["rope"].as_f64().unwrap()), case.clone())
    };
    all[kind].as_array().unwrap().iter().map(case).collect()
}

#[test]
fn effects_and_their_intervals_equal_r() {
    let all: Value = from_str(include_str!("fixtures/r.json")).unwrap();
    assert_near(&holm(&numbers(&all["p"])), &all["holm"], 1e-14);
    for case in all["effects"].as_array().unwrap() {
        let values = numbers(&case["differences"]);
        let (found, alpha) =
            (differences(&values), Alpha::new(case["alpha"].as_f64().unwrap()).unwrap());
        let Interval { low, high } = found.paired_t().unwrap().interval(alpha);
        assert_near(&[low, high], &case["mean_interval"], 1e-11);
        // Where R approximates, it also finds the ends only roughly.
        let tolerance = if found.wilcoxon().exact { 1e-12 } else { 3e-4 };
        let Interval { low, high } = found.shift_interval(alpha).unwrap();
        assert_near(&[low, high], &case["shift_interval"], tolerance);
        assert!((found.shift() - case["shift"].as_f64().unwrap()).abs() < tolerance);
        let ranks = (values.len() * (values.len() + 1) / 2) as f64;
        let correlation = 2.0 * case["positive"].as_f64().unwrap() / ranks - 1.0;
        assert!((found.wilcoxon().rank_biserial() - correlation).abs() < 1e-12);
    }
}

#[test]
fn five_differences_are_too_few_for_an_interval() {
    assert_eq!(differences(&[1.0, 2.0, 3.0, 4.0, 5.0]).shift_interval(Alpha::default()), None);
}

#[test]
fn the_signed_rank_test_equals_baycomp() {
    for (differences, rope, case) in baycomp("signed_rank") {
        let test = SignedRank::new(&differences, rope);
        // About four standard errors of the sampling.
        assert_near(&places(test.odds()), &case["odds"], 0.009);
        let draws: Vec<[f64; 3]> = test.draws().take(20_000).map(places).collect();
        let together = SignedRank::draws_of_all(&[test.clone(), test.clone()], 70);
        assert_eq!(together[1], Vec::from_iter(test.draws().take(70)));
        assert_near(
            &[0, 1, 2].map(|i| mean(draws.iter().map(|draw| draw[i]))),
            &case["mean_draw"],
            0.006,
        );
    }
}

#[test]
fn the_correlated_t_test_equals_baycomp() {
    for (differences, rope, case) in baycomp("correlated_t") {
        let test = differences.corrected_t(1.0 / (case["folds"].as_f64().unwrap() - 1.0)).unwrap();
        assert_near(&places(test.odds(rope)), &case["odds"], 1e-12);
        let inside = (0..1000).map(|i| test.density(rope.get() * (f64::from(i) / 500.0 - 0.999)));
        assert!((2.0 * rope.get() * mean(inside) - test.odds(rope).within).abs() < 1e-6);
    }
}

#[test]
fn draws_depend_on_neither_threads_nor_order_nor_company() {
    let values = [0.3, -1.2, 2.5, 0.9, 1.7, -0.1, 0.6];
    let test = |differences: &Differences| SignedRank::new(differences, rope(0.55));
    let odds = test(&differences(&values)).odds();
    // Stored reports hold such numbers, so the draws must be the same on every machine.
    assert_eq!(odds, Odds { below: 0.01128, within: 0.33894, above: 0.64978 });
    let pool = rayon::ThreadPoolBuilder::new().num_threads(7).build().unwrap();
    assert_eq!(pool.install(|| test(&differences(&values)).odds()), odds);

    let backwards: Vec<f64> = values.into_iter().rev().collect();
    let others =
        [differences(&backwards), differences(&values).reversed(), differences(&[1.0; 12])];
    let together = SignedRank::odds_of_all(&others.each_ref().map(test));
    assert_eq!(together[..2], [odds, Odds { below: odds.above, above: odds.below, ..odds }]);
}

#[test]
fn equal_methods_are_equivalent_under_any_rope() {
    let none = differences(&[0.0; 6]);
    for size in [0.0, 0.1] {
        assert_eq!(places(SignedRank::new(&none, rope(size)).odds()), [0.0, 1.0, 0.0]);
        assert_eq!(places(none.paired_t().unwrap().odds(rope(size))), [0.0, 1.0, 0.0]);
    }
}

#[test]
fn the_unit_does_not_move_a_difference_off_the_edge() {
    let (first, second) = ([81.0, 93.0, 72.0, 66.0, 59.0], [80.0, 92.0, 70.0, 66.0, 58.0]);
    let odds = |unit: f64| {
        let [first, second] = [first, second].map(|scores| scores.map(|score| score * unit));
        SignedRank::new(&Differences::new(&first, &second, Scale::Raw).unwrap(), rope(unit)).odds()
    };
    assert_eq!(odds(0.01), odds(1.0));
}

#[test]
fn senseless_levels_and_regions_are_refused() {
    assert!([0.0, 1.0, -0.1, f64::NAN].into_iter().all(|level| Alpha::new(level).is_err()));
    assert!([-0.1, f64::INFINITY, f64::NAN].into_iter().all(|size| Rope::new(size).is_err()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_shift_is_the_median_of_all_pairs(values in prop::collection::vec(-9..9, 1..20)) {
        let values: Vec<f64> = values.into_iter().map(f64::from).collect();
        let means = (0..values.len()).flat_map(|i| (0..=i).map(move |j| (i, j)));
        prop_assert_eq!(differences(&values).shift(), median(means.map(|(i, j)| (values[i] + values[j]) / 2.0)));
    }

    #[test]
    fn intervals_leave_out_zero_just_when_the_tests_reject(values in prop::collection::vec(-1.0..2.0, 2..30), level in 0.001..0.5) {
        let (found, alpha) = (differences(&values), Alpha::new(level).unwrap());
        let excludes_zero = |Interval { low, high }| low > 0.0 || high < 0.0;
        let test = found.paired_t().unwrap();
        prop_assert_eq!(excludes_zero(test.interval(alpha)), alpha.rejects(test.p));
        prop_assert_eq!(found.shift_interval(alpha).is_some_and(excludes_zero), alpha.rejects(found.wilcoxon().p));
    }
}
