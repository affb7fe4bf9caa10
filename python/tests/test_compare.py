"""`secateur.compare`, against SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import secateur

RNG = np.random.default_rng(0)
WIDE = pd.DataFrame(
    RNG.uniform(0.7, 0.8, (12, 3)) + np.array([0.1, 0.05, 0]),
    index=[f"set, {i}" for i in range(12)],
    columns=["forest", "boosting", "linear"],
)


def test_the_numbers_equal_scipy():
    result = secateur.compare(WIDE, higher_is_better=True)
    assert next(iter(result.ranks)) == "forest"
    assert result.datasets == list(WIDE.index)
    assert result.friedman["p"] == pytest.approx(stats.friedmanchisquare(*WIDE.T.values).pvalue)
    pair = result.pairs[0]
    assert pair["p"] == pytest.approx(stats.wilcoxon(WIDE.forest, WIDE.boosting).pvalue)
    interval = stats.ttest_rel(WIDE.forest, WIDE.boosting).confidence_interval()
    assert pair["mean_interval"] == pytest.approx(list(interval))


def test_every_layout_gives_the_same_result(tmp_path):
    expected = secateur.compare(WIDE, higher_is_better=True).pairs
    long = WIDE.rename_axis("corpus").reset_index().melt("corpus", var_name="system")
    named = {"dataset_column": "corpus", "method_column": "system", "score_column": "value"}
    WIDE.to_csv(tmp_path / "scores.csv")
    layouts = [
        (long, named),
        (long.set_index(["corpus", "system"]), named),
        (WIDE.reset_index(drop=True), {}),
        (WIDE.to_dict("list"), {}),
        ({**WIDE, "linear": WIDE.linear[::-1]}, {}),
        (WIDE.T.rename_axis("method"), {}),
        (tmp_path / "scores.csv", {}),
    ]
    for scores, keywords in layouts:
        pairs = secateur.compare(scores, higher_is_better=True, **keywords).pairs
        for key in ("a", "b", "wins", "p", "shift_interval"):
            assert [pair[key] for pair in pairs] == [pair[key] for pair in expected]


def test_a_polars_frame_is_read():
    polars = pytest.importorskip("polars")
    assert (
        secateur.compare(polars.DataFrame(WIDE.to_dict("list"))).pairs
        == secateur.compare(WIDE).pairs
    )


def test_folds_take_the_corrected_test():
    folds = WIDE.reset_index(drop=True).rename_axis("fold")
    pair = secateur.compare(folds, methods=["forest", "linear"]).pairs[0]
    differences = folds.forest - folds.linear
    t = differences.mean() / np.sqrt(differences.var() * (1 / 12 + 1 / 11))
    assert pair["p"] == pytest.approx(2 * stats.t.sf(t, 11))


def test_the_result_has_tables_and_figures(tmp_path):
    result = secateur.compare(WIDE, higher_is_better=True, control="linear", rope=0.01)
    assert len(result.pairs) == 2 and result.pairs[0]["bayes"]["a_better"] > 0.99
    assert "Bayesian signed-rank" in str(result) and r"\toprule" in result.to_latex()
    assert result.figures()["posteriors"] in result.save(tmp_path).read_text()


def test_messages_name_the_keywords():
    gap = WIDE.mask(WIDE == WIDE.iloc[2, 1])
    with pytest.raises(ValueError, match="complete_rows=True"):
        secateur.compare(gap)
    with pytest.warns(UserWarning, match="set, 2"):
        assert len(secateur.compare(gap, complete_rows=True).datasets) == 11
    with pytest.raises(TypeError, match="frame"):
        secateur.compare(WIDE.values)
