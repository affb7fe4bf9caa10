//! What holds for every method in the list, so a new one is tested as soon as it is listed.

use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::{Array2, Axis};
use secateur_core::Cancelled;
use secateur_pruning::{
    Error, METHODS, Method, Outcome, Predictions, Problem, Target, Task, Watch,
};

use crate::{classification, regression};

fn methods(task: Task) -> impl Iterator<Item = Method> {
    METHODS.iter().map(|info| info.method()).filter(move |method| method.supports(task))
}

/// Runs `test` for every method on a pool made of these members of a random one.
fn for_each_method(members: &[usize], rows: usize, test: impl Fn(&Method, Problem)) {
    let mut values = regression::Pool::random(12, rows, 4);
    values.values = values.values.select(Axis(0), members);
    methods(Task::Regression).for_each(|method| test(&method, values.problem()));
    let mut classes = classification::Pool::random((12, rows, 3), 8, 4);
    classes.scores = classes.scores.select(Axis(0), members);
    methods(Task::Classification).for_each(|method| test(&method, classes.problem()));
}

const TWELVE: [usize; 12] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];

#[test]
fn degenerate_pools_give_valid_selections() {
    for (members, rows) in
        [(&[0][..], 30), (&[3; 6], 30), (&TWELVE, 30), (&TWELVE, 4), (&TWELVE, 1)]
    {
        for_each_method(members, rows, |method, problem| {
            for keep in [1, members.len().div_ceil(2), members.len()] {
                let selection = method.prune(&problem, Some(keep), 0).unwrap().selection;
                let mut distinct = selection.members.clone();
                distinct.sort();
                distinct.dedup();
                assert_eq!(distinct.len(), selection.size(), "{method:?}");
                let may_keep_fewer = !method.keeps_exactly();
                assert!(
                    selection.size() == keep || may_keep_fewer && selection.size() < keep,
                    "{method:?}"
                );
                assert!(selection.error(&problem).unwrap().is_finite(), "{method:?}");
            }
        });
    }
}

#[test]
fn a_size_out_of_range_is_refused_with_both_numbers() {
    for_each_method(&TWELVE, 10, |method, problem| {
        let message = |keep| method.prune(&problem, Some(keep), 0).unwrap_err().to_string();
        assert!(message(0).contains("keep 0 of 12"));
        if method.name() == "greedy" {
            assert!(method.prune(&problem, Some(13), 0).is_ok());
        } else {
            assert!(message(13).contains("keep 13 of 12"));
        }
    });
}

#[test]
fn many_sizes_at_once_give_what_each_gives_alone() {
    for_each_method(&TWELVE, 60, |method, problem| {
        let sizes = [7, 2, 12, 3];
        let together = method.prune_sizes(&problem, &sizes, 1).unwrap();
        let whole_order = together[2].selection.members.clone();
        for (size, outcome) in sizes.into_iter().zip(together) {
            assert!(!method.is_nested() || outcome.selection.members == whole_order[..size]);
            // A bound comes from a search whose warm start depends on the other sizes.
            if outcome.lower_bound.is_none() && method.name() != "sdp" {
                assert_eq!(outcome, method.prune(&problem, Some(size), 1).unwrap(), "{method:?}");
            }
        }
    });
}

#[test]
fn the_unit_of_the_target_does_not_matter() {
    let pool = regression::Pool::random(15, 80, 5);
    for method in methods(Task::Regression) {
        let members = |scale: f64| {
            let target = pool.target.iter().map(|y| y * scale).collect();
            let scaled = regression::Pool { values: &pool.values * scale, target };
            let keep = (!method.sets_own_size()).then_some(5);
            method.prune(&scaled.problem(), keep, 0).unwrap().selection.members
        };
        assert_eq!([members(1e-6), members(1e6)], [members(1.0), members(1.0)], "{method:?}");
    }
}

#[test]
fn labels_count_as_certain_probabilities() {
    let pool = classification::Pool::random((9, 70, 4), 1, 6);
    let labels = Array2::from_shape_fn((9, 70), |(member, row)| pool.label(member, row));
    let problem = Problem::new(
        Predictions::Labels { labels: labels.view(), classes: 4 },
        Target::Classes { labels: &pool.truth, count: 4 },
    )
    .unwrap();
    for method in methods(Task::Classification) {
        let run = |problem: &Problem| {
            let Outcome { selection, .. } = method.prune(problem, Some(5), 0).unwrap();
            (selection.error(problem).unwrap(), selection)
        };
        assert_eq!(run(&problem), run(&pool.problem()), "{method:?}");
    }
}

