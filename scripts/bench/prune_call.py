"""Times whole calls of `secateur.prune`, in CPU time on one thread."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import secateur

SIZES = [(50, 5), (1_000, 100), (100_000, 100)]


def cases(rows: int, members: int) -> Iterator[tuple[str, Any, Any]]:
    rng = np.random.default_rng(0)
    y, labels = rng.normal(size=rows), rng.integers(3, size=rows)
    values = y[:, None] + rng.normal(size=(rows, members))
    scores = rng.random((members, rows, 3)) + 0.3 * np.eye(3)[labels]
    yield "numbers", values, y
    yield "frame", pd.DataFrame(values).add_prefix("m"), pd.Series(y)
    yield "labels", scores.argmax(axis=2).T, labels
    yield "probabilities", scores / scores.sum(axis=2, keepdims=True), np.array([*"abc"])[labels]


def seconds(predictions: Any, y: Any, method: str) -> float:
    """The least of as many calls as fit in a third of a second, and at least two."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < 0.3:
        start = time.process_time()
        secateur.prune(predictions, y, method, threads=1)
        times.append(time.process_time() - start)
    return min(times)


if __name__ == "__main__":
    for rows, members in SIZES:
        for name, predictions, y in cases(rows, members):
            method = "ordered" if name in ("numbers", "frame") else "reduce-error"
            taken = 1e3 * seconds(predictions, y, method)
            print(f"{rows:>7} x {members:<4}{name:<15}{taken:9.3f} ms")
