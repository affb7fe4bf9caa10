"""Pruned estimators of scikit-learn's own classes, whose pickles load without Secateur."""

from copy import copy, deepcopy
from dataclasses import is_dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from sklearn.frozen import FrozenEstimator

from ._selection import Selection

# What `frozen` replaces.
FROZEN = ("fit", "__sklearn_clone__")


class _PortableSelection(Selection):
    """Pickles as a namespace of its fields."""

    def __reduce__(self) -> tuple[Any, ...]:
        return SimpleNamespace, (), vars(_plain(self))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return type(self)(**deepcopy(vars(self), memo))

    def __repr__(self) -> str:
        return repr(Selection(**vars(self)))


def _plain(value: Any) -> Any:
    if not is_dataclass(value):
        return value
    return SimpleNamespace(**{name: _plain(field) for name, field in vars(value).items()})


def is_plain_mean(selection: Selection) -> bool:
    """Whether the selection combines its members as scikit-learn's ensembles do."""
    weights = np.array(selection.weights)
    is_mean = selection.rule in ("sum", "soft-vote") and selection.intercept == 0
    return is_mean and np.allclose(weights * len(weights), 1, rtol=0, atol=1e-12)


def ensemble(fitted: Any, selection: Selection) -> Any:
    """A copy of a forest or a bagging ensemble with the selected members alone."""
    kept, pruned = selection.members, copy(fitted)
    pruned.n_estimators = len(kept)
    pruned.estimators_ = [fitted.estimators_[member] for member in kept]
    if hasattr(fitted, "estimators_features_"):
        pruned.estimators_features_ = [fitted.estimators_features_[member] for member in kept]
        # The seeds give `estimators_samples_`. After a warm start the earlier ones are lost.
        has_all = len(fitted._seeds) == len(fitted.estimators_)
        pruned._seeds = fitted._seeds[kept if has_all else []]
    for name in ("oob_score_", "oob_prediction_", "oob_decision_function_", *FROZEN):
        vars(pruned).pop(name, None)
    pruned = deepcopy(pruned)
    pruned.weights_ = np.array(selection.weights)
    pruned.selection_ = _PortableSelection(**vars(selection))
    return frozen(pruned)


def pipeline(fitted: Any, last: Any) -> Any:
    """A copy of a pipeline that ends in a pruned estimator."""
    pruned = with_last_step(fitted, last)
    pruned.weights_, pruned.selection_ = last.weights_, last.selection_
    return frozen(pruned)


def with_last_step(fitted: Any, last: Any) -> Any:
    """A copy of a pipeline with another last step, and nothing left of an earlier pruning."""
    other = copy(fitted)
    other.steps = [*deepcopy(fitted.steps[:-1]), (fitted.steps[-1][0], last)]
    for name in ("weights_", "selection_", *FROZEN):
        vars(other).pop(name, None)
    return other


def frozen(estimator: Any) -> Any:
    """Makes `fit` and `clone` leave an estimator alone, where they would undo the pruning."""
    estimator.fit = FrozenEstimator(estimator).fit
    estimator.__sklearn_clone__ = partial(FrozenEstimator.__sklearn_clone__, estimator)
    return estimator
