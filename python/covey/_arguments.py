"""Scalar arguments."""

import math
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from covey._extras import need
from covey._types import Progress, Seed

_LARGEST_INTEGER = 2**31 - 1
_INTEGERS = (int, np.integer)
_NUMBERS = (float, int, np.floating, np.integer)


def choice(name: str, value: object, options: Sequence[str]) -> str:
    """The option that the value names, in any letter case."""
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, one of {', '.join(options)}; got {value!r}")
    if value.lower() not in options:
        raise ValueError(f"{name} must be one of {', '.join(options)}; got {value!r}")
    return value.lower()


def integer(name: str, value: Any, least: int = 1, most: int = _LARGEST_INTEGER) -> int:
    if isinstance(value, bool) or not isinstance(value, _INTEGERS):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    if value > most:
        raise ValueError(f"{name} must be at most {most}, not {value}")
    return operator.index(value)


def number(name: str, value: Any, least: float = 0) -> float:
    if isinstance(value, bool) or not isinstance(value, _NUMBERS):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if math.isnan(value) or value < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return float(value)


def optional_number(name: str, value: Any) -> float | None:
    return None if value is None else number(name, value)


def optional_integer(name: str, value: Any, least: int = 1) -> int | None:
    return None if value is None else integer(name, value, least)


def seed_value(seed: Seed) -> int:
    if seed is None:
        return int.from_bytes(os.urandom(8))
    if isinstance(seed, int | np.integer):
        return integer("seed", seed, 0, 2**64 - 1)
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(2**63))
    raise TypeError(f"seed must be an integer, a numpy.random.Generator or None, not {seed!r}")


class Run(NamedTuple):
    """How the core runs a job. With 0 threads it uses its default number."""

    threads: int = 0
    report: Callable[[int, int], None] | None = None


class Execution:
    """Yields the core's Run, and completes the progress report."""

    STEPS = 1000

    def __init__(self, threads: int | None = None, progress: Progress = False) -> None:
        self._threads = 0 if threads is None else integer("threads", threads)
        if not (isinstance(progress, bool) or callable(progress)):
            raise TypeError(f"progress must be True, False or a callable, not {progress!r}")
        self._progress = progress
        self._bar: Any = None

    def __enter__(self) -> Run:
        if self._progress is True:
            layout = "{percentage:3.0f}%|{bar}| {elapsed}"
            self._bar = need("tqdm.auto", "progress").tqdm(total=self.STEPS, bar_format=layout)
        return Run(self._threads, None if self._progress is False else self._report)

    def __exit__(self, failure: object, *_: object) -> None:
        if failure is None and self._progress is not False:
            self._report(1, 1)
        if self._bar is not None:
            self._bar.close()

    def _report(self, done: int, total: int) -> None:
        done = done * self.STEPS // total
        if callable(self._progress):
            self._progress(done, self.STEPS)
        else:
            self._bar.update(done - self._bar.n)
