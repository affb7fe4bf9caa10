"""`compare`: the tests of the command `secateur compare`, on a frame."""

import csv
import io
import json
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from . import _core


class Comparison:
    """What `compare` found. Printing it gives the tables.

    Each key of the command's JSON is an attribute: `ranks`, `pairs`, `omnibus` and so on.
    """

    def __init__(self, scores: bytes | Path, keywords: dict[str, Any]) -> None:
        self._core = _core.Comparison(scores, keywords)
        self._keys: dict[str, Any] = json.loads(self._core.json())

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["_keys"][name]
        except KeyError:
            raise AttributeError(f"a comparison has no attribute {name!r}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._keys]

    def __repr__(self) -> str:
        return self._core.text()

    def to_dict(self) -> dict[str, Any]:
        """Every number, as in the command's JSON."""
        return dict(self._keys)

    def to_latex(self) -> str:
        """The scores and the pairs, as tables that need only booktabs."""
        return self._core.latex()

    def figures(self) -> dict[str, str]:
        """Each figure as SVG, by its name."""
        return dict(self._core.figures())

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Writes a report with every table and figure into a folder, and returns its HTML page."""
        return self._core.save(Path(folder))


def compare(
    scores: Any,
    *,
    dataset_column: str | None = None,
    method_column: str | None = None,
    score_column: str | None = None,
    fold_column: str | None = None,
    methods: Iterable[str] | None = None,
    complete_rows: bool = False,
    higher_is_better: bool | None = None,
    control: str | None = None,
    alpha: float = 0.05,
    rope: float | None = None,
    scale: Literal["log", "raw"] | None = None,
    test_share: float | None = None,
) -> Comparison:
    """Compares methods across data sets, or over the folds of one.

    Args:
        scores: A pandas or polars frame, a mapping of columns, or a file's path. It has a column
            for each method, or a row for each score.
        dataset_column: The column that names the data sets, if its heading does not tell.
        method_column: The same for the methods.
        score_column: The same for the scores.
        fold_column: The same for the folds.
        methods: The methods to compare, if not all.
        complete_rows: Whether to leave out the data sets, or folds, that lack a score.
        higher_is_better: By default as the scores' heading says, or else they are errors.
        control: The method to test each other against, in place of all pairs.
        alpha: The significance level.
        rope: Adds the Bayesian tests, in which a difference up to this does not matter. On the log
            scale it is a share of the score.
        scale: Whether the paired tests subtract the scores or their logarithms.
        test_share: On a single data set, the share of its rows that each split tests on.
    """
    if scale not in (None, "log", "raw"):
        raise ValueError(f'scale must be "log" or "raw", but is {scale!r}')
    names = {
        "dataset_column": dataset_column,
        "method_column": method_column,
        "score_column": score_column,
        "fold_column": fold_column,
        "control": control,
    }
    wanted = [methods] if isinstance(methods, str) else () if methods is None else methods
    keywords = {
        **{key: None if name is None else str(name) for key, name in names.items()},
        "methods": [str(method) for method in wanted],
        "complete_rows": complete_rows,
        "higher_is_better": higher_is_better,
        "alpha": alpha,
        "rope": rope,
        "log_scale": None if scale is None else scale == "log",
        "test_share": test_share,
    }
    source = Path(scores) if isinstance(scores, str | os.PathLike) else _as_csv(scores)
    try:
        comparison = Comparison(source, keywords)
    except ValueError as error:
        raise ValueError(_in_keywords(str(error))) from None
    for warning in comparison._core.warnings():
        warnings.warn(_in_keywords(warning), stacklevel=2)
    return comparison


def _as_csv(scores: Any) -> bytes:
    if hasattr(scores, "write_csv"):
        return str(scores.write_csv()).encode()
    if isinstance(scores, Mapping):
        if not any(hasattr(column, "to_csv") for column in scores.values()):
            text = io.StringIO()
            csv.writer(text).writerows([list(scores), *zip(*scores.values(), strict=True)])
            return text.getvalue().encode()
        # Series are joined by their index, and not by position.
        import pandas as pd

        scores = pd.DataFrame(scores)
    if getattr(getattr(scores, "columns", None), "nlevels", 0) != 1:
        raise TypeError(
            "scores must be a frame with one level of columns, a mapping of columns or a path"
        )
    index = scores.index
    only_counts = index.names == [None] and index.dtype.kind in "iu"
    names = [name or "index" + "_" * level for level, name in enumerate(index.names)]
    return str(scores.to_csv(index=not only_counts, index_label=names)).encode()


def _in_keywords(message: str) -> str:
    """Spells the options that a message names as this function does."""
    message = message.replace("--higher-is-better", "higher_is_better=True")
    message = message.replace("--lower-is-better", "higher_is_better=False")
    message = message.replace("--complete-rows", "complete_rows=True")
    message = re.sub(r"--scale (log|raw)", r'scale="\1"', message)
    return re.sub(r"(?<= )--([a-z][a-z-]+)", lambda name: name[1].replace("-", "_") + "=", message)
