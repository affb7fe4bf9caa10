"""The members of scikit-learn's ensembles, and their predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import validate_data

from ._arrays import Array


def is_tree(member: Any) -> bool:
    return hasattr(member, "tree_")


def checked_inputs(ensemble: Any, X: Any) -> Any:
    """X as the ensemble's members read it, checked once for all of them."""
    if not all(is_tree(member) for member in ensemble.estimators_):
        return validate_data(
            ensemble, X, reset=False, accept_sparse="csr", dtype=None, ensure_all_finite=False
        )
    finite = True if sparse.issparse(X) else "allow-nan"
    return validate_data(
        ensemble, X, reset=False, accept_sparse="csr", dtype=np.float32, ensure_all_finite=finite
    )


def feature_subsets(ensemble: Any) -> Sequence[Array | None]:
    """The columns that each member reads, or None where it reads all of them in order."""
    subsets = getattr(ensemble, "estimators_features_", [None] * len(ensemble.estimators_))
    every = np.arange(ensemble.n_features_in_)
    return [
        None if subset is None or np.array_equal(subset, every) else subset for subset in subsets
    ]


def columns(X: Any, subset: Array | None) -> Any:
    return X if subset is None else X[:, subset]


def predictions(ensemble: Any, X: Any) -> Array:
    """Members x rows, or members x rows x classes, for checked inputs."""
    classes = getattr(ensemble, "classes_", None)
    shape = (len(ensemble.estimators_), X.shape[0])
    outputs = np.zeros(shape if classes is None else (*shape, len(classes)))
    for output, member, subset in zip(
        outputs, ensemble.estimators_, feature_subsets(ensemble), strict=True
    ):
        inputs = columns(X, subset)
        checked = is_tree(member) and isinstance(inputs, np.ndarray) and inputs.dtype == np.float32
        options = {"check_input": False} if checked else {}
        if classes is None:
            output[:] = member.predict(inputs, **options)
        else:
            output[:] = probabilities(member, len(classes), inputs, **options)
    return outputs


def probabilities(member: Any, classes: int, inputs: Any, **options: Any) -> Array:
    """Rows x classes, from a member trained on class numbers, of which its sample may lack some."""
    shares = np.zeros((inputs.shape[0], classes))
    if not hasattr(member, "predict_proba"):
        shares[np.arange(len(shares)), member.predict(inputs).astype(int)] = 1
    elif len(member.classes_) == classes:
        return np.asarray(member.predict_proba(inputs, **options), np.float64)
    else:
        shares[:, member.classes_.astype(int)] = member.predict_proba(inputs, **options)
    return shares
