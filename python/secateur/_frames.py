"""Turns a frame or an array into the named columns that the native module reads."""

from collections.abc import Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from ._arrays import EXACT, Array, factorised, names_of, unmasked


class Frame:
    """The columns of a pandas, polars or Arrow table, or of anything that makes an array."""

    def __init__(self, X: Any) -> None:
        if sparse.issparse(X):
            raise TypeError("sparse input is not supported; pass X.toarray()")
        self._keys = None if isinstance(X, Mapping) else names_of(X)
        if self._keys is None:
            # NumPy would make text of the numbers in a list that also has text.
            cells = np.array(X, dtype=object) if isinstance(X, list) else X
            cells = unmasked(cells) if np.ma.isMaskedArray(cells) else cells
            X = check_array(cells, dtype=None, ensure_all_finite=False)
        self._table = X
        self.rows, self.width = X.shape
        keys = self._keys or []
        self.names = list(map(str, keys)) if any(isinstance(key, str) for key in keys) else None

    def columns(self, names: list[str], wanted: list[str] | None = None) -> list[tuple[str, Any]]:
        """The columns under these names: the wanted ones, if all of those are spelled alike."""
        only = set(wanted if wanted and set(wanted) <= set(names) else names)
        chosen = [(position, name) for position, name in enumerate(names) if name in only]
        if len(chosen) > len(only):
            raise ValueError("the columns' names must differ from each other")
        return [(name, cells(self._column(position))) for position, name in chosen]

    def _column(self, position: int) -> Any:
        if self._keys is None:
            return self._table[:, position]
        return self._table[self._keys[position]] if self.names else self._table.iloc[:, position]


def cells(column: Any) -> Any:
    """A column in one of the forms of `FrameColumn`, in frames.rs."""
    dtype = getattr(column, "dtype", None)
    if isinstance(dtype, np.dtype):
        # For a series, this is many times faster than `asarray`.
        values = column if isinstance(column, np.ndarray) else column.values
    elif getattr(dtype, "name", None) == "category":
        levels = [str(level) for level in dtype.categories.tolist()]  # type: ignore[union-attr]
        return levels, column.array.codes.astype(np.int64), True
    else:
        values = np.asarray(column.dt.tz_convert(None) if getattr(dtype, "tz", None) else column)

    if values.dtype.kind in "mM":
        unit = "ns" if np.datetime_data(values.dtype)[0] == "ns" else "us"
        counts = values.astype(f"{values.dtype.kind}8[{unit}]").view(np.int64)
        return values.dtype.kind == "M", 1 if unit == "ns" else 1000, counts
    if values.dtype.kind in "iuf":
        numbers = np.require(values, np.float64, "A")
        may_be_rounded = getattr(dtype, "kind", None) != "f" and (abs(numbers) >= EXACT).any()
        if not may_be_rounded:
            return numbers
        values = np.array(column.to_list() if hasattr(column, "to_list") else column, object)
    try:
        distinct, codes = factorised(values)
    except ValueError as error:
        raise TypeError("each cell's argument must be a string, a number or a date") from error
    if not all(isinstance(x, Real | Decimal) and not isinstance(x, bool) for x in distinct):
        return [str(value) for value in distinct], codes, False
    if all(isinstance(x, Integral) for x in distinct) and any(abs(x) >= EXACT for x in distinct):
        return distinct, codes
    return np.array([*distinct, np.nan], np.float64)[codes]


def categories(labels: Array) -> tuple[Array, tuple[list[str], Array, bool]]:
    """The distinct labels, sorted, and the column that holds them."""
    distinct, codes = np.unique(labels, return_inverse=True)
    return distinct, ([str(label) for label in distinct], codes.astype(np.int64), True)
