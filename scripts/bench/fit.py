"""Fits scikit-learn's forest and histogram boosting with their defaults.

    python scripts/bench/fit.py JOBS.json

Each job names a training file, a test file, the target, the task and the columns to drop or to
read as categories. Prints the version and, for each job and model, the error, seconds and bytes.
"""

import json
import pickle
import sys
import time
from pathlib import Path
from typing import Any

import pandas as pd
import sklearn
from sklearn import ensemble

MODELS = {
    "regression": (ensemble.RandomForestRegressor, ensemble.HistGradientBoostingRegressor),
    "classification": (ensemble.RandomForestClassifier, ensemble.HistGradientBoostingClassifier),
}


def measure(job: dict[str, Any]) -> list[list[float]]:
    """The test error, the seconds of fitting and the pickle's size for each model."""
    types = dict.fromkeys(job["categorical"], str)
    train, test = (pd.read_csv(job[part], dtype=types) for part in ("train", "test"))
    unused = [job["target"], *job["drop"]]
    inputs = pd.get_dummies(train.drop(columns=unused))
    new_inputs = pd.get_dummies(test).reindex(columns=inputs.columns, fill_value=0)
    truth = test[job["target"]]

    results = []
    for model_type in MODELS[job["task"]]:
        start = time.perf_counter()
        model = model_type(random_state=1).fit(inputs, train[job["target"]])
        seconds = time.perf_counter() - start
        predicted = model.predict(new_inputs)
        losses = (predicted - truth) ** 2 if job["task"] == "regression" else predicted != truth
        results.append([float(losses.mean()), seconds, len(pickle.dumps(model))])
    return results


if __name__ == "__main__":
    measured = [measure(job) for job in json.loads(Path(sys.argv[1]).read_text())]
    print(json.dumps({"version": sklearn.__version__, "results": measured}))
