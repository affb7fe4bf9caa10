"""Prunes inside the trees of a fitted model."""

import copy
import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import TargetEncoder
from sklearn.utils import _safe_indexing, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted

from ._arguments import checked_seed, checked_threads, whole
from ._model import SecateurClassifier, SecateurRegressor
from ._portable import with_last_step
from ._shrink_boosters import LightGbm, XgBoost
from ._shrink_estimators import ScikitLearn
from ._shrink_source import Source

# The inputs, target and weights of the training rows or the held-out ones.
Part = tuple[Any, ...]

# So many rows are predicted both by us and by the model's own library.
_ROWS_COMPARED = 100


def shrink(
    model: Any,
    X: Any,
    y: ArrayLike,
    *,
    leaves: int | None = None,
    sample_weight: ArrayLike | None = None,
    held_out: tuple[Any, ...] | None = None,
    tolerance: float | None = None,
    seed: int = 1,
    threads: int | None = None,
) -> Any:
    """A smaller copy of a fitted model of trees, made from the rows that it was trained on.

    Parameters
    ----------
    model
        A model of LightGBM, XGBoost or Secateur, which comes back as the same class. Or a random
        forest, extra trees or gradient boosting of scikit-learn, which comes back as a
        `ShrunkRegressor` or a `ShrunkClassifier`. It may end a `Pipeline`, and is not changed.
    X, y, sample_weight
        The training rows, as the model got them.
    leaves
        The most leaves to keep, in all the trees together. By default a tenth.
    held_out
        `(X, y)` or `(X, y, sample_weight)` of rows that the model has not seen, on which the loss
        is measured before and after.
    tolerance
        Keeps the smallest model whose held-out loss is within this share of the original's.
    seed
        The root of every random choice.
    threads
        By default one for each core. The result does not depend on it.

    Returns
    -------
    The smaller model. Its `shrink_report_` is a dict of `leaves`, `original_leaves` and `held_out`.
    """
    if held_out is not None and not (isinstance(held_out, tuple) and len(held_out) in (2, 3)):
        raise TypeError("held_out must be (X, y) or (X, y, sample_weight)")
    goal = {
        "leaves": None if leaves is None else whole(leaves, "leaves", 1),
        "tolerance": None if tolerance is None else float(tolerance),
        "seed": checked_seed(seed),
    }
    parts = [(X, y, sample_weight), *([(*held_out, None)[:3]] if held_out else [])]
    return _shrink(model, parts, json.dumps(goal, allow_nan=False), checked_threads(threads))


def _shrink(model: Any, parts: list[Part], goal: str, threads: int | None) -> Any:
    """`parts` are the training rows, and any held-out ones."""
    if isinstance(model, Pipeline):
        for _, step in model.steps[:-1]:
            parts = _transformed(step, parts)
        small = with_last_step(model, _shrink(model.steps[-1][1], parts, goal, threads))
        small.shrink_report_ = small.steps[-1][1].shrink_report_
        return small
    is_ours = isinstance(model, SecateurRegressor | SecateurClassifier)
    small, report = (_shrink_own if is_ours else _shrink_foreign)(model, parts, goal, threads)
    small.shrink_report_ = json.loads(report)
    return small


def _shrink_own(model: Any, parts: list[Part], goal: str, threads: int | None) -> tuple[Any, str]:
    check_is_fitted(model)
    classes = model.classes_[model._positions()].tolist() if hasattr(model, "classes_") else None
    training, *held_out = (
        _rows(model.model_.encode(model._columns(X), threads), classes, y, weights)
        for X, y, weights in parts
    )
    small = copy.copy(model)
    small.model_, report = model.model_.shrink(training, next(iter(held_out), None), goal, threads)
    return small, report


def _shrink_foreign(
    model: Any, parts: list[Part], goal: str, threads: int | None
) -> tuple[Any, str]:
    source = _source(model, parts[0][0])
    classes = _classes(source, parts[0][1])
    training, *held_out = (_rows(source.cells(X), classes, *rest) for X, *rest in parts)
    _compare(source, parts[0][0], training[0], threads)
    file, report = source.trees.shrink(
        training, next(iter(held_out), None), _class_weights(model, parts[0][1]), goal, threads
    )
    return source.with_file(file), report


def _transformed(step: Any, parts: list[Part]) -> list[Part]:
    if step is None or (isinstance(step, str) and step == "passthrough"):
        return parts
    if not hasattr(step, "transform"):
        raise ValueError(
            f"the step {type(step).__name__} has no transform; shrink the last step alone, on "
            "the rows that it was trained on"
        )
    (X, y, weights), *others = parts
    inner = [step, *(step.get_params().values() if hasattr(step, "get_params") else [])]
    # In training it cross-fits. Its `transform` would show each row its own target.
    is_cross_fitted = any(isinstance(part, TargetEncoder) for part in inner)
    X = clone(step).fit_transform(X, y) if is_cross_fitted else step.transform(X)
    return [(X, y, weights), *((step.transform(X), *rest) for X, *rest in others)]


def _source(model: Any, X: Any) -> Source:
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    if "lightgbm" in packages:
        return LightGbm(model, X)
    if "xgboost" in packages:
        return XgBoost(model, X)
    return ScikitLearn(model, X)


def _classes(source: Source, y: ArrayLike) -> list[Any] | None:
    """A bare booster's classes are the target's labels in rising order, or else their numbers."""
    count = source.trees.classes
    if count is None:
        return None
    labels = np.asarray(getattr(source.model, "classes_", np.unique(np.asarray(y)))).tolist()
    return labels if len(labels) == count else list(range(count))


def _rows(
    inputs: NDArray[np.float64], classes: list[Any] | None, y: ArrayLike, weights: ArrayLike | None
) -> tuple[NDArray[np.float64], NDArray[Any], NDArray[np.float64] | None]:
    target = column_or_1d(y)
    if classes is None:
        target = np.ascontiguousarray(target, dtype=np.float64)
    else:
        positions = {label: position for position, label in enumerate(classes)}
        try:
            target = np.array([positions[label] for label in target.tolist()], dtype=np.uintp)
        except KeyError as error:
            raise ValueError(f"y has {error}, but the model's classes are {classes}") from None
    checked = None if weights is None else column_or_1d(weights, dtype=np.float64)
    return inputs, target, checked


def _class_weights(model: Any, y: ArrayLike) -> list[float] | None:
    setting = getattr(model, "class_weight", None)
    if setting is None or not hasattr(model, "classes_"):
        return None
    setting = "balanced" if isinstance(setting, str) else setting
    return compute_class_weight(setting, classes=model.classes_, y=column_or_1d(y)).tolist()


def _compare(source: Source, X: Any, cells: NDArray[np.float64], threads: int | None) -> None:
    """A subclass, or a new version of a library, may predict in a way that we do not know."""
    if len(cells) == 0:
        return
    rows = np.arange(0, len(cells), -(-len(cells) // _ROWS_COMPARED))
    ours = source.trees.predict(cells[rows], threads)
    theirs = np.ravel(source.answers(_safe_indexing(X.tocsr() if hasattr(X, "tocsr") else X, rows)))
    if not np.allclose(ours, theirs, rtol=0, atol=1e-3 * np.abs(theirs).max()):
        raise ValueError(
            f"this {type(source.model).__name__} does not predict X as its trees do, so it has a "
            "feature that is not handled"
        )
