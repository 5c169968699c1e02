from functools import partial
from typing import Any

import numpy as np

import covey as cv
from bench.data import SHAPES, columns_of, make
from bench.harness import Job, Row
from bench.peers import in_r, peer

ON_VECTORS = ("single", "ward", "centroid", "median")
METHODS = (*ON_VECTORS, "average", "complete", "weighted")
PEER_LIMIT = 100_000  # rows at which the quadratic peers are still run


def same_heights(tree: cv.Dendrogram, theirs: Any, tied: bool = False) -> bool:
    """Tied distances allow several trees, whose heights still add up to nearly the same."""
    heights = np.sort(theirs[:, 2] if theirs.ndim == 2 else theirs)
    if tied:
        return np.isclose(tree.heights.sum(), heights.sum(), rtol=0.02)
    return np.allclose(np.sort(tree.heights), heights, rtol=1e-5, atol=1e-9)


def linkage(
    method: str, n: int, d: int, shape: str = "blobs", dtype: str = "f8", metric: str = "euclidean"
) -> Job:
    X = cv.datasets.load("iris").data if shape == "iris" else make(shape, n, d, dtype)
    peers = {}
    if method in ON_VECTORS and n <= PEER_LIMIT and (d < 64 or method == "single"):
        peers["fastcluster vector"] = lambda: peer("fastcluster:linkage_vector")(X, method, metric)
    if method not in ON_VECTORS or (n <= 20_000 and (d > 16 or n < 2000)):
        peers["fastcluster"] = lambda: peer("fastcluster:linkage")(X, method, metric)
    if method == "single" and metric == "euclidean" and d > 1:
        peers["quitefastmst"] = lambda: peer("quitefastmst:mst_euclid")(X)[0]
    agree = partial(same_heights, tied=shape in ("pixels", "patches", "iris", "digits"))
    return Job(lambda: cv.linkage(X, method, metric), peers, agree)


def condensed(method: str, n: int, d: int = 10, shape: str = "blobs", dtype: str = "f8") -> Job:
    D = cv.pdist(make(shape, n, d, dtype))
    peers = {"fastcluster": lambda: peer("fastcluster:linkage")(D, method)}
    return Job(lambda: cv.linkage(D, method), peers, partial(same_heights, tied=dtype == "f4"))


def genie(n: int, d: int) -> Job:
    X = make("blobs", n, d)
    peers = {"genieclust": lambda: peer("genieclust:Genie")(50).fit_predict(X)}
    return Job(
        lambda: cv.linkage(X, "genie").cut(50), peers, lambda a, b: cv.adjusted_rand(a, b) > 0.99
    )


def diana(n: int, d: int) -> Job:
    X = make("blobs", n, d)
    peers = {"R cluster": lambda: in_r("cluster", X, "diana(X, keep.diss = FALSE)", "fit$height")}
    return Job(lambda: cv.diana(X), peers if n <= 2000 else {}, same_heights)


def mona(n: int, d: int) -> Job:
    X = make("blobs", n, d) > 0
    peers = {"R cluster": lambda: in_r("cluster", X, "mona(X)", "sum(fit$step > 0)")}
    return Job(lambda: cv.mona(X), peers, lambda ours, splits: len(ours.splits) == splits[0])


def cophenetic(n: int) -> Job:
    X = make("blobs", n, 10)
    tree, D = cv.linkage(X), cv.pdist(X)
    peers = {"SciPy": lambda: peer("scipy.cluster.hierarchy:cophenet")(tree, D)[0]}
    return Job(lambda: tree.cophenetic_correlation(D), peers, np.isclose)


def optimal_order(n: int) -> Job:
    X = make("blobs", n, 10)
    tree, D = cv.linkage(X), cv.pdist(X)

    def length(Z: Any) -> float:
        return np.linalg.norm(
            np.diff(X[cv.Dendrogram.from_scipy(Z).leaves()], axis=0), axis=1
        ).sum()

    peers = {"SciPy": lambda: peer("scipy.cluster.hierarchy:optimal_leaf_ordering")(tree, D)}
    return Job(lambda: tree.optimal_order(D), peers, lambda a, b: length(a) <= length(b) + 1e-9)


