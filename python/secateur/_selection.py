"""Selection of members from their predictions."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core
from ._arrays import Array

Keep: TypeAlias = int | Literal["auto"] | None


class MemorisedRowsWarning(UserWarning):
    """The rows look like those that the members were trained on."""


@dataclass(frozen=True)
class Rival:
    """What could be used in place of the pruned ensemble, scored on the same rows."""

    score: float
    standard_error: float
    """Of the difference from the pruned ensemble's score."""
    verdict: Literal["better", "unclear", "worse"]
    """What the pruned ensemble is beside it, if the difference exceeds two standard errors."""


@dataclass(frozen=True)
class Estimate:
    """The cross-validation of the whole procedure, the choice of size included."""

    folds: int
    error: float
    """The mean squared error or error rate, whatever the metric."""
    full_error: float
    standard_error: float
    """Of the difference between the two errors."""
    effect: Literal["lower", "unclear", "higher"]
    """What pruning does to the error, if the difference exceeds two standard errors."""
    score: float | None = None
    """The pruned ensemble's score by the selection's metric."""
    full: Rival | None = None
    """All members."""
    constant: Rival | None = None
    """The best constant, found inside the folds."""
    best_single: Rival | None = None
    """The best single member, chosen inside the folds."""


@dataclass(frozen=True, eq=False)
class Selection:
    """The members that a method kept, and how to combine them."""

    method: str
    members: list[int]
    """Positions in the pool, in the order picked."""
    names: list[Any] | None
    """The same members by name, if the predictions were a frame or a mapping."""
    weights: list[float]
    intercept: float
    rule: Literal["sum", "soft-vote", "hard-vote"]
    keep: int
    """The value of `keep` that was used."""
    error: float
    """The mean squared error or error rate on the selection rows, which is optimistic."""
    full_error: float
    """The same for all members."""
    seconds: float = field(repr=False)
    pool_size: int = field(repr=False)
    classes: Array | None = field(repr=False)
    """The labels, in the order of the columns of `predict_proba`."""
    estimate: Estimate | None = None
    memorised: str | None = field(default=None, repr=False)
    """Why there is no estimate, if the rows look memorised."""
    curve: dict[int, float] | None = field(default=None, repr=False)
    """With `keep="auto"`, the cross-validated error by size."""
    lower_bound: float | None = field(default=None, repr=False)
    proved_optimal: bool | None = field(default=None, repr=False)
    search_finished: bool | None = field(default=None, repr=False)
    metric: str | None = None
    """What chose the size, and gives the scores."""
    score: float | None = None
    """The score on the selection rows, which is optimistic."""
    full_score: float | None = None
    best_single_score: float | None = field(default=None, repr=False)
    constant_score: float | None = field(default=None, repr=False)
    score_curve: dict[int, float] | None = field(default=None, repr=False)
    """With `keep="auto"`, the cross-validated score by size."""

    def predict(self, predictions: Any) -> Array:
        """Combines new predictions: the whole pool's, or by name those of the kept members."""
        return self._predict(self._kept(predictions))

    def predict_proba(self, predictions: Any) -> Array:
        """Each class's share of the vote, rows x classes."""
        if self.classes is None:
            raise ValueError("a regression has no class probabilities")
        return self._predict(self._kept(predictions), probabilities=True)

    def _kept(self, predictions: Any) -> Array:
        array, names = _arrays.by_member(predictions)
        if names is not None and self.names is not None:
            positions = {name: position for position, name in enumerate(names)}
            if missing := [name for name in self.names if name not in positions]:
                raise ValueError(f"the predictions lack the members {missing}")
            return array[[positions[name] for name in self.names]]
        if len(array) != self.pool_size:
            raise ValueError(
                f"the predictions have {len(array)} members but the pool had {self.pool_size}"
            )
        return array[self.members]

    def _predict(self, kept: Array, probabilities: bool = False) -> Array:
        """Combines the predictions of the kept members alone, members first."""
        cells = _arrays.cells(kept, self.classes)
        if not isinstance(cells, tuple) and not np.isfinite(cells).all():
            place, row = np.argwhere(~np.isfinite(cells))[0][:2]
            raise ValueError(
                f"member {(self.names or self.members)[place]!r} is not finite in row {row}"
            )
        selection = {
            "members": list(range(len(kept))),
            "weights": self.weights,
            "intercept": self.intercept,
            "rule": self.rule,
        }
        combined = _core.combine(json.dumps(selection), cells)
        if not isinstance(combined, tuple):
            return combined
        return combined[1] if probabilities else np.asarray(self.classes)[combined[0]]


