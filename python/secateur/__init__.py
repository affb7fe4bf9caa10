"""Prunes ensembles to a fraction of their size, often with a lower error.

`prune` selects members from their predictions, `prune_ensemble` shrinks a fitted scikit-learn
ensemble, and the `PrunedBagging` estimators train and prune small neural networks.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._blend import Blend
from ._compare import Comparison, compare
from ._core import VERSION as __version__
from ._selection import Estimate, MemorisedRowsWarning, Rival, Selection, methods, prune
from ._study import Results, run

if TYPE_CHECKING:
    from ._bagging import PrunedBaggingClassifier, PrunedBaggingRegressor
    from ._ensemble import PrunedEnsembleClassifier, PrunedEnsembleRegressor, prune_ensemble
    from ._model import DataWarning, SecateurClassifier, SecateurRegressor, load
    from ._shrink import shrink
    from ._shrink_estimators import ShrunkClassifier, ShrunkRegressor

__all__ = [
    "DataWarning",
    "Comparison",
    "Blend",
    "Estimate",
    "MemorisedRowsWarning",
    "PrunedBaggingClassifier",
    "PrunedBaggingRegressor",
    "PrunedEnsembleClassifier",
    "PrunedEnsembleRegressor",
    "Rival",
    "Results",
    "SecateurClassifier",
    "SecateurRegressor",
    "Selection",
    "ShrunkClassifier",
    "ShrunkRegressor",
    "__version__",
    "compare",
    "load",
    "methods",
    "prune",
    "prune_ensemble",
    "run",
    "shrink",
]
_NEED_SCIKIT_LEARN = ["._bagging", "._ensemble", "._model", "._shrink_estimators"]


def __getattr__(name: str) -> Any:
    # Importing scikit-learn takes a second, and `prune` does not need it.
    if name == "shrink":
        return import_module("._shrink", __name__).shrink
    if name in __all__:
        modules = (import_module(module, __name__) for module in _NEED_SCIKIT_LEARN)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
