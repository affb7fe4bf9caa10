import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import secateur
from secateur import DataWarning, SecateurClassifier, SecateurRegressor

MODELS = Path(__file__).parents[2] / "crates/runner/tests/models"


@pytest.mark.filterwarnings("ignore::secateur.DataWarning")
@parametrize_with_checks([SecateurRegressor(), SecateurClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def frame(rows, seed):
    """The target depends on a level, on the day of the week, and on whether a cell is missing."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "shop": rng.choice(["north", "south", "NA"], rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=rows), "D"),
            "gap": np.where(rng.random(rows) < 0.3, np.nan, rng.random(rows)),
            "open": rng.random(rows) < 0.5,
            "size": pd.Categorical(rng.choice(["s", "m", None], rows)),
            "count": pd.array(rng.choice([1, 2, None], rows), dtype="Int64"),
        }
    )
    y = 2.0 * (X.shop == "NA") + 3.0 * (X.day.dt.day_of_week == 6) + X.gap.isna() + X.open
    return X, (y + rng.normal(0, 0.1, rows)).rename("sales")


def run(*args):
    subprocess.run([sys.executable, "-m", "secateur", *map(str, args)], check=True)


@pytest.mark.parametrize("kind", [SecateurRegressor, SecateurClassifier])
def test_python_and_the_program_fit_one_model_and_open_each_others(kind, tmp_path):
    (X, y), (new, truth) = frame(240, 0), frame(100, 1)
    if kind is SecateurClassifier:
        y, truth = (pd.Series(np.where(v > 2.5, 10, 9), name="sales") for v in (y, truth))
    model = kind().fit(X, y)
    assert model.score(new[new.columns[::-1]], truth) > 0.95
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(new), model.predict(new))

    model.save(tmp_path / "python.model")
    X.assign(sales=y).to_parquet(tmp_path / "train.parquet")
    run("fit", tmp_path / "train.parquet", "--target", "sales", "-o", tmp_path / "program.model")
    assert np.array_equal(
        secateur.load(tmp_path / "program.model").predict(new), model.predict(new)
    )

    new.to_parquet(tmp_path / "new.parquet")
    run("predict", tmp_path / "python.model", tmp_path / "new.parquet", "-o", tmp_path / "out.csv")
    printed = pd.read_csv(tmp_path / "out.csv")
    assert printed.prediction.to_numpy() == pytest.approx(model.predict(new))
    if kind is SecateurClassifier:
        assert printed.probability_10.to_numpy() == pytest.approx(model.predict_proba(new)[:, 1])


@pytest.mark.parametrize("name", ["mlp-regression", "tree-classification"])
@pytest.mark.filterwarnings("ignore::secateur.DataWarning")
def test_load_opens_a_file_of_version_1(name):
    expected = pd.read_csv(MODELS / f"v1-{name}.csv").prediction
    found = secateur.load(MODELS / f"v1-{name}.model").predict(pd.read_csv(MODELS / "rows.csv"))
    pd.testing.assert_series_equal(pd.Series(found), expected, check_names=False, rtol=1e-4)


def test_doubts_about_the_rows_are_warnings():
    X, y = frame(300, 0)
    with pytest.warns(DataWarning, match='"leak" alone gives the target away'):
        model = SecateurRegressor(max_size="20kB").fit(X.assign(leak=2 * y), y)
    with pytest.warns(DataWarning, match='"leak" is far outside'):
        model.predict(X.assign(leak=1000))
    with pytest.raises(ValueError, match="leak"):
        model.predict(X)
