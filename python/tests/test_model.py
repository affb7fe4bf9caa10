import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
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


PLAIN = pd.DataFrame(np.random.default_rng(0).random((60, 2)), columns=["a", "b"])
LINE = PLAIN.a + PLAIN.b / 2
KINDS = np.arange(60) % 3


def reloaded(model, folder):
    model.save(folder / "saved.model")
    return secateur.load(folder / "saved.model")


@pytest.mark.parametrize("names", [["a", "b"], ["a", 0], ["2019", "2020"]], ids=str)
def test_columns_are_matched_by_name_whatever_else_the_frame_holds(names, tmp_path):
    X = PLAIN.set_axis(names, axis=1)
    model = SecateurRegressor().fit(X, LINE)
    turned = X[names[::-1]]
    others = pd.DataFrame({7: [[1]] * 60, "z": 1, "zz": 2}).rename(columns={"zz": "z"})
    tables = [turned, pd.concat([others, turned], axis=1), pa.table(turned.rename(columns=str))]
    for fitted in (model, reloaded(model, tmp_path)):
        for table in tables:
            assert np.array_equal(fitted.predict(table), model.predict(X))


@pytest.mark.parametrize("labels", [[False, True], [0.0, 1.0], [-1, 10], ["01", "nan"]], ids=str)
def test_labels_come_back_from_a_file_in_their_own_type(labels, tmp_path):
    y = np.array(labels)[(LINE > 0.7).to_numpy(int)]
    model = SecateurClassifier().fit(PLAIN, y)
    found = reloaded(model, tmp_path).predict(PLAIN)
    assert found.dtype.kind == y.dtype.kind and np.array_equal(found, model.predict(PLAIN))


@pytest.mark.filterwarnings("ignore::secateur.DataWarning")
@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", "object"])
def test_whole_numbers_that_floats_would_round_stay_apart(dtype):
    ids = pd.Series(2**60 + KINDS, dtype=dtype)
    X = PLAIN.assign(shop=ids.mask(ids.index == 0) if dtype == "Int64" else ids)
    model = SecateurRegressor(categorical="shop").fit(X, KINDS, groups=2**60 + np.arange(60) // 2)
    assert model.score(X[1:], KINDS[1:]) > 0.99


def test_lists_keep_their_numbers_and_masked_cells_are_missing():
    rows = [[a, "uvw"[kind]] for a, kind in zip(PLAIN.a, KINDS, strict=True)]
    assert SecateurRegressor().fit(rows, PLAIN.a + KINDS).score(rows, PLAIN.a + KINDS) > 0.99
    model = SecateurRegressor().fit(PLAIN, LINE)
    assert model.predict(np.ma.array([[0.9, 0.2]], mask=[[1, 0]])) == model.predict([[np.nan, 0.2]])


@pytest.mark.parametrize("kind", [SecateurRegressor, SecateurClassifier])
def test_shrink_gives_the_model_that_the_program_does(kind, tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((500, 2)), columns=["a", "b"])
    X["shop"] = rng.choice(["north", "south", None], 500)
    y = (X.a * 4 // 1 + X.b * 3 // 1 + X.shop.isna()).astype(int) % 3
    # As text, the classes are in another order than the model's.
    y = y.map({0: "10", 1: "9", 2: "x"}) if kind is SecateurClassifier else y + X.a / 100
    # Seeking variety, this method keeps some trees.
    model = kind(method="cluster", keep=10).fit(X[:400], y[:400])
    before = model.predict(X)
    small = secateur.shrink(model, X[:400], y[:400], leaves=90, held_out=(X[400:], y[400:]))
    report = small.shrink_report_
    assert type(small) is kind and report["leaves"] <= 90 < report["original_leaves"]
    assert report["held_out"]["rows"] == 100 and np.array_equal(model.predict(X), before)

    big, rows, out = (tmp_path / name for name in ("big.model", "rows.parquet", "small.model"))
    model.save(big)
    X.assign(y=y)[:400].to_parquet(rows)
    run("shrink", big, rows, "--target", "y", "--leaves", 90, "-o", out)
    small.save(tmp_path / "python.model")
    assert out.read_bytes() == (tmp_path / "python.model").read_bytes()


def test_the_command_and_a_blend_import_no_more_than_they_need(tmp_path):
    secateur.prune(PLAIN, LINE).save(tmp_path / "blend")
    code = (
        "import sys, secateur.__main__; assert 'numpy' not in sys.modules\n"
        "secateur.load(sys.argv[1]); assert 'sklearn' not in sys.modules\n"
        "[getattr(secateur, name) for name in secateur.__all__]"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "blend"], check=True)


def test_an_error_does_not_leave_python_users_with_an_option_of_the_command():
    days = np.array(["01/02/2024", "03/04/2024", "05/06/2024"])[KINDS]
    with pytest.raises(ValueError, match="two readings.*convert the column"):
        SecateurRegressor().fit(PLAIN.assign(day=days), LINE)
