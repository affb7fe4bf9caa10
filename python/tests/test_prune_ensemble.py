import copy
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import ensemble
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.datasets import (
    load_breast_cancer,
    load_iris,
    make_blobs,
    make_classification,
    make_friedman1,
)
from sklearn.linear_model import LinearRegression, Perceptron
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import secateur

KINDS = [
    ensemble.RandomForestRegressor(30),
    ensemble.RandomForestRegressor(30, max_depth=3),
    ensemble.RandomForestRegressor(30, min_samples_leaf=5, max_samples=0.5),
    ensemble.RandomForestClassifier(30),
    ensemble.ExtraTreesRegressor(30),
    ensemble.ExtraTreesClassifier(30, max_depth=5),
    ensemble.BaggingRegressor(n_estimators=30, max_features=0.6),
    ensemble.BaggingRegressor(LinearRegression(), 30),
    ensemble.BaggingClassifier(n_estimators=30, max_features=0.6, bootstrap_features=True),
    ensemble.BaggingClassifier(KNeighborsClassifier(3), 30, max_features=0.7),
]


def fit(kind):
    if is_classifier(kind):
        X, y = make_classification(500, 8, n_informative=5, n_classes=3, random_state=0)
        y = np.array(["a", "b", "rare", "c"])[np.where(y == 2, 3, y)]
        y[0] = "rare"
    else:
        X, y = make_friedman1(500, noise=1, random_state=0)
    return clone(kind).set_params(random_state=0).fit(X[:300], y[:300]), X, y


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_keeping_everything_predicts_as_the_original(kind):
    fitted, X, y = fit(kind)
    whole = secateur.prune_ensemble(fitted, X[300:], y[300:], keep=30)
    name = "predict_proba" if is_classifier(kind) else "predict"
    assert getattr(whole, name)(X) == pytest.approx(getattr(fitted, name)(X))
    with pytest.raises(ValueError, match="trained on"):
        secateur.prune_ensemble(fitted, X[:300], y[:300])


def test_members_without_probabilities_vote():
    fitted, X, y = fit(ensemble.BaggingClassifier(Perceptron(), 10))
    whole = secateur.prune_ensemble(fitted, X[300:], y[300:], keep=10)
    assert list(whole.predict(X)) == list(fitted.predict(X))


@pytest.mark.parametrize("method", ["ordered", "greedy", "lasso"])
def test_only_the_kept_members_are_held_with_their_weights(method):
    fitted, X, y = fit(KINDS[0])
    pruned = secateur.prune_ensemble(fitted, X[300:], y[300:], keep=5, method=method)
    assert len(pickle.dumps(pruned)) < len(pickle.dumps(fitted)) / 5
    kept = np.array([fitted.estimators_[m].predict(X) for m in pruned.selection_.members])
    expected = pruned.selection_.intercept + pruned.weights_ @ kept
    for model in [pickle.loads(pickle.dumps(pruned)), make_pipeline(clone(pruned)).fit(X, y)]:
        assert model.predict(X) == pytest.approx(expected)
    assert pruned.predict(sparse.csr_matrix(X)) == pytest.approx(expected)


@pytest.mark.parametrize("kind", [KINDS[0], KINDS[3]], ids=str)
def test_training_rows_are_recognised_when_shuffled_or_among_others(kind):
    fitted, X, y = fit(kind)
    for rows in [np.arange(300)[::-1], np.arange(500)[::-1]]:
        with pytest.raises(ValueError, match="trained on"):
            secateur.prune_ensemble(fitted, X[rows], y[rows])
    assert len(secateur.prune_ensemble(fitted, X, y, held_out=True).estimators_) == 6


def test_a_part_of_the_training_rows_is_recognised():
    fitted, X, y = fit(KINDS[0])
    with pytest.raises(ValueError, match="trained on"):
        secateur.prune_ensemble(fitted, X[100:200], y[100:200])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("load", [load_iris, load_breast_cancer])
@pytest.mark.parametrize("share", [0.25, 0.5, 0.8])
def test_accurate_forests_are_not_refused(load, share):
    X, y = load(return_X_y=True, as_frame=True)
    X_train, X_held, y_train, y_held = train_test_split(X, y, test_size=share, random_state=0)
    forest = ensemble.RandomForestClassifier(50, random_state=0).fit(X_train, y_train)
    assert secateur.prune_ensemble(forest, X_held, y_held, keep=10).score(X_held, y_held) > 0.9


