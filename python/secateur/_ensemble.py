"""Pruning of fitted scikit-learn ensembles."""

import warnings
from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import ensemble as kinds
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from . import _arrays, _core, _members, _training_rows
from ._arrays import Array
from ._selection import Keep, MemorisedRowsWarning, Selection, prune

AVERAGING = (
    kinds.RandomForestRegressor,
    kinds.RandomForestClassifier,
    kinds.ExtraTreesRegressor,
    kinds.ExtraTreesClassifier,
    kinds.BaggingRegressor,
    kinds.BaggingClassifier,
)
# Prediction holds about this many of the members' outputs at a time.
BATCH_CELLS = 2**22


class _PrunedEnsemble(BaseEstimator):
    estimators_: list[Any]
    """The kept members, in the order picked."""
    estimators_features_: list[Array | None]
    """The columns that each reads, or None for all."""
    weights_: Array
    selection_: Selection

    def fit(self, X: Any, y: Any = None) -> Self:
        """Does nothing, as scikit-learn's FrozenEstimator: the members are already trained."""
        check_is_fitted(self)
        return self

    def __sklearn_clone__(self) -> Self:
        return self

    def _predict(self, X: Any, probabilities: bool) -> Array:
        check_is_fitted(self)
        X = _members.checked_inputs(self, X)
        step = 1 + BATCH_CELLS // (1 + len(self.estimators_) * len(getattr(self, "classes_", [0])))
        batches = (
            _members.predictions(self, X[at : at + step]) for at in range(0, X.shape[0], step)
        )
        return np.concatenate([self.selection_._predict(batch, probabilities) for batch in batches])

    def predict(self, X: Any) -> Array:
        """The kept members' combined prediction for each row."""
        return self._predict(X, probabilities=False)


class PrunedEnsembleRegressor(RegressorMixin, _PrunedEnsemble):
    """The kept members of a regressor, as `prune_ensemble` returns them."""


class PrunedEnsembleClassifier(ClassifierMixin, _PrunedEnsemble):
    """The kept members of a classifier, as `prune_ensemble` returns them."""

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the vote, in the order of `classes_`."""
        return self._predict(X, probabilities=True)


def prune_ensemble(
    fitted: Any,
    X: Any,
    y: ArrayLike,
    keep: Keep = None,
    method: str | None = None,
    *,
    held_out: bool = False,
    **settings: Any,
) -> PrunedEnsembleRegressor | PrunedEnsembleClassifier:
    """Returns an estimator that holds only the members of `fitted` that are worth keeping.

    Parameters
    ----------
    fitted
        A fitted random forest, extra trees or bagging ensemble with one output. It is not changed.
    X, y
        Rows that it was **not** trained on. Its training rows are refused with a `ValueError`.
    keep, method, **settings
        As for `prune`.
    held_out
        Vouches that it was not trained on these rows, which skips the check.
    """
    if not isinstance(fitted, AVERAGING):
        raise ValueError(
            f"cannot prune a {type(fitted).__name__}: pass a random forest, extra trees or "
            "bagging, or give the members' predictions to `prune`"
        )
    check_is_fitted(fitted)
    if getattr(fitted, "n_outputs_", 1) != 1:
        raise ValueError(
            f"cannot prune an ensemble with {fitted.n_outputs_} outputs, only with one"
        )
    inputs = _members.checked_inputs(fitted, X)
    outputs = _members.predictions(fitted, inputs)
    classes = getattr(fitted, "classes_", None)
    target = _arrays.target(y, X, outputs)
    if not held_out:
        _refuse_training_rows(fitted, inputs, outputs, _arrays.truth(target, classes))
    task: Any = "regression" if classes is None else "classification"
    table = outputs.T if classes is None else outputs
    selection = prune(
        table, target, method, keep, task=task, classes=classes, held_out=True, **settings
    )

    pruned = PrunedEnsembleRegressor() if classes is None else PrunedEnsembleClassifier()
    subsets = _members.feature_subsets(fitted)
    pruned.estimators_ = [deepcopy(fitted.estimators_[member]) for member in selection.members]
    pruned.estimators_features_ = [subsets[member] for member in selection.members]
    pruned.weights_ = np.array(selection.weights)
    pruned.selection_ = selection
    for name in ("classes_", "n_features_in_", "feature_names_in_"):
        if hasattr(fitted, name):
            setattr(pruned, name, getattr(fitted, name))
    return pruned


def _refuse_training_rows(fitted: Any, inputs: Any, outputs: Array, truth: Array) -> None:
    advice = (
        "Members look far better on their own rows than on new ones, so the wrong ones would be "
        "kept. Pass held-out rows or, if these are, held_out=True."
    )
    if reason := _training_rows.evidence(fitted, inputs, outputs, truth):
        raise ValueError(f"these are the rows that the ensemble was trained on: {reason}. {advice}")
    # Only a part of the training rows can get this far.
    if sign := _core.memorised(outputs, truth):
        if outputs.ndim == 2:
            raise ValueError(f"{sign}. {advice}")
        # Classes that are very easy to tell apart can look the same.
        warnings.warn(f"{sign}. {advice}", MemorisedRowsWarning, stacklevel=3)