def cut(n: int) -> Job:
    tree = cv.linkage(make("blobs", n, 2))
    peers = {"SciPy": lambda: peer("scipy.cluster.hierarchy:fcluster")(tree, 50, "maxclust")}
    return Job(lambda: tree.cut(50), peers, lambda a, b: cv.adjusted_rand(a, b) == 1)


def row(
    group: str,
    method: str,
    n: int,
    d: int,
    target: float = 2,
    megabytes: float | None = None,
    **options: str,
) -> Row:
    name = " ".join([f"{group}/{method} {n}x{d}", *options.values()])
    return Row(name, partial(linkage, method, n, d, **options), target, megabytes)


MATRIX_MB = 8 * 20_000**2 / 2 / 1e6
ROWS = [
    row("target", "ward", 100_000, 2, 100),
    row("target", "ward", 20_000, 10, 10),
    row("target", "ward", 10_000, 128, 8),
    row("target", "ward", 1_000_000, 3, megabytes=500),
    *(row("target", method, 20_000, 10, 5) for method in ("centroid", "median")),
    *(row("target", method, 20_000, 10, 8, MATRIX_MB / 4) for method in ("average", "complete")),
    *(
        Row(
            f"target/{method} condensed 20000",
            partial(condensed, method, 20_000),
            4,
            MATRIX_MB * 1.01,
        )
        for method in ("average", "complete", "single")
    ),
    row("target", "single", 1_000_000, 2),
    row("target", "single", 20_000, 10),
    row("target", "single", 10_000, 128, 8),
    row("target", "ward", 150, 4, shape="iris"),
    Row("target/diana 2000x8", partial(diana, 2000, 8), 100),
    *(row("wide", method, 10_000, 10) for method in METHODS),
    *(
        row("wide", method, 7001, columns_of(shape, 13), shape=shape, dtype=dtype)
        for method in ("single", "ward", "centroid", "average")
        for shape, dtype in zip(SHAPES, ("f8", "f4", "f8", "f8", "f4"), strict=True)
    ),
    *(
        row("wide", method, n, 5)
        for method in ("single", "ward", "median", "average")
        for n in (10, 100, 1000)
    ),
    row("wide", "average", 15_000, 10, 2, MATRIX_MB * 9 / 64, shape="uniform"),
    row("wide", "single", 500_000, 3, shape="uniform"),
    row("wide", "single", 10_000, 3, metric="cityblock"),
    row("wide", "single", 6000, 100, metric="cityblock"),
    row("wide", "average", 5000, 50, metric="correlation"),
    *(
        Row(
            f"wide/{method} condensed 5000 {dtype}",
            partial(condensed, method, 5000, 64, "uniform", dtype),
        )
        for method, dtype in [
            ("single", "f4"),
            ("ward", "f8"),
            ("centroid", "f8"),
            ("average", "f4"),
        ]
    ),
    Row("wide/genie 200000x3", partial(genie, 200_000, 3)),
    Row("wide/diana 20000x8", partial(diana, 20_000, 8)),
    Row("wide/mona 20000x30", partial(mona, 20_000, 30)),
    Row("wide/cophenetic correlation 5000", partial(cophenetic, 5000)),
    row("size", "single", 10_000_000, 2),
    row("size", "single", 200_000, 10),
    row("size", "ward", 200_000, 10),
    Row("wide/optimal order 1500", partial(optimal_order, 1500)),
    Row("wide/cut 200000", partial(cut, 200_000)),
    *(
        row("dimension", method, 6000, d, shape="uniform")
        for method in ("single", "ward", "centroid")
        for d in (1, 2, 4, 8, 16, 32, 64, 256, 1024)
    ),
    *(
        row("size", method, n, 3)
        for method in ("single", "ward", "average")
        for n in (1000, 3000, 10_000, 30_000, 100_000, 1_000_000)
        if method != "average" or n <= 30_000
    ),
]
