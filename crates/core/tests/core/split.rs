use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use secateur_core::Target;
use secateur_core::split::{Layout, Split};

#[test]
fn stratified_folds_are_as_even_as_can_be() {
    let labels: Vec<usize> = (0..100).map(|row| row % 5).collect();
    let splits = Layout::Stratified(&labels).k_fold(7, 1).unwrap();
    let sizes: Vec<usize> = splits.iter().map(|split| split.test.len()).collect();
    assert_eq!(sizes, [15, 15, 14, 14, 14, 14, 14]);
    for split in splits {
        for class in 0..5 {
            assert!(
                (2..=3).contains(&split.test.iter().filter(|&&row| labels[row] == class).count())
            );
        }
    }
}

/// Ten of a hundred patients are sick: on all their visits, or on one.
#[test]
fn groups_of_a_rare_class_are_spread_over_the_parts() {
    let groups = Vec::from_iter((0..100).flat_map(|patient| vec![patient; 2 + patient % 3]));
    for (seed, is_pure) in (0..40).zip([true, false].into_iter().cycle()) {
        let is_sick = |row: usize| groups[row] < 10 && (is_pure || groups[row + 1] != groups[row]);
        let labels = Vec::from_iter((0..groups.len()).map(|row| usize::from(is_sick(row))));
        let layout = Layout::of(Target::Classes { labels: &labels, count: 2 }, Some(&groups));
        let sick = |rows: &[usize]| {
            BTreeSet::from_iter(rows.iter().filter(|&&row| is_sick(row)).map(|&row| groups[row]))
                .len()
        };
        for rows in layout.deal(10, seed).unwrap() {
            assert_eq!(sick(&rows), 1);
            assert!((26..=34).contains(&rows.len()), "{}", rows.len());
        }
        // Of their 29 rows it holds out three tenths, give or take a patient.
        let tested = layout.hold_out(0.3, seed).unwrap().test;
        assert!((5..=12).contains(&tested.iter().filter(|&&row| groups[row] < 10).count()));
    }
}

#[test]
fn too_few_rows_or_groups_are_named() {
    let message = |layout: Layout| layout.k_fold(3, 1).unwrap_err().to_string();
    assert!(message(Layout::Plain(2)).contains("3 rows, but there are 2"));
    assert!(message(Layout::Grouped(&[7, 7, 7, 9])).contains("3 groups, but there are 2"));
}

#[test]
fn given_folds_are_taken_in_the_order_of_their_numbers() {
    let tests = Vec::from_iter(Split::of_folds(&[7, 2, 7, 4]).into_iter().map(|split| split.test));
    assert_eq!(tests, [vec![1], vec![3], vec![0, 2]]);
}

#[test]
fn times_are_cut_into_even_stretches() {
    let times = Vec::from_iter((0..9).rev().map(f64::from));
    let layout = Layout::Timed(&times);
    assert_eq!(layout.hold_out(0.2, 1).unwrap().test, [0, 1]);
    assert_eq!(layout.deal(3, 1).unwrap(), [[6, 7, 8], [3, 4, 5], [0, 1, 2]]);
    let first = Split { train: vec![6, 7, 8], test: vec![3, 4, 5] };
    assert_eq!(layout.k_fold(2, 1).unwrap()[0], first);
    let refusal = Layout::Timed(&[1.0, 1.0, 2.0]).k_fold(2, 1).unwrap_err().to_string();
    assert!(refusal.contains("3 distinct times, but there are 2"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_test_row_is_as_early_as_a_training_row(
        mut days in prop::collection::vec(0..12u8, 0..80),
        folds in 2..6u8,
        share in 0.01..0.99,
    ) {
        days.extend(0..=folds);
        let times = Vec::from_iter(days.into_iter().map(f64::from));
        let mut splits = Layout::Timed(&times).k_fold(folds.into(), 0).unwrap();
        splits.push(Layout::Timed(&times).hold_out(share, 0).unwrap());
        for Split { train, test } in &splits {
            prop_assert!(!train.is_empty() && !test.is_empty());
            prop_assert!(test.iter().all(|&a| train.iter().all(|&b| times[a] > times[b])));
        }
        for Split { train, test } in &splits[splits.len() - 2..] {
            prop_assert_eq!(train.len() + test.len(), times.len());
        }
    }

    #[test]
    fn every_row_is_tested_once_and_groups_stay_whole(
        mut keys in prop::collection::vec(0..12usize, 0..80),
        folds in 2..6usize,
        share in 0.01..0.99,
        seed: u64,
    ) {
        keys.extend(0..folds);
        let labels = Vec::from_iter(keys.iter().enumerate().map(|(row, key)| (key + row / 30) % 3));
        let both = Layout::StratifiedGroups { groups: &keys, labels: &labels };
        for layout in [Layout::Plain(keys.len()), Layout::Stratified(&keys), Layout::Grouped(&keys), both] {
            let has_groups = !matches!(layout, Layout::Plain(_) | Layout::Stratified(_));
            let mut splits = layout.k_fold(folds, seed).unwrap();
            prop_assert_eq!(&layout.fold(1, folds, seed).unwrap(), &splits[1]);
            let mut tested: Vec<usize> = splits.iter().flat_map(|split| split.test.clone()).collect();
            tested.sort_unstable();
            prop_assert!(tested.into_iter().eq(0..keys.len()));

            splits.push(layout.hold_out(share, seed).unwrap());
            for split in &splits {
                prop_assert!(!split.train.is_empty() && !split.test.is_empty());
                prop_assert_eq!(split.train.len() + split.test.len(), keys.len());
                let key = |row: usize| if has_groups { keys[row] } else { row };
                prop_assert!(split.test.iter().all(|&a| split.train.iter().all(|&b| key(a) != key(b))));
            }
            if !has_groups {
                prop_assert!((splits[folds].test.len() as f64 - share * keys.len() as f64).abs() <= 1.0);
            }
        }
    }
}
