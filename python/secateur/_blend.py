"""Selections that were saved by name, as `secateur prune -o` writes them."""

import json
import os
from typing import Any, Self

import numpy as np

from . import _arrays, _core, _sheets
from ._arrays import Array
from ._sheets import Sheet


class Blend:
    """The kept members of an ensemble, by name, and how to combine them."""

    def __init__(self, text: str, classes: Array | None = None) -> None:
        self._text = text
        self.classes = classes
        """The labels, in the order of the columns of `predict_proba`, or None for regression."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a blend file. Classes that are all numbers or truth values come back as such."""
        text = _core.load_blend(path)
        names = json.loads(text).get("classes")
        return cls(text, None if names is None else _arrays.stored_labels(names))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a blend file, for `secateur predict` or `secateur.load`."""
        _core.save_blend(self._text, path)

    @property
    def names(self) -> list[str]:
        """The members, in the order picked."""
        return [member["name"] for member in json.loads(self._text)["members"]]

    @property
    def weights(self) -> list[float]:
        """The weight of each."""
        return [member["weight"] for member in json.loads(self._text)["members"]]

    def predict(self, predictions: Any) -> Array:
        """Combines the members' new predictions, which are matched by name."""
        return self._apply(_sheets.sheet(predictions), probabilities=False)

    def predict_proba(self, predictions: Any) -> Array:
        """Each class's share of the vote, rows x classes."""
        return self._apply(_sheets.sheet(predictions), probabilities=True)

    def _apply(self, sheet: Sheet, probabilities: bool) -> Array:
        return answer(_core.apply_blend(self._text, sheet), self.classes, probabilities)

    def __repr__(self) -> str:
        return f"Blend({dict(zip(self.names, self.weights, strict=True))})"


def answer(
    combined: Array | tuple[Array, Array], classes: Array | None, probabilities: bool
) -> Array:
    """The numbers, labels or probabilities of what the native module combined."""
    if isinstance(combined, tuple):
        return combined[1] if probabilities else np.asarray(classes)[combined[0]]
    if probabilities:
        raise ValueError("a regression has no class probabilities")
    return combined
