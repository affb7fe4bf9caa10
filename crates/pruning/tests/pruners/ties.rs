//! Ties never go by the order of the columns, unless the members are equally accurate too.

use std::collections::BTreeSet;

use ndarray::{Array2, Axis};
use proptest::prelude::*;
use rand::Rng;
use rand::seq::SliceRandom;
use secateur_core::{Seed, Settings};
use secateur_pruning::{METHODS, Method, Metric, Predictions, Problem, Target};
use serde_json::json;

use crate::{classification, regression, seeded, select};

/// Every method that leaves nothing to chance, with its defaults and with the other vote.
fn deterministic() -> Vec<Method> {
    let infos = METHODS.iter().filter(|info| !["gasen", "sdp", "random"].contains(&&*info.name));
    let other_vote = |usual: &Settings| {
        let other = if usual.get("voting")? == "hard" { "soft" } else { "hard" };
        Some(Settings::from_iter([("voting".into(), other.into())]))
    };
    let variants = infos.flat_map(|info| {
        let options = [Settings::new()].into_iter().chain(other_vote(info.options()));
        options.map(|options| info.with_options(&options).unwrap())
    });
    variants.collect()
}

/// `shuffled` holds the members of `problem` in the order `columns`.
fn assert_same_selections(problem: &Problem, shuffled: &Problem, columns: &[usize], keep: usize) {
    let squared = Metric::squared_error(problem.task());
    for method in deterministic().iter().filter(|method| method.check_task(problem.task()).is_ok())
    {
        let [own, other] =
            [method.prune(problem, Some(keep), 1), method.prune(shuffled, Some(keep), 1)]
                .map(|outcome| outcome.unwrap().selection);
        let scores =
            [own.score(squared, problem).unwrap(), other.score(squared, shuffled).unwrap()];
        assert!((scores[0] - scores[1]).abs() < 1e-9, "{method:?}");
        // Subsets with equal errors are a true tie.
        if method.name() != "exact" {
            let renamed = Vec::from_iter(other.members.iter().map(|&member| columns[member]));
            assert_eq!(own.members, renamed, "{method:?} by {}", problem.metric());
        }
    }
}

fn shuffled(members: usize, seed: u64) -> Vec<usize> {
    let mut columns: Vec<usize> = (0..members).collect();
    columns.shuffle(&mut Seed::new(seed).rng());
    columns
}

proptest! {
    #![proptest_config(seeded())]

    /// Few rows and coarse probabilities, so that most steps have candidates with equal scores.
    #[test]
    fn the_order_of_classifiers_changes_nothing(classes in 2..5_usize, parts in prop_oneof![Just(1), Just(4)], seed: u64) {
        let mut pool = classification::Pool::random((40, 30, classes), parts, seed);
        let alone = |member: usize| {
            let squares = secateur_pruning::Selection::single(member, Metric::Brier.task());
            (pool.errors(&[member], Default::default()), squares.score(Metric::Brier, &pool.problem()).unwrap().to_bits())
        };
        let (mut errors, mut briers) = (BTreeSet::new(), BTreeSet::new());
        let unequal = Vec::from_iter((0..40).filter(|&m| errors.insert(alone(m).0) & briers.insert(alone(m).1)));
        pool.scores = pool.scores.select(Axis(0), &unequal);
        let columns = shuffled(unequal.len(), seed);
        let other = classification::Pool { scores: pool.scores.select(Axis(0), &columns), truth: pool.truth.clone() };
        assert_same_selections(&pool.problem(), &other.problem(), &columns, 1 + seed as usize % unequal.len());
    }

    #[test]
    fn the_order_of_regressors_changes_nothing(keep in 1..9_usize, absolute: bool, seed: u64) {
        let (pool, columns) = (regression::Pool::random(8, 30, seed), shuffled(8, seed));
        let other = regression::Pool { values: pool.values.select(Axis(0), &columns), target: pool.target.clone() };
        let [pool, other] = [&pool, &other].map(|pool| pool.problem().scored_by(absolute.then_some(Metric::Mae)).unwrap());
        assert_same_selections(&pool, &other, &columns, keep);
    }
}

/// Fifty members are right on 70% of the rows, but the first five on none.
#[test]
fn members_that_are_always_wrong_are_not_kept_for_coming_first() {
    let mut rng = Seed::new(1).rng();
    let truth: Vec<usize> = (0..1000).map(|_| rng.gen_range(0..2)).collect();
    let labels = Array2::from_shape_fn((50, 1000), |(member, row)| {
        if member >= 5 && rng.gen_bool(0.7) { truth[row] } else { 1 - truth[row] }
    });
    let predictions = Predictions::Labels { labels: labels.view(), classes: 2 };
    let problem = Problem::new(predictions, Target::Classes { labels: &truth, count: 2 }).unwrap();
    let names = "greedy ordered reduce-error reduce-error-backfit complementarity margin-distance \
                 moving-margin boosting-order uwa drep backtracking";
    let others = [
        json!({"name": "greedy", "loss": "error"}),
        json!({"name": "reduce-error", "voting": "soft"}),
        json!({"name": "rre", "subtract": false}),
    ];
    for entry in names.split(' ').map(|name| json!(name)).chain(others) {
        let selection = select(entry.clone(), &problem, Some(9));
        let error = selection.error(&problem).unwrap();
        assert!(selection.members.iter().all(|&member| member >= 5), "{entry}: {selection:?}");
        assert!(error <= 0.1, "{entry}: {error}");
    }
}
