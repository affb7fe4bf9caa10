//! Worked cases, SciPy's answers and invariants.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use secateur_stats::{Differences, Error, Ranking, Scale, Wilcoxon, holm, mean, median};
use serde_json::{Value, from_value};

#[track_caller]
fn assert_close(found: f64, expected: f64, relative: f64) {
    let close = (found - expected).abs() <= relative * expected.abs();
    assert!(close, "{found} is not {expected}");
}

fn differences(values: impl IntoIterator<Item = i32>) -> Differences {
    let values: Vec<f64> = values.into_iter().map(f64::from).collect();
    Differences::new(&values, &vec![0.0; values.len()], Scale::Raw).unwrap()
}

fn fixtures(kind: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("fixtures/scipy.json")).unwrap();
    from_value(all[kind].clone()).unwrap()
}

#[test]
fn wilcoxon_is_exact_with_ties() {
    assert_eq!(differences([1, 1, 2, 3, 4]).wilcoxon().p, 0.0625);
    let values = [-3, -3, 5, -6, -6, -6, -8, -2, 1, -9];
    let (test, flipped) = (differences(values), differences(values.map(|d| -d)));
    assert_eq!((test.wilcoxon().positive, test.wilcoxon().p), (6.0, 0.0234375));
    assert_eq!((flipped.wilcoxon().negative, flipped.wilcoxon().p), (6.0, 0.0234375));
}

#[test]
fn wilcoxon_drops_zeros() {
    assert_eq!(differences([0, 1, 2, 3, 4]).wilcoxon().p, 0.125);
    let values = [0, 0, 0, 0, -1, -2, 3, 4, 5, 6, 7];
    assert_eq!(differences(values).wilcoxon().p, 0.078125);
}

#[test]
fn balanced_or_absent_differences_give_one() {
    let balanced = [vec![1; 15], vec![0; 40], vec![-1; 15]].concat();
    for values in [balanced, vec![0; 10]] {
        assert_eq!(differences(values.clone()).wilcoxon().p, 1.0);
        assert_eq!(differences(values).paired_t().unwrap().p, 1.0);
    }
}

#[test]
fn a_tiny_wilcoxon_p_is_not_zero() {
    let p = differences(1..=100).wilcoxon().p;
    assert_close(p, 1.5777e-30, 1e-4);
    assert_eq!(p, Wilcoxon::lowest_p(100));
}

#[test]
fn rounding_noise_ties() {
    let (first, second) = ([0.3, 0.7, 0.9, 0.1 + 0.2, 0.8], [0.2, 0.8, 0.8, 0.3, 0.5]);
    assert_ne!(first[0] - second[0], second[1] - first[1]);
    let noisy = Differences::new(&first, &second, Scale::Raw).unwrap();
    assert_eq!(noisy.wilcoxon(), differences([1, -1, 1, 0, 3]).wilcoxon());
    let ranking = Ranking::new(&[[0.1 + 0.2, 0.3]; 2]).unwrap();
    assert_eq!(ranking.mean_ranks(), [1.5, 1.5]);
}

#[test]
fn the_correction_for_ten_by_ten_folds() {
    let test = differences(1..=100).corrected_t(1.0 / 9.0).unwrap();
    let variance: f64 = 100.0 * 101.0 / 12.0;
    assert_close(test.t, 50.5 / (variance * (1.0 / 100.0 + 1.0 / 9.0)).sqrt(), 1e-13);
    assert_eq!(test.degrees_of_freedom, 99);
}

#[test]
fn a_constant_difference_has_no_nan() {
    let test = differences([2; 5]).paired_t().unwrap();
    assert_eq!((test.t, test.p), (f64::INFINITY, 0.0));
}

#[test]
fn one_order_on_every_data_set() {
    let ranking = Ranking::new(&[[1.0, 2.0, 3.0, 4.0, 5.0]; 10]).unwrap();
    assert_eq!(ranking.friedman().statistic, 40.0);
    assert_close(ranking.friedman().p, 4.3284e-8, 1e-4);
    assert_close(ranking.critical_difference(0.05).unwrap(), 1.92883, 1e-5);
    assert_eq!(ranking.iman_davenport(), None);
    assert_close(ranking.nemenyi(0, 4), 1.538e-7, 1e-3);
}

#[test]
fn friedman_is_corrected_for_ties() {
    let rows = [vec![[1.0, 1.0, 2.0]; 4], vec![[1.0, 2.0, 3.0]], vec![[1.0; 3]; 3]].concat();
    assert_eq!(Ranking::new(&rows).unwrap().friedman().statistic, 9.5);
    assert_eq!(Ranking::new(&[[1.0; 3]; 4]).unwrap().friedman().p, 1.0);
}

#[test]
fn nemenyi_for_two_methods_is_the_normal_test_far_into_the_tail() {
    // z = 20, and R gives 2 * pnorm(-20).
    let ranking = Ranking::new(&[[1.0, 2.0]; 400]).unwrap();
    assert_close(ranking.nemenyi(0, 1), 5.507248237e-89, 1e-8);
}

