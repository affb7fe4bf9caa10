//! The pruners for classes against plain transcriptions of their definitions.

use ndarray::{Array3, Axis, array, s};
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use secateur_pruning::{Combined, Method, Predictions, Problem, Target, Voting};
use serde_json::json;

use crate::{argmin, greedy, order, seeded, select, unused, with};

#[derive(Debug)]
pub struct Pool {
    pub scores: Array3<f64>,
    pub truth: Vec<usize>,
}

impl Pool {
    /// Probabilities in units of `1 / parts`. With a power of 2, sums are exact and ties common.
    pub fn random(shape: (usize, usize, usize), parts: usize, seed: u64) -> Self {
        let (members, rows, classes) = shape;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let truth: Vec<usize> = (0..rows).map(|_| rng.gen_range(0..classes)).collect();
        let mut scores = Array3::zeros(shape);
        for member in 0..members {
            for row in 0..rows {
                let mut class = || {
                    if rng.gen_bool(0.3) { truth[row] } else { rng.gen_range(0..classes) }
                };
                let favourite = class();
                for part in 0..parts {
                    scores[[member, row, if part % 3 == 0 { favourite } else { class() }]] +=
                        1.0 / parts as f64;
                }
            }
        }
        Self { scores, truth }
    }

    pub fn problem(&self) -> Problem<'_> {
        Problem::new(
            Predictions::Probabilities(self.scores.view()),
            Target::Classes { labels: &self.truth, count: self.scores.dim().2 },
        )
        .unwrap()
    }

    fn members(&self) -> usize {
        self.scores.dim().0
    }

    fn rows(&self) -> std::ops::Range<usize> {
        0..self.truth.len()
    }

    fn classes(&self) -> std::ops::Range<usize> {
        0..self.scores.dim().2
    }

    fn total(&self, subset: &[usize], row: usize, class: usize) -> f64 {
        subset.iter().map(|&member| self.scores[[member, row, class]]).sum()
    }

    pub fn label(&self, member: usize, row: usize) -> usize {
        self.vote(&[member], row, Voting::Soft)
    }

    /// A tied hard vote drops its latest voters until the tie is gone.
    pub fn vote(&self, subset: &[usize], row: usize, voting: Voting) -> usize {
        if voting == Voting::Soft {
            return argmin(self.classes(), |class| -self.total(subset, row, class));
        }
        let count =
            |class| subset.iter().filter(|&&member| self.label(member, row) == class).count();
        let most = self.classes().map(count).max().unwrap();
        match self.classes().filter(|&class| count(class) == most).collect::<Vec<_>>()[..] {
            [winner] => winner,
            _ => self.vote(&subset[..subset.len() - 1], row, voting),
        }
    }

    pub fn errors(&self, subset: &[usize], voting: Voting) -> usize {
        self.rows().filter(|&row| self.vote(subset, row, voting) != self.truth[row]).count()
    }

    /// The classes that lead the vote on a row.
    fn leaders(&self, subset: &[usize], row: usize, voting: Voting) -> Vec<usize> {
        let total = |class| match voting {
            Voting::Soft => self.total(subset, row, class),
            Voting::Hard => subset.iter().filter(|&&m| self.label(m, row) == class).count() as f64,
        };
        self.classes().filter(|&a| self.classes().all(|b| total(a) >= total(b))).collect()
    }

    /// The share of the leaders that are wrong.
    fn row_cost(&self, subset: &[usize], row: usize, voting: Voting) -> f64 {
        let leaders = self.leaders(subset, row, voting);
        leaders.iter().filter(|&&class| class != self.truth[row]).count() as f64
            / leaders.len() as f64
    }

    /// The errors as they count while selecting.
    fn cost(&self, subset: &[usize], voting: Voting) -> f64 {
        rounded(self.rows().map(|row| self.row_cost(subset, row, voting)).sum())
    }

    /// What a candidate is chosen by. The first is the most accurate.
    fn merit(&self, subset: &[usize], member: usize, voting: Voting) -> (f64, usize) {
        let cost = if subset.is_empty() { 0.0 } else { self.cost(&with(subset, member), voting) };
        (cost, self.own_errors(member))
    }

    /// The Brier score, times the rows.
    fn brier(&self, picks: &[usize]) -> f64 {
        let residual = |row, class| {
            self.total(picks, row, class) / picks.len() as f64 - f64::from(class == self.truth[row])
        };
        self.rows().flat_map(|row| self.classes().map(move |c| residual(row, c).powi(2))).sum()
    }

    fn own_errors(&self, member: usize) -> usize {
        self.errors(&[member], Voting::Hard)
    }

    fn signature(&self, member: usize, row: usize) -> f64 {
        if self.label(member, row) == self.truth[row] { 1.0 } else { -1.0 }
    }

    fn reduce_error(&self, voting: Voting) -> Vec<usize> {
        order(self.members(), |subset, member| self.merit(subset, member, voting))
    }

    fn best_prefix(&self, order: &[usize], voting: Voting) -> Vec<usize> {
        order[..argmin(1..=order.len(), |length| self.cost(&order[..length], voting))].to_vec()
    }

    fn whole_order(&self, entry: serde_json::Value) -> Vec<usize> {
        select(entry, &self.problem(), Some(self.members())).members
    }
}

