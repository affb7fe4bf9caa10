"""Measures `shrink` on one core, and prints the tables of docs/shrink.md.

    python scripts/bench/shrink.py FOLDER [--cache FOLDER]

FOLDER holds tables as NAME.csv.gz. The target is `y`, and is text for classes. Rows 0, 4, 8, ...
are the test rows. The cache keeps the originals and the baselines for another run.
"""

import argparse
import os
import pickle
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import lightgbm as lgb
import numpy as np
import pandas as pd
import xgboost as xgb
from sklearn import ensemble

import secateur

# Leaves for each score.
BUDGETS = [300, 1000]
# Each original keeps one leaf in so many.
CUTS = {"LightGBM": 10, "XGBoost": 10, "Forest": 50}


class Table:
    """Text columns become dummies, and missing cells the training median."""

    def __init__(self, path: Path) -> None:
        table = pd.read_csv(path, keep_default_na=False, na_values=[""])
        self.name, is_test = path.name.partition(".")[0], np.arange(len(table)) % 4 == 0
        y, self.classes = table.pop("y").to_numpy(), 0
        if y.dtype == object:
            labels, y = np.unique(y, return_inverse=True)
            self.classes = len(labels)
        inputs = pd.get_dummies(table).astype(float)
        X = inputs.fillna(inputs[~is_test].median()).to_numpy(np.float32)
        self.train, self.test = (X[~is_test], y[~is_test]), (X[is_test], y[is_test])

    def loss(self, model: Any, X: Any, y: Any) -> float:
        """The mean squared error, or the Brier score."""
        if not self.classes:
            return float(np.mean((model.predict(X) - y) ** 2))
        return float(((model.predict_proba(X) - np.eye(self.classes)[y]) ** 2).sum(axis=1).mean())

    def model(self, package: Any, prefix: str, **settings: Any) -> Any:
        kind = getattr(package, prefix + ("Classifier" if self.classes else "Regressor"))
        return kind(n_jobs=1, **settings)


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def retrained(table: Table, leaves: int) -> float:
    """LightGBM's test loss within the leaves, at the best of 15 settings on a fifth of the rows."""
    usual = {"min_child_samples": 10, "reg_lambda": 1, "verbose": -1}
    models = [
        table.model(lgb, "LGBM", n_estimators=leaves // n, num_leaves=n, learning_rate=r, **usual)
        for n in (4, 10, 25)
        for r in (0.05, 0.1, 0.2, 0.4, 0.7)
    ]
    X, y = table.train
    apart = np.arange(len(y)) % 5 == 0
    best = min(models, key=lambda m: table.loss(m.fit(X[~apart], y[~apart]), X[apart], y[apart]))
    return table.loss(best.fit(X, y), *table.test)


def peers(table: Table, cache: Path | None) -> tuple[dict[str, Any], list[float]]:
    """Each original with its seconds of training, and the baseline's loss at each budget."""
    path = cache / f"{table.name}.pickle" if cache else None
    if path and path.exists():
        return pickle.loads(path.read_bytes())
    boosting = {"n_estimators": 300, "learning_rate": 0.04}
    models = {
        "LightGBM": table.model(lgb, "LGBM", verbose=-1, **boosting),
        "XGBoost": table.model(xgb, "XGB", **boosting),
        "Forest": table.model(ensemble, "RandomForest", random_state=0),
    }
    originals = {name: timed(partial(model.fit, *table.train)) for name, model in models.items()}
    found = originals, [retrained(table, leaves) for leaves in BUDGETS]
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(found))
    return found


def served(model: Any, X: Any) -> tuple[int, float]:
    """The bytes of the model's file, and the seconds in which its library predicts."""
    if hasattr(model, "get_booster"):
        size = len(model.get_booster().save_raw("ubj"))
        predict = model.get_booster().inplace_predict
    elif hasattr(model, "booster_"):
        size, predict = len(model.booster_.model_to_string()), model.booster_.predict
    elif hasattr(model, "file_"):
        size, predict = len(model.file_), lgb.Booster(model_str=model.file_.decode()).predict
    else:
        size, predict = len(pickle.dumps(model)), model.predict
    return size, min(timed(partial(predict, X[:1000]))[1] for _ in range(2))


def measure(table: Table, name: str, model: Any, seconds: float, bases: list[float]) -> Any:
    shrink = partial(secateur.shrink, model, *table.train, threads=1)
    leaves = None
    if name == "Forest":
        leaves = sum(tree.get_n_leaves() for tree in model.estimators_) // CUTS[name]
    small, spent = timed(partial(shrink, leaves=leaves))
    scores = table.classes if table.classes > 2 else 1
    budgeted = {
        str(budget): table.loss(shrink(leaves=budget * scores), *table.test) / base
        for budget, base in zip(BUDGETS, bases, strict=True)
    }
    before, after = np.array([served(each, table.test[0]) for each in (model, small)])
    return {
        "table": table.name,
        "task": "classes" if table.classes else "regression",
        "original": name,
        "loss": table.loss(small, *table.test) / table.loss(model, *table.test),
        **budgeted,
        "time": spent / seconds,
        "kB before": before[0] / 1e3,
        "kB after": after[0] / 1e3,
        "ms before": before[1] * 1e3,
        "ms after": after[1] * 1e3,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    rows = []
    for table in map(Table, sorted(arguments.folder.glob("*.csv.gz"))):
        originals, bases = peers(table, arguments.cache)
        for name, (model, seconds) in originals.items():
            rows.append(measure(table, name, model, seconds, bases))
            print(
                *(f"{x:.3f}" if isinstance(x, float) else x for x in rows[-1].values()), flush=True
            )
    results = pd.DataFrame(rows).set_index(["table", "task", "original"])
    for keys in (["original"], ["task", "original"]):
        means = np.exp(np.log(results).groupby(keys).mean())
        print("\nGeometric means", means.round(3).to_string(), sep="\n")
        print("\nMedians", results.groupby(keys).median().round(3).to_string(), sep="\n")


if __name__ == "__main__":
    main()
