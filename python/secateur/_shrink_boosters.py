"""The models of LightGBM and XGBoost, which cross as their own files."""

import copy
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from scipy.special import expit, softmax

from ._core import TreeModel
from ._shrink_source import Source, cells_of, check_names, frame_levels


def _rewrapped(wrapper: Any, booster: Any, /, **changes: Any) -> Any:
    """A copy of a scikit-learn wrapper around another booster."""
    small = copy.copy(wrapper)
    kept = {name: value for name, value in vars(wrapper).items() if name != "_Booster"}
    vars(small).update(copy.deepcopy(kept), _Booster=booster, **changes)
    return small


class LightGbm(Source):
    def __init__(self, model: Any, X: Any) -> None:
        self.model = model
        self.booster = model.booster_ if hasattr(model, "get_params") else model
        # Both the text and the predictions end at the best round.
        self.trees = TreeModel(self.booster.model_to_string().encode())
        self.levels = frame_levels(X)
        stored = self.booster.pandas_categorical
        if hasattr(X, "iloc") and stored is not None:
            if len(stored) != len(self.levels):
                raise ValueError(
                    f"the model was trained on {len(stored)} columns of pandas categories, but X "
                    f"has {len(self.levels)}"
                )
            self.levels = dict(zip(self.levels, stored, strict=True))

    def cells(self, X: Any) -> NDArray[np.float64]:
        check_names(X, self.booster.feature_name())
        if isinstance(X, np.ndarray) and X.dtype.kind in "iu":
            X = X.astype(np.float32)  # as LightGBM does
        return cells_of(X, self.levels if hasattr(X, "iloc") else {})

    def answers(self, X: Any) -> NDArray[Any]:
        answers = self.booster.predict(X, num_threads=1)
        is_logit = self.trees.classes is not None and answers.ndim == 1
        return np.c_[1 - answers, answers] if is_logit else answers

    def with_file(self, file: bytes) -> Any:
        booster = type(self.booster)(model_str=file.decode())
        if self.model is self.booster:
            return booster
        return _rewrapped(self.model, booster, _best_iteration=0, _best_score={}, _evals_result={})


class XgBoost(Source):
    def __init__(self, model: Any, X: Any) -> None:
        self.model = model
        is_wrapped = hasattr(model, "get_booster")
        self.booster = model.get_booster() if is_wrapped else model
        if callable(getattr(model, "objective", None)):
            raise ValueError("a custom objective is not handled")
        self.trees = TreeModel(bytes(self.booster.save_raw("ubj")), is_wrapped)
        best = self.booster.attr("best_iteration") if is_wrapped else None
        self.rounds = (0, 0 if best is None else int(best) + 1)
        missing = getattr(model, "missing", None)
        self.missing = np.nan if missing is None else missing

        # The file does not hold these settings.
        config = json.loads(self.booster.save_config())["learner"]
        self.threads = config["generic_param"]["nthread"]
        booster = config["gradient_booster"]
        growth = booster.get("gbtree", booster).get("tree_train_param", {})
        if "1" in growth.get("monotone_constraints", ""):
            raise ValueError("the model has monotone_constraints, which a refit would break")
        if growth.get("interaction_constraints", "").strip("[] "):
            raise ValueError("the model has interaction_constraints, which new splits would break")

        self.levels, stored = frame_levels(X), self.trees.levels
        for position in self.levels.keys() & stored.keys():
            is_text = any(isinstance(label, str) for label in self.levels[position])
            self.levels[position] = [label if is_text else int(label) for label in stored[position]]

    def cells(self, X: Any) -> NDArray[np.float64]:
        check_names(X, self.booster.feature_names or [])
        if issparse(X):
            # To XGBoost, a cell that is not stored is missing.
            stored, X = X.tocoo(), np.full(X.shape, np.nan)
            X[stored.row, stored.col] = stored.data
        cells = cells_of(X, self.levels if hasattr(X, "iloc") else {})
        if np.isnan(self.missing):
            return cells
        return np.where(cells.astype(np.float32) == np.float32(self.missing), np.nan, cells)

    def answers(self, X: Any) -> NDArray[Any]:
        scores = self.booster.inplace_predict(
            X, iteration_range=self.rounds, predict_type="margin", missing=self.missing
        )
        if self.trees.classes is None:
            return scores
        return softmax(scores, axis=1) if scores.ndim == 2 else expit(np.c_[-scores, scores])

    def with_file(self, file: bytes) -> Any:
        booster = type(self.booster)({"nthread": self.threads}, model_file=bytearray(file))
        if self.model is self.booster:
            return booster
        # With `booster="dart"`, a later `set_params` would discard the trees.
        small = _rewrapped(self.model, booster, booster=self.model.booster and "gbtree")
        vars(small).pop("evals_result_", None)
        return small
