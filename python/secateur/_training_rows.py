"""Recognises the rows that a scikit-learn ensemble was trained on."""

from typing import Any

import numpy as np
from scipy.stats import poisson

from . import _members
from ._arrays import Array

TREES_TO_CHECK = 10
MEMBERS_TO_CHECK = 100
# Unseen rows may fill every leaf with at most this chance. Trees are counted as independent,
# which they are not, so it is set far lower than is needed.
CHANCE = 1e-8
STANDARD_ERRORS = 5.0


def evidence(ensemble: Any, X: Any, outputs: Array, truth: Array) -> str | None:
    """Why these rows must be, or include, the ensemble's training rows."""
    if fills_every_leaf(ensemble, X):
        return "every leaf of its trees gets at least as many of them as it was grown from"
    if favours_drawn_rows(ensemble, outputs, truth):
        return "each member does better on just the rows that its own sample drew"
    return None


def fills_every_leaf(ensemble: Any, X: Any) -> bool:
    """Holds for the training rows in any order, with or without others."""
    chance = 1.0
    members = zip(
        ensemble.estimators_[:TREES_TO_CHECK], _members.feature_subsets(ensemble), strict=False
    )
    for member, subset in members:
        if not _members.is_tree(member):
            return False
        tree = member.tree_
        leaves = tree.children_left < 0
        grown_from = tree.n_node_samples[leaves]
        received = np.bincount(member.apply(_members.columns(X, subset)), minlength=tree.node_count)
        if np.any(received[leaves] < grown_from):
            return False
        expected = grown_from * X.shape[0] / tree.n_node_samples[0]
        # The last leaf gets whatever the others leave.
        chance *= poisson.sf(grown_from - 1, expected)[:-1].prod()
    return bool(chance < CHANCE)


def favours_drawn_rows(ensemble: Any, outputs: Array, truth: Array) -> bool:
    """Holds for the training rows in their order, whatever the members are."""
    samples = ensemble.estimators_samples_
    if not samples:
        return False
    # After a warm start, bagging knows the samples of its latest members alone.
    outputs, samples = outputs[-len(samples) :][:MEMBERS_TO_CHECK], samples[:MEMBERS_TO_CHECK]
    rows = 1 + max(sample.max() for sample in samples)
    if rows > len(truth):
        return False
    # No member drew the later rows, so they are no evidence either way.
    outputs, truth = outputs[:, :rows], truth[:rows]
    draws = np.array([np.bincount(sample, minlength=rows) for sample in samples])
    losses = np.abs(outputs - truth) if outputs.ndim == 2 else -outputs[:, np.arange(rows), truth]
    # Signs, so that no wild member decides; on unseen rows they are independent of the draws.
    worse = np.sign(losses - np.median(losses, axis=0))
    terms = (worse - worse.mean(axis=0)) * (draws - draws.mean(axis=0))
    return bool(terms.sum() < -STANDARD_ERRORS * np.linalg.norm(terms))
