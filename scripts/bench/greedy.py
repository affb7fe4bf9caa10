"""Times `greedy`, through the Python package, beside AutoGluon's EnsembleSelection."""

from functools import partial
from importlib.metadata import version
from time import perf_counter
from timeit import repeat

import numpy as np
from autogluon.core.metrics import get_metric
from autogluon.core.models.greedy_ensemble.ensemble_selection import EnsembleSelection

import secateur

STEPS = 25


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


def loss_of(weights: np.ndarray, pool: np.ndarray, y: np.ndarray, metric: str) -> float:
    mean = np.tensordot(weights, pool, 1)
    if metric == "accuracy":
        return np.mean(mean.argmax(axis=1) != y)
    if metric == "log_loss":
        return -np.log(mean[np.arange(len(y)), y]).mean()
    return np.mean((mean - y) ** 2)


def compare(pool: np.ndarray, y: np.ndarray, metric: str) -> None:
    """Gives each side its usual layout: rows x members for us, one array a member for the peer."""
    kind, their_pool = "regression", pool
    if pool.ndim == 3:
        kind, their_pool = ("binary", pool[:, :, 1]) if pool.shape[2] == 2 else ("multiclass", pool)
    arrays = [np.ascontiguousarray(member) for member in their_pool]
    start = perf_counter()
    peer = EnsembleSelection(STEPS, kind, get_metric(metric, kind)).fit(arrays, y)
    theirs = perf_counter() - start

    our_pool = np.ascontiguousarray(pool.T) if pool.ndim == 2 else pool
    loss = "log-loss" if metric == "log_loss" else "error"
    select = partial(secateur.prune, our_pool, y, "greedy", STEPS, threads=1, loss=loss)
    ours = float(np.median(repeat(select, number=1, repeat=5)))
    selection, weights = select(), np.zeros(len(pool))
    weights[selection.members] = selection.weights

    shape = " x ".join(f"{size:,}" for size in (len(y), len(pool), *pool.shape[2:]))
    name = {"accuracy": "error rate", "log_loss": "log loss"}.get(metric, "squared error")
    losses = " | ".join(f"{loss_of(w, pool, y, metric):.5f}" for w in (weights, peer.weights_))
    times = f"{1e3 * ours:.2f} | {1e3 * theirs:.0f} | {theirs / ours:.0f}x"
    print(f"| {shape} | {name} | {times} | {losses} |", flush=True)


def main() -> None:
    print(f"\n`greedy` from Python, {STEPS} steps, beside AutoGluon {version('autogluon.core')}\n")
    print(
        "| Rows x members x classes | Loss | Ours (ms) | Peer (ms) | Ratio | Our loss | Its loss |"
    )
    print("|---" * 7 + "|")
    for rows, members in [(500, 100), (100_000, 100), (20_000, 1_000)]:
        compare(*values(rows, members), "mean_squared_error")
    for classes in (2, 5):
        for metric in ("accuracy", "log_loss"):
            compare(*probabilities(10_000, 100, classes), metric)


if __name__ == "__main__":
    main()
