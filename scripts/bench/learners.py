"""Bags scikit-learn's networks or trees on the rows in the given folder, on one core.

Prints its version, then the seconds spent fitting and the test error.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import sklearn
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler


def main() -> None:
    train, test, counts, settings = (
        np.loadtxt(Path(sys.argv[1], name), ndmin=2)
        for name in ["train", "test", "counts", "settings"]
    )
    classes, hidden, decay, _ = settings[0]
    if hidden:
        # alpha multiplies half the squared weights.
        network = MLPClassifier(
            (int(hidden),), activation="logistic", solver="lbfgs", alpha=2 * decay, max_iter=1000
        )
        model = BaggingClassifier(network, len(counts), random_state=1)
    else:
        forest = RandomForestClassifier if classes else RandomForestRegressor
        model = forest(len(counts), max_features=None, random_state=1)
    scaler = StandardScaler().fit(train[:, 1:])
    inputs = scaler.transform(train[:, 1:])

    warnings.simplefilter("ignore", ConvergenceWarning)
    start = time.process_time()
    model.fit(inputs, train[:, 0])
    seconds = time.process_time() - start

    gaps = model.predict(scaler.transform(test[:, 1:])) - test[:, 0]
    print(f"scikit-learn {sklearn.__version__}")
    print(seconds, np.mean(gaps != 0 if classes else gaps**2), "NaN")


if __name__ == "__main__":
    main()
