"""scikit-learn's conventions for threads and seeds."""

from numbers import Integral
from typing import Any

from joblib import cpu_count
from sklearn.utils import check_random_state

from ._arguments import MAX_THREADS, checked_seed, whole


def threads_of(n_jobs: Any) -> int | None:
    """None is one a core."""
    jobs = whole(1 if n_jobs is None else n_jobs, "n_jobs", -MAX_THREADS, MAX_THREADS)
    if jobs == 0:
        raise ValueError("n_jobs must not be 0")
    if jobs == -1:
        return None
    return jobs if jobs > 0 else int(max(cpu_count() + 1 + jobs, 1))


def seed_of(random_state: Any) -> int:
    """A whole number is the seed itself, as on the command line."""
    if isinstance(random_state, Integral):
        return checked_seed(random_state, "random_state")
    return int(check_random_state(random_state).randint(2**31 - 1))
