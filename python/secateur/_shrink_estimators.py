"""scikit-learn's tree ensembles, and the estimators that they shrink to."""

import json
import os
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils.validation import check_is_fitted, validate_data

from ._core import TreeModel
from ._shrink_source import Levels, Source, cells_of, check_names, frame_levels

_FORESTS = (
    ensemble.RandomForestRegressor,
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesRegressor,
    ensemble.ExtraTreesClassifier,
)
_BOOSTERS = (ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier)
_BINNED = (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier)
# A whole number below this can stand for its level in a LightGBM file, which has a bit for each.
_CODES = 4096


class _Shrunk(BaseEstimator):
    file_: bytes
    levels_: Levels

    def fit(self, X: Any, y: Any) -> NoReturn:
        """Refuses: only `secateur.shrink` makes this estimator."""
        raise TypeError("a shrunk model cannot be fitted; fit the original, and shrink that")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a LightGBM model file, which `lightgbm.Booster(model_file=path)` loads."""
        TreeModel.save(Path(path), self.file_)

    def _answers(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        validate_data(self, X, reset=False, skip_check_array=True)
        if "_trees" not in vars(self):
            self._trees = TreeModel(self.file_)
        return self._trees.predict(cells_of(X, self.levels_), 1)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_trees"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


class ShrunkRegressor(RegressorMixin, _Shrunk):
    """What `shrink` makes of a scikit-learn regressor: a sum of small trees."""

    def predict(self, X: Any) -> NDArray[np.float64]:
        """A number for each row."""
        return self._answers(X)


class ShrunkClassifier(ClassifierMixin, _Shrunk):
    """What `shrink` makes of a scikit-learn classifier: a sum of small trees for each score."""

    classes_: NDArray[Any]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probability of each of `classes_`."""
        return self._answers(X).reshape(-1, len(self.classes_))

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's likeliest class."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class ScikitLearn(Source):
    def __init__(self, model: Any, X: Any) -> None:
        _check_handled(model)
        self.model, self.levels = model, {}
        self.names = [str(name) for name in getattr(model, "feature_names_in_", [])]
        codes: dict[int, list[int]] = {}
        is_forest, scale = isinstance(model, _FORESTS), 1.0
        if is_forest:
            trees = [_plain_tree(member.tree_, 0) for member in model.estimators_]
            base, scale = np.zeros(trees[0][2].shape[1]), 1 / len(trees)
        elif isinstance(model, _BOOSTERS):
            members = np.ndenumerate(model.estimators_)
            trees = [_plain_tree(member.tree_, output) for (_, output), member in members]
            base, scale = _initial_scores(model), model.learning_rate
        else:
            codes, self.levels = _codes_and_levels(model, X)
            # Its trees see the categorical inputs first.
            inputs = np.array([*codes, *(i for i in range(model.n_features_in_) if i not in codes)])
            trees = [
                _binned_tree(member, output, inputs, codes)
                for members in model._predictors
                for output, member in enumerate(members)
            ]
            base = np.ravel(model._baseline_prediction)
        estimator = {
            "classes": len(model.classes_) if is_classifier(model) else None,
            "inputs": model.n_features_in_,
            "names": self.names or None,
            "codes": codes,
            "frame_levels": list(self.levels.values()) or None,
            "base": base.tolist(),
            "scale": float(scale),
            "is_vote": is_forest and is_classifier(model),
            "is_single": not isinstance(model, _BINNED),
        }
        self.trees = TreeModel.of_estimator(json.dumps(estimator, default=str), trees)

    def cells(self, X: Any) -> NDArray[np.float64]:
        check_names(X, self.names)
        return super().cells(X)

    def answers(self, X: Any) -> NDArray[Any]:
        return self.model.predict_proba(X) if is_classifier(self.model) else self.model.predict(X)

    def with_file(self, file: bytes) -> Any:
        small = ShrunkClassifier() if is_classifier(self.model) else ShrunkRegressor()
        small.file_, small.levels_ = file, self.levels
        small.n_features_in_ = self.model.n_features_in_
        for name in {"classes_", "feature_names_in_"} & set(dir(self.model)):
            setattr(small, name, getattr(self.model, name).copy())
        return small


