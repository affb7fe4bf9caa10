"""Times `greedy`, through the Python package, beside AutoGluon's EnsembleSelection.

Both sides get one thread and are timed by the processor's clock.
"""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from time import process_time
from timeit import repeat

import numpy as np
import pandas as pd
from autogluon.core.metrics import get_metric
from autogluon.core.models.greedy_ensemble.ensemble_selection import EnsembleSelection
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import secateur

STEPS = 25
PEER_METRICS = {
    "mse": "mean_squared_error",
    "mae": "mean_absolute_error",
    "error": "accuracy",
    "log-loss": "log_loss",
    "auc": "roc_auc",
}


def values(rows: int, members: int) -> tuple[np.ndarray, np.ndarray]:
    """Members x rows. The members differ in accuracy, and their errors are correlated."""
    rng = np.random.default_rng(0)
    y = rng.normal(size=rows)
    shared = rng.normal(0.1, 0.15, (members, 8)) @ rng.normal(size=(8, rows))
    own = rng.uniform(0.3, 0.8, (members, 1)) * rng.normal(size=(members, rows))
    return y + shared + own, y


def probabilities(rows: int, members: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Members x rows x classes, from noisy views of the same evidence."""
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    evidence = 2 * np.eye(classes)[y] + rng.normal(size=(rows, classes))
    noise = rng.uniform(0.5, 2, (members, 1, 1)) * rng.normal(size=(members, rows, classes))
    odds = np.exp(evidence + noise)
    return odds / odds.sum(axis=2, keepdims=True), y


def score_of(weights: np.ndarray, pool: np.ndarray, y: np.ndarray, metric: str) -> float:
    mean = np.tensordot(weights, pool, 1)
    if metric == "auc":
        return float(roc_auc_score(y, mean[:, 1]))
    if metric == "error":
        return float(np.mean(mean.argmax(axis=1) != y))
    if metric == "log-loss":
        return float(-np.log(mean[np.arange(len(y)), y]).mean())
    return float(np.mean(np.abs(mean - y) ** (2 if metric == "mse" else 1)))


def seconds(work: Callable[[], object], runs: int) -> float:
    return float(np.median(repeat(work, timer=process_time, number=1, repeat=runs)))


def compare(pool: np.ndarray, y: np.ndarray, metric: str) -> None:
    """Gives each side its usual layout: rows x members for us, one array a member for the peer."""
    kind, their_pool = "regression", pool
    if pool.ndim == 3:
        kind, their_pool = ("binary", pool[:, :, 1]) if pool.shape[2] == 2 else ("multiclass", pool)
    arrays = [np.ascontiguousarray(member) for member in their_pool]
    peer = EnsembleSelection(STEPS, kind, get_metric(PEER_METRICS[metric], kind))
    theirs = seconds(partial(peer.fit, arrays, y), 1)

    our_pool = np.ascontiguousarray(pool.T) if pool.ndim == 2 else pool
    select = partial(secateur.prune, our_pool, y, "greedy", STEPS, threads=1, metric=metric)
    ours = seconds(select, 5)
    selection, weights = select(), np.zeros(len(pool))
    weights[selection.members] = selection.weights

    shape = " x ".join(f"{size:,}" for size in (len(y), len(pool), *pool.shape[2:]))
    scores = " | ".join(f"{score_of(w, pool, y, metric):.5f}" for w in (weights, peer.weights_))
    times = f"{1e3 * ours:.1f} | {1e3 * theirs:.0f} | {theirs / ours:.0f}x"
    print(f"| {shape} | `{metric}` | {times} | {scores} |", flush=True)


def soft_votes() -> None:
    """No peer has these. Run with an older release on the path, it compares the two."""
    table = pd.read_csv("datasets/satellite.csv")
    X, y = table.iloc[:, :-1].to_numpy(), pd.factorize(table.iloc[:, -1], sort=True)[0]
    forest = RandomForestClassifier(200, random_state=0).fit(X[::2], y[::2])
    pool = np.stack([tree.predict_proba(X[1::2]) for tree in forest])
    shape = " x ".join(f"{pool.shape[axis]:,}" for axis in (1, 0, 2))
    print(f"\nA soft vote of 20 trees, from {shape}\n\n| Method | Time (ms) |\n|---|---|")
    for method in ("reduce-error", "complementarity"):
        select = partial(secateur.prune, pool, y[1::2], method, 20, threads=1, voting="soft")
        print(f"| `{method}` | {1e3 * seconds(select, 9):.1f} |")


def main() -> None:
    print(f"\n`greedy` from Python, {STEPS} steps, beside AutoGluon {version('autogluon.core')}\n")
    print("| Rows x members x classes | Metric | Ours (ms) | Peer (ms) | Ratio | Ours | Peer's |")
    print("|---" * 7 + "|")
    for rows, members in [(500, 100), (100_000, 100), (20_000, 1_000)]:
        compare(*values(rows, members), "mse")
    for rows in (10_000, 100_000):
        compare(*values(rows, 100), "mae")
        for metric in ("log-loss", "auc"):
            compare(*probabilities(rows, 100, 2), metric)
    for classes, metric in [(2, "error"), (5, "error"), (5, "log-loss")]:
        compare(*probabilities(10_000, 100, classes), metric)


if __name__ == "__main__":
    with threadpool_limits(1):
        soft_votes()
        main()
