"""`shrink` against the real LightGBM, XGBoost and scikit-learn."""

import json
import pickle
import subprocess
import sys

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from scipy import sparse
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, TargetEncoder

import secateur
from secateur._core import TreeModel
from secateur._shrink import _source

TASKS = [0, 2, 3]
LEVELS = 40


def rows(classes, seed=0, count=600):
    """Three numbers, of which one is often missing and one often 0, and the code of a level."""
    rng = np.random.default_rng(seed)
    X = np.c_[rng.normal(size=(count, 3)), rng.integers(LEVELS, size=count)]
    X[rng.random(count) < 0.2, 1] = np.nan
    X[rng.random(count) < 0.3, 2] = 0
    X[rng.random(count) < 0.1, 3] = np.nan
    y = X[:, 0] + np.nan_to_num(X[:, 1], nan=-2) + (X[:, 2] == 0) + 2 * (X[:, 3] % 3 == 1)
    y += 2 * np.isnan(X[:, 3]) + 0.3 * rng.normal(size=count)
    return X, np.digitize(y, [0.5, 2][: classes - 1]) if classes else y


def frame(X, names=None):
    names = names or [f"level {code}" for code in range(LEVELS)]
    table = pd.DataFrame(X, columns=["a b", "gappy", "zeros", "kind"])
    table["kind"] = table["kind"].map(dict(enumerate(names))).astype("category")
    return table


def thresholds(model):
    """Each numeric split's input and threshold, by the library's own account."""
    if hasattr(model, "booster_"):
        nodes = [tree["tree_structure"] for tree in model.booster_.dump_model()["tree_info"]]
        for node in nodes:
            nodes += [node[side] for side in ("left_child", "right_child") if side in node]
            if node.get("decision_type") == "<=":
                yield node["split_feature"], node["threshold"]
    elif hasattr(model, "get_booster"):
        for tree in xgboost_trees(model):
            splits = zip(tree["split_indices"], tree["split_conditions"], strict=True)
            yield from ((i, float(np.float32(threshold))) for i, threshold in splits)
    elif hasattr(model, "_predictors"):
        for tree in sum(model._predictors, []):
            # The categorical input stands first among its own.
            yield from zip(
                (tree.nodes["feature_idx"] - 1) % 4, tree.nodes["num_threshold"], strict=True
            )
    else:
        for member in np.ravel(model.estimators_):
            yield from zip(member.tree_.feature, member.tree_.threshold, strict=True)


def xgboost_trees(model):
    booster = json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]
    return booster.get("gbtree", booster)["model"]["trees"]


def awkward_rows(model, classes):
    """Unseen rows with cells on and beside the thresholds, missing cells and unknown levels."""
    X, y = rows(classes, seed=1, count=1500)
    rng = np.random.default_rng(2)
    splits = [(i, t) for i, t in thresholds(model) if 0 <= i < 3 and abs(t) < 1e30]
    for row in range(1200):
        i, threshold = splits[rng.integers(len(splits))]
        near = threshold if row % 2 else np.float32(threshold)
        X[row, i] = [threshold, np.nextafter(near, np.inf), np.nextafter(near, -np.inf)][row % 3]
    X[1200:1300, 3] = rng.choice([-1, -0.5, 1.5, LEVELS, 1000], 100)
    X[1300:1400, rng.integers(3)] = rng.choice([0, 1e-36, -1e-36, 1e30], 100)
    X[1400:, :][rng.random((100, 4)) < 0.5] = np.nan
    return X, y


def answers(model, X):
    return model.predict_proba(X) if hasattr(model, "predict_proba") else model.predict(X)


def loss(model, X, y):
    given = answers(model, X)
    if given.ndim == 1:
        return np.mean((given - y) ** 2)
    return np.mean(((given - (np.asarray(y)[:, None] == model.classes_)) ** 2).sum(axis=1))


def leaf_count(model):
    if hasattr(model, "get_booster"):
        return sum(tree["left_children"].count(-1) for tree in xgboost_trees(model))
    return sum(tree["num_leaves"] for tree in model.booster_.dump_model()["tree_info"])


