from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Numbers: TypeAlias = NDArray[np.float64]
_Indices: TypeAlias = NDArray[np.uintp]
_Cells: TypeAlias = _Numbers | tuple[_Indices, int]
_Truth: TypeAlias = _Numbers | _Indices

VERSION: str

def methods() -> str: ...
def holds_classes(predictions: _Numbers, target: _Numbers) -> bool: ...
def prune(
    cells: _Cells, truth: _Truth, names: list[str] | None, settings: dict[str, Any]
) -> str: ...
def memorised(cells: _Cells, truth: _Truth) -> str | None: ...
def combine(selection: str, cells: _Cells) -> _Numbers | tuple[_Indices, _Numbers]: ...
def train(
    inputs: _Numbers,
    target: _Truth,
    classes: int | None,
    building: dict[str, Any],
    selecting: dict[str, Any],
) -> tuple[bytes, str]: ...
def predict_pool(pool: bytes, inputs: _Numbers, threads: int) -> _Numbers: ...
def main(args: list[str]) -> int: ...
