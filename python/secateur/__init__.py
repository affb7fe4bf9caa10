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
    from ._shrink import shrink
    from ._shrink_estimators import ShrunkClassifier, ShrunkRegressor

__all__ = [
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
    "Selection",
    "ShrunkClassifier",
    "ShrunkRegressor",
    "__version__",
    "compare",
    "methods",
    "prune",
    "prune_ensemble",
    "run",
    "shrink",
]


def __getattr__(name: str) -> Any:
    # Importing scikit-learn takes a second, and `prune` does not need it.
    if name in ("shrink", "ShrunkClassifier", "ShrunkRegressor"):
        module = "._shrink" if name == "shrink" else "._shrink_estimators"
        return getattr(import_module(module, __name__), name)
    if name in __all__:
        module = "._bagging" if name.startswith("PrunedBagging") else "._ensemble"
        return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