fn pools() -> impl Strategy<Value = Pool> {
    let rows = prop_oneof![1..12_usize, 60..70_usize];
    ((1..9_usize, rows, 2..5_usize), prop_oneof![Just(1), Just(8)], any::<u64>())
        .prop_map(|(shape, parts, seed)| Pool::random(shape, parts, seed))
}

fn votings() -> impl Strategy<Value = Voting> {
    prop_oneof![Just(Voting::Hard), Just(Voting::Soft)]
}

/// Rounds away what differs between two orders of summing.
fn rounded(score: f64) -> f64 {
    (score * 1e9).round()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn reduce_error_and_best_single(pool in pools(), voting in votings()) {
        let expected = pool.reduce_error(voting);
        prop_assert_eq!(&pool.whole_order(json!({"name": "reduce-error", "voting": voting})), &expected);
        prop_assert_eq!(pool.whole_order(json!("best-single")), [expected[0]]);
    }

    #[test]
    fn reduce_error_backfit(pool in pools(), voting in votings()) {
        let mut subset = Vec::new();
        for size in 1..=pool.members() {
            subset.push(argmin(unused(pool.members(), &subset), |m| pool.merit(&subset, m, voting)));
            let mut before = Vec::new();
            while before != subset && (2..pool.members()).contains(&size) {
                before = subset.clone();
                for seat in 0..size {
                    let swapped = |member| [&subset[..seat], &[member], &subset[seat + 1..]].concat();
                    let best = swapped(argmin(unused(pool.members(), &subset), |m| (pool.cost(&swapped(m), voting), pool.own_errors(m))));
                    if pool.cost(&best, voting) < pool.cost(&subset, voting) {
                        subset = best;
                    }
                }
            }
            let entry = json!({"name": "reduce-error-backfit", "voting": voting});
            prop_assert_eq!(&select(entry, &pool.problem(), Some(size)).members, &subset);
        }
    }

    #[test]
    fn rre(pool in pools(), ordering in votings()) {
        let prefix = pool.best_prefix(&pool.reduce_error(ordering), ordering);
        let outside = unused(pool.members(), &prefix);
        let worst = Vec::from_iter((!outside.is_empty()).then(|| argmin(outside, |m| std::cmp::Reverse(pool.own_errors(m)))));
        let selection = select(json!({"name": "rre", "ordering": ordering, "subtract_from_one": true}), &pool.problem(), None);
        prop_assert_eq!(&selection.members, &[&prefix[..], &worst].concat());
        let sound = select(json!({"name": "rre", "ordering": ordering}), &pool.problem(), None);
        prop_assert_eq!(&sound.members, if prefix.len() == 1 { &prefix } else { &selection.members });

        let winner = |row| argmin(pool.classes(), |class| pool.total(&worst, row, class) - pool.total(&prefix, row, class));
        let Combined::Classes { labels, .. } = selection.predict(Predictions::Probabilities(pool.scores.view())).unwrap() else { panic!() };
        prop_assert_eq!(labels, pool.rows().map(winner).collect::<Vec<_>>());

        let plain = json!({"name": "rre", "ordering": ordering, "voting": ordering, "subtract": false, "size": "keep"});
        let keep = Some(pool.members().div_ceil(2));
        prop_assert_eq!(select(plain, &pool.problem(), keep), select(json!({"name": "reduce-error", "voting": ordering}), &pool.problem(), keep));
    }

    #[test]
    fn kappa(pool in pools()) {
        let rows = pool.rows().len() as f64;
        let share = |m, class| pool.rows().filter(|&row| pool.label(m, row) == class).count() as f64 / rows;
        let kappa = |&(i, j): &(usize, usize)| {
            let agreed = pool.rows().filter(|&row| pool.label(i, row) == pool.label(j, row)).count() as f64 / rows;
            let by_chance: f64 = pool.classes().map(|class| share(i, class) * share(j, class)).sum();
            rounded(if by_chance == 1.0 { 1.0 } else { (agreed - by_chance) / (1.0 - by_chance) }) as i64
        };
        let ranked = &order(pool.members(), |_, member| pool.own_errors(member));
        let mut pairs: Vec<_> = (0..ranked.len()).flat_map(|i| (i + 1..ranked.len()).map(move |j| (ranked[i], ranked[j]))).collect();
        pairs.sort_by_key(|pair| (kappa(pair), pool.own_errors(pair.0) + pool.own_errors(pair.1)));
        let mut expected = Vec::new();
        for (i, j) in pairs.into_iter().chain([(0, 0)]) {
            for member in [i, j] {
                if !expected.contains(&member) {
                    expected.push(member);
                }
            }
        }
        prop_assert_eq!(pool.whole_order(json!("kappa")), expected);
    }

    #[test]
    fn complementarity(pool in pools(), voting in votings()) {
        let expected = order(pool.members(), |subset, member| {
            let mends = |&row: &usize| !subset.is_empty() && pool.signature(member, row) > 0.0;
            (-rounded(pool.rows().filter(mends).map(|row| pool.row_cost(subset, row, voting)).sum()), pool.own_errors(member))
        });
        prop_assert_eq!(pool.whole_order(json!({"name": "complementarity", "voting": voting})), expected);
    }

    #[test]
    fn margin_distance(pool in pools(), moving: bool) {
        let members = pool.members() as f64;
        let expected = order(pool.members(), |subset, member| {
            let target = if moving { 2.0 * (2.0 * (subset.len() + 1) as f64).sqrt() / members } else { 0.075 };
            let margin = |row| with(subset, member).iter().map(|&m| pool.signature(m, row)).sum::<f64>() / members;
            (rounded(pool.rows().map(|row| (target - margin(row)).powi(2)).sum()), pool.own_errors(member))
        });
        let entry = if moving { json!({"name": "margin-distance", "target": "moving"}) } else { json!("margin-distance") };
        prop_assert_eq!(pool.whole_order(entry), expected);
    }

    #[test]
    fn orientation(pool in pools()) {
        let mean: Vec<f64> = pool.rows().map(|row| (0..pool.members()).map(|m| pool.signature(m, row)).sum::<f64>() / pool.members() as f64).collect();
        let along = mean.iter().sum::<f64>() / mean.iter().map(|m| m * m).sum::<f64>();
        let reference: Vec<f64> = mean.iter().map(|m| 1.0 - along * m).collect();
        let product = |m| rounded(pool.rows().map(|row| pool.signature(m, row) * reference[row]).sum());
        let expected = order(pool.members(), |_, m| (if along.is_finite() { -product(m) } else { 0.0 }, pool.own_errors(m)));
        prop_assert_eq!(&pool.whole_order(json!("orientation")), &expected);
        let acute = expected.iter().filter(|&&m| product(m) > 0.0).count().max(1);
        prop_assert_eq!(pool.whole_order(json!({"name": "orientation", "size": "own"})), &expected[..acute]);
    }

    #[test]
    fn boosting_order(pool in pools()) {
        let even = vec![1.0 / pool.rows().len() as f64; pool.rows().len()];
        let error = |weights: &[f64], m| pool.rows().filter(|&row| pool.signature(m, row) < 0.0).map(|row| weights[row]).sum::<f64>();
        let (mut weights, mut expected) = (even.clone(), Vec::new());
        while expected.len() < pool.members() {
            let best = |weights: &[f64]| argmin(unused(pool.members(), &expected), |m| ((error(weights, m) * 1e12).round(), pool.own_errors(m)));
            if rounded(error(&weights, best(&weights))) > rounded(0.5) {
                weights = even.clone();
            }
            let pick = best(&weights);
            let e = error(&weights, pick);
            for row in pool.rows().filter(|_| e > 0.0 && rounded(e) <= rounded(0.5)) {
                weights[row] /= if pool.signature(pick, row) < 0.0 { 2.0 * e } else { 2.0 * (1.0 - e) };
            }
            expected.push(pick);
        }
        prop_assert_eq!(pool.whole_order(json!("boosting-order")), expected);
    }

    #[test]
    fn uwa(pool in pools(), voting in votings()) {
        let expected = order(pool.members(), |subset, member| {
            if subset.is_empty() {
                return (0.0, pool.own_errors(member));
            }
            let score = |row| {
                let right = subset.iter().filter(|&&m| pool.signature(m, row) > 0.0).count() as f64 / subset.len() as f64;
                let wrong = pool.row_cost(subset, row, voting);
                pool.signature(member, row) * ((1.0 - wrong) * (1.0 - right) + wrong * right)
            };
            (-rounded(pool.rows().map(score).sum()), pool.own_errors(member))
        });
        prop_assert_eq!(&pool.whole_order(json!({"name": "uwa", "voting": voting})), &expected);
        prop_assert_eq!(pool.whole_order(json!({"name": "uwa", "voting": voting, "size": "own"})), pool.best_prefix(&expected, voting));
    }

    #[test]
    fn drep(pool in pools(), voting in votings(), share in prop_oneof![Just(0.25), Just(0.5), Just(1.0)]) {
        let mut expected = vec![argmin(0..pool.members(), |member| pool.own_errors(member))];
        while expected.len() < pool.members() {
            let agreement = |member, row| {
                let leaders = pool.leaders(&expected, row, voting);
                f64::from(leaders.contains(&pool.label(member, row))) / leaders.len() as f64
            };
            let mut admitted = unused(pool.members(), &expected);
            admitted.sort_by_key(|&m| (rounded(pool.rows().map(|row| agreement(m, row)).sum()) as u64, pool.own_errors(m)));
            admitted.truncate((share * admitted.len() as f64).ceil() as usize);
            expected.push(argmin(admitted, |member| (pool.merit(&expected, member, voting), member)));
        }
        prop_assert_eq!(pool.whole_order(json!({"name": "drep", "voting": voting, "share": share})), expected);
    }

    #[test]
    fn backtracking_finds_the_best_subset(pool in pools(), cap in 1..9_usize) {
        let cap = cap.min(pool.members());
        let ranked = order(pool.members(), |_, member| pool.own_errors(member));
        let subset = |bits: u32| (0..ranked.len()).filter(|rank| bits >> rank & 1 == 1).map(|rank| ranked[rank]).collect::<Vec<_>>();
        let merit = |subset: Vec<usize>| (pool.cost(&subset, Voting::Hard) as u64, subset.len());
        let best = (1..1_u32 << ranked.len()).filter(|bits| bits.count_ones() as usize <= cap).map(subset).map(merit).min();
        let outcome = "backtracking".parse::<Method>().unwrap().prune(&pool.problem(), Some(cap), 0).unwrap();
        prop_assert_eq!((Some(merit(outcome.selection.members)), outcome.search_finished), (best, Some(true)));
    }

    #[test]
    fn greedy_on_misclassification(pool in pools(), steps in 1..12_usize) {
        let selection = select(json!({"name": "greedy", "loss": "error"}), &pool.problem(), Some(steps));
        let are_labels = pool.scores.iter().all(|&score| score == 0.0 || score == 1.0);
        let expected = greedy(pool.members(), steps, |picks| match picks {
            _ if are_labels => rounded(pool.brier(picks)),
            &[alone] => rounded(pool.own_errors(alone) as f64),
            _ => pool.cost(picks, Voting::Soft),
        });
        prop_assert_eq!((selection.members, selection.weights), expected);
    }

    /// Fine probabilities on many rows, since a tie in these losses is a matter of rounding.
    #[test]
    fn greedy_on_probabilities(shape in (1..7_usize, 100..400_usize, 2..5_usize), seed: u64, brier: bool) {
        let mut pool = Pool::random(shape, 11, seed);
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        pool.scores.mapv_inplace(|score| score * rng.gen_range(0.9..1.0));
        pool.scores /= &pool.scores.sum_axis(Axis(2)).insert_axis(Axis(2));
        let loss = |picks: &[usize]| {
            let mean = |row, class| pool.total(picks, row, class) / picks.len() as f64;
            if brier { pool.brier(picks) } else { pool.rows().map(|row| -mean(row, pool.truth[row]).max(1e-15).ln()).sum() }
        };
        let entry = json!({"name": "greedy", "loss": if brier { "brier" } else { "log-loss" }});
        let selection = select(entry, &pool.problem(), Some(6));
        prop_assert_eq!((selection.members, selection.weights), greedy(pool.members(), 6, loss));
    }
}

