"""Studies with pruners and learners that are written in Python."""

import importlib
import os
import re
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import secateur
from secateur._fingerprint import fingerprint

ROOT = Path(__file__).parents[2]
NETWORKS = "learner = { hidden = 2, decay = 0.1, max_iterations = 20 }"
FRIEDMAN = "name = 'friedman1'\ngenerator = 'friedman1'\ntrain = 60\ntest = 40"
GLASS = f"name = 'glass'\npath = '{ROOT}/datasets/glass.csv'\ntarget = 'Type'"


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(methods, learner=NETWORKS, data=FRIEDMAN, **arguments):
        Path("study.toml").write_text(
            f"validation = {{ folds = 3, repeats = 1 }}\nensemble = {{ members = 8, keep = 3 }}\n"
            f"{learner}\ncompare.methods = {methods}\n[[datasets]]\n{data}"
        )
        results = secateur.run("study.toml", output="out", **arguments)
        scores = pd.read_csv(results.folder / "scores.csv", float_precision="round_trip")
        return scores.pivot(index="fold", columns="method", values="test_error")

    return run


def first(predictions, y, keep, seed):
    return range(keep)


def test_the_page_takes_a_copy_of_ordered_to_a_latex_table(tmp_path, monkeypatch):
    page = (ROOT / "docs/extending.md").read_text()
    config, code = (re.search(f"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("toml", "python"))
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text(
        config.replace('"configs/', f'"{ROOT}/configs/')
        + "[validation]\nfolds = 3\n[ensemble]\nmembers = 12\nkeep = 4\n"
        + "[learner]\nhidden = 2\ndecay = 0.1\nmax_iterations = 20\n"
    )
    monkeypatch.setattr(secateur, "run", partial(secateur.run, only=["servo", "ozone"], repeats=1))
    exec(code, {"__name__": "__main__"})

    scores = pd.read_csv("results/mine/scores.csv", float_precision="round_trip")
    scores = scores.pivot(index=["dataset", "fold"], columns="method", values="test_error")
    assert list(scores["mine"]) == list(scores["ordered"])
    built_in = {
        name for name, about in secateur.methods().items() if "regression" in about["tasks"]
    }
    assert built_in | {"single", "bagging", "adaboost-r2", "ncl"} < set(scores)
    table = Path("results/mine/tables/errors.tex").read_text()
    assert "mine" in table and "servo" in table and r"\begin{tabular}" in table


def test_classes_come_as_probabilities_and_weights_count(study):
    def check(predictions, y, keep, seed):
        assert predictions.shape == (8, len(y), 6) and y.dtype == np.int64 and keep == 3
        np.random.seed(seed)
        predictions[:] = 0
        return [0, 1, 2, 5], [1, 1, 1, 0]

    methods = "[{ name = 'unpruned', keep = 3 }, 'check', 'first']"
    scores = study(methods, data=GLASS, pruners={"check": check, "first": first})
    assert list(scores["check"]) == list(scores["first"]) == list(scores["unpruned"])


def test_an_edited_function_runs_again_on_the_cached_pools(study, capfd):
    def starting_at(start):
        return lambda predictions, y, keep, seed: np.arange(start, start + keep)

    before = study("['mine']", pruners={"mine": starting_at(0)})
    capfd.readouterr()
    assert study("['mine']", pruners={"mine": starting_at(0)}).equals(before)
    assert "3 of them in the cache" in capfd.readouterr().err
    assert (study("['mine']", pruners={"mine": starting_at(1)}) != before).all(axis=None)
    assert "trained 0 pools" in capfd.readouterr().err


EDITS = {
    "body": "def f(): return VALUE",
    "default": "def f(a=VALUE): return a",
    "keyword default": "def f(*, a=VALUE): return a",
    "global": "A = {'a': {VALUE, 'b', 'c'}}\ndef f(): return [A for _ in 'x']",
    "array": "import numpy as np\nA = np.zeros(99999); A[5000] = VALUE\ndef f(): return np.sum(A)",
    "helper": "def g(n): return g(n - 1) if n else VALUE\ndef f(): return g(3)",
    "cached helper": "import functools\n@functools.cache\ndef g(): return VALUE\ndef f(): g()",
    "decorated": "import numpy as np\n@np.errstate(all='ignore')\ndef f(): return VALUE",
    "partial": "import functools\ndef g(a): return a\nf = functools.partial(g, VALUE)",
    "method": "class A:\n  @property\n  def a(self): return VALUE\nclass B(A):\n"
    "  def __call__(self): return super().a\nf = B()",
    "field": "import dataclasses\n@dataclasses.dataclass\nclass A:\n  a: int\n"
    "  def go(self): return self.a\nf = A(VALUE).go",
    "module": "import helpers\ndef f(): return helpers.g()",
    "inner import": "def f():\n  from helpers import g\n  return g()",
    "by name": "A = VALUE\ndef f(): return globals()['A']",
}


@pytest.mark.parametrize("source", EDITS.values(), ids=EDITS)
def test_a_fingerprint_follows_every_edit_and_nothing_else(source, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def of(value, above=""):
        (tmp_path / "helpers.py").write_text(f"def g(): return {value}")
        sys.modules.pop("helpers", None)
        importlib.invalidate_caches()
        scope = {"__name__": "__main__"}
        exec(above + source.replace("VALUE", value), scope)
        return fingerprint(scope["f"])

    assert of("1") == of("1", above="# A comment\n") != of("2")


def test_a_fingerprint_is_the_same_in_another_process():
    code = (
        "from secateur._fingerprint import fingerprint\nA = set('abcdefg')\n"
        "print(fingerprint(lambda x: x in A or x in {'p', 'q', 'r'}))"
    )
    printed = [
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "12"
    ]
    assert printed[0] == printed[1]


def test_a_function_that_cannot_be_looked_into_is_never_cached(study, capfd):
    starts = (start for start in [0, 0, 0, 1, 1, 1])
    pruners = {"mine": lambda predictions, y, keep, seed: [next(starts)]}
    with pytest.warns(UserWarning, match="runs afresh"):
        assert not study("['mine']", pruners=pruners).equals(study("['mine']", pruners=pruners))


def test_an_exception_names_its_place_and_the_finished_folds_are_kept(study, capfd):
    def fragile(predictions, y, keep, seed):
        with open("calls", "a") as calls:
            calls.write("x")
        return [1 // (len(Path("calls").read_text()) != 2)]

    place = "data set `friedman1`, repeat 1, fold 2: method `mine`: ZeroDivisionError"
    with pytest.raises(RuntimeError, match=place) as raised:
        study("['mine']", pruners={"mine": fragile}, threads=1)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    study("['mine']", pruners={"mine": fragile})
    assert Path("calls").read_text() == "xxxx"


@pytest.mark.parametrize(
    "chosen", [None, [], [8], [-1], [0.5], [True] * 8, ([0, 1], [1.0]), ([0], [np.nan])]
)
def test_a_selection_that_is_none_is_refused(study, chosen):
    with pytest.raises((RuntimeError, ValueError), match="fold .: method `mine`"):
        study("['mine']", pruners={"mine": lambda *_: chosen})


def test_names_are_checked(study):
    with pytest.raises(ValueError, match="already a method `ordered`"):
        study("['ordered']", pruners={"ordered": first})
    with pytest.warns(UserWarning, match="`first` takes no part"):
        study("['ordered']", pruners={"first": first})


def test_an_estimator_is_tuned_bagged_and_cached(study, capfd):
    ridge = {"learner": "learner = { kind = 'ridge', alpha = [0.01, 1e9] }"}
    before = study("['single', 'bagging']", **ridge, learners={"ridge": Ridge()})
    assert list(pd.read_csv("out/tuning.csv")["alpha"]) == [0.01] * 3
    # The target's variance is about 25.
    assert before["single"].mean() < 12
    study("['single', 'bagging', 'ordered']", **ridge, learners={"ridge": Ridge()})
    capfd.readouterr()
    study("['greedy']", **ridge, learners={"ridge": Ridge()})
    assert "trained 0 pools" in capfd.readouterr().err
    after = study("['single', 'bagging']", **ridge, learners={"ridge": Ridge(fit_intercept=False)})
    assert not after.equals(before)


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier(max_features=2), RidgeClassifier()])
def test_classifiers_give_the_same_scores_on_any_threads(study, estimator):
    arguments = {"learner": "learner.kind = 'own'", "data": GLASS, "learners": {"own": estimator}}
    scores = study("['bagging']", **arguments, threads=1)
    os.rename("out", "earlier")
    assert study("['bagging']", **arguments, threads=3).equals(scores)
    # The commonest class alone gets 64% wrong.
    assert scores["bagging"].mean() < 0.5
    with pytest.raises(ValueError, match="numeric target"):
        study("['bagging']", **arguments | {"learners": {"own": DecisionTreeRegressor()}})


def test_ctrl_c_reaches_into_a_function(study):
    def endless(predictions, y, keep, seed):
        signal.raise_signal(signal.SIGINT)
        threading.Event().wait()

    with pytest.raises(KeyboardInterrupt):
        study("['mine']", pruners={"mine": endless})
    study("['mine']", pruners={"mine": first})


@pytest.mark.parametrize("method", ["single", "adaboost-r2", "bagging"])
def test_ctrl_c_stops_training_that_would_take_very_long(study, method):
    wide = "learner = { hidden = 300, decay = 0, max_iterations = 100000 }"
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        study(f"['{method}']", wide, FRIEDMAN.replace("60", "20000"))
    assert not Path("out/.cache/pools").exists()
