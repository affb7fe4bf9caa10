"""Boosting beside LightGBM, and forests beside scikit-learn-intelex, on one core.

    cargo build --release --package secateur-bench --bin trees
    python scripts/bench/trees.py FOLDER [--parts boosting forest] [--tables NAME ...]

FOLDER holds NAME.csv.gz files whose target is `y`, as text for classes. Rows 0, 4, 8, ... test.
Times are CPU seconds and include binning. The loss is the MSE, or the log loss with probabilities
floored at 1e-6; forests for classes are judged by the Brier score, since the peer's can be 0.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearnex import ensemble
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]
ROUNDS, RATE, TREES = 300, 0.04, 100


@dataclass
class Table:
    """Rows of inputs with the target last. Text is held as level codes."""

    train: Array
    test: Array
    levels: list[int]
    classes: int | None

    @classmethod
    def read(cls, path: Path, *, validate: bool) -> "Table":
        """Splits a file. With `validate`, its test rows are left out altogether."""
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
        frame["y"] = frame.pop("y")
        levels = dict.fromkeys(frame, 0)
        for name in frame.select_dtypes(exclude="number"):
            codes, names = pd.factorize(frame[name], sort=True)
            frame[name], levels[name] = np.where(codes < 0, np.nan, codes), len(names)
        rows, place = frame.to_numpy(dtype=float), np.arange(len(frame)) % 4
        *inputs, classes = levels.values()
        train, test = (place > 1, place == 1) if validate else (place > 0, place == 0)
        return cls(rows[train], rows[test], inputs, classes or None)

    def plain(self) -> "Table":
        """With medians for missing cells and codes as numbers, for the peer's forest."""
        medians = np.nanmedian(self.train, axis=0)
        train, test = (np.where(np.isnan(rows), medians, rows) for rows in (self.train, self.test))
        return Table(train, test, [0] * len(self.levels), self.classes)

    def loss(self, predictions: Array, *, brier: bool = False) -> float:
        """The loss of predictions for the test rows."""
        truth = self.test[:, -1]
        if self.classes is None:
            return float(np.mean((predictions.ravel() - truth) ** 2))
        is_true = np.eye(self.classes, dtype=bool)[truth.astype(int)]
        if brier:
            return float(np.mean(np.sum((predictions - is_true) ** 2, axis=1)))
        return float(-np.mean(np.log(np.maximum(predictions[is_true], 1e-6))))


def ours(program: Path, table: Table, **job: Any) -> dict[str, Any]:
    """The seconds, the predictions and the bytes of one of our learners."""
    with tempfile.TemporaryDirectory() as folder:
        job |= {"levels": table.levels, "classes": table.classes}
        for part, rows in (("train", table.train), ("test", table.test)):
            job[part] = f"{folder}/{part}"
            rows.tofile(job[part])
        result: dict[str, Any] = json.loads(
            subprocess.check_output([program], input=json.dumps(job), text=True)
        )
    return result | {"predictions": np.array(result["predictions"])}


def theirs(model: Any, table: Table, **options: Any) -> dict[str, Any]:
    """The seconds and the predictions of a peer."""
    inputs, new = (np.ascontiguousarray(rows[:, :-1]) for rows in (table.train, table.test))
    start = time.process_time()
    model.fit(inputs, table.train[:, -1], **options)
    fitted = time.process_time()
    predictions = model.predict_proba(new) if table.classes else model.predict(new)
    return {
        "fit": fitted - start,
        "predict": time.process_time() - fitted,
        "predictions": predictions,
    }


def boosting(program: Path, table: Table) -> list[dict[str, Any]]:
    """Both with 31 leaves of at least 20 rows, 255 bins, an L2 penalty of 1 and no sampling."""
    settings = {"rounds": ROUNDS, "rate": RATE, "patience": 0}
    kind = lightgbm.LGBMClassifier if table.classes else lightgbm.LGBMRegressor
    peer = kind(n_estimators=ROUNDS, learning_rate=RATE, reg_lambda=1, n_jobs=1, verbose=-1)
    results = [
        ours(program, table, kind="boosting", settings=settings, members=1),
        theirs(peer, table, categorical_feature=np.flatnonzero(table.levels).tolist()),
    ]
    return [result | {"loss": table.loss(result["predictions"])} for result in results]


def forest(program: Path, table: Table) -> list[dict[str, Any]]:
    """Both with the peer's defaults: full trees that try all inputs, or for classes their root."""
    table = table.plain()
    settings = {} if table.classes else {"split_share": 1}
    kind = ensemble.RandomForestClassifier if table.classes else ensemble.RandomForestRegressor
    results = [
        ours(program, table, kind="forest", settings=settings, members=TREES, bagged=True),
        theirs(kind(n_estimators=TREES, n_jobs=1, random_state=1), table),
    ]
    return [result | {"loss": table.loss(result["predictions"], brier=True)} for result in results]


PARTS: dict[str, Callable[[Path, Table], list[dict[str, Any]]]] = {
    "boosting": boosting,
    "forest": forest,
}


def main() -> None:
    """Prints a Markdown table for each part."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--tables", nargs="+", default=["*"])
    parser.add_argument("--program", type=Path, default=Path("target/release/trees"))
    parser.add_argument("--validate", action="store_true", help="use the training rows alone")
    args = parser.parse_args()
    paths = sorted(path for name in args.tables for path in args.folder.glob(f"{name}.csv.gz"))
    if not paths:
        parser.error(f"{args.folder} has no such .csv.gz file")
    for part in args.parts:
        print(f"\n{part}\n\n| Table | Peer, s | Ours, s | Our kB | Training | Predicting | Loss |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        ratios = []
        for path in paths:
            own, peer = PARTS[part](args.program, Table.read(path, validate=args.validate))
            fit, predict, loss = (peer[key] / own[key] for key in ("fit", "predict", "loss"))
            ratios.append((fit, predict, 1 / loss))
            print(
                f"| {path.name.split('.')[0]} | {peer['fit']:.2f} | {own['fit']:.3f} "
                f"| {own['bytes'] / 1e3:.0f} | {fit:.1f}x | {predict:.1f}x | {1 / loss:.3f} |",
                flush=True,
            )
        fit, predict, loss = map(geometric_mean, zip(*ratios, strict=True))
        print(f"| geometric mean | | | | {fit:.1f}x | {predict:.1f}x | {loss:.3f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