def test_what_cannot_be_pruned_is_explained():
    X, y = make_friedman1(60, random_state=0)
    frame = pd.DataFrame(X).add_prefix("x")
    for fitted, inputs, message in [
        (ensemble.GradientBoostingRegressor(n_estimators=2).fit(X, y), X, "GradientBoosting"),
        (ensemble.RandomForestRegressor(), X, "not fitted"),
        (ensemble.RandomForestRegressor(2).fit(X, np.c_[y, y]), X, "2 outputs"),
        (ensemble.RandomForestRegressor(2).fit(X, y), X[:, 1:], "9 features"),
        (ensemble.RandomForestRegressor(2).fit(frame, y), frame.iloc[:, ::-1], "feature names"),
    ]:
        with pytest.raises(ValueError, match=message):
            secateur.prune_ensemble(fitted, inputs, y)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_equal_weights_give_the_estimators_own_class(kind):
    fitted, X, y = fit(kind)
    pruned = secateur.prune_ensemble(fitted, X[300:], y[300:], keep=6)
    assert type(pruned) is type(fitted) and len(fitted.estimators_) == 30
    assert pruned.n_estimators == len(pruned.estimators_) == 6
    assert pruned.weights_ == pytest.approx(1 / 6)
    assert 1 - pruned.score(X[300:], y[300:]) == pytest.approx(
        pruned.selection_.error / (1 if is_classifier(kind) else y[300:].var())
    )
    first = pruned.selection_.members[0]
    assert list(pruned.estimators_samples_[0]) == list(fitted.estimators_samples_[first])
    assert isinstance(copy.deepcopy(pruned).selection_, secateur.Selection)


def test_a_pipeline_is_pruned_and_loads_without_secateur(tmp_path):
    X, y = make_friedman1(400, noise=1, random_state=0)
    X = pd.DataFrame(X).add_prefix("x").assign(town=np.array(["a", "b"])[np.arange(400) % 2])
    coding = make_column_transformer((OneHotEncoder(), ["town"]), remainder=StandardScaler())
    forest = ensemble.RandomForestRegressor(40, oob_score=True, random_state=0)
    fitted = make_pipeline(coding, make_pipeline(forest)).fit(X[:250], y[:250])
    pruned = secateur.prune_ensemble(fitted, X[250:], y[250:], keep=4, folds=5)
    trees = [forest.estimators_[member] for member in pruned.selection_.members]
    expected = np.mean([tree.predict(coding.transform(X)) for tree in trees], axis=0)
    assert clone(pruned).fit(X[:9], y[:9]).predict(X) == pytest.approx(expected)
    assert len(forest.estimators_) == 40 and not hasattr(pruned[-1][-1], "oob_score_")
    with pytest.raises(ValueError, match="trained on"):
        secateur.prune_ensemble(fitted, X[:250], y[:250])

    (tmp_path / "small").write_bytes(pickle.dumps((pruned, X)))
    program = (
        "import pickle, sys; sys.modules['secateur'] = None\n"
        "small, X = pickle.load(open(sys.argv[1], 'rb'))\n"
        "print(small.predict(X)[0], small.selection_.estimate.full.score)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path / "small"])
    assert [float(word) for word in printed.split()] == pytest.approx(
        [expected[0], pruned.selection_.estimate.full.score]
    )


def test_other_weights_and_rules_keep_our_class():
    fitted, X, y = fit(KINDS[3])
    pruned = secateur.prune_ensemble(fitted, X[300:], y[300:], 5, "reduce-error")
    assert isinstance(pruned, secateur.PrunedEnsembleClassifier)
    assert 1 - pruned.score(X[300:], y[300:]) == pytest.approx(pruned.selection_.error)


@pytest.mark.parametrize("member", [None, LinearRegression()], ids=str)
def test_a_warm_started_bagging_is_pruned(member):
    fitted, X, y = fit(ensemble.BaggingRegressor(member, 10, warm_start=True))
    fitted.set_params(n_estimators=40).fit(X[:300], y[:300])
    whole = secateur.prune_ensemble(fitted, X[300:], y[300:], keep=40)
    assert whole.predict(X) == pytest.approx(fitted.predict(X))
    with pytest.raises(ValueError, match="trained on"):
        secateur.prune_ensemble(fitted, X[:300], y[:300])


def test_memorised_rows_of_classes_get_a_warning_and_no_estimate():
    X, y = make_classification(600, 8, n_informative=5, flip_y=0.1, random_state=0)
    forest = ensemble.RandomForestClassifier(60, random_state=0).fit(X, y)
    with pytest.warns(secateur.MemorisedRowsWarning):
        selection = secateur.prune_ensemble(forest, X[300:], y[300:], folds=5).selection_
    assert selection.estimate is None and "trained on" in selection.memorised


def test_a_target_in_another_order_is_matched_or_refused():
    fitted, X, y = fit(KINDS[0])
    fitted.feature_names_in_ = np.array([*"abcdefghij"], object)
    X, y = pd.DataFrame(X, columns=[*"abcdefghij"])[300:], pd.Series(y)[300:]
    with pytest.raises(ValueError, match="id=True"):
        secateur.prune_ensemble(fitted, X, y[::-1])
    matched = secateur.prune_ensemble(fitted, X, y[::-1], id=True)
    assert matched.selection_.members == secateur.prune_ensemble(fitted, X, y).selection_.members


@pytest.mark.filterwarnings("error")
def test_unseen_rows_that_the_forest_never_misses_are_not_taken_for_memorised():
    X, y = make_blobs(900, 20, centers=5, cluster_std=3, random_state=0)
    own, new = np.random.default_rng(0).permutation(900).reshape(-1, 2).T
    forest = ensemble.RandomForestClassifier(100, random_state=0).fit(X[own], y[own])
    assert forest.score(X[new], y[new]) == 1
    assert secateur.prune_ensemble(forest, X[new], y[new], folds=3).selection_.estimate
