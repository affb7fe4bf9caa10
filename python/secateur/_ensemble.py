"""Pruning of fitted scikit-learn ensembles."""

import warnings
from copy import deepcopy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import ensemble as kinds
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from . import _core, _inputs, _members, _portable, _sheets, _training_rows
from ._arguments import Keep, selecting
from ._arrays import Array
from ._selection import MemorisedRowsWarning, Selection, select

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
    metric: str | None = None,
    id: bool | None = None,
    group: ArrayLike | None = None,
    folds: int = 0,
    held_out: bool = False,
    seed: int = 1,
    threads: int | None = None,
    **options: Any,
) -> Any:
    """Returns an estimator that holds only the members of `fitted` that are worth keeping.

    It is of the same class, and needs no Secateur to load, if the kept members are averaged with
    equal weights. Otherwise it is a `PrunedEnsembleRegressor` or a `PrunedEnsembleClassifier`.

    Parameters
    ----------
    fitted
        A fitted random forest, extra trees or bagging ensemble with one output, or a `Pipeline`
        that ends in one. It is not changed.
    X, y
        Rows that it was **not** trained on. Its training rows are refused with a `ValueError`.
    keep, method, metric, id, group, folds, seed, threads, **options
        As for `prune`.
    held_out
        Vouches that it was not trained on these rows, which skips the check.
    """
    settings = selecting(method, keep, options, seed, threads, folds, metric=metric)
    roles = {"id": id, "group": group, "index": _sheets.index_of(X)}
    return _pruned(fitted, X, y, roles, settings, held_out)


def _pruned(
    fitted: Any, X: Any, y: Any, roles: dict[str, Any], settings: dict[str, Any], held_out: bool
) -> Any:
    if isinstance(fitted, Pipeline):
        check_is_fitted(fitted)
        *steps, (_, last) = fitted.steps
        if any(step not in (None, "passthrough") for _, step in steps):
            X = fitted[:-1].transform(X)
        return _portable.pipeline(fitted, _pruned(last, X, y, roles, settings, held_out))
    if not isinstance(fitted, AVERAGING):
        raise ValueError(
            f"cannot prune a {type(fitted).__name__}: pass a random forest, extra trees or "
            "bagging, give a booster to `shrink`, or give the members' predictions to `prune`"
        )
    check_is_fitted(fitted)
    if getattr(fitted, "n_outputs_", 1) != 1:
        raise ValueError(
            f"cannot prune an ensemble with {fitted.n_outputs_} outputs, only with one"
        )
    X = _members.checked_inputs(fitted, X)
    outputs = _members.predictions(fitted, X)
    classes = getattr(fitted, "classes_", None)
    inputs, labels = _inputs.gather(
        outputs.T if classes is None else outputs,
        y,
        task="regression" if classes is None else "classification",
        classes=classes,
        member=range(len(outputs)) if classes is None else (),
        **roles,
    )
    sign = None if held_out else _refuse_training_rows(fitted, X, outputs, inputs)
    selection = select(inputs, labels, None, settings)
    if sign:
        selection = replace(selection, estimate=None, memorised=sign, verdict="")

    if type(fitted) in AVERAGING and _portable.is_plain_mean(selection):
        return _portable.ensemble(fitted, selection)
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


def _refuse_training_rows(
    fitted: Any, X: Any, outputs: Array, inputs: _inputs.Inputs
) -> str | None:
    """Gives a sign of memorised rows that is too weak to refuse them, if there is one."""
    advice = (
        "Members look far better on their own rows than on new ones, so the wrong ones would be "
        "kept. Pass held-out rows or, if these are, held_out=True."
    )
    truth, sign = _core.inspect(*inputs)
    if reason := _training_rows.evidence(
        fitted, X, outputs, truth if outputs.ndim == 2 else truth.astype(int)
    ):
        raise ValueError(f"these are the rows that the ensemble was trained on: {reason}. {advice}")
    # Only a part of the training rows can get this far.
    if sign and outputs.ndim == 2:
        raise ValueError(f"{sign}. {advice}")
    if sign:
        # Classes that are very easy to tell apart can look the same.
        warnings.warn(f"{sign}. {advice}", MemorisedRowsWarning, stacklevel=4)
    return sign