def _check_handled(model: Any) -> None:
    if not isinstance(model, _FORESTS + _BOOSTERS + _BINNED):
        raise TypeError(
            f"cannot shrink a {type(model).__name__}, only the models of LightGBM, XGBoost and "
            "`SecateurRegressor` or `SecateurClassifier`, and "
            "scikit-learn's random forests, extra trees and gradient boosting"
        )
    check_is_fitted(model)
    settings = model.get_params(deep=False)
    constraints = settings.get("monotonic_cst")
    signs = list(constraints.values()) if isinstance(constraints, dict) else constraints
    unhandled = {
        "loss": settings.get("loss", "log_loss") not in ("squared_error", "log_loss"),
        "criterion": settings.get("criterion") == "absolute_error",
        "init": not isinstance(settings.get("init"), str | None),
        "monotonic_cst": bool(np.any(signs)),
        "interaction_cst": settings.get("interaction_cst") is not None,
    }
    for name, is_set in unhandled.items():
        if is_set:
            raise ValueError(f"{name}={settings[name]!r} is not handled")
    if getattr(model, "n_outputs_", 1) != 1:
        raise ValueError(f"the model has {model.n_outputs_} targets, and only one is handled")


def _plain_tree(tree: Any, output: int) -> tuple[Any, ...]:
    links = [tree.children_left, tree.children_right, tree.feature, tree.missing_go_to_left]
    return (
        np.stack(links, axis=1, dtype=np.int64),
        tree.threshold.copy(),
        tree.value[:, 0],
        output,
        {},
    )


def _initial_scores(model: Any) -> NDArray[np.float64]:
    if model.init == "zero":
        return np.zeros(model.estimators_.shape[1])
    if not is_classifier(model):
        return np.ravel(model.init_.constant_).astype(np.float64)
    shares = model.init_.class_prior_
    return logit(shares[1:]) if len(shares) == 2 else np.log(shares)


def _codes_and_levels(model: Any, X: Any) -> tuple[dict[int, list[int]], Levels]:
    """Our codes for each categorical input's levels, and the levels that are not their codes."""
    codes: dict[int, list[int]] = {}
    levels: Levels = {}
    if model.is_categorical_ is None:
        return codes, levels
    encoder, categories = model._preprocessor.named_transformers_["encoder"], frame_levels(X)
    positions = np.flatnonzero(model.is_categorical_).tolist()
    for position, found in zip(positions, encoder.categories_, strict=True):
        labels = [label for label in found.tolist() if label == label]
        are_codes = all(label in range(_CODES) for label in labels)
        if are_codes and position not in categories:
            codes[position] = [int(label) for label in labels]
        else:
            codes[position], levels[position] = list(range(len(labels))), labels
    return codes, levels


def _binned_tree(
    tree: Any, output: int, inputs: NDArray[Any], codes: dict[int, list[int]]
) -> tuple[Any, ...]:
    nodes = tree.nodes
    asked, left = inputs[nodes["feature_idx"]], nodes["left"].astype(np.int64)
    links = [
        np.where(nodes["is_leaf"], -1, left),
        nodes["right"],
        asked,
        nodes["missing_go_to_left"],
    ]
    left_codes = {}
    for at in np.flatnonzero(nodes["is_categorical"]).tolist():
        words = tree.raw_left_cat_bitsets[nodes["bitset_idx"][at]].tolist()
        known = enumerate(codes[asked[at]])
        left_codes[at] = [code for bit, code in known if words[bit // 32] >> bit % 32 & 1]
    thresholds, values = nodes["num_threshold"].copy(), nodes["value"][:, None].copy()
    return np.stack(links, axis=1, dtype=np.int64), thresholds, values, output, left_codes