#[test]
fn a_large_backfitted_subset_gains_by_no_exchange_and_is_the_same_on_a_path() {
    // Members that know nothing, so that errors remain at any size.
    let truth = Pool::random((1, 200, 3), 1, 1).truth;
    let pool = Pool { truth, ..Pool::random((130, 200, 3), 1, 0) };
    let method: Method = "reduce-error-backfit".parse().unwrap();
    let path = method.prune_sizes(&pool.problem(), &[104, 113], 0).unwrap();
    assert_eq!(path[1], method.prune(&pool.problem(), Some(113), 0).unwrap());
    let chosen = &path[1].selection.members;
    let cost = pool.cost(chosen, Voting::Soft);
    for (seat, member) in (0..113).step_by(7).zip(unused(130, chosen)) {
        let exchanged = [&chosen[..seat], &[member], &chosen[seat + 1..]].concat();
        assert!(pool.cost(&exchanged, Voting::Soft) >= cost);
    }
}

#[test]
fn backtracking_says_when_it_stops_early() {
    let pool = Pool::random((30, 100, 3), 1, 0);
    let method: Method =
        serde_json::from_value(json!({"name": "backtracking", "nodes": 50})).unwrap();
    assert_eq!(method.prune(&pool.problem(), None, 0).unwrap().search_finished, Some(false));
}

