"""The longest that Ctrl-C can wait: the longest gap between a call's progress reports."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

import covey as cv
from bench.data import make
from bench.harness import Job, Row, Timed

LIMIT = 0.2
WATCHED_SECONDS = 4


def longest_wait(call: Callable[..., Any], n: int, d: int) -> Job:
    X = make("uniform", n, d)

    def watch() -> Timed:
        moments = [time.perf_counter()]

        def note(*_: int) -> None:
            moments.append(time.perf_counter())
            if moments[-1] > moments[0] + WATCHED_SECONDS:
                raise KeyboardInterrupt

        with suppress(KeyboardInterrupt):
            call(X, progress=note)
        return Timed(None, float(np.diff([*moments, time.perf_counter()]).max()))

    return Job(watch, {"the limit": lambda: Timed(None, LIMIT)}, lambda *_: True)


CALLS = {
    "pdist": (cv.pdist, 20_000, 200),
    "minkowski": (partial(cv.pdist, metric="minkowski", p=2.5), 8000, 8000),
    **{
        method: (partial(cv.linkage, method=method), 2_000_000, 3)
        for method in ("single", "ward", "median", "genie")
    },
    "average": (partial(cv.linkage, method="average"), 15_000, 50),
    "diana": (cv.diana, 50_000, 8),
    "kmeans": (partial(cv.kmeans, k=1000), 3_000_000, 16),
    "hartigan": (partial(cv.kmeans, k=50, method="hartigan", init="forgy"), 1_000_000, 16),
    "isodata": (partial(cv.isodata, k=20), 2_000_000, 8),
    "choose_k": (cv.choose_k, 3_000_000, 16),
    "lbg": (partial(cv.lbg, size=1024), 3_000_000, 16),
    "som": (partial(cv.som, shape=(50, 50)), 1_000_000, 32),
    "silhouette": (lambda X, **o: cv.silhouette(X, X[:, 0] > 0.5, **o), 300_000, 16),
}
ROWS = [
    Row(f"interrupt/{name} {n}x{d}", partial(longest_wait, call, n, d), 1)
    for name, (call, n, d) in CALLS.items()
]