def methods() -> dict[str, dict[str, Any]]:
    """Every method's name, with its `tasks`, a `summary` and its default `options`."""
    return {method.pop("name"): method for method in json.loads(_core.methods())}


def prune(
    predictions: Any,
    y: ArrayLike,
    method: str | None = None,
    keep: Keep = None,
    *,
    task: Literal["regression", "classification"] | None = None,
    classes: ArrayLike | None = None,
    folds: int = 0,
    held_out: bool = False,
    seed: int = 1,
    threads: int | None = None,
    **options: Any,
) -> Selection:
    """Selects members of an ensemble from their predictions on rows they were not trained on.

    Parameters
    ----------
    predictions
        Numbers or labels as an array or frame of rows x members; probabilities as an array of
        members x rows x classes; or a list or mapping with one array a member. A float64 array is
        read in place, in any memory order.
    y
        The true value or label of each row.
    method
        A name from `methods()`. The default is "ordered", or "moving-margin" for the error rate.
    keep
        How many members to keep, or "auto" to choose by cross-validation. The default is a fifth.
        For "greedy" it counts steps, and for a method that sets its own size it is a cap.
    task
        By default, classification for probabilities, text, and a few whole numbers.
    classes
        The labels of the last axis of the probabilities. By default those of `y`, sorted.
    folds
        The folds of a cross-validated `estimate` of the error; 0 gives none.
    held_out
        Vouches that no member was trained on the rows, which skips the check for memorised ones.
    seed
        The root of every random choice.
    threads
        By default one a core. The result does not depend on it.
    **options
        The method's options, such as `voting="soft"`.
    """
    array, names = _arrays.by_member(predictions)
    if names is not None and len(set(names)) < len(names):
        raise ValueError("the members' names must differ from each other")
    target = _arrays.target(y, predictions, array)
    if task not in (None, "regression", "classification"):
        raise ValueError(f"task must be 'regression' or 'classification', not {task!r}")
    labels = None
    if classes is not None:
        labels = np.asarray(classes)
        if (
            task == "regression"
            or labels.ndim != 1
            or len(_arrays.distinct(labels, "classes")) < len(labels)
        ):
            raise ValueError("classes must be distinct labels, and the task classification")
    elif task == "classification" or (task is None and _arrays.holds_classes(array, target)):
        labels = _arrays.find_classes(array, target)

    settings = selecting(method, keep, options, seed, threads, folds, held_out)
    spelled = None if names is None else [str(name) for name in names]
    found = json.loads(
        _core.prune(_arrays.cells(array, labels), _arrays.truth(target, labels), spelled, settings)
    )
    if "memorised" in found:
        advice = "use rows that they were not trained on or, if these are such, pass held_out=True"
        warnings.warn(f"{found['memorised']}; {advice}", MemorisedRowsWarning, stacklevel=2)
    return selection(found, len(array), labels, names)


def selecting(
    method: str | None,
    keep: Keep,
    options: Mapping[str, Any],
    seed: int,
    threads: int | None,
    folds: int = 0,
    held_out: bool = True,
) -> dict[str, Any]:
    """The settings of a selection, as the native module takes them."""
    if method is not None and not isinstance(method, str):
        raise ValueError(f"method must be a name, not {method!r}")
    auto = isinstance(keep, str) and keep == "auto"
    return {
        "method": method,
        "options": as_json(options),
        "keep": None if keep is None or auto else _arrays.whole(keep, "keep, unless it is 'auto',"),
        "auto": auto,
        "folds": _arrays.whole(folds, "folds"),
        "held_out": bool(held_out),
        "seed": _arrays.whole(seed, "seed", most=2**64 - 1),
        "threads": 0
        if threads is None
        else _arrays.whole(threads, "threads", 1, _arrays.MAX_THREADS),
    }


def selection(
    found: dict[str, Any], pool_size: int, classes: Array | None, names: list[Any] | None = None
) -> Selection:
    """The selection that the native module describes."""
    if "estimate" in found:
        estimate = found["estimate"]
        rivals = {name: Rival(**estimate[name]) for name in ("full", "constant", "best_single")}
        found["estimate"] = Estimate(**estimate | rivals)
    if "curve" in found:
        curve = found["curve"]
        found["curve"] = dict(zip(curve["sizes"], curve["errors"], strict=True))
        found["score_curve"] = dict(zip(curve["sizes"], curve["scores"], strict=True))
    kept_names = None if names is None else [names[member] for member in found["members"]]
    return Selection(**found, names=kept_names, pool_size=pool_size, classes=classes)


def as_json(options: Mapping[str, Any]) -> str:
    try:
        return json.dumps(options, allow_nan=False, default=lambda value: value.tolist())
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(
            f"options must be text, finite numbers or truth values, not {options}"
        ) from error