def lightgbm(classes, fit=None, **settings):
    kind = lgb.LGBMClassifier if classes else lgb.LGBMRegressor
    usual = {"n_estimators": 30, "verbose": -1, "n_jobs": 1, "min_data_per_group": 5}
    return kind(**usual | settings).fit(*rows(classes), categorical_feature=[3], **fit or {})


def xgboost(classes, fit=None, **settings):
    kind = xgb.XGBClassifier if classes else xgb.XGBRegressor
    usual = {"n_estimators": 30, "max_depth": 4, "n_jobs": 1, "enable_categorical": True}
    model = kind(**usual | {"feature_types": ["q", "q", "q", "c"]} | settings)
    return model.fit(*rows(classes), **fit or {})


def stopping(classes):
    return {"eval_set": [rows(classes, seed=5, count=60)]}


BOOSTERS = {
    "lightgbm": lightgbm,
    "zero as missing": lambda classes: lightgbm(classes, zero_as_missing=True),
    "nothing missing": lambda classes: lightgbm(classes, use_missing=False),
    "sigmoid": lambda classes: lightgbm(classes, sigmoid=0.4),
    "lightgbm dart": lambda classes: lightgbm(classes, boosting_type="dart"),
    "lightgbm forest": lambda classes: lightgbm(
        classes, boosting_type="rf", subsample=0.6, subsample_freq=1
    ),
    "lightgbm stopped": lambda classes: lightgbm(
        classes, stopping(classes), learning_rate=0.9, early_stopping_round=3
    ),
    "xgboost": xgboost,
    "xgboost dart": lambda classes: xgboost(classes, booster="dart", rate_drop=0.3, n_estimators=8),
    "xgboost forest": lambda classes: xgboost(
        classes, num_parallel_tree=3, subsample=0.6, n_estimators=8
    ),
    "xgboost stopped": lambda classes: xgboost(
        classes, stopping(classes) | {"verbose": 0}, learning_rate=1, early_stopping_rounds=3
    ),
    "deleted nodes": lambda classes: xgboost(
        classes, tree_method="exact", gamma=2, feature_types=None, enable_categorical=False
    ),
    "zero is missing": lambda classes: xgboost(classes, missing=0),
}


def check_reading(model, X):
    source = _source(model, X)
    ours = source.trees.predict(source.cells(X), 1)
    np.testing.assert_allclose(ours, np.ravel(answers(model, X)), rtol=0, atol=1e-5)


def check_report(small, model, X, y):
    """The report is of our trees before they are written, so this checks the writer."""
    report = small.shrink_report_["held_out"]
    assert report["loss"] == pytest.approx(loss(small, X, y), rel=2e-6)
    assert report["original_loss"] == pytest.approx(loss(model, X, y), rel=2e-6)


@pytest.mark.parametrize("classes", TASKS)
@pytest.mark.parametrize("make", BOOSTERS.values(), ids=BOOSTERS)
def test_a_booster_predicts_as_we_do_before_and_after(make, classes):
    model = make(classes)
    X, y = awkward_rows(model, classes)
    check_reading(model, X)
    before = pickle.dumps(model)
    small = secateur.shrink(model, *rows(classes), leaves=60, held_out=(X, y))
    assert pickle.dumps(model) == before
    assert type(small) is type(model)
    assert leaf_count(small) == small.shrink_report_["leaves"] <= 60
    check_report(small, model, X, y)
    small = pickle.loads(pickle.dumps(small)).set_params(n_jobs=1)
    check_reading(small, awkward_rows(small, classes)[0])
    assert loss(small, *rows(classes, 3)) < 1.5 * loss(model, *rows(classes, 3))


def scikit_learn(name, classes):
    kind = getattr(ensemble, name + ("Classifier" if classes else "Regressor"))
    if name == "HistGradientBoosting":
        return kind(max_iter=20, categorical_features=[3], min_samples_leaf=5)
    return kind(n_estimators=20, random_state=0)


