"""Trains ensembles and prunes them to a fraction of their size, often with a lower error.

`SecateurRegressor` and `SecateurClassifier` fit a small model to a frame, `shrink` prunes inside a
model's trees, and `prune` and `prune_ensemble` select members. `run` and `compare` test methods.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import _core

if TYPE_CHECKING:
    from ._bagging import PrunedBaggingClassifier as PrunedBaggingClassifier
    from ._bagging import PrunedBaggingRegressor as PrunedBaggingRegressor
    from ._blend import Blend as Blend
    from ._compare import Comparison as Comparison
    from ._compare import compare as compare
    from ._ensemble import PrunedEnsembleClassifier as PrunedEnsembleClassifier
    from ._ensemble import PrunedEnsembleRegressor as PrunedEnsembleRegressor
    from ._ensemble import prune_ensemble as prune_ensemble
    from ._load import load as load
    from ._model import DataWarning as DataWarning
    from ._model import SecateurClassifier as SecateurClassifier
    from ._model import SecateurRegressor as SecateurRegressor
    from ._selection import Estimate as Estimate
    from ._selection import MemorisedRowsWarning as MemorisedRowsWarning
    from ._selection import Rival as Rival
    from ._selection import Selection as Selection
    from ._selection import methods as methods
    from ._selection import prune as prune
    from ._shrink import shrink as shrink
    from ._shrink_estimators import ShrunkClassifier as ShrunkClassifier
    from ._shrink_estimators import ShrunkRegressor as ShrunkRegressor
    from ._study import Results as Results
    from ._study import run as run

# A module is imported on first use: scikit-learn takes a second, and the command needs no NumPy.
_MODULES = {
    "Blend": "_blend",
    "Comparison": "_compare",
    "DataWarning": "_model",
    "Estimate": "_selection",
    "MemorisedRowsWarning": "_selection",
    "PrunedBaggingClassifier": "_bagging",
    "PrunedBaggingRegressor": "_bagging",
    "PrunedEnsembleClassifier": "_ensemble",
    "PrunedEnsembleRegressor": "_ensemble",
    "Results": "_study",
    "Rival": "_selection",
    "SecateurClassifier": "_model",
    "SecateurRegressor": "_model",
    "Selection": "_selection",
    "ShrunkClassifier": "_shrink_estimators",
    "ShrunkRegressor": "_shrink_estimators",
    "compare": "_compare",
    "load": "_load",
    "methods": "_selection",
    "prune": "_selection",
    "prune_ensemble": "_ensemble",
    "run": "_study",
    "shrink": "_shrink",
}
__version__ = _core.VERSION
__all__ = ["__version__", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
