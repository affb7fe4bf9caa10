"""The predictions and the target of `prune`, as the native module takes them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _arrays, _sheets
from ._arrays import Array, Cells, spelled
from ._sheets import Sheet

# The names of columns that were given as arrays.
TARGET, GROUP = "y", "group="


class Inputs(NamedTuple):
    """The arguments of the native functions that read a table of predictions."""

    predictions: Sheet
    truth: Sheet | None
    roles: dict[str, Any]


def gather(
    predictions: Any,
    y: Any,
    *,
    task: str | None = None,
    classes: Any = None,
    id: Any = None,
    group: Any = None,
    drop: Any = (),
    member: Any = (),
    index: Any = None,
) -> tuple[Inputs, Array]:
    """The inputs, and labels in the types that the classes are to have.

    `index` names the rows of predictions that have no index of their own.
    """
    if task not in (None, "regression", "classification"):
        raise ValueError(f"task must be 'regression' or 'classification', not {task!r}")
    if classes is not None and np.ndim(classes) != 1:
        raise ValueError("classes must be a list of distinct labels")
    if not (id is None or is_name(id)):
        raise ValueError("id must be the name of a column, or True for the index")
    ours = _sheets.index_of(predictions) if index is None else index
    theirs = _sheets.index_of(y)
    key = None if id is None or id is False else "" if id is True else spelled(id)
    is_own_column = is_name(y) and _arrays.names_of(predictions) is not None
    apart = is_own_column or bool(key) or is_name(group)
    sheet = _sheets.sheet(predictions, key is not None, apart)

    columns = {} if is_own_column else target_columns(y)
    roles: dict[str, Any] = {
        "target": spelled(y) if is_own_column else None,
        "task": task,
        "classes": None if classes is None else [spelled(label) for label in classes],
        "id": key,
        "group": None if group is None else spelled(group) if is_name(group) else GROUP,
        "drop": listed(drop),
        "member": listed(member),
    }
    # A named index is a column where it is asked for.
    wanted = [name for name in (key, roles["group"]) if name]
    sheet = with_columns(sheet, levels(ours, wanted, sheet.names))
    columns |= levels(theirs, wanted, list(columns))
    if roles["group"] == GROUP:
        beside = ours if is_own_column or theirs is None else theirs
        groups = {GROUP: _sheets.in_order(group, beside, "group", key is not None)}
        sheet = with_columns(sheet, groups if is_own_column else {})
        columns |= {} if is_own_column else groups

    differ = ours is not None and theirs is not None and not ours.equals(theirs)
    if differ or key == "":
        sheet = sheet._replace(row_names=_sheets.row_names(ours))
    truth = None
    if not is_own_column:
        cells = [column(values, name) for name, values in columns.items()]
        names = _sheets.row_names(theirs) if differ or key == "" else None
        truth = Sheet(list(columns), cells, names)
    free = (values for name, values in columns.items() if name not in (key, roles["group"]))
    like: Any = predictions[y] if is_own_column else next(free, [])
    return Inputs(sheet, truth, roles), np.ravel(np.asarray(like if classes is None else classes))


def is_name(value: Any) -> bool:
    return isinstance(value, str | int)


def listed(names: Any) -> list[str]:
    return [spelled(name) for name in ([names] if is_name(names) else names)]


def target_columns(y: Any) -> dict[str, Any]:
    names = _arrays.names_of(y)
    if names is not None and (len(names) > 1 or isinstance(y, Mapping)):
        return {spelled(name): y[name] for name in names}
    name = getattr(y, "name", None) if names is None else names[0]
    return {name if isinstance(name, str) and name else TARGET: y}


def column(values: Any, name: str) -> Cells:
    array = _arrays.unmasked(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{name} must hold one value a row, not be of shape {array.shape}")
    is_declared = array.dtype.kind == "b" or hasattr(getattr(values, "dtype", None), "categories")
    return _arrays.labels(array) if is_declared else _arrays.cells(array)


def levels(index: Any, wanted: list[str], taken: list[str] | None) -> dict[str, Any]:
    names = [name for name in wanted if index is not None and name in index.names]
    return {name: index.get_level_values(name) for name in names if name not in (taken or ())}


def with_columns(sheet: Sheet, more: dict[str, Any]) -> Sheet:
    if not more:
        return sheet
    if sheet.names is None or getattr(sheet.cells, "ndim", 2) != 2:
        raise ValueError("id and group can name an index only of a frame; try id=True")
    cells = sheet.cells
    old = [(cells[0], codes) for codes in cells[1]] if isinstance(cells, tuple) else list(cells)
    new = [column(values, name) for name, values in more.items()]
    return Sheet([*sheet.names, *more], [*old, *new])
