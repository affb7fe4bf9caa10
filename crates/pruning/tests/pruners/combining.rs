//! How selections predict and are scored.

use ndarray::array;
use secateur_pruning::{Combined, Error, Metric, Predictions, Rule, Selection, Voting};

use crate::{classification, regression};

fn selection(members: &[usize], weights: &[f64], rule: Rule) -> Selection {
    Selection { members: members.into(), weights: weights.into(), intercept: 0.0, rule }
}

#[test]
fn sums_and_weighted_medians() {
    let values = array![[1.0, 9.0], [2.0, 4.0], [8.0, 0.0]];
    let predict =
        |selection: Selection| selection.predict(Predictions::Values(values.view())).unwrap();
    let sum = Selection { intercept: 1.0, ..selection(&[2, 0], &[0.5, -2.0], Rule::Sum) };
    assert_eq!(predict(sum), Combined::Values(vec![3.0, -17.0]));
    assert_eq!(predict(selection(&[], &[], Rule::Sum)), Combined::Values(vec![0.0, 0.0]));
    // The running weight reaches exactly half at the second value of the first row.
    let median = selection(&[0, 1, 2], &[1.0, 1.0, 2.0], Rule::WeightedMedian);
    assert_eq!(predict(median), Combined::Values(vec![2.0, 0.0]));
}

#[test]
fn tied_and_subtracted_votes() {
    let labels = array![[2, 1], [0, 0], [2, 1]];
    let predict = |selection: Selection| match selection
        .predict(Predictions::Labels { labels: labels.view(), classes: 3 })
    {
        Ok(Combined::Classes { labels, probabilities }) => (labels, probabilities.row(0).to_vec()),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        predict(Selection::uniform([0, 1], Rule::HardVote)),
        (vec![2, 1], vec![0.5, 0.0, 0.5])
    );
    assert_eq!(predict(Selection::uniform([0, 1], Rule::SoftVote)).0, [0, 0]);
    assert_eq!(
        predict(selection(&[0, 1, 2], &[1.0, 1.0, -1.0], Rule::HardVote)),
        (vec![0, 0], vec![1.0, 0.0, 0.0])
    );
    assert_eq!(
        predict(selection(&[0, 2], &[1.0, -1.0], Rule::HardVote)),
        (vec![2, 1], vec![0.0, 0.0, 1.0])
    );
}

#[test]
fn a_path_is_scored_as_its_selections_are_alone() {
    let path = |rule| {
        let subsets = [&[3][..], &[3, 1], &[3, 1, 0, 5], &[3, 1], &[2, 4, 0], &[2, 4, 0, 1, 5, 3]];
        subsets.map(|subset| Selection::uniform(subset.iter().copied(), rule))
    };
    let pool = regression::Pool::random(6, 700, 0);
    for rule in [Rule::Sum, Rule::WeightedMedian] {
        let alone = path(rule).map(|selection| {
            let combined = selection.predict(Predictions::Values(pool.values.view())).unwrap();
            combined.score(Metric::Mse, pool.problem().target()).unwrap()
        });
        assert_eq!(pool.problem().errors(&path(rule)).unwrap(), alone);
    }
    let pool = classification::Pool::random((6, 700, 3), 4, 0);
    for voting in [Voting::Hard, Voting::Soft] {
        let plain = path(voting.into())
            .map(|selection| pool.errors(&selection.members, voting) as f64 / 700.0);
        assert_eq!(pool.problem().errors(&path(voting.into())).unwrap(), plain);
    }
}

#[test]
fn a_damaged_selection_is_refused() {
    let values = array![[1.0], [2.0]];
    for damaged in [
        selection(&[2], &[1.0], Rule::Sum),
        selection(&[0, 1], &[1.0], Rule::Sum),
        selection(&[0], &[f64::NAN], Rule::Sum),
        selection(&[0], &[1.0], Rule::SoftVote),
        selection(&[], &[], Rule::WeightedMedian),
        selection(&[0, 1], &[1.0, -1.0], Rule::WeightedMedian),
    ] {
        let result = damaged.predict(Predictions::Values(values.view()));
        assert!(matches!(result, Err(Error::BadSelection { .. })), "{damaged:?}");
    }
}
