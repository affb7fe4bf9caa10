"""Checks the settings that several functions take, and puts them as the native module does."""

import json
from collections.abc import Mapping
from numbers import Integral
from typing import Any, Literal, TypeAlias

Keep: TypeAlias = int | Literal["auto"] | None

MAX_THREADS = 4096


def whole(value: Any, name: str, least: int = 0, most: int = 2**63 - 1) -> int:
    """An argument that must be a whole number in a range."""
    if (
        isinstance(value, bool)
        or not isinstance(value, int | Integral)
        or not least <= int(value) <= most
    ):
        raise ValueError(
            f"{name} must be a whole number of at least {least}, up to {most}, not {value!r}"
        )
    return int(value)


def checked_seed(seed: Any, name: str = "seed") -> int:
    return whole(seed, name, most=2**64 - 1)


def checked_threads(threads: Any) -> int | None:
    return None if threads is None else whole(threads, "threads", 1, MAX_THREADS)


def selecting(
    method: str | None,
    keep: Keep,
    options: Mapping[str, Any],
    seed: int,
    threads: int | None,
    folds: int = 0,
    held_out: bool = True,
    metric: str | None = None,
) -> dict[str, Any]:
    """The settings of a selection, as the native module takes them."""
    if method is not None and not isinstance(method, str):
        raise ValueError(f"method must be a name, not {method!r}")
    if metric is not None and not isinstance(metric, str):
        raise ValueError(f"metric must be a name, not {metric!r}")
    auto = isinstance(keep, str) and keep == "auto"
    return {
        "method": method,
        "options": as_json(options) if options else "{}",
        "metric": metric,
        "keep": None if keep is None or auto else whole(keep, "keep, unless it is 'auto',"),
        "auto": auto,
        "folds": whole(folds, "folds"),
        "held_out": bool(held_out),
        "seed": checked_seed(seed),
        "threads": checked_threads(threads),
    }


def as_json(options: Mapping[str, Any]) -> str:
    try:
        return json.dumps(options, allow_nan=False, default=lambda value: value.tolist())
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(
            f"options must be text, finite numbers or truth values, not {options}"
        ) from error
