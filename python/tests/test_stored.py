"""Pickles of earlier releases, which every later one must open. Never regenerate them."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

SAMPLES = sorted(Path(__file__).parent.glob("pickles-*/*.pickle"))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_pickle_predicts_what_it_did(path):
    expected = json.loads(path.with_name("expected.json").read_text())
    sample = pickle.loads(path.read_bytes())
    for stored in (sample, pickle.loads(pickle.dumps(sample))):
        assert repr(stored) and repr(getattr(stored, "selection_", stored))
        for method, answers in expected[path.stem].items():
            found = getattr(stored, method)(np.array(expected["rows"]))
            if found.dtype.kind == "f":
                assert found == pytest.approx(np.array(answers), abs=1e-5)
            else:
                assert found.tolist() == answers
