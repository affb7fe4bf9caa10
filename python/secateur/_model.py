"""The model of `secateur fit`, as scikit-learn estimators."""

import os
import warnings
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import assert_all_finite, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from . import _core, _frames
from ._arguments import Keep, as_json, selecting, whole
from ._arrays import Array, stored_labels
from ._frames import Frame
from ._parameters import seed_of, threads_of


class DataWarning(UserWarning):
    """Something in the rows that may make a model or its predictions worse than they look."""


class _Secateur(BaseEstimator):
    def __init__(
        self,
        *,
        keep: Keep = None,
        method: str | None = None,
        options: dict[str, Any] | None = None,
        metric: str | None = None,
        max_size: int | str | None = None,
        categorical: Sequence[str | int] = (),
        numeric: Sequence[str | int] = (),
        time: str | int | None = None,
        n_jobs: int | None = -1,
        random_state: Any = 1,
    ) -> None:
        self.keep = keep
        self.method = method
        self.options = options
        self.metric = metric
        self.max_size = max_size
        self.categorical = categorical
        self.numeric = numeric
        self.time = time
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, X: Any, target: Any, name: Any, task: str, groups: Any) -> Self:
        frame = Frame(X)
        if frame.rows == 1:
            raise ValueError("1 sample is too few to learn from")
        self.n_features_in_ = frame.width
        for stale in ("feature_names_in_", "shrink_report_"):
            self.__dict__.pop(stale, None)
        if frame.names is not None:
            self.feature_names_in_ = np.array(frame.names, dtype=object)
        names = self._names()
        columns = dict(frame.columns(names))

        def added(name: str, cells: Any) -> str:
            while name in columns:
                name += "_"
            columns[name] = cells
            return name

        def named(chosen: Any) -> list[str]:
            listed = [chosen] if isinstance(chosen, str | Integral) else chosen
            last = len(names) - 1
            return [
                c if isinstance(c, str) else names[whole(c, "a column's position", ~last, last)]
                for c in listed
            ]

        fitting = {
            "target": added(name if isinstance(name, str) and name else "y", target),
            "task": task,
            "categorical": named(self.categorical),
            "numeric": named(self.numeric),
            "group": None if groups is None else added("group", _frames.cells(np.asarray(groups))),
            "time": None if self.time is None else named(self.time)[0],
            "max_size": None if self.max_size is None else str(self.max_size),
        }
        seed, threads = seed_of(self.random_state), threads_of(self.n_jobs)
        options = self.options or {}
        selection = selecting(self.method, self.keep, options, seed, threads, metric=self.metric)
        self.model_, self.notes_, doubts = _core.Model.fit(
            list(columns.items()), as_json(fitting), selection
        )
        _warn(doubts)
        return self

    def _names(self) -> list[str]:
        return list(map(str, getattr(self, "feature_names_in_", range(self.n_features_in_))))

    def _columns(self, X: Any) -> list[tuple[str, Any]]:
        """The inputs among the columns of `X`: by name where that is possible, or by position."""
        check_is_fitted(self)
        frame, inputs = Frame(X), self.model_.inputs
        if frame.names is not None and (
            hasattr(self, "feature_names_in_") or set(inputs) <= set(frame.names)
        ):
            return frame.columns(frame.names, inputs)
        if frame.width != self.n_features_in_:
            raise ValueError(
                f"X has {frame.width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return frame.columns(self._names(), inputs)

    def _predict(self, X: Any) -> tuple[Array, Array]:
        columns = self._columns(X)
        numbers, classes, doubts = self.model_.predict(columns, threads_of(self.n_jobs))
        _warn(doubts)
        return numbers, classes

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file, which `secateur predict` and `load` open."""
        check_is_fitted(self)
        self.model_.save(path)


def _warn(doubts: list[str]) -> None:
    for doubt in doubts:
        warnings.warn(doubt, DataWarning, stacklevel=4)


def _target(X: Any, y: Any) -> Array:
    if y is None:
        raise ValueError("the estimator requires y to be passed, but the target y is None")
    values = column_or_1d(y, warn=True)
    check_consistent_length(X, values)
    assert_all_finite(values, input_name="y")
    return np.asarray(values)


class SecateurRegressor(RegressorMixin, _Secateur):
    """Networks and boosted trees, weighted by their out-of-fold predictions: `secateur fit`.

    `X` is a pandas or polars frame, which may hold text, dates and missing cells, or an array.

    Parameters
    ----------
    keep, method, options, metric
        How members are selected, as for `prune`. By default greedily, by the mean squared error
        or the log loss.
    max_size
        The most bytes that the model file may take: a number, or text such as "100kB".
    categorical, numeric
        Columns, by name or position, to read as levels or as numbers whatever they look like.
    time
        A column of dates or numbers. Members are then judged on stretches of time that they did
        not see, and not on random rows.
    n_jobs
        The number of threads; -1 is one a core. The result does not depend on it.
    random_state
        A seed as `secateur fit` takes it, a `RandomState`, or None for a new one each time.

    Attributes
    ----------
    notes_
        What was assumed or left out, a sentence each.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Trains and prunes. Rows with equal `groups` stay together in every split."""
        target = check_array(_target(X, y), ensure_2d=False, dtype=np.float64, input_name="y")
        return self._fit(X, target, getattr(y, "name", None), "regression", groups)

    def predict(self, X: Any) -> Array:
        """A number for each row. A frame's columns are matched by name."""
        return self._predict(X)[0]


class SecateurClassifier(ClassifierMixin, _Secateur):
    """`SecateurRegressor` for classes, with the same parameters."""

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Trains and prunes. Rows with equal `groups` stay together in every split."""
        labels = _target(X, y)
        check_classification_targets(labels)
        self.classes_, target = _frames.categories(labels)
        if len(self.classes_) == 1:
            raise ValueError("y has only one class, so there is nothing to learn")
        self._fit(X, target, getattr(y, "name", None), "classification", groups)
        if sorted(self.model_.classes or []) != sorted(target[0]):
            raise ValueError(f"the labels {target[0]} do not stay apart as text; rename them")
        return self

    def _positions(self) -> Array:
        """For each of the model's classes, its position in `classes_`."""
        positions = {str(label): position for position, label in enumerate(self.classes_)}
        return np.array([positions[name] for name in self.model_.classes or []])

    def predict(self, X: Any) -> Array:
        """A class for each row. A frame's columns are matched by name."""
        classes = self._predict(X)[1]
        return np.asarray(self.classes_[self._positions()[classes]])

    def predict_proba(self, X: Any) -> Array:
        """Rows x classes, in the order of `classes_`."""
        shares = self._predict(X)[0].reshape(-1, len(self.classes_))
        return shares[:, np.argsort(self._positions())]


def estimator_of(model: _core.Model) -> Any:
    """The fitted estimator that a model file stands for."""
    estimator: Any = SecateurRegressor() if model.classes is None else SecateurClassifier()
    estimator.model_, inputs = model, model.inputs
    if all(name.isdecimal() for name in inputs):
        # The columns of an array, of which some may have been left out, or a frame's "2020".
        estimator.n_features_in_ = 1 + max(map(int, inputs))
    else:
        estimator.n_features_in_ = len(inputs)
        estimator.feature_names_in_ = np.array(inputs, dtype=object)
    if model.classes is not None:
        estimator.classes_ = np.sort(stored_labels(model.classes))
    return estimator
