"""The command line, studies and Python run one pipeline."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import secateur

X = np.random.default_rng(0).random((60, 3))
VALUES = 3 * X[:, 0] + np.sin(6 * X[:, 1])
TARGETS = {"regression": VALUES, "classification": np.digitize(VALUES, [1.2, 2.0])}
ESTIMATORS = {
    "regression": secateur.PrunedBaggingRegressor,
    "classification": secateur.PrunedBaggingClassifier,
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        command = [sys.executable, "-m", "secateur", *line.split()]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def write(path, inputs, y):
    pd.DataFrame(inputs).add_prefix("x").assign(y=y).to_csv(path, index=False)


def mixed(seed, word):
    """`Seed::mix`, by which a fold's seed follows from the study's."""

    def scramble(z):
        z = (z + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    return scramble(scramble(seed) ^ word % 2**64)


@pytest.mark.parametrize("task", TARGETS)
def test_fit_the_estimator_and_a_fold_select_the_same_members(task, run, tmp_path):
    # With a fold for each row, a fold's rows are all but one, whichever that is.
    inputs, y = X[:24], TARGETS[task][:24]
    write("all.csv", inputs, y)
    (tmp_path / "study.toml").write_text(
        "validation = { folds = 24, repeats = 1 }\n"
        "learner = { hidden = [2, 3], decay = [0.01, 1] }\n"
        "ensemble = { members = 12, keep = 3 }\n"
        "datasets = [{ name = 'd', path = 'all.csv', target = 'y' }]\n"
    )
    run("run study.toml -o study")
    seed = 1
    for word in [~len("d"), ord("d"), 0, 0]:
        seed = mixed(seed, word)
    settings = {"keep": 3, "hidden": [2, 3], "decay": [0.01, 1], "random_state": seed}

    def fitted(left_out):
        rows = np.arange(24) != left_out
        return rows, ESTIMATORS[task](12, **settings).fit(inputs[rows], y[rows])

    # The study's cache holds the fold's whole pool, and the estimator the kept members' weights.
    pools = [path.read_bytes() for path in tmp_path.glob("study/.cache/pools/*/*")]
    rows, model = next(
        (rows, model)
        for rows, model in map(fitted, range(24))
        if any(model.pool_[-32:] in pool for pool in pools)
    )
    scores = pd.read_csv("study/scores.csv").query("fold == 1").set_index("method")
    answers = model.predict(inputs)
    losses = (answers - y) ** 2 if task == "regression" else answers != y
    errors = scores.loc[model.selection_.method, ["train_error", "test_error"]]
    assert errors.tolist() == pytest.approx([losses[rows].mean(), losses[~rows].mean()], rel=1e-12)

    write("fold.csv", inputs[rows], y[rows])
    options = f"--members 12 --keep 3 --hidden 2,3 --decay 0.01,1 --seed {seed} --folds 0"
    run(f"fit fold.csv --target y --learner mlp {options} -o model")
    assert model.pool_ in (tmp_path / "model").read_bytes()


@pytest.mark.parametrize("task", TARGETS)
def test_every_method_runs_through_every_front_end(task, run, tmp_path):
    methods = [name for name, info in secateur.methods().items() if task in info["tasks"]]
    y = TARGETS[task]
    noisy = VALUES[:, None] + np.random.default_rng(1).normal(0, 0.3, (60, 8))
    predictions = noisy if task == "regression" else np.digitize(noisy, [1.2, 2.0])
    write("data.csv", X, y)
    write("predictions.csv", predictions, y)
    for method in methods:
        selection = secateur.prune(predictions, y, method, 3, task=task)
        printed = run(f"prune predictions.csv --target y --method {method} --keep 3 --json")
        assert json.loads(printed)["members"] == [f"x{member}" for member in selection.members]

        model = ESTIMATORS[task](8, keep=3, method=method, hidden=2, decay=0.1, random_state=1)
        options = f"--members 8 --keep 3 --method {method} --hidden 2 --decay 0.1 --folds 2"
        run(f"fit data.csv --target y --learner mlp {options} -o model")
        assert model.fit(X, y).pool_ in (tmp_path / "model").read_bytes(), method

    (tmp_path / "study.toml").write_text(
        "validation = { folds = 2, repeats = 1 }\n"
        "learner = { hidden = 2, decay = 0.1 }\n"
        f"ensemble.members = 8\ncompare.methods = {methods}\n"
        "datasets = [{ name = 'd', path = 'data.csv', target = 'y' }]\n"
    )
    run("run study.toml -o study")
    assert set(pd.read_csv("study/scores.csv").dropna().method) >= set(methods)