#[test]
fn refusals_say_what_the_test_needs() {
    let message = |rows: &[&[f64]]| Ranking::new(rows).unwrap_err().to_string();
    assert!(message(&[&[1.0, 2.0]]).contains("at least two data sets"));
    assert!(message(&[&[1.0], &[2.0]]).contains("at least two methods"));
    assert!(message(&[&[1.0, 2.0], &[1.0]]).contains("equal length"));
    assert!(message(&[&[1.0, 2.0], &[1.0, f64::NAN]]).contains("finite"));
    assert_eq!(differences([1]).paired_t(), Err(Error::TooFewPairs(1)));
    assert!(differences([1, 2]).corrected_t(f64::NAN).is_err());
    assert_eq!(Differences::new(&[0.0], &[1.0], Scale::Log), Err(Error::NotPositive(0.0)));
    assert!(Ranking::new(&[[1.0, 2.0]; 2]).unwrap().critical_difference(1.0).is_err());
}

#[test]
fn holm_equals_p_adjust_in_r() {
    let adjusted = holm(&[0.01, 0.04, 0.03, 0.005, 0.6, 0.7]);
    for (found, expected) in adjusted.into_iter().zip([0.05, 0.12, 0.12, 0.03, 1.0, 1.0]) {
        assert_close(found, expected, 1e-15);
    }
}

#[test]
fn averages() {
    assert_eq!(mean([1e16, 1.0, -1e16, 3.0]), 1.0);
    assert_eq!((median([3.0, 1.0, 2.0]), median([4.0, 1.0, 2.0, 3.0])), (2.0, 2.5));
}

#[test]
fn paired_tests_equal_scipy() {
    for case in fixtures("paired") {
        let list = |key: &str| from_value::<Vec<f64>>(case[key].clone()).unwrap();
        let check = |found, key: &str| assert_close(found, case[key].as_f64().unwrap(), 1e-8);
        let differences = Differences::new(&list("first"), &list("second"), Scale::Raw).unwrap();
        check(differences.wilcoxon().p, "wilcoxon_p");
        check(differences.paired_t().unwrap().t, "t");
        check(differences.paired_t().unwrap().p, "t_p");
        check(differences.corrected_t(1.0 / 9.0).unwrap().p, "corrected_p");
    }
}

#[test]
fn rank_tests_equal_scipy() {
    for case in fixtures("ranked") {
        let check = |found, key: &str| assert_close(found, case[key].as_f64().unwrap(), 1e-8);
        let rows: Vec<Vec<f64>> = from_value(case["rows"].clone()).unwrap();
        let ranking = Ranking::new(&rows).unwrap();
        assert_eq!(Value::from(ranking.mean_ranks()), case["mean_ranks"]);
        check(ranking.friedman().statistic, "friedman");
        check(ranking.friedman().p, "friedman_p");
        check(ranking.iman_davenport().unwrap().statistic, "f");
        check(ranking.iman_davenport().unwrap().p, "f_p");
        check(ranking.critical_difference(0.05).unwrap(), "critical_difference");
        check(ranking.nemenyi(0, 2), "nemenyi_p");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn wilcoxon_equals_trying_every_sign(values in prop::collection::vec(-4..=4_i32, 0..11)) {
        let kept: Vec<i32> = values.iter().copied().filter(|&d| d != 0).collect();
        let up_to = |size: i32| kept.iter().filter(|d| d.abs() <= size).count() as i32;
        let doubled: Vec<i32> = kept.iter().map(|d| up_to(d.abs() - 1) + up_to(d.abs()) + 1).collect();
        let observed: i32 = kept.iter().zip(&doubled).map(|(d, rank)| d.signum() * rank).sum();
        let signed_sum = |signs: i32| -> i32 {
            doubled.iter().enumerate().map(|(i, rank)| (2 * (signs >> i & 1) - 1) * rank).sum()
        };
        let patterns = 1 << kept.len();
        let extreme = (0..patterns).filter(|&s| signed_sum(s).abs() >= observed.abs()).count();
        prop_assert_eq!(differences(values).wilcoxon().p, extreme as f64 / f64::from(patterns));
    }

    #[test]
    fn one_data_sets_unit_changes_nothing(
        rows in prop::collection::vec(prop::array::uniform2(1..6_i32), 2..12),
        factor in prop::sample::select(vec![1e6, 1e-6]),
    ) {
        let verdicts = |rows: &[[f64; 2]]| {
            let (first, second): (Vec<f64>, Vec<f64>) = rows.iter().map(|&[a, b]| (a, b)).unzip();
            let differences = Differences::new(&first, &second, Scale::Log).unwrap();
            (differences.wilcoxon(), Ranking::new(rows).unwrap())
        };
        let mut rows: Vec<[f64; 2]> = rows.iter().map(|row| row.map(f64::from)).collect();
        let before = verdicts(&rows);
        rows[0] = rows[0].map(|score| score * factor);
        prop_assert_eq!(verdicts(&rows), before);
    }
}