/// Five members give these probabilities to class 1, which is right on all four rows.
///
/// Members 0, 1 and 2 each miss one row, so member 0 comes first. With member 1 or 2 two rows
/// are tied, the least that any gives, so member 1 follows, and member 2 then makes the majority right everywhere.
/// That prefix is the shortest without error. Of those outside it, member 4 misses the most.
#[test]
fn rre_on_a_worked_example() {
    let class_1 = array![
        [0.25, 0.75, 0.75, 1.0],
        [0.75, 0.25, 0.75, 1.0],
        [0.75, 0.75, 0.25, 1.0],
        [0.25, 0.25, 0.75, 1.0],
        [0.0, 0.25, 0.25, 1.0],
    ];
    let mut scores = Array3::zeros((5, 4, 2));
    scores.slice_mut(s![.., .., 0]).assign(&(1.0 - &class_1));
    scores.slice_mut(s![.., .., 1]).assign(&class_1);
    let pool = Pool { scores, truth: vec![1; 4] };

    let selection = select(json!("rre"), &pool.problem(), None);
    assert_eq!(selection.members, [0, 1, 2, 4]);
    assert_eq!(selection.weights, [1.0, 1.0, 1.0, -1.0].map(|sign| sign / 3.0));
    // On the first row class 1 gets 0.25 + 0.75 + 0.75 - 0 = 1.75 of the 2 votes that are left.
    let probabilities = array![[0.125, 0.875], [0.25, 0.75], [0.25, 0.75], [0.0, 1.0]];
    let combined = selection.predict(Predictions::Probabilities(pool.scores.view())).unwrap();
    assert_eq!(combined, Combined::Classes { labels: vec![1; 4], probabilities });
    // Under a cap of three, the best prefix of at most two is member 0 alone.
    assert_eq!(select(json!("rre"), &pool.problem(), Some(3)).members, [0]);
    let literal = json!({"name": "rre", "subtract_from_one": true});
    assert_eq!(select(literal, &pool.problem(), Some(3)).members, [0, 4]);
}

/// Three members are always right and two always wrong, so every prefix is without error.
#[test]
fn rre_keeps_a_vote_and_can_take_the_longest_prefix() {
    let scores = Array3::from_shape_fn((5, 4, 2), |(member, _, class)| {
        f64::from((member < 3) == (class == 1))
    });
    let pool = Pool { scores, truth: vec![1; 4] };
    let kept =
        |prefix, keep| select(json!({"name": "rre", "prefix": prefix}), &pool.problem(), keep);
    assert_eq!(kept("shortest", None).weights, [1.0]);
    assert_eq!(kept("longest", None).members, [0, 1, 2, 3, 4]);
    assert_eq!(kept("longest", Some(4)).weights, [1.0, 1.0, 1.0, -1.0].map(|sign| sign / 3.0));
}
