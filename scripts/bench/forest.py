"""Prunes scikit-learn forests of 500 trees to 50, and measures them before and after."""

import pickle
from collections.abc import Iterator
from functools import partial
from timeit import repeat
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.base import clone, is_classifier
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import train_test_split

import secateur

TREES, KEPT, SPLITS = 500, 50, 3


def problems() -> Iterator[tuple[str, Any, np.ndarray, np.ndarray]]:
    X, y = make_friedman1(2000, noise=1, random_state=0)
    yield "Friedman 1", RandomForestRegressor(), X, y
    for name, forest in [
        ("boston", RandomForestRegressor()),
        ("satellite", RandomForestClassifier()),
    ]:
        table = pd.read_csv(f"datasets/{name}.csv")
        yield name.title(), forest, table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].to_numpy()


def measure(model: Any, X: np.ndarray, y: np.ndarray) -> list[float]:
    predicted = model.predict(X)
    error = np.mean(predicted != y if is_classifier(model) else (predicted - y) ** 2)
    seconds = np.median(repeat(partial(model.predict, X), number=1, repeat=3))
    return [len(pickle.dumps(model)) / 1e6, 1e3 * seconds, error]


def trial(kind: Any, X: np.ndarray, y: np.ndarray, seed: int) -> dict[str, list[float]]:
    X_rest, X_test, y_rest, y_test = train_test_split(X, y, test_size=0.25, random_state=seed)
    X_train, X_held, y_train, y_held = train_test_split(
        X_rest, y_rest, test_size=1 / 3, random_state=seed
    )

    def grow(trees: int, X: np.ndarray, y: np.ndarray) -> Any:
        return clone(kind).set_params(n_estimators=trees, random_state=seed).fit(X, y)

    forest = grow(TREES, X_train, y_train)
    models = {
        f"{TREES} trees": forest,
        f"pruned to {KEPT}": secateur.prune_ensemble(forest, X_held, y_held, KEPT, threads=1),
        f"the first {KEPT}": grow(KEPT, X_train, y_train),
        f"{KEPT} grown on the selection rows too": grow(KEPT, X_rest, y_rest),
    }
    return {name: measure(model, X_test, y_test) for name, model in models.items()}


def main() -> None:
    print(f"\nRandom forests of scikit-learn {sklearn.__version__}, mean of {SPLITS} splits:")
    print("half of the rows train, a quarter select and a quarter test.\n")
    print("| Data | Model | Pickle (MB) | Predicting the test rows (ms) | Test error |")
    print("|---" * 5 + "|")
    for name, kind, X, y in problems():
        trials = [trial(kind, X, y, seed) for seed in range(SPLITS)]
        for model in trials[0]:
            size, time, error = np.mean([measured[model] for measured in trials], axis=0)
            print(f"| {name} | {model} | {size:.1f} | {time:.1f} | {error:.4g} |", flush=True)


if __name__ == "__main__":
    main()
