"""What the machine allows. Each "peer" here is only the work that no exact method can avoid."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import covey as cv
from bench.data import make
from bench.harness import Job, Row
from bench.rows.partitions import ITERATIONS


def beside(ours: Callable[[], Any], name: str, floor: Callable[[], Any]) -> Job:
    return Job(ours, {name: floor}, lambda *_: True)


def products(n: int, d: int) -> Job:
    A, B = make("blobs", n, d), make("uniform", n, d)
    return beside(lambda: cv.cdist(A, B), "one matrix product", lambda: A @ B.T)


def lloyd(n: int, d: int, k: int) -> Job:
    X, out = make("uniform", n, d, "f4"), np.empty((n, k), "f4")
    return beside(
        lambda: cv.kmeans(X, k, init=X[:k], max_iter=ITERATIONS),
        "a product per pass",
        lambda: [np.matmul(X, X[:k].T, out) for _ in range(ITERATIONS + 1)],
    )


def one_query(n: int, d: int) -> Job:
    X = make("uniform", n, d)
    return beside(lambda: cv.cdist(X[:1], X), "a product with a vector", lambda: X @ X[0])


def squareform(n: int) -> Job:
    D = cv.pdist(make("blobs", n, 2))
    return beside(lambda: cv.squareform(D), "copying the input twice", lambda: np.tile(D, 2))


ROWS = [
    Row("limit/cdist 2000x2000x512", partial(products, 2000, 512), None),
    Row("limit/lloyd 30000x256 k=100 uniform", partial(lloyd, 30_000, 256, 100), None),
    Row("limit/lloyd 200000x128 k=256 uniform", partial(lloyd, 200_000, 128, 256), None),
    Row("limit/lloyd 1000000x32 k=8 uniform", partial(lloyd, 1_000_000, 32, 8), None),
    Row("limit/cdist 1x200000x20", partial(one_query, 200_000, 20), None),
    Row("limit/squareform 5000", partial(squareform, 5000), None),
]
