"""Measures how the time and peak memory of fit, predict and prune grow with the data.

    python scripts/bench/scale.py [fit] [million] [predict] [prune] [shapes]

Run from the repository's root after `cargo build --release`, with GNU time, numpy and pyarrow.
Takes a few minutes and 2 GB of temporary files. `SECATEUR` names another binary.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

SECATEUR = os.environ.get("SECATEUR", "target/release/secateur")
BLOCK_ROWS = 1_000

Matrix = NDArray[np.float64]
Draw = Callable[[np.random.Generator], Matrix]


def friedman(rng: np.random.Generator) -> Matrix:
    """Friedman's first problem with 20 inputs, after its target."""
    x = rng.random((BLOCK_ROWS, 20))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2
    y += 10 * x[:, 3] + 5 * x[:, 4] + rng.normal(size=BLOCK_ROWS)
    return np.column_stack([y, x])


def five_classes(rng: np.random.Generator) -> Matrix:
    """The same with the target cut into five classes."""
    block = friedman(rng)
    block[:, 0] = np.digitize(block[:, 0], [10, 13, 16, 19])
    return block


def ensemble(rng: np.random.Generator) -> Matrix:
    """A target and the predictions of 1,000 members of differing quality."""
    y = rng.normal(size=(BLOCK_ROWS, 1))
    shared = 0.5 * rng.normal(size=(BLOCK_ROWS, 1))
    own = rng.normal(size=(BLOCK_ROWS, 1_000)) * np.linspace(0.3, 1.0, 1_000)
    return np.hstack([y, y + shared + own])


def wide(rng: np.random.Generator) -> Matrix:
    """Friedman's problem among 500 inputs."""
    return np.hstack([friedman(rng), rng.random((BLOCK_ROWS, 480))])


def many_levels(rng: np.random.Generator) -> Matrix:
    """Friedman's problem, shifted by a last input of 300 levels."""
    block = friedman(rng)
    block[:, -1] = rng.integers(300, size=BLOCK_ROWS)
    block[:, 0] += 3 * np.sin(block[:, -1])
    return block


def many_classes(rng: np.random.Generator) -> Matrix:
    """49 classes on a grid of two inputs."""
    block = friedman(rng)
    block[:, 0] = 7 * np.floor(7 * block[:, 1]) + np.floor(7 * block[:, 2])
    return block


def write(path: Path, rows: int, draw: Draw) -> None:
    """Writes CSV at full precision, a block at a time."""
    rng = np.random.default_rng(rows)
    with path.open("wb") as file:
        for block in range(rows // BLOCK_ROWS):
            columns = draw(rng).T
            table = pa.table(list(columns), ["y", *(f"x{i}" for i in range(1, len(columns)))])
            pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=block == 0))


def measure(label: str, rows: int, columns: int, *arguments: str | Path) -> None:
    """Runs the program and prints a row of the table."""
    # A child's peak memory starts at its parent's, so the parent must be small.
    command: list[str | Path] = ["time", "--format", "%e %M", SECATEUR, *arguments]
    child = subprocess.run(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False
    )
    if child.returncode != 0:
        sys.exit(f"{label} failed: {child.stderr}")
    seconds, kibibytes = map(float, child.stderr.split()[-2:])
    peak, matrix = kibibytes * 1024 / 1e6, rows * columns * 8 / 1e6
    print(
        f"| {label} | {rows:,} x {columns:,} | {seconds:.2f} | {peak:.0f} | {matrix:.0f} |",
        flush=True,
    )


def fit(data: Path, model: Path) -> None:
    """Both tasks with defaults."""
    for task, draw in (("regression", friedman), ("5 classes", five_classes)):
        for rows in (10_000, 100_000):
            write(data, rows, draw)
            measure(f"`fit`, {task}", rows, 20, "fit", data, "--target", "y", "-o", model)


def million(data: Path, model: Path) -> None:
    """A default fit of a million rows, which takes minutes."""
    write(data, 1_000_000, friedman)
    measure("`fit`, regression", 1_000_000, 20, "fit", data, "--target", "y", "-o", model)


def predict(data: Path, model: Path) -> None:
    """20 networks of 15 units, beside `init`, which reads the same file and little more."""
    write(data, 1_000, friedman)
    options = ["--target", "y", "--hidden", "15", "--decay", "0.1", "--folds", "0"]
    subprocess.run([SECATEUR, "fit", data, "-o", model, *options], check=True, capture_output=True)
    for rows in (100_000, 1_000_000):
        write(data, rows, friedman)
        measure("`predict`", rows, 20, "predict", model, data)
        measure("`init`, for comparison", rows, 20, "init", data, "--target", "x1", "--drop", "y")


def prune(data: Path, _model: Path) -> None:
    """Defaults, the cross-validated estimate included."""
    for rows in (10_000, 100_000):
        write(data, rows, ensemble)
        measure("`prune`", rows, 1_000, "prune", data, "--target", "y")


def shapes(data: Path, model: Path) -> None:
    """Data that stretches one dimension at a time, without the estimate; start-up; reports."""
    cases: list[tuple[str, int, int, Draw, list[str]]] = [
        ("wide", 1_000, 500, wide, []),
        ("300 levels", 10_000, 20, many_levels, ["--categorical", "x20"]),
        ("49 classes", 10_000, 20, many_classes, ["--task", "classification"]),
        ("1,000 members", 1_000, 20, friedman, ["--members", "1000"]),
        ("regression trees", 100_000, 20, friedman, ["--learner", "tree"]),
        ("trees, 5 classes", 100_000, 20, five_classes, ["--learner", "tree"]),
    ]
    for label, rows, columns, draw, options in cases:
        write(data, rows, draw)
        options = [*options, "--target", "y", "--folds", "0"]
        measure(f"`fit --folds 0`, {label}", rows, columns, "fit", data, "-o", model, *options)
    measure("`init`, tiny", 16, 6, "init", "datasets/longley.csv", "--target", "Employed")
    results = shutil.copytree(
        "results/paper", data.with_name("paper"), ignore=lambda *_: [".cache"]
    )
    measure("`compare`", 24_000, 7, "compare", results / "comparison" / "scores.csv")
    measure("`report`, the comparison", 24_000, 7, "report", results / "comparison")


if __name__ == "__main__":
    parts = {"fit": fit, "million": million, "predict": predict, "prune": prune, "shapes": shapes}
    print("| Command | Table | Seconds | Peak MB | Matrix MB |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder, "data.csv"), Path(folder, "model"))