#[test]
fn a_watch_cancels() {
    for_each_method(&TWELVE, 10, |method, problem| {
        let problem = problem.watched(Watch::cancelling(&|| true));
        assert_eq!(method.prune(&problem, None, 0), Err(Error::Cancelled(Cancelled)));
    });
}

#[test]
fn many_draws_can_be_cancelled_after_the_relaxation_is_solved() {
    let (pool, looks) = (regression::Pool::random(12, 30, 4), AtomicUsize::new(0));
    let cancel = || looks.fetch_add(1, Ordering::Relaxed) > 1000;
    let method: Method = serde_json::from_str(r#"{"name": "sdp", "draws": 1000000}"#).unwrap();
    let outcome = method.prune(&pool.problem().watched(Watch::cancelling(&cancel)), None, 0);
    assert_eq!(outcome, Err(Error::Cancelled(Cancelled)));
}

#[test]
fn a_random_subset_is_each_member_equally_often() {
    let (pool, mut counts) = (regression::Pool::random(10, 5, 0), [0; 10]);
    for seed in 0..1000 {
        let outcome = "random".parse::<Method>().unwrap().prune(&pool.problem(), Some(3), seed);
        outcome.unwrap().selection.members.iter().for_each(|&member| counts[member] += 1);
    }
    assert!(counts.iter().all(|count| (250..350).contains(count)), "{counts:?}");
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let mut pool = regression::Pool::random(5, 218, 7);
    let refusal = |predictions: Predictions, target: Target| {
        Problem::new(predictions.reborrow(), target).err().unwrap().to_string()
    };
    let short =
        refusal(Predictions::Values(pool.values.view()), Target::Values(&pool.target[..212]));
    assert!(short.contains("218") && short.contains("212"));
    for bad in [f64::NAN, f64::INFINITY, 1e200] {
        pool.values[[3, 17]] = bad;
        pool.values[[3, 40]] = bad;
        let message =
            refusal(Predictions::Values(pool.values.view()), Target::Values(&pool.target));
        assert!(message.contains("member 3") && message.contains("row 17"), "{message}");
    }
    pool.target[9] = f64::NAN;
    assert!(
        refusal(Predictions::Values(pool.values.view()), Target::Values(&pool.target))
            .contains("row 9")
    );

    let mut pool = classification::Pool::random((3, 600, 2), 8, 7);
    for bad in [f64::NAN, -0.5, 2.0] {
        pool.scores[[2, 555, 1]] = bad;
        let message = refusal(
            Predictions::Probabilities(pool.scores.view()),
            Target::Classes { labels: &pool.truth, count: 2 },
        );
        assert!(message.contains("member 2") && message.contains("row 555"), "{message}");
    }
    for (row, accepted) in
        [([0.33, 0.33, 0.33], true), ([0.1, 0.05, 0.05], false), ([0.9, 0.9, 0.0], false)]
    {
        let mut pool = classification::Pool::random((3, 600, 3), 8, 7);
        pool.scores.slice_mut(ndarray::s![1, 44, ..]).assign(&ndarray::arr1(&row));
        let truth = Target::Classes { labels: &pool.truth, count: 3 };
        match Problem::new(Predictions::Probabilities(pool.scores.view()), truth) {
            Ok(_) => assert!(accepted),
            Err(error) => assert!(
                !accepted && error.to_string().contains("row 44: it must be 1, being the sum")
            ),
        }
    }
    let labels = ndarray::array![[0, 2]];
    let labels = Predictions::Labels { labels: labels.view(), classes: 2 };
    assert!(
        refusal(labels, Target::Classes { labels: &[0, 1], count: 2 })
            .contains("predicts 2 in row 1")
    );
    assert!(
        refusal(labels, Target::Classes { labels: &[5, 1], count: 2 }).contains("is 5 in row 0")
    );
    assert!(refusal(labels, Target::Values(&[0.0, 1.0])).contains("the target is for regression"));
}
