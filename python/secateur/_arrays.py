"""Turns what users hold into the arrays that the native module reads."""

import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Cells: TypeAlias = Array | tuple[list[str], Array]
"""Numbers with NaN for missing, or levels and each cell's position among them."""

MAX_THREADS = 4096
# Floats hold every whole number below this.
EXACT = 2**53


class Sheet(NamedTuple):
    """Columns x rows, members x rows x classes, or a list of columns."""

    names: list[str] | None
    cells: Cells | list[Cells]
    row_names: Cells | None = None

    def width(self) -> int:
        """The number of columns, or of members for probabilities."""
        return len(self.cells[1] if isinstance(self.cells, tuple) else self.cells)

    def columns(self, positions: Iterable[int]) -> Cells | list[Cells]:
        """The cells of these columns or members."""
        cells, positions = self.cells, list(positions)
        if isinstance(cells, list):
            return [cells[position] for position in positions]
        return (cells[0], cells[1][positions]) if isinstance(cells, tuple) else cells[positions]


def whole(value: Any, name: str, least: int = 0, most: int = 2**63 - 1) -> int:
    """An argument that must be a whole number in a range."""
    if (
        isinstance(value, bool)
        or not isinstance(value, int | Integral)
        or not least <= int(value) <= most
    ):
        raise ValueError(
            f"{name} must be a whole number of at least {least}, up to {most}, not {value!r}"
        )
    return int(value)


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
    """The classes of a file: whole numbers if all are plainly such, and otherwise text."""
    are_whole = all(re.fullmatch(r"0|-?[1-9][0-9]*", name) for name in names)
    return np.array([int(name) for name in names] if are_whole else names)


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


def index_of(table: Any) -> Any:
    """The pandas index of a frame, a series or a mapping of them."""
    if isinstance(table, np.ndarray):
        return None
    if isinstance(table, Mapping | list | tuple):
        members = table.values() if isinstance(table, Mapping) else table
        is_arrays = hasattr(next(iter(members), None), "shape")
        indexes = [i for i in map(index_of, members) if i is not None] if is_arrays else []
        return next((i for i in indexes if not is_fresh(i)), indexes[0] if indexes else None)
    index = getattr(table, "index", None)
    return index if hasattr(index, "equals") else None


def is_fresh(index: Any) -> bool:
    return getattr(index, "start", None) == 0 and index.step == 1


def in_order(values: Any, index: Any, name: str, by_index: bool) -> Any:
    """A series on the rows of `index`. Anything without an index of its own is in order."""
    own = index_of(values)
    if own is None or index is None or own is index or own.equals(index):
        return values
    are_the_same = own.is_unique and len(own) == len(index) and index.isin(own).all()
    if are_the_same and by_index:
        return values.reindex(index)
    if are_the_same or not (is_fresh(own) or is_fresh(index)):
        raise ValueError(
            f"{name} and the other predictions have their index in different orders or on "
            "different rows; match the rows by it with `id=True`, or pass arrays"
        )
    return values


def sheet(predictions: Any, by_index: bool = False, apart: bool = False) -> Sheet:
    """The predictions, members first. Columns that are `apart` keep their own types."""
    if isinstance(predictions, Mapping):
        return of_members(predictions, by_index)
    if isinstance(predictions, list | tuple) and all(hasattr(p, "shape") for p in predictions):
        members = of_members(dict(enumerate(predictions)), by_index)
        is_named = members.names != list(map(str, range(len(predictions))))
        return members if is_named else members._replace(names=None)
    columns = names_of(predictions)
    names = None if columns is None else distinct_names(columns)
    if columns is not None and apart:
        return Sheet(names, [cells(unmasked(predictions[name])) for name in columns])
    array = unmasked(predictions)
    if array.ndim == 3:
        return Sheet(None, numbers(array))
    if array.ndim != 2:
        raise ValueError(
            f"predictions must be rows x members, or members x rows x classes, not {array.shape}"
        )
    if array.dtype.kind == "O":
        return Sheet(names, [cells(column) for column in array.T])
    return Sheet(names, cells(array.T))


def names_of(predictions: Any) -> list[Any] | None:
    """The names of a frame's columns, or a mapping's keys."""
    if isinstance(predictions, np.ndarray):
        return None
    if isinstance(predictions, Mapping):
        return list(predictions)
    # Asking pandas for what it lacks is slow, and Arrow's `columns` are not names.
    names: Any = predictions.columns if hasattr(type(predictions), "columns") else None
    if isinstance(names, list):
        return list(getattr(predictions, "column_names", names))
    return None if names is None else list(names.tolist())


def distinct_names(names: Iterable[Any]) -> list[str]:
    spellings = [name if type(name) is str else spelled(name) for name in names]
    if len(set(spellings)) < len(spellings):
        raise ValueError("the members' names must differ from each other")
    return spellings


def of_members(members: Mapping[Any, Any], by_index: bool) -> Sheet:
    index = index_of(members)
    members = {
        name: in_order(member, index, f"member {name!r}", by_index)
        for name, member in members.items()
    }
    arrays = [unmasked(member) for member in members.values()]
    if not arrays or any(array.ndim not in (1, 2) for array in arrays):
        raise ValueError(
            "predictions must hold at least one member, with a value or probabilities for each row"
        )
    names = distinct_names(members)
    first_of = {array.ndim: array for array in reversed(arrays)}
    for name, array in zip(members, arrays, strict=True):
        if array.shape != first_of[array.ndim].shape or len(array) != len(arrays[0]):
            raise ValueError(
                f"member {name!r} has shape {array.shape}, but the first has {arrays[0].shape}"
            )
    classes = [names_of(member) for member in members.values()]
    are_alike = len(first_of) == 1 and not any(classes)
    if are_alike and arrays[0].shape[1:] == (1,):
        # Networks give one number a row as a column.
        return Sheet(names, cells(np.stack(arrays)[:, :, 0]))
    if are_alike and (2 in first_of or all(array.dtype.kind == "f" for array in arrays)):
        return Sheet(names, numbers(np.stack(arrays)))
    # A frame of probabilities names its classes, in an order of its own.
    columns = {}
    for name, array, own in zip(names, arrays, classes, strict=True):
        if array.ndim == 1:
            columns[name] = cells(array)
        else:
            for label, column in zip(own or range(array.shape[1]), array.T, strict=True):
                columns[f"{name}:{spelled(label)}"] = cells(column)
    return Sheet(list(columns), list(columns.values()))


def row_names(index: Any) -> Cells | None:
    """A pandas index as cells."""
    if index is None:
        return None
    array = np.asarray(index)
    return numbers(array.view(np.int64)) if array.dtype.kind in "mM" else cells(array)
