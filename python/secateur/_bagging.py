"""Estimators that tune, bag and prune Secateur's own networks."""

import json
from collections.abc import Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _arrays, _core
from ._arguments import Keep, as_json, selecting, whole
from ._arrays import Array
from ._parameters import seed_of, threads_of
from ._selection import selection_of

# Prediction holds the members' outputs for this many rows at a time.
BATCH_ROWS = 2**14


class _PrunedBagging(BaseEstimator):
    def __init__(
        self,
        n_estimators: int = 100,
        *,
        keep: Keep = None,
        method: str | None = None,
        options: dict[str, Any] | None = None,
        hidden: int | Sequence[int] | None = None,
        decay: float | Sequence[float] | None = None,
        max_iterations: int = 1000,
        pruning_share: float | None = None,
        n_jobs: int | None = -1,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.keep = keep
        self.method = method
        self.options = options
        self.hidden = hidden
        self.decay = decay
        self.max_iterations = max_iterations
        self.pruning_share = pruning_share
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit(self, X: Array, y: Array, classes: Array | None) -> Self:
        if not isinstance(self.pruning_share, Real | None):
            raise ValueError("pruning_share must be a number")
        learner = {
            "hidden": self.hidden,
            "decay": self.decay,
            "max_iterations": self.max_iterations,
        }
        building = {
            "learner": as_json({key: np.ravel(v) for key, v in learner.items() if v is not None}),
            "members": whole(self.n_estimators, "n_estimators"),
            "pruning_share": self.pruning_share,
        }
        self.pool_, described = _core.train(
            X,
            _arrays.truth(y, classes),
            None if classes is None else len(classes),
            building,
            selecting(
                self.method,
                self.keep,
                self.options or {},
                seed_of(self.random_state),
                threads_of(self.n_jobs),
            ),
        )
        found = json.loads(described)
        self.hidden_, self.decay_ = found["learner"]["hidden"], found["learner"]["decay"]
        self.selection_ = selection_of(found["selection"], self.n_estimators, classes)
        self.weights_ = np.array(self.selection_.weights)
        return self

    def _predict(self, X: Any, probabilities: bool) -> Array:
        check_is_fitted(self)
        X = _arrays.numbers(validate_data(self, X, reset=False))
        batches = []
        for start in range(0, len(X), BATCH_ROWS):
            outputs = _core.predict_pool(
                self.pool_, X[start : start + BATCH_ROWS], threads_of(self.n_jobs)
            )
            kept = outputs[:, :, 0] if self.selection_.classes is None else outputs
            batches.append(self.selection_._predict(kept, probabilities))
        return np.concatenate(batches)

    def predict(self, X: Any) -> Array:
        """The kept networks' combined prediction for each row."""
        return self._predict(X, probabilities=False)


class PrunedBaggingRegressor(RegressorMixin, _PrunedBagging):
    """Bags networks with one hidden layer, and keeps the best few. Inputs need no scaling.

    Parameters
    ----------
    n_estimators
        The number of networks before pruning.
    keep, method
        As for `prune`.
    options
        The method's options.
    hidden, decay
        The hidden units and the weight decay. Among several values, or by default in a grid, the
        best are chosen by cross-validation.
    max_iterations
        The limit on the optimiser's iterations for each network.
    pruning_share
        The share of the rows that is held out for selection. By default 0: the networks are
        selected on their training rows.
    n_jobs
        The number of threads; -1 is one a core. The result does not depend on it.
    random_state
        A seed as `secateur fit` takes it, a `RandomState`, or None for another result each time.

    Attributes
    ----------
    hidden_, decay_
        The values that were chosen.
    selection_, weights_
        The `Selection`, and the weights of the kept networks.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Tunes, bags and prunes."""
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2)
        return self._fit(_arrays.numbers(X), y, None)


class PrunedBaggingClassifier(ClassifierMixin, _PrunedBagging):
    """Bags softmax networks, and keeps the best few.

    The parameters and attributes are those of `PrunedBaggingRegressor`, but `pruning_share` is 0.25
    by default, since classifiers memorise their training rows.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Tunes, bags and prunes."""
        X, y = validate_data(self, X, y, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class, so there is nothing to learn")
        return self._fit(_arrays.numbers(X), y, self.classes_)

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the vote, in the order of `classes_`."""
        return self._predict(X, probabilities=True)