@pytest.mark.parametrize("classes", TASKS)
@pytest.mark.parametrize(
    "name", ["RandomForest", "ExtraTrees", "GradientBoosting", "HistGradientBoosting"]
)
def test_scikit_learn_becomes_a_lightgbm_file(name, classes, tmp_path):
    fill = np.nan_to_num if name == "GradientBoosting" else np.asarray
    X, y = rows(classes)
    model = scikit_learn(name, classes).fit(fill(X), y)
    unseen, truth = awkward_rows(model, classes)
    unseen[:, 3] = np.floor(unseen[:, 3])
    unseen[np.abs(unseen) < 1e-35] = 0  # as LightGBM reads them
    check_reading(model, unseen := fill(unseen))
    small = secateur.shrink(model, fill(X), y, leaves=60, held_out=(unseen, truth))
    check_report(small, model, unseen, truth)
    pickle.loads(pickle.dumps(small)).save(tmp_path / "small.txt")
    theirs = lgb.Booster(model_file=tmp_path / "small.txt")
    ours = answers(small, unseen)
    np.testing.assert_allclose(
        theirs.predict(unseen), ours[:, 1] if classes == 2 else ours, atol=1e-12
    )
    assert sum(tree["num_leaves"] for tree in theirs.dump_model()["tree_info"]) <= 60


def test_a_softmax_of_two_classes_stays_one():
    X, y = rows(2)
    pairs = [
        (
            lgb.train(
                {"objective": "multiclass", "num_class": 2, "verbose": -1}, lgb.Dataset(X, y), 30
            ),
            np.asarray,
        ),
        (
            xgb.train({"objective": "multi:softprob", "num_class": 2}, xgb.DMatrix(X, y), 30),
            xgb.DMatrix,
        ),
    ]
    unseen, truth = rows(2, 1)
    for model, wrap in pairs:
        small = secateur.shrink(model, X, y, leaves=50, held_out=(unseen, truth))
        report = small.shrink_report_
        assert type(small) is type(model) and 40 <= report["leaves"] <= 50
        for booster, key in [(model, "original_loss"), (small, "loss")]:
            brier = ((booster.predict(wrap(unseen)) - np.eye(2)[truth]) ** 2).sum(axis=1).mean()
            assert brier == pytest.approx(report["held_out"][key], rel=1e-5)


FRAME_MODELS = {
    "lightgbm": lgb.LGBMClassifier(n_estimators=30, verbose=-1, n_jobs=1, min_data_per_group=5),
    "xgboost": xgb.XGBClassifier(n_estimators=30, n_jobs=1, enable_categorical=True),
    "binned": ensemble.HistGradientBoostingClassifier(max_iter=20),
}


@pytest.mark.parametrize("name", FRAME_MODELS)
def test_a_frames_levels_are_matched_by_label(name, tmp_path):
    (X, y), (unseen, truth) = rows(3), rows(3, 1)
    X, unseen = frame(X), frame(unseen)
    unseen["kind"] = unseen["kind"].cat.set_categories(unseen["kind"].cat.categories[:3:-1])
    if name != "xgboost":
        y, truth = np.array(["x", "b", "m"])[y], np.array(["x", "b", "m"])[truth]
    model = FRAME_MODELS[name].fit(X, y)
    small = secateur.shrink(model, X, y, held_out=(unseen, truth))
    check_report(small, model, unseen, truth)
    assert np.mean(small.predict(unseen) == truth) > 0.7
    if name == "binned":
        small.save(tmp_path / "small.txt")
        theirs = lgb.Booster(model_file=tmp_path / "small.txt").predict(unseen)
        np.testing.assert_allclose(theirs, small.predict_proba(unseen), atol=1e-12)
    with pytest.raises(ValueError, match="order"):
        secateur.shrink(model, X[["gappy", "a b", "zeros", "kind"]], y)


@pytest.mark.parametrize(
    "last",
    [
        lgb.LGBMRegressor(verbose=-1, n_jobs=1),
        xgb.XGBRegressor(n_jobs=1),
        ensemble.RandomForestRegressor(20),
    ],
)
def test_a_pipeline_with_sparse_columns_comes_back_whole(last):
    (X, y), (unseen, truth) = rows(0), rows(0, 1)
    X, unseen = (frame(np.nan_to_num(part)) for part in (X, unseen))
    columns = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    model = make_pipeline(columns, "passthrough", last).fit(X, y)
    assert sparse.issparse(model[:-1].transform(X))
    small = secateur.shrink(model, X, y, held_out=(unseen, truth))
    assert model[-1] is last and small[0] is not model[0]
    check_report(small, model, unseen, truth)


