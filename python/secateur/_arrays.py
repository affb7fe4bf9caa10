"""Numbers and labels as the native module reads them, and labels back in their own types."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Cells: TypeAlias = Array | tuple[list[str], Array]
"""Numbers with NaN for missing, or levels and each cell's position among them."""

# Floats hold every whole number below this.
EXACT = 2**53


def numbers(array: Array) -> Array:
    """The array as float64, which is no copy if it already is."""
    try:
        if array.dtype.kind in "cmM":
            raise TypeError(f"the type is {array.dtype}")
        return np.require(array, np.float64, "A")
    except (TypeError, ValueError) as error:
        raise ValueError(f"expected real numbers: {error}") from error


def truth(y: Array, classes: Array | None) -> Array:
    """The target of an estimator: numbers, or positions in its own sorted classes."""
    if classes is None:
        return np.ascontiguousarray(numbers(y))
    return np.searchsorted(classes, y).astype(np.uintp)


def spelled(label: Any) -> str:
    """A label or the name of a column, as a file would have it."""
    if isinstance(label, str):
        return label
    if isinstance(label, tuple):
        return ":".join(map(spelled, label))
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    if isinstance(label, float | np.floating):
        return str(int(label) if label.is_integer() else float(label))
    return str(int(label) if isinstance(label, bool | np.bool_) else label)


def restored(names: Sequence[str], like: Array) -> Array:
    """The classes that were spelled as `names`, in the types of the labels in `like`."""
    kind = like.dtype.kind
    if kind in "iuf":
        try:
            return np.array([(float if kind == "f" else int)(name) for name in names], like.dtype)
        except (ValueError, OverflowError):
            pass
    known = {spelled(label): label for label in dict.fromkeys(like.tolist())}
    labels = [known.get(name, name) for name in names]
    if kind == "O" or len(set(map(type, labels))) > 1:
        return np.fromiter(labels, object, len(labels))
    return np.array(labels, like.dtype if kind == "M" else None)


def stored_labels(names: Sequence[str]) -> Array:
    """The classes of a file: numbers or truth values if Python spells all so, or else text."""
    for kind in (int, float, lambda name: name == "True"):
        with suppress(ValueError):
            labels = [kind(name) for name in names]
            if list(map(str, labels)) == list(names) and "nan" not in names:
                return np.array(labels)
    return np.array(names)


def unmasked(values: Any) -> Array:
    """An array in which whatever was masked is missing."""
    if not isinstance(values, np.ma.MaskedArray) or not np.ma.is_masked(values):
        return np.asarray(values)
    is_float = values.dtype.kind == "f"
    return np.where(values.mask, np.nan if is_float else np.array(None), values.data)


def cells(array: Array) -> Cells:
    """Numbers where the array holds nothing else and floats can, and otherwise labels."""
    kind = array.dtype.kind
    if kind in "iu" and array.size and max(int(array.max()), -int(array.min())) >= EXACT:
        return labels(array)
    if kind == "O":
        kinds = set(map(type, array.ravel().tolist()))
        if kinds <= {float}:
            return numbers(array)
        if any(not issubclass(kind, float | np.floating) for kind in kinds):
            return from_objects(array)
    return labels(array) if kind in "USTM" else numbers(array)


def from_objects(array: Array) -> Cells:
    """Nullable and categorical columns of numbers reach NumPy as objects."""
    distinct, codes = factorised(array)
    if all(isinstance(x, Real) and not isinstance(x, bool) and abs(x) < EXACT for x in distinct):  # type: ignore[operator]
        return np.array([*distinct, np.nan], np.float64)[codes]
    return [spelled(label) for label in distinct], codes


def labels(array: Array) -> Cells:
    """The array as labels, whatever it holds."""
    distinct, codes = factorised(array)
    return [spelled(label) for label in distinct], codes


def factorised(array: Array) -> tuple[list[Any], Array]:
    """The distinct values, and each cell's position among them, which is -1 if it is missing."""
    flat = array.ravel().tolist()
    try:
        code_of = dict.fromkeys(flat, -1)
    except TypeError as error:
        raise ValueError(f"expected numbers or labels: {error}") from error
    # NaN differs from itself, and pandas' NA does not say.
    distinct = [x for x in code_of if x is not None and str(x == x) == "True"]
    code_of.update(zip(distinct, range(len(distinct)), strict=True))
    codes = np.fromiter(map(code_of.__getitem__, flat), np.int64, len(flat))
    return distinct, codes.reshape(array.shape)


def names_of(table: Any) -> list[Any] | None:
    """The names of a frame's columns, or a mapping's keys."""
    if isinstance(table, np.ndarray):
        return None
    if isinstance(table, Mapping):
        return list(table)
    # Asking pandas for what it lacks is slow, and Arrow's `columns` are not names.
    names: Any = table.columns if hasattr(type(table), "columns") else None
    if isinstance(names, list):
        return list(getattr(table, "column_names", names))
    return None if names is None else list(names.tolist())
