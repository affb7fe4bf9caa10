"""Turns the members' predictions, in any layout, into the table that the native module reads."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Cells, cells, names_of, numbers, spelled, unmasked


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


def index_of(table: Any) -> Any:
    """The pandas index of a frame, a series or a mapping of them."""
    if isinstance(table, np.ndarray):
        return None
    if isinstance(table, Mapping | list | tuple):
        members = table.values() if isinstance(table, Mapping) else table
        is_arrays = hasattr(next(iter(members), None), "shape")
        indexes = [i for i in map(index_of, members) if i is not None] if is_arrays else []
        return next((i for i in indexes if not only_counts(i)), indexes[0] if indexes else None)
    index = getattr(table, "index", None)
    return index if hasattr(index, "equals") else None


def only_counts(index: Any) -> bool:
    """Whether it is the index 0, 1, ... that pandas gives when it has none."""
    return getattr(index, "start", None) == 0 and index.step == 1


def in_order(values: Any, index: Any, name: str, by_index: bool) -> Any:
    """A series on the rows of `index`. Anything without an index of its own is in order."""
    own = index_of(values)
    if own is None or index is None or own is index or own.equals(index):
        return values
    are_the_same = own.is_unique and len(own) == len(index) and index.isin(own).all()
    if are_the_same and by_index:
        return values.reindex(index)
    if are_the_same or not (only_counts(own) or only_counts(index)):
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