def test_a_target_encoder_does_not_leak_into_the_refit():
    def with_ids(seed):
        X, y = rows(0, seed)
        return np.c_[X[:, 0], np.random.default_rng(seed).integers(500, size=len(y))], y

    columns = make_column_transformer((TargetEncoder(), [1]), remainder="passthrough")
    model = make_pipeline(columns, lgb.LGBMRegressor(verbose=-1, n_jobs=1)).fit(*with_ids(0))
    assert loss(secateur.shrink(model, *with_ids(0)), *with_ids(1)) < loss(model, *with_ids(1))


@pytest.mark.parametrize(
    "make",
    [
        lambda: lightgbm(2, scale_pos_weight=30, max_depth=2),
        lambda: lightgbm(2, class_weight={1: 30}, max_depth=2),
        lambda: xgboost(2, scale_pos_weight=30, max_depth=2),
    ],
)
def test_the_weights_of_classes_carry_over(make):
    model, (X, y) = make(), rows(2)
    small = secateur.shrink(model, X, y)
    plain = lightgbm(2, {"sample_weight": 1 + 29 * y}, max_depth=2)
    weighted = secateur.shrink(plain, X, y, sample_weight=1 + 29 * y)
    for shrunk in (small, weighted):
        assert shrunk.predict_proba(X)[:, 1].mean() > y.mean() + 0.1


def test_a_tolerance_takes_the_smallest_size_within_it():
    model, held_out = lightgbm(0), rows(0, 1)
    small = secateur.shrink(model, *rows(0), held_out=held_out, tolerance=0.5)
    report = small.shrink_report_["held_out"]
    within = [leaves for leaves, loss in report["curve"] if loss <= 1.5 * report["original_loss"]]
    assert report["cross_fitted"] and leaf_count(small) == within[0]
    assert loss(small, *held_out) <= 1.5 * loss(model, *held_out)
    assert secateur.shrink(model, *rows(0)).shrink_report_["held_out"] is None


def test_the_libraries_explain_a_shrunk_model():
    X, y = rows(3)
    small = secateur.shrink(lightgbm(3), X, y)
    parts = small.predict(X, pred_contrib=True).reshape(len(X), 3, -1)
    np.testing.assert_allclose(parts.sum(axis=2), small.predict(X, raw_score=True), atol=1e-6)
    assert small.feature_importances_.all()
    small = secateur.shrink(xgboost(3), X, y)
    cells = xgb.DMatrix(X, feature_types=small.feature_types, enable_categorical=True)
    parts = small.get_booster().predict(cells, pred_contribs=True)
    np.testing.assert_allclose(parts.sum(axis=2), small.predict(X, output_margin=True), atol=1e-4)
    assert small.feature_importances_.all()


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (lgb.LGBMRegressor(objective="huber"), "huber"),
        (lgb.LGBMRegressor(reg_sqrt=True), "sqrt"),
        (lgb.LGBMRegressor(linear_tree=True), "linear_tree"),
        (lgb.LGBMRegressor(monotone_constraints=[1, 0]), "monotone_constraints"),
        (lgb.LGBMRegressor(interaction_constraints=[[0], [1]]), "interaction_constraints"),
        (lgb.LGBMRegressor(objective=lambda y, f: (f - y, np.ones(len(y)))), "custom"),
        (lgb.LGBMClassifier(objective="multiclassova"), "multiclassova"),
        (xgb.XGBRegressor(objective="count:poisson"), "count:poisson"),
        (xgb.XGBRegressor(booster="gblinear"), "gblinear"),
        (xgb.XGBRegressor(monotone_constraints=(-1, 0)), "monotone_constraints"),
        (xgb.XGBRegressor(interaction_constraints="[[0], [1]]"), "interaction_constraints"),
        (xgb.XGBRegressor(objective=lambda y, f: (f - y, np.ones(len(y)))), "custom"),
        (xgb.XGBClassifier(multi_strategy="multi_output_tree"), "multi_output_tree"),
        (ensemble.GradientBoostingRegressor(loss="quantile"), "quantile"),
        (ensemble.HistGradientBoostingRegressor(monotonic_cst=[1, 0]), "monotonic_cst"),
        (ensemble.RandomForestRegressor(criterion="absolute_error"), "absolute_error"),
        (ensemble.AdaBoostRegressor(), "AdaBoostRegressor"),
    ],
)
def test_what_is_not_handled_is_refused_by_name(model, named):
    X, y = rows(3, count=100)
    model.set_params(**{"max_iter" if hasattr(model, "max_iter") else "n_estimators": 2})
    with pytest.raises((ValueError, TypeError), match=named):
        secateur.shrink(model.fit(X[:, [0, 2]], y), X[:, [0, 2]], y)


