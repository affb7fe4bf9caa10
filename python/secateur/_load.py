"""Opens the files that `save`, `secateur fit` and `secateur prune` write."""

import os
from pathlib import Path
from typing import Any

from . import _core
from ._blend import Blend


def load(path: str | os.PathLike[str]) -> Any:
    """Opens any model file as a fitted estimator, or a blend file as a `Blend`.

    Labels that are all numbers or truth values come back as such.
    """
    if _core.is_blend(Path(path).resolve(strict=True)):
        return Blend.load(path)
    # Importing scikit-learn takes a second, and a blend does not need it.
    from ._model import estimator_of

    return estimator_of(_core.Model.load(path))
