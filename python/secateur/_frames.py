"""Turns a frame or an array into the named columns that the native module reads."""

from collections.abc import Collection, Iterator
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from ._arrays import Array, factorised


def has_names(X: Any) -> bool:
    return hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns)


def as_table(X: Any) -> Any:
    """A pandas or polars frame as it is, and anything else as an array of rows x columns."""
    if has_names(X):
        return X
    if sparse.issparse(X):
        raise TypeError("sparse input is not supported; pass X.toarray()")
    if hasattr(X, "iloc"):
        return X.set_axis([str(position) for position in range(X.shape[1])], axis=1)
    return check_array(X, dtype=None, ensure_all_finite=False)


def columns(
    table: Any, names: list[str], wanted: Collection[str] | None = None
) -> Iterator[tuple[str, Any]]:
    """The columns of `as_table`'s result under these names: all, or the wanted ones."""
    if len(set(names)) < len(names):
        raise ValueError("the columns' names must differ from each other")
    for position, name in enumerate(names):
        if wanted is None or name.strip() in wanted:
            is_frame = hasattr(table, "columns")
            yield name, cells(table[table.columns[position]] if is_frame else table[:, position])


def cells(column: Any) -> Any:
    if hasattr(column, "cat") and hasattr(column.cat, "codes"):
        levels = [str(level) for level in column.cat.categories]
        return levels, column.cat.codes.to_numpy(np.int64), True
    if getattr(column.dtype, "tz", None):
        column = column.dt.tz_convert(None)
    values = np.asarray(column)
    if values.dtype.kind in "mM":
        unit = "ns" if np.datetime_data(values.dtype)[0] == "ns" else "us"
        counts = values.astype(f"{values.dtype.kind}8[{unit}]").view(np.int64)
        return values.dtype.kind == "M", 1 if unit == "ns" else 1000, counts
    if values.dtype.kind in "iuf":
        return values.astype(np.float64)
    try:
        distinct, codes = factorised(values)
    except ValueError as error:
        raise TypeError("each cell's argument must be a string, a number or a date") from error
    if all(isinstance(x, Real | Decimal) and not isinstance(x, bool) for x in distinct):
        return np.array([*distinct, np.nan], np.float64)[codes]
    return [str(value) for value in distinct], codes, False


def categories(labels: Array) -> tuple[Array, tuple[list[str], Array, bool]]:
    """The distinct labels, sorted, and the column that holds them."""
    distinct, codes = np.unique(labels, return_inverse=True)
    return distinct, ([str(label) for label in distinct], codes.astype(np.int64), True)