def test_wrong_rows_are_refused():
    model, (X, y) = lightgbm(2), rows(2)
    for arguments, keywords, message in [
        ((X, 1 - y), {}, "worse than a constant"),
        ((X, y + 1), {}, "y has 2"),
        ((X[:, :3], y), {}, "features|inputs"),
        ((X, y[1:]), {}, "599 targets"),
        ((X, y), {"sample_weight": -y}, "weight is -1"),
        ((X, y), {"held_out": (X[:50], y[:50])}, "among the training rows"),
        ((X, y), {"tolerance": 0.01}, "needs held-out rows"),
        ((X, y), {"held_out": rows(2, 1), "tolerance": 0, "leaves": 3}, "no model of up to 3"),
    ]:
        with pytest.raises(ValueError, match=message):
            secateur.shrink(model, *arguments, **keywords)


@pytest.mark.parametrize(
    ("name", "file", "output", "last"),
    [
        ("lightgbm", "model.txt", "small.txt", "é"),
        ("xgboost", "model.json", "small.json", "z"),
        ("xgboost", "model.ubj", "small.ubj", "é"),
        ("xgboost", "model.ubj", "small.json", "z"),
    ],
)
def test_the_command_writes_what_the_library_serves(name, file, output, last, tmp_path):
    # XGBoost cuts the stored labels short unless all are ASCII.
    names = [*(f"level {code}" for code in range(LEVELS - 1)), last]
    (X, y), (unseen, truth) = rows(3), rows(3, 1)
    X, unseen = (frame(part, names).assign(flag=part[:, 0] > 0) for part in (X, unseen))
    model = FRAME_MODELS[name].fit(X, y)
    (model.booster_ if name == "lightgbm" else model).save_model(tmp_path / file)
    labels = np.array(["high", "low", "middle"])
    X.assign(y=labels[y]).iloc[:, ::-1].to_csv(tmp_path / "train.csv")
    unseen.assign(y=labels[truth]).to_csv(tmp_path / "test.csv", index=False)
    command = f"shrink {file} train.csv --target y -o {output} --held-out test.csv --json"
    done = subprocess.run(
        [sys.executable, "-m", "secateur", *command.split()], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)

    if name == "lightgbm":
        served = lgb.Booster(model_file=tmp_path / output).predict(unseen)
    else:
        small = xgb.XGBClassifier()
        small.load_model(tmp_path / output)
        served = small.predict_proba(unseen)
    brier = ((served - np.eye(3)[truth]) ** 2).sum(axis=1).mean()
    assert report["held_out"]["loss"] == pytest.approx(brier, rel=1e-5)
    assert report["held_out"]["original_loss"] == pytest.approx(
        loss(model, unseen, truth), rel=1e-5
    )
    assert report["leaves"] <= leaf_count(model) // 10
    np.testing.assert_allclose(
        secateur.shrink(model, X, y).predict_proba(unseen), served, atol=1e-6
    )


def test_dart_is_read_in_its_newer_layouts():
    model, (X, _) = BOOSTERS["xgboost dart"](0), rows(0)
    document = json.loads(model.get_booster().save_raw("json"))
    old = document["learner"]["gradient_booster"]
    if "gbtree" not in old:
        pytest.skip("this version of XGBoost writes a newer layout itself")
    plain, weights = old["gbtree"], {"weight_drop": old["weight_drop"]}
    for new in [plain | weights, plain | {"model": plain["model"] | weights}]:
        document["learner"]["gradient_booster"] = new
        ours = TreeModel(json.dumps(document).encode()).predict(X, 1)
        np.testing.assert_allclose(ours, model.predict(X), atol=1e-5)
