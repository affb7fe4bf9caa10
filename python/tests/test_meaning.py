"""Predictions that mean something else than they seem to."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_friedman1
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.metrics import roc_auc_score

import secateur

SAMPLES = Path(__file__).parents[2] / "crates/runner/tests/predictions"


def sample(name):
    return np.load(SAMPLES / name) if name.endswith(".npy") else pd.read_csv(SAMPLES / name)


def votes(classes=3, rows=120, members=8):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % classes
    guesses = rng.integers(classes, size=(rows, members))
    return np.where(rng.random((rows, members)) < 0.7, y[:, None], guesses), y


def test_a_column_of_probabilities_is_for_the_last_class_if_the_data_agree():
    table = sample("first-class.csv")
    bad, y = table.drop(columns="obs"), table.obs
    with pytest.raises(ValueError, match=r'classes=\["good", "bad"\]'):
        secateur.prune(bad, y)
    named = secateur.prune(bad, y, classes=["good", "bad"], metric="auc")
    assert named.full_error == 0 and list(named.classes) == ["good", "bad"]
    assert named.score == pytest.approx(roc_auc_score(y == "bad", named.predict_proba(bad)[:, 1]))
    for target, task in [(y, None), (y == "good", None), (1 * (y == "good"), "classification")]:
        selection = secateur.prune(1 - bad.to_numpy(), target, task=task)
        assert selection.full_error == 0
        predicted = selection.predict(1 - bad.to_numpy())
        assert predicted.dtype == target.to_numpy().dtype and list(predicted) == list(target)


def test_an_absent_class_must_be_named():
    scores, y = sample("absent-class.npy"), sample("absent-class-y.npy")
    with pytest.raises(ValueError, match="`classes=`"):
        secateur.prune(scores, y)
    selection = secateur.prune(scores, y, classes=[1, 2, 3, 4])
    assert selection.full_error == pytest.approx(0.06, abs=0.01)
    assert (selection.predict(scores) != y).mean() == pytest.approx(selection.error)


@pytest.mark.parametrize("spell", [int, str])
def test_the_trees_of_a_forest_give_positions(spell):
    X, y = make_blobs(900, 6, centers=12, random_state=0)
    y = np.array([spell(label + 1) for label in y.tolist()])
    forest = RandomForestClassifier(15, random_state=0).fit(X[:500], y[:500])
    columns = np.column_stack([tree.predict(X[500:]) for tree in forest.estimators_])
    scores = np.stack([tree.predict_proba(X[500:]) for tree in forest.estimators_])
    for predictions in (columns, scores):
        selection = secateur.prune(predictions, y[500:], task="classification")
        assert selection.full_error < 0.03
        assert (selection.predict(predictions) != y[500:]).mean() == pytest.approx(selection.error)
    if spell is int:
        with pytest.raises(ValueError, match="`task=`"):
            secateur.prune(columns, y[500:])


def test_classes_in_the_names_of_columns():
    table = sample("both-classes.csv")
    selection = secateur.prune(table, "y", keep=3)
    assert sorted(selection.names) == ["lr", "nn", "rf"]
    assert selection.full_error == pytest.approx(1 / 90)
    assert (selection.predict(table) != table.y).mean() == pytest.approx(1 / 90)

    def frame(member, classes):
        return pd.DataFrame({label: table[f".pred_{label}_{member}"] for label in classes})

    frames = {"rf": frame("rf", ["yes", "no"]), "nn": frame("nn", ["no", "yes"])}
    frames["lr"] = frame("lr", ["yes", "no"])
    for predictions in (frames, pd.concat(frames, axis=1)):
        found = secateur.prune(predictions, table.y, keep=3)
        assert found.full_score == pytest.approx(selection.full_score)


@pytest.mark.parametrize("dtype", ["Int64", "UInt8", "category", object])
def test_nullable_and_categorical_whole_numbers_are_classes(dtype):
    labels, y = votes()
    expected = secateur.prune(labels, y)
    frame = pd.DataFrame(labels).astype(dtype)
    for target in (y, pd.Series(y).astype(dtype)):
        selection = secateur.prune(frame, target)
        assert (selection.rule, selection.members) == (expected.rule, expected.members)
        assert list(selection.predict(frame)) == list(expected.predict(labels))


def test_labels_above_2_to_the_53_stay_apart():
    labels, y = votes()
    selection = secateur.prune(labels + 2**53, y + 2**53)
    assert selection.members == secateur.prune(labels, y).members
    assert selection.classes.tolist() == [2**53, 2**53 + 1, 2**53 + 2]


def test_rows_in_another_order_are_matched_by_id_or_refused():
    predictions, truth = sample("ids-predictions.csv"), sample("ids-truth.csv")
    indexed, y = predictions.set_index("id"), truth.set_index("id").y
    series = {name: indexed[name].sample(frac=1, random_state=ord(name)) for name in indexed}
    for members, target, key in [
        (predictions, truth, "id"),
        (predictions, y, "id"),
        (indexed, y, "id"),
        (indexed, y, True),
        (series, y, True),
        (list(series.values()), y, True),
        (dict(indexed.items()), y, True),
    ]:
        selection = secateur.prune(members, target, keep=2, id=key)
        assert selection.names in (["a", "b"], None)
        assert selection.error == pytest.approx(1.28, abs=0.005)
        with pytest.raises(ValueError, match=r"different orders|`target=`"):
            secateur.prune(members, target, keep=2)
    with pytest.raises(ValueError, match="different orders"):
        secateur.prune(indexed, y.loc[indexed.index], keep=2).predict(series)
    # A fresh index says nothing.
    fresh = secateur.prune(indexed.reset_index(drop=True), y.loc[indexed.index], keep=2)
    assert fresh.names == ["a", "b"]


def test_bookkeeping_is_no_member_and_positions_count_all_columns():
    table = sample("fold-column.csv")
    frame, y = table.drop(columns="y"), table.y
    with pytest.raises(ValueError, match=r'drop=\["fold"\]'):
        secateur.prune(frame, y)
    with pytest.raises(ValueError, match="whole numbers that do not follow"):
        secateur.prune(frame.to_numpy(), y)
    expected = secateur.prune(frame.drop(columns="fold"), y, keep=2)
    for selection in [
        secateur.prune(frame, y, keep=2, drop=["fold"]),
        secateur.prune(table, "y", keep=2, group="fold"),
        secateur.prune(frame.to_numpy(), y, keep=2, drop=0),
    ]:
        assert list(frame.columns[selection.members]) == expected.names
        assert selection.full_error == pytest.approx(expected.full_error)


def test_rows_that_repeat_stay_together():
    table = sample("repeated-rows.csv")
    frame, y = table.drop(columns=["obs", "rowIndex"]), table.obs
    grouped = secateur.prune(table, "obs", keep=15, folds=10, group="rowIndex").estimate
    assert grouped.effect != "lower"
    for group in (table.rowIndex, table.rowIndex.to_numpy(), None):
        selection = secateur.prune(frame, y, keep=15, folds=10, group=group)
        assert selection.estimate.error == pytest.approx(grouped.error)
    assert "repeats of 40" in selection.notes[0]


def test_masked_cells_are_missing():
    labels, y = votes()
    mask = np.zeros(labels.shape, bool)
    mask[17, 3] = True
    for cells in (labels, labels + 0.25):
        for predictions in (np.ma.array(cells, mask=mask), list(np.ma.array(cells, mask=mask).T)):
            with pytest.raises(ValueError, match=r'"3".*row 17'):
                secateur.prune(predictions, y)
        with pytest.raises(ValueError, match="row 17 is missing"):
            secateur.prune(cells, np.ma.array(y, mask=mask[:, 3]))
    assert secateur.prune(np.ma.array(labels), y).members == secateur.prune(labels, y).members


@pytest.mark.parametrize("rate", [1, 0.1])
def test_the_trees_of_a_booster_point_to_shrink(rate):
    X, y = make_friedman1(500, noise=1, random_state=0)
    booster = GradientBoostingRegressor(n_estimators=50, random_state=0).fit(X[:300], y[:300])
    columns = rate * np.column_stack([tree.predict(X[300:]) for (tree,) in booster.estimators_])
    with pytest.warns(UserWarning, match="no better than a constant.*shrink"):
        assert "Pruning helps" not in secateur.prune(columns, y[300:], folds=5).verdict


def test_python_and_the_program_share_blends(tmp_path):
    table, path = sample("both-classes.csv"), SAMPLES / "both-classes.csv"
    selection = secateur.prune(table, "y", keep=2)
    selection.save(tmp_path / "ours")
    command = ["prune", path, "--target", "y", "--keep", "2", "-o", tmp_path / "theirs"]
    subprocess.run([sys.executable, "-m", "secateur", *command], check=True, capture_output=True)
    assert (tmp_path / "ours").read_text() == (tmp_path / "theirs").read_text()

    blend = pickle.loads(pickle.dumps(secateur.Blend.load(tmp_path / "theirs")))
    assert (blend.names, blend.weights) == (selection.names, [0.5, 0.5])
    yes = table[[f".pred_yes_{name}" for name in blend.names]].mean(axis=1)
    assert blend.predict_proba(table.iloc[:, ::-1])[:, 1] == pytest.approx(yes.to_numpy())
    assert list(blend.predict(table)) == list(np.where(yes > 0.5, "yes", "no"))


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_all_jobs_are_the_cores_that_the_process_may_use():
    code = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "import secateur; model = secateur.PrunedBaggingRegressor(2, hidden=1, decay=1)\n"
        "threads = lambda: len(os.listdir('/proc/self/task')); before = threads()\n"
        "model.fit([[1], [2], [3]], [1, 2, 3]); assert threads() == before + 1"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_column_named_y_is_left_out_only_if_it_is_the_target():
    labels, y = votes(members=3)
    members = dict(zip("xyz", labels.T, strict=True))
    assert sorted(secateur.prune(members, y, keep=3).names) == ["x", "y", "z"]
    assert sorted(secateur.prune(members | {"y": y}, y, keep=2).names) == ["x", "z"]


def test_no_method_comes_back_empty_handed_or_takes_what_is_no_probability():
    lasso = secateur.prune(sample("lasso-cap.csv"), "y", "lasso", 5)
    assert 1 <= len(lasso.members) <= 5 and lasso.error < 5.8
    assert secateur.prune(sample("imbalanced.csv"), "y").names != ["dummy"]
    with pytest.raises(ValueError, match="sum"):
        secateur.prune(sample("not-summing.npy"), sample("not-summing-y.npy"))


@pytest.mark.filterwarnings("error")
def test_timid_probabilities_are_not_taken_for_a_booster():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=200)
    shares = 0.3 + 0.2 * y[:, None] + 0.3 * rng.random((200, 5))
    assert "shrink" not in secateur.prune(shares, y).verdict
