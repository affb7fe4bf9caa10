import pickle

import numpy as np
import pytest
from sklearn.datasets import load_wine, make_friedman1
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from secateur import PrunedBaggingClassifier, PrunedBaggingRegressor

SMALL = {"n_estimators": 10, "hidden": 3, "decay": 0.1, "max_iterations": 100}


@parametrize_with_checks([PrunedBaggingRegressor(**SMALL), PrunedBaggingClassifier(**SMALL)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_default_regressor_tunes_and_learns():
    X, y = make_friedman1(700, noise=1, random_state=0)
    model = PrunedBaggingRegressor(random_state=0).fit(X[:200], y[:200])
    assert len(model.weights_) == 20
    assert pickle.loads(pickle.dumps(model)).score(X[200:], y[200:]) > 0.8


def test_a_grid_search_over_a_pipeline():
    X, y = load_wine(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), PrunedBaggingClassifier(**SMALL, random_state=0))
    grid = {
        "prunedbaggingclassifier__keep": [3, "auto"],
        "prunedbaggingclassifier__method": [None, "rre"],
    }
    assert GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y).best_score_ > 0.9


def test_threads_do_not_change_the_result():
    X, y = make_friedman1(100, random_state=0)
    one, seven = (
        PrunedBaggingRegressor(**SMALL, n_jobs=jobs, random_state=0).fit(X, y) for jobs in (1, 7)
    )
    assert np.array_equal(one.predict(X), seven.predict(X))


def test_a_lasso_that_keeps_no_network_predicts_the_mean():
    X, _ = make_friedman1(50, random_state=0)
    model = PrunedBaggingRegressor(**SMALL, method="lasso").fit(X, np.full(50, 3.0))
    assert len(model.weights_) == 0
    assert model.predict(X) == pytest.approx(3.0)


@pytest.mark.parametrize(
    "setting",
    [
        {"hidden": 0},
        {"decay": -1},
        {"decay": "some"},
        {"n_estimators": 0},
        {"keep": 11},
        {"pruning_share": 1.5},
        {"n_jobs": 0},
    ],
    ids=str,
)
def test_a_bad_setting_is_a_value_error(setting):
    with pytest.raises(ValueError):
        PrunedBaggingRegressor(**SMALL | setting).fit(*make_friedman1(30, random_state=0))
