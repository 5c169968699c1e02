from functools import partial

import numpy as np

import covey as cv
from bench.data import make
from bench.harness import Job, Row
from bench.peers import in_r, peer


def same_distances(ours: np.ndarray, theirs: np.ndarray) -> bool:
    if ours.ndim < theirs.ndim:  # a square matrix begins as the condensed one does
        ours, theirs = ours[: len(theirs) - 1], theirs[0, 1:]
    return np.allclose(ours.ravel()[::101], theirs.ravel()[::101], rtol=1e-4, atol=1e-5)


def pdist(metric: str, n: int, d: int, dtype: str = "f8") -> Job:
    X = make("blobs", n, d, dtype)
    X = X > 0 if metric in ("hamming", "jaccard") else X
    options = {"p": 3} if metric == "minkowski" else {}
    peers = {"SciPy": lambda: peer("scipy.spatial.distance:pdist")(X, metric, **options)}
    if metric in ("euclidean", "cosine"):
        peers["scikit-learn"] = lambda: peer("sklearn.metrics:pairwise_distances")(X, metric=metric)
    return Job(lambda: cv.pdist(X, metric, **options), peers, same_distances)


def cdist(n: int, m: int, d: int) -> Job:
    A, B = make("blobs", n, d), make("uniform", m, d)
    peers = {
        "SciPy": lambda: peer("scipy.spatial.distance:cdist")(A, B),
        "scikit-learn": lambda: peer("sklearn.metrics:pairwise_distances")(A, B),
    }
    return Job(lambda: cv.cdist(A, B), peers, same_distances)


def gower(n: int, d: int) -> Job:
    X = make("blobs", n, d)
    X[::7, 0] = np.nan
    peers = {"R cluster": lambda: in_r("cluster", X, "daisy(X, 'gower')", "fit")}
    return Job(lambda: cv.pdist(X, "gower"), peers, same_distances)


def squareform(n: int) -> Job:
    D = cv.pdist(make("blobs", n, 2))
    peers = {"SciPy": lambda: peer("scipy.spatial.distance:squareform")(D)}
    return Job(lambda: cv.squareform(D), peers, same_distances)


def standardize(n: int, d: int) -> Job:
    X = make("blobs", n, d)
    peers = {"SciPy": lambda: peer("scipy.stats:zscore")(X)}
    return Job(lambda: cv.standardize(X), peers, same_distances)


OTHER_METRICS = ("chebyshev", "minkowski", "cosine", "correlation", "hamming", "jaccard")
ROWS = [
    Row("target/pdist euclidean 10000x8", partial(pdist, "euclidean", 10_000, 8), 3),
    Row("target/pdist euclidean 10000x128", partial(pdist, "euclidean", 10_000, 128), 3),
    Row("target/pdist cityblock 10000x128", partial(pdist, "cityblock", 10_000, 128), 10),
    Row("target/pdist canberra 10000x128", partial(pdist, "canberra", 10_000, 128), 4),
    *(Row(f"wide/pdist {m} 3001x37", partial(pdist, m, 3001, 37)) for m in OTHER_METRICS),
    *(
        Row(f"wide/pdist euclidean {n}x{d} {dtype}", partial(pdist, "euclidean", n, d, dtype))
        for n, d, dtype in [
            (10, 3, "f8"),
            (150, 4, "f8"),
            (5000, 1, "f8"),
            (5000, 33, "f4"),
            (3000, 1024, "f8"),
        ]
    ),
    *(
        Row(f"wide/cdist {n}x{m}x{d}", partial(cdist, n, m, d))
        for n, m, d in [(3000, 5000, 20), (200_000, 5, 20), (1, 200_000, 20), (2000, 2000, 512)]
    ),
    Row("wide/pdist gower 3001x37", partial(gower, 3001, 37)),
    Row("size/pdist euclidean 32000x8", partial(pdist, "euclidean", 32_000, 8)),
    Row("wide/squareform 5000", partial(squareform, 5000)),
    Row("wide/standardize 500000x20", partial(standardize, 500_000, 20)),
]
