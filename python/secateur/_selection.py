"""Selection of members from their predictions."""

import json
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core, _inputs, _sheets
from ._arguments import Keep, selecting
from ._arrays import Array
from ._blend import Blend, answer
from ._sheets import Sheet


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
    verdict: str = field(default="", repr=False)
    """In words: whether pruning helps, and first whether a constant or one member does as well."""
    notes: Sequence[str] = field(default=(), repr=False)
    """All that was assumed about the predictions, or left out."""
    blend: str | None = field(default=None, repr=False)
    """The contents of the file that `save` writes."""

    def predict(self, predictions: Any) -> Array:
        """Combines new predictions: the whole pool's, or by name those of the kept members."""
        return self._blend()._apply(self._sheet(predictions), probabilities=False)

    def predict_proba(self, predictions: Any) -> Array:
        """Each class's share of the vote, rows x classes."""
        return self._blend()._apply(self._sheet(predictions), probabilities=True)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a blend file, for `secateur predict` or `secateur.load`."""
        self._blend().save(path)

    def _spelled(self) -> list[str]:
        return [_arrays.spelled(name) for name in self.names or self.members]

    def _blend(self) -> Blend:
        if self.blend is not None:
            return Blend(self.blend, self.classes)
        # An estimator's selection has no blend, and neither has a pickle of 0.1.
        weighted = zip(self._spelled(), self.weights, strict=True)
        contents = {
            "format": "secateur-blend",
            "version": 1,
            "predictions": "numbers" if self.classes is None else "probabilities",
            "rule": self.rule,
            "intercept": self.intercept,
            "classes": None if self.classes is None else list(map(_arrays.spelled, self.classes)),
            "members": [{"name": name, "weight": weight} for name, weight in weighted],
        }
        return Blend(json.dumps(contents), self.classes)

    def _sheet(self, predictions: Any) -> Sheet:
        """Where either side has no names, the kept members get theirs by position."""
        sheet = _sheets.sheet(predictions)
        is_named = self.names is not None or isinstance(predictions, list | tuple)
        if is_named and sheet.names is not None:
            return sheet
        if (count := sheet.width()) != self.pool_size:
            raise ValueError(
                f"the predictions have {count} members but the pool had {self.pool_size}"
            )
        return Sheet(self._spelled(), sheet.columns(self.members))

    def _predict(self, kept: Array, probabilities: bool = False) -> Array:
        """Combines the numbers or probabilities of the kept members alone, members first."""
        if not np.isfinite(kept).all():
            place, row = np.argwhere(~np.isfinite(kept))[0][:2]
            raise ValueError(f"member {self.members[place]} is not finite in row {row}")
        selection = {
            "members": list(range(len(kept))),
            "weights": self.weights,
            "intercept": self.intercept,
            "rule": self.rule,
        }
        return answer(_core.combine(json.dumps(selection), kept), self.classes, probabilities)


def methods() -> dict[str, dict[str, Any]]:
    """Every method's name, with its `tasks`, a `summary` and its default `options`."""
    return {method.pop("name"): method for method in json.loads(_core.methods())}


def prune(
    predictions: Any,
    y: ArrayLike | str,
    method: str | None = None,
    keep: Keep = None,
    *,
    metric: str | None = None,
    task: Literal["regression", "classification"] | None = None,
    classes: ArrayLike | None = None,
    id: str | bool | None = None,
    group: ArrayLike | str | None = None,
    drop: Sequence[Any] = (),
    member: Sequence[Any] = (),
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
        The true value or label of each row, or the name of that column among the predictions.
    method
        A name from `methods()`. The default is "ordered", or "moving-margin" for the error rate.
    keep
        How many members to keep, or "auto" to choose by cross-validation. The default is a fifth.
        For "greedy" it counts steps, and for a method that sets its own size it is a cap.
    metric
        What to select, choose the size and judge by, such as "mae", "auc" or "log-loss". The
        default is "mse", "brier" for probabilities, and "error" for labels.
    task
        By default, classification for probabilities, text, and a few whole numbers.
    classes
        All the labels, in the order in which the members number them. A member's only column of
        probabilities is for the last. By default those of `y`, sorted, if the data bear that out.
    id
        The column or index level that matches the rows with those of `y`, or True for the index.
    group
        Each row's group, or the name of that column. A group's rows stay together in every fold.
        By default, rows that repeat do.
    drop, member
        Columns that are not members, and columns that are though they look like bookkeeping.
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
    inputs, labels = _inputs.gather(
        predictions, y, task=task, classes=classes, id=id, group=group, drop=drop, member=member
    )
    settings = selecting(method, keep, options, seed, threads, folds, held_out, metric)
    return select(inputs, labels, _arrays.names_of(predictions), settings)


def select(
    inputs: _inputs.Inputs, labels: Array, columns: list[Any] | None, settings: dict[str, Any]
) -> Selection:
    """Prunes. The classes get the types of `labels`, and the members those of `columns`."""
    found = json.loads(_core.prune(*inputs, settings))
    if "memorised" in found:
        advice = "use rows that they were not trained on or, if these are such, pass held_out=True"
        warnings.warn(f"{found['memorised']}; {advice}", MemorisedRowsWarning, stacklevel=3)
    if found.pop("are_boosted"):
        warnings.warn(found["verdict"], stacklevel=3)
    classes, names = found.pop("classes"), found.pop("names")
    if columns is None:
        names = None
    elif inputs.predictions.names != columns:
        originals = {_arrays.spelled(column): column for column in columns}
        names = [originals.get(name, name) for name in names]
    pool_size = found.pop("pool_size", inputs.predictions.width())
    return selection_of(found, pool_size, classes and _arrays.restored(classes, labels), names)


def selection_of(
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
    return Selection(**found, names=names, pool_size=pool_size, classes=classes)
