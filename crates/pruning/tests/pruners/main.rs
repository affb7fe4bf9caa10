//! Tests of the pruners through the public API.

// The platform's maths serves as an independent answer.
#![allow(clippy::disallowed_methods)]

mod classification;
mod combining;
mod diversity;
mod every_method;
mod metrics;
mod optimal;
mod options;
mod procedure;
mod regression;
mod splits;
mod ties;

use proptest::test_runner::{Config, RngSeed};
use secateur_pruning::{Method, Problem, Selection};
use serde_json::Value;

fn seeded() -> Config {
    Config {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn select(entry: Value, problem: &Problem, keep: Option<usize>) -> Selection {
    let method: Method = serde_json::from_value(entry).unwrap();
    method.prune(problem, keep, 0).unwrap().selection
}

/// The first of the items with the lowest score.
fn argmin<T: Clone, S: PartialOrd>(
    items: impl IntoIterator<Item = T>,
    score: impl Fn(T) -> S,
) -> T {
    let scored = items.into_iter().map(|item| (score(item.clone()), item));
    scored.reduce(|best, next| if next.0 < best.0 { next } else { best }).unwrap().1
}

fn with(subset: &[usize], member: usize) -> Vec<usize> {
    [subset, &[member]].concat()
}

fn unused(members: usize, subset: &[usize]) -> Vec<usize> {
    (0..members).filter(|member| !subset.contains(member)).collect()
}

/// Orders all members, each time adding the one of lowest `cost(subset, member)`.
fn order<S: PartialOrd>(members: usize, cost: impl Fn(&[usize], usize) -> S) -> Vec<usize> {
    let mut subset = Vec::new();
    while subset.len() < members {
        subset.push(argmin(unused(members, &subset), |member| cost(&subset, member)));
    }
    subset
}

/// The best prefix of `steps` picks with replacement, as members and their shares.
fn greedy(members: usize, steps: usize, loss: impl Fn(&[usize]) -> f64) -> (Vec<usize>, Vec<f64>) {
    let mut picks = Vec::new();
    for _ in 0..steps {
        picks.push(argmin(0..members, |member| (loss(&with(&picks, member)), loss(&[member]))));
    }
    let picks = &picks[..argmin(1..=steps, |length| loss(&picks[..length]))];
    let first_picks = (0..picks.len()).filter(|&at| !picks[..at].contains(&picks[at]));
    let share =
        |member| picks.iter().filter(|&&pick| pick == member).count() as f64 / picks.len() as f64;
    first_picks.map(|at| (picks[at], share(picks[at]))).unzip()
}
