"""Turns what users hold into the arrays that the native module reads."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core

Array: TypeAlias = NDArray[Any]
Cells: TypeAlias = Array | tuple[Array, int]

MAX_THREADS = 4096


def whole(value: Any, name: str, least: int = 0, most: int = 2**63 - 1) -> int:
    """An argument that must be a whole number in a range."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise ValueError(
            f"{name} must be a whole number of at least {least}, up to {most}, not {value!r}"
        )
    return int(value)


def by_member(predictions: Any) -> tuple[Array, list[Any] | None]:
    """The predictions with members on the first axis, and the members' names if they have any."""
    if isinstance(predictions, Mapping):
        return stacked(predictions), list(predictions)
    if isinstance(predictions, list | tuple) and all(hasattr(p, "shape") for p in predictions):
        return stacked(dict(enumerate(predictions))), None
    array = np.asarray(predictions)
    if array.ndim == 2:
        return array.T, list(predictions.columns) if hasattr(predictions, "columns") else None
    if array.ndim == 3:
        return array, None
    raise ValueError(
        f"predictions must be rows x members, or members x rows x classes, not {array.shape}"
    )


def stacked(members: Mapping[Any, Any]) -> Array:
    arrays = [np.asarray(member) for member in members.values()]
    if not arrays or arrays[0].ndim not in (1, 2):
        raise ValueError(
            "predictions must hold at least one member, with a value or probabilities for each row"
        )
    for name, array in zip(members, arrays, strict=True):
        if array.shape != arrays[0].shape:
            raise ValueError(
                f"member {name!r} has shape {array.shape}, but the first has {arrays[0].shape}"
            )
    return np.stack(arrays)


def target(y: Any, predictions: Any, array: Array) -> Array:
    """The target as one axis, checked against the rows of the predictions."""
    values = np.asarray(y)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"y must hold one value a row, not be of shape {values.shape}")
    if len(values) != array.shape[1]:
        layout = "rows x members" if array.ndim == 2 else "members x rows x classes"
        raise ValueError(
            f"the predictions have {array.shape[1]} rows but y has {len(values)}; "
            f"an array must be {layout}"
        )
    ours, theirs = (getattr(table, "index", None) for table in (predictions, y))
    # A fresh index says nothing, but the same labels in another order are a mistake.
    if hasattr(ours, "equals") and hasattr(theirs, "equals") and is_reordering(ours, theirs):
        raise ValueError(
            "the predictions and y have their index in different orders; "
            "align them, or pass y.to_numpy()"
        )
    return values


def is_reordering(ours: Any, theirs: Any) -> bool:
    return bool(not ours.equals(theirs) and ours.isin(theirs).all())


def holds_classes(array: Array, y: Array) -> bool:
    """Whether the task is more likely classification than regression."""
    if array.ndim == 3 or y.dtype.kind not in "iuf":
        return True
    return array.dtype.kind in "iufb" and _core.holds_classes(
        numbers(array), np.ascontiguousarray(numbers(y))
    )


def numbers(array: Array) -> Array:
    """The array as float64, which is no copy if it already is."""
    try:
        if array.dtype.kind in "cmM":
            raise TypeError(f"the type is {array.dtype}")
        return np.require(array, np.float64, "A")
    except (TypeError, ValueError) as error:
        raise ValueError(f"expected real numbers: {error}") from error


def distinct(labels: Array, what: str) -> Array:
    """The sorted classes, none of them missing."""
    try:
        classes = np.unique(labels)
        if not any(label is None or label != label for label in classes.tolist()):
            return classes
    except TypeError:
        pass
    is_missing = np.frompyfunc(lambda label: (label == label) is not True or label is None, 1, 1)
    places = np.argwhere(np.asarray(is_missing(labels.astype(object)), dtype=bool))
    if len(places) == 0:
        raise ValueError(f"{what} must not mix labels of different types")
    *member, row = places[0]
    raise ValueError(
        f"{what}: the label {''.join(f'of member {m} ' for m in member)}in row {row} is missing"
    )


def encoded(labels: Array, classes: Array, what: str) -> Array:
    """The position of each label in `classes`."""
    present = distinct(labels, what)
    positions = {label: position for position, label in enumerate(classes.tolist())}
    for label in present.tolist():
        if label not in positions:
            raise ValueError(f"{what}: {label!r} is not one of the classes {classes.tolist()[:20]}")
    lookup = np.array([positions[label] for label in present.tolist()], dtype=np.uintp)
    return lookup[np.searchsorted(present, labels)]


def find_classes(array: Array, y: Array) -> Array:
    """The classes of probabilities, in the order of their last axis, or of labels, sorted."""
    actual = distinct(y, "y")
    if array.ndim == 3:
        count = array.shape[2]
        if len(actual) == count:
            return actual
        if set(actual.tolist()) <= set(range(count)):
            return np.arange(count)
        raise ValueError(
            f"there are probabilities for {count} classes but y has {len(actual)}; "
            "name them in `classes`"
        )
    predicted = distinct(array, "predictions")
    known = set(actual.tolist())
    unknown = [label for label in predicted.tolist() if label not in known]
    # A rare class may be absent from y, but a common one is a mismatch of labels.
    if unknown and (len(unknown) > len(known) or np.isin(array, unknown).mean() > 0.1):
        raise ValueError(
            f"the members predict {unknown[:5]}, which y never has; pass labels as y spells them, "
            "probabilities as members x rows x classes, or all the labels in `classes`"
        )
    return distinct(np.concatenate([actual, predicted]), "the classes") if unknown else actual


def cells(array: Array, classes: Array | None) -> Cells:
    """The predictions as the native module takes them."""
    if array.ndim == 3:
        if classes is None or array.shape[2] != len(classes):
            expected = "regression" if classes is None else f"{len(classes)} classes"
            raise ValueError(f"probabilities for {array.shape[2]} classes do not suit {expected}")
    elif classes is not None:
        return encoded(array, classes, "predictions"), len(classes)
    return numbers(array)


def truth(y: Array, classes: Array | None) -> Array:
    """The target as the native module takes it."""
    return np.ascontiguousarray(numbers(y) if classes is None else encoded(y, classes, "y"))
