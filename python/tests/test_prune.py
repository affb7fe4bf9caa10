import json
import multiprocessing
import signal
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import secateur

POOLS = Path(__file__).parents[2] / "crates/pruning/tests/pools"


def regression(rows=200, members=20):
    rng = np.random.default_rng(0)
    y = rng.normal(size=rows)
    return y[:, None] + rng.normal(size=(rows, members)) * rng.uniform(0.5, 2, members), y


def classification():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=150)
    scores = rng.random((15, 150, 3)) + 0.3 * np.eye(3)[y]
    return scores / scores.sum(axis=2, keepdims=True), np.array(["a", "b", "c"])[y]


def test_a_frame_gives_the_reference_members():
    frame = pd.read_csv(POOLS / "boston.csv")
    expected = json.loads((POOLS / "expected.json").read_text())["boston"]["ordered_20"]
    selection = secateur.prune(frame.drop(columns="y"), frame["y"])
    assert selection.names == expected["members"]
    assert selection.error == pytest.approx(expected["mse"])
    kept = frame[sorted(selection.names)]
    assert selection.predict(kept) == pytest.approx(kept.mean(axis=1).to_numpy())


@pytest.mark.parametrize("name", secateur.methods())
def test_every_method_predicts_with_the_error_it_reports(name):
    for task in secateur.methods()[name]["tasks"]:
        predictions, y = regression() if task == "regression" else classification()
        selection = secateur.prune(predictions, y, method=name, keep=5)
        predicted = selection.predict(predictions)
        losses = (predicted - y) ** 2 if task == "regression" else predicted != y
        assert selection.error == pytest.approx(losses.mean())
        assert len(selection.members) == len(selection.weights) <= 5


def test_every_layout_gives_one_result():
    predictions, y = regression()
    expected = secateur.prune(predictions, y).members
    wide = np.repeat(predictions, 2, axis=1)
    layouts = [np.asfortranarray(predictions), wide[:, ::2], predictions.astype(np.float32)]
    layouts += [list(predictions.T), predictions.tolist(), dict(enumerate(predictions.T))]
    layouts.append(np.hsplit(predictions, 20))
    for layout in layouts:
        assert secateur.prune(layout, y).members == expected
    assert secateur.prune(predictions[::-1], y[::-1, None]).members == expected


@pytest.mark.parametrize("wrap", [np.ascontiguousarray, np.asfortranarray, pd.DataFrame])
def test_the_predictions_are_not_copied(wrap):
    predictions, y = regression(5000, 100)
    wrapped = wrap(predictions)
    tracemalloc.start()
    secateur.prune(wrapped, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < predictions.nbytes / 10


def test_labels_and_probabilities_agree_on_hard_votes():
    scores, y = classification()
    numbers = scores.argmax(axis=2).T
    labels = np.array(["a", "b", "c"])[numbers]
    expected = secateur.prune(scores, y, "reduce-error", 5)
    assert (
        secateur.prune(pd.DataFrame(labels), pd.Series(y), "reduce-error", 5).members
        == expected.members
    )
    assert (
        secateur.prune(
            numbers * 1.0, np.searchsorted(["a", "b", "c"], y), "reduce-error", 5
        ).members
        == expected.members
    )
    reversed_ = secateur.prune(scores[:, :, ::-1], y, "reduce-error", 5, classes=["c", "b", "a"])
    assert list(reversed_.predict(scores[:, :, ::-1])) == list(expected.predict(labels))

    soft = secateur.prune(scores, y, "reduce-error", 5, voting="soft")
    assert soft.predict_proba(scores) == pytest.approx(scores[soft.members].mean(axis=0))


def test_auto_gives_a_curve_and_folds_an_estimate():
    predictions, y = regression()
    predictions[:, :8] += 3
    selection = secateur.prune(predictions, y, keep="auto", folds=5)
    assert selection.keep == min(selection.curve, key=selection.curve.get)
    assert selection.estimate.effect == "lower"

    memorised = np.where(
        np.random.default_rng(1).random(predictions.shape) < 0.63, y[:, None], predictions
    )
    with pytest.warns(secateur.MemorisedRowsWarning):
        assert secateur.prune(memorised, y, folds=5).estimate is None


def bad_inputs():
    predictions, y = regression()
    scores, labels = classification()
    frame = pd.DataFrame(predictions).add_prefix("m")
    holed = frame.copy()
    holed.loc[17, "m3"] = np.nan
    yield (holed, y), {}, "m3.*row 17"
    yield (holed.convert_dtypes(), y), {}, "real numbers|m3.*row 17"
    yield (predictions.T, y), {}, "20 rows but y has 200"
    yield ([np.zeros(212), np.zeros(218)], np.zeros(212)), {}, "member 1.*218.*212"
    yield (frame, pd.Series(y)[::-1]), {}, "different orders"
    yield (y, y), {}, "rows x members"
    yield ([], y), {}, "at least one member"
    yield (predictions[:0], y[:0]), {}, "at least one member and one row"
    yield (predictions + 1j, y), {}, "real numbers"
    yield (predictions, np.where(y > 2, np.inf, y)), {}, "finite"
    yield (predictions, y), {"keep": 0}, "keep 0 of 20"
    yield (predictions, y), {"keep": 21}, "keep 21 of 20"
    yield (predictions, y), {"keep": -1}, "whole number"
    yield (predictions, y), {"keep": 0.2}, "whole number"
    yield (predictions, y), {"method": "orderd"}, "did you mean `ordered`"
    yield (predictions, y), {"method": "kappa"}, "does not work for regression"
    yield (predictions, y), {"voting": "soft"}, "option `voting`"
    yield (predictions, y), {"method": "lasso", "non_negative": object()}, "options must be"
    yield (predictions, y), {"task": "ranking"}, "task must be"
    yield (scores * 3, labels), {}, "a probability"
    yield (scores[:, :, :2], labels), {}, "2 classes but y has 3"
    yield (scores, [None, *labels[1:]]), {}, "row 0 is missing"
    yield (np.array([*"ABC"])[scores.argmax(axis=2).T], labels), {}, "never has class"


@pytest.mark.parametrize(("arguments", "settings", "message"), list(bad_inputs()))
def test_bad_input_is_a_value_error(arguments, settings, message):
    with pytest.raises(ValueError, match=message):
        secateur.prune(*arguments, **settings)


def test_ctrl_c_from_another_thread_stops_endless_work():
    def interrupt():
        time.sleep(0.2)
        signal.raise_signal(signal.SIGINT)

    # The thread can run only if the GIL is released.
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        secateur.prune(*regression(), method="gasen", generations=10**12)


def auto_members():
    return secateur.prune(*regression(), keep="auto").members


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_process_can_prune_too():
    expected = auto_members()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(auto_members).get(timeout=60) == expected
