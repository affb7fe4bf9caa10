"""What `shrink` needs of another library's model."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from ._core import TreeModel

# For an input's position, the label of each of its codes.
Levels = dict[int, list[Any]]


class Source(ABC):
    """A fitted model, and its trees as we read them."""

    model: Any
    trees: TreeModel
    levels: Levels

    def cells(self, X: Any) -> NDArray[np.float64]:
        """The numbers that the trees see."""
        return cells_of(X, self.levels)

    @abstractmethod
    def answers(self, X: Any) -> NDArray[Any]:
        """Each row's number or probabilities, as the model's own library gives them."""

    @abstractmethod
    def with_file(self, file: bytes) -> Any:
        """A model like this one, with the trees of the file."""


def cells_of(X: Any, levels: Levels) -> NDArray[np.float64]:
    """Rows as numbers. A label becomes its code, and an unknown one NaN."""
    if issparse(X):
        X = X.toarray()
    if np.ndim(X) != 2:
        raise ValueError("X must be an array or a frame with a row for each case")
    if not hasattr(X, "iloc") and not levels:
        return np.asarray(X, dtype=np.float64)
    rows = X.iloc if hasattr(X, "iloc") else np.asarray(X, dtype=object)
    cells = np.empty(np.shape(X), order="F")
    for position in range(cells.shape[1]):
        column = rows[:, position]
        if position in levels:
            codes = {label: code for code, label in enumerate(levels[position])}
            cells[:, position] = [codes.get(label, np.nan) for label in column.tolist()]
        elif hasattr(column, "to_numpy"):
            cells[:, position] = column.to_numpy(dtype=np.float64, na_value=np.nan)
        else:
            cells[:, position] = column
    return cells


def frame_levels(X: Any) -> Levels:
    """The levels of each column that is a pandas category."""
    kinds = enumerate(X.dtypes if hasattr(X, "iloc") and X.ndim == 2 else [])
    return {position: kind.categories.tolist() for position, kind in kinds if kind == "category"}


def check_names(X: Any, names: list[str]) -> None:
    """Refuses a frame that has the model's columns in another order."""
    found = [str(name).replace(" ", "_") for name in getattr(X, "columns", names)]
    expected = [name.replace(" ", "_") for name in names]
    if found != expected and sorted(found) == sorted(expected):
        raise ValueError(f"the columns of X must be in the model's order: {names}")
