"""Studies, with Python functions as pruners and scikit-learn estimators as learners."""

import json
import math
import os
import uuid
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._arguments import checked_seed, checked_threads, whole
from ._arrays import Array
from ._fingerprint import fingerprint

Pruner = Callable[[Array, Array, int, int], Any]


@dataclass(frozen=True)
class Results:
    """A finished study: its `folder`, the HTML `report` in it, and a `summary` as plain text."""

    folder: Path
    report: Path
    summary: str

    def __str__(self) -> str:
        return self.summary


def run(
    config: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    pruners: Mapping[str, Pruner] | None = None,
    learners: Mapping[str, Any] | None = None,
    only: Sequence[str] = (),
    repeats: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Results:
    """Runs the study that a config file describes, and writes its results and its report.

    Parameters
    ----------
    config
        The TOML file.
    output
        The folder for the results and the cache, in place of the config's.
    pruners
        Functions `f(predictions, y, keep, seed)`, by the names that the config's `methods` use.
        `predictions` is rows x members, or members x rows x classes with `y` counting the classes
        from 0. A function returns the positions of the members to keep, or `(positions, weights)`.
    learners
        scikit-learn estimators, by the names that the config gives as a learner's `kind`.
    only, repeats, seed, threads
        As the options of `secateur run`.
    quiet
        Shows no progress on standard error.
    """
    own_pruners, own_learners = [], []
    for name, function in (pruners or {}).items():
        if not callable(function):
            raise TypeError(f"the pruner {name!r} must be a function, not {function!r}")
        own_pruners.append((name, _version(name, function), partial(_select, function)))
    for name, estimator in (learners or {}).items():
        own_learners.append(_learner(name, estimator))
    overrides = (
        [only] if isinstance(only, str) else list(only),
        None if repeats is None else whole(repeats, "repeats", 1),
        None if seed is None else checked_seed(seed),
    )
    report, summary, cautions = _core.run_study(
        config, output, own_pruners, own_learners, overrides, checked_threads(threads), quiet
    )
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    return Results(Path(report).parent, Path(report), summary)


def _version(name: str, value: object) -> str:
    try:
        return fingerprint(value)
    except Exception as error:
        message = f"{name!r} runs afresh every time, since an edit to it might not show: {error}"
        warnings.warn(message, stacklevel=3)
        return uuid.uuid4().hex


def _select(
    function: Pruner, predictions: Array, y: Array, keep: int, seed: int
) -> tuple[list[int], list[float] | None]:
    chosen = function(predictions, y, keep, seed)
    is_pair = isinstance(chosen, tuple) and len(chosen) == 2 and np.ndim(chosen[0]) == 1
    positions = np.asarray(chosen[0] if is_pair else chosen)
    members = predictions.shape[1 if predictions.ndim == 2 else 0]
    is_valid = positions.ndim == 1 and positions.size > 0 and positions.dtype.kind in "iu"
    if not is_valid or positions.min() < 0 or positions.max() >= members:
        raise ValueError(
            f"it must return positions from 0 to {members - 1}, or (positions, weights), "
            f"and returned {chosen!r:.200}"
        )
    if not is_pair:
        return positions.tolist(), None
    weights = np.asarray(chosen[1], dtype=np.float64)
    if weights.shape != positions.shape:
        raise ValueError(f"it returned {positions.size} positions but {weights.size} weights")
    return positions.tolist(), weights.tolist()


def _learner(name: str, estimator: Any) -> tuple[str, str, bool, str, Callable[..., Any]]:
    # Importing scikit-learn takes a second, and pruners do not need it.
    from sklearn.base import clone, is_classifier

    from ._members import probabilities

    estimator = clone(estimator)
    settings = {
        setting: value
        for setting, value in estimator.get_params().items()
        if type(value) in (bool, int, str, type(None))
        or (isinstance(value, float) and math.isfinite(value))
        if setting != "kind" and not setting.endswith("random_state")
    }

    def fit(chosen: str, inputs: Array, y: Array, classes: int | None, seed: int) -> Any:
        seeds = {key: seed for key in estimator.get_params() if key.endswith("random_state")}
        member = clone(estimator).set_params(**json.loads(chosen), **seeds).fit(inputs, y)
        if classes is not None:
            return partial(probabilities, member, classes)
        return lambda rows: np.asarray(member.predict(rows), np.float64).reshape(len(rows), -1)

    return name, _version(name, estimator), is_classifier(estimator), json.dumps(settings), fit
