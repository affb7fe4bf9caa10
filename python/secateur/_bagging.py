"""Estimators that tune, bag and prune Secateur's own networks."""

import os
from collections.abc import Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _arrays, _core
from ._arrays import Array
from ._selection import Keep, prune

MAX_MEMBERS = 10_000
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

    def _fit(self, X: Array, y: Array, classes: Array | None, usual_share: float) -> Self:
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        decays = _candidates(self.decay)
        share = usual_share if self.pruning_share is None else self.pruning_share
        if not all(isinstance(number, Real) for number in [*decays, share]):
            raise ValueError("decay and pruning_share must be numbers")
        recipe = {
            "hidden": [_arrays.whole(units, "hidden", 1) for units in _candidates(self.hidden)],
            "decay": decays,
            "max_iterations": _arrays.whole(self.max_iterations, "max_iterations", 1),
            "members": _arrays.whole(self.n_estimators, "n_estimators", 1, MAX_MEMBERS),
            "seed": seed,
            "threads": self._threads(),
        }
        truth = _arrays.truth(y, classes)
        every = slice(None)
        training, pruning = _core.hold_out(truth, share, seed) if share != 0 else (every, every)
        count = 0 if classes is None else len(classes)
        pool, self.hidden_, self.decay_ = _core.bag_networks(
            X[training], truth[training], count, recipe
        )

        outputs = _core.predict_pool(pool, X[pruning], self._threads())
        self.selection_ = prune(
            outputs[:, :, 0].T if classes is None else outputs,
            y[pruning],
            self.method,
            self.keep,
            task="regression" if classes is None else "classification",
            classes=classes,
            held_out=True,
            seed=seed,
            threads=self._threads(),
            **(self.options or {}),
        )
        self.weights_ = np.array(self.selection_.weights)
        self.pool_ = _core.subset_pool(pool, self.selection_.members)
        return self

    def _threads(self) -> int:
        jobs = _arrays.whole(
            1 if self.n_jobs is None else self.n_jobs,
            "n_jobs",
            -_arrays.MAX_THREADS,
            _arrays.MAX_THREADS,
        )
        if jobs == 0:
            raise ValueError("n_jobs must not be 0")
        return jobs if jobs > 0 else max((os.cpu_count() or 1) + 1 + jobs, 1)

    def _predict(self, X: Any, probabilities: bool) -> Array:
        check_is_fitted(self)
        X = _arrays.numbers(validate_data(self, X, reset=False))
        batches = []
        for start in range(0, len(X), BATCH_ROWS):
            outputs = _core.predict_pool(self.pool_, X[start : start + BATCH_ROWS], self._threads())
            kept = outputs[:, :, 0] if self.selection_.classes is None else outputs
            batches.append(self.selection_._predict(kept, probabilities))
        return np.concatenate(batches)

    def predict(self, X: Any) -> Array:
        """The kept networks' combined prediction for each row."""
        return self._predict(X, probabilities=False)


def _candidates(values: Any) -> list[Any]:
    return [] if values is None else np.ravel(values).tolist()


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
        A seed, a `RandomState`, or None for a different result each time.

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
        return self._fit(_arrays.numbers(X), y, None, usual_share=0.0)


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
        return self._fit(_arrays.numbers(X), y, self.classes_, usual_share=0.25)

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the vote, in the order of `classes_`."""
        return self._predict(X, probabilities=True)
