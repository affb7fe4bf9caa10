"""The default `fit` beside CatBoost's, each on one core, on a folder of tables.

Usage: python scripts/bench/tables.py SECATEUR FOLDER

Each NAME.csv.gz has its target in `y`, as text for classes. Rows 0, 4, 8, ... are the test rows.
Times are processor times. Ours include reading the file and writing the model.
"""

import pickle
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor


class Result(NamedTuple):
    losses: Any
    seconds: float
    size: int
    printed: str = ""


def is_text(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column)


def losses(y: pd.Series, predicted: Any, classes: list[str]) -> Any:
    """Squared errors, or log losses with the probabilities floored at 1e-6."""
    if not is_text(y):
        return (y.to_numpy() - predicted) ** 2
    shares = np.clip(predicted, 1e-6, 1)
    return -np.log(shares[np.arange(len(y)), [classes.index(c) for c in y]] / shares.sum(axis=1))


def catboost(train: pd.DataFrame, test: pd.DataFrame) -> Result:
    text = [name for name in train if name != "y" and is_text(train[name])]
    X, X_test = (d.drop(columns="y").fillna(dict.fromkeys(text, "")) for d in (train, test))
    kind = CatBoostClassifier if is_text(train.y) else CatBoostRegressor
    model = kind(thread_count=1, verbose=0, allow_writing_files=False, cat_features=text)
    start = time.process_time()
    model.fit(X, train.y)
    seconds = time.process_time() - start
    predicted = model.predict_proba(X_test) if is_text(train.y) else model.predict(X_test)
    found = losses(test.y, predicted, list(model.classes_))
    return Result(found, seconds, len(pickle.dumps(model)))


def ours(program: str, train: pd.DataFrame, test: pd.DataFrame, *options: str) -> Result:
    with tempfile.TemporaryDirectory() as folder:

        def run(*args: str) -> str:
            line = [program, "--threads", "1", *args]
            return subprocess.check_output(line, cwd=folder, stderr=subprocess.DEVNULL, text=True)

        train.to_csv(f"{folder}/train.csv", index=False)
        test.to_csv(f"{folder}/test.csv", index=False)
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        printed = run("fit", "train.csv", "--target", "y", "-o", "model", *options)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
        run("predict", "model", "test.csv", "-o", "predicted.csv")
        table = pd.read_csv(f"{folder}/predicted.csv")
        shares = table.filter(like="probability_")
        classes = [name.removeprefix("probability_") for name in shares]
        found = losses(test.y, (shares if classes else table.prediction).to_numpy(), classes)
        return Result(found, seconds, Path(folder, "model").stat().st_size, printed)


def miss(result: Result) -> float:
    """The estimate less the test loss, in standard errors of that difference."""
    found = re.search(r"pruned ensemble +(\S+) ± (\S+)", result.printed)
    assert found, result.printed
    estimate, error = map(float, found.groups())
    own = result.losses.std(ddof=1) / np.sqrt(len(result.losses))
    return float((estimate - result.losses.mean()) / np.hypot(error, own))


def main(program: str, folder: str) -> None:
    program = str(Path(program).resolve())
    print("| Table | Loss | Time | Size | Time with the estimate | Its miss | Loss in 100 kB |")
    print("|---|---|---|---|---|---|---|")
    rows = []
    for path in sorted(Path(folder).glob("*.csv.gz")):
        table = pd.read_csv(path, keep_default_na=False, na_values=[""])
        train, test = table[table.index % 4 != 0], table[table.index % 4 == 0]
        peer, plain = catboost(train, test), ours(program, train, test, "--folds", "0")
        tested = ours(program, train, test)
        small = ours(program, train, test, "--folds", "0", "--max-size", "100kB")
        ratios = [
            plain.losses.mean() / peer.losses.mean(),
            plain.seconds / peer.seconds,
            plain.size / peer.size,
            tested.seconds / plain.seconds,
            small.losses.mean() / peer.losses.mean(),
        ]
        rows.append(ratios)
        cells = [f"{ratio:.3f}" for ratio in ratios]
        cells.insert(4, f"{miss(tested):+.1f}")
        print(f"| {path.name.removesuffix('.csv.gz')} | {' | '.join(cells)} |", flush=True)
    means = [f"{mean:.3f}" for mean in np.exp(np.log(rows).mean(axis=0))]
    means.insert(4, "")
    print(f"| Geometric mean | {' | '.join(means)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
