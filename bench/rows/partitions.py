from functools import partial
from typing import Any

import numpy as np

import covey as cv
from bench.data import SHAPES, columns_of, make, outside
from bench.harness import Job, Row
from bench.peers import in_r, peer

ITERATIONS = 20


def error_of(X: np.ndarray, centers: Any) -> float:
    return cv.kmeans(X, len(centers), init=centers, max_iter=0).sse


def lloyd(n: int, d: int, k: int, shape: str = "blobs", dtype: str = "f4") -> Job:
    X = make(shape, n, d, dtype, spread=1)
    distinct = np.unique(X[:: max(1, n // (8 * k))], axis=0)
    start = np.random.default_rng(0).permutation(distinct)[:k]

    def scikit_learn() -> np.ndarray:
        return (
            peer("sklearn.cluster:KMeans")(k, init=start, max_iter=ITERATIONS, tol=0)
            .fit(X)
            .cluster_centers_
        )

    def faiss() -> np.ndarray:
        model = peer("faiss:Kmeans")(
            d, k, niter=ITERATIONS, max_points_per_centroid=n, min_points_per_centroid=1
        )
        model.train(X, init_centroids=start)
        model.index.search(X, 1)
        return model.centroids

    def superkmeans() -> np.ndarray:
        options = {"hierarchical": False, "sampling_fraction": 1.0, "early_termination": False}
        model = peer("superkmeans:SuperKMeans")(k, d, iters=ITERATIONS, **options)
        centers = model.train(X)
        model.assign_training_points(X, centers)
        return centers

    peers = {"scikit-learn": scikit_learn} | ({"faiss": faiss} if dtype == "f4" else {})
    peers |= {"SuperKMeans": superkmeans} if d >= 768 and dtype == "f4" else {}
    # SuperKMeans takes no start, and the peers round differently.
    tolerance = 0.02 if d >= 768 else 0.005
    return Job(
        lambda: cv.kmeans(X, k, init=start, max_iter=ITERATIONS, tol=0),
        peers,
        lambda ours, centers: ours.sse <= error_of(X, centers) * (1 + tolerance),
    )


def seeding(n: int, d: int, k: int) -> Job:
    X = make("blobs", n, d, "f4", spread=1)
    peers = {
        "scikit-learn": lambda: peer("sklearn.cluster:kmeans_plusplus")(X, k, random_state=0)[0]
    }
    return Job(
        lambda: cv.kmeans(X, k, init="k-means++", max_iter=0),
        peers,
        lambda ours, centers: ours.sse <= error_of(X, centers) * 1.02,
    )


def default(shape: str, n: int, d: int, k: int, rival: str = "sklearn.cluster:KMeans") -> Job:
    if shape == "birch1":
        X = np.loadtxt(outside("benchmark/birch1.data.gz"))
    else:
        X = cv.datasets.load("iris").data if shape == "iris" else make(shape, n, d)
    name = "bkmeans" if "bk" in rival else "scikit-learn"
    peers = {name: lambda: peer(rival)(n_clusters=k, random_state=0).fit(X)}
    return Job(
        lambda: cv.kmeans(X, k), peers, lambda ours, theirs: ours.sse <= theirs.inertia_ * 1.003
    )


def single_moves(method: str, n: int, d: int, k: int) -> Job:
    X = make("blobs", n, d, spread=1)
    algorithm = {"macqueen": "MacQueen", "hartigan": "Hartigan-Wong"}[method]
    call = f"kmeans(X, X[1:{k}, ], iter.max = 300, algorithm = '{algorithm}')"
    return Job(
        lambda: cv.kmeans(X, k, method=method, init=X[:k]),
        {"R": lambda: in_r("stats", X, call, "fit$tot.withinss")},
        lambda ours, theirs: ours.sse <= theirs[0] * 1.01,
    )


def choose_k(shape: str, n: int, d: int) -> Job:
    X, ks = make(shape, n, d), range(1, 11)

    def elbow() -> list[float]:
        return [peer("sklearn.cluster:KMeans")(k, random_state=0).fit(X).inertia_ for k in ks]

    return Job(
        lambda: cv.choose_k(X, ks),
        {"scikit-learn": elbow},
        lambda ours, errors: ours.sse.sum() <= sum(errors) * 1.003,
    )


def isodata(shape: str, n: int, d: int, k: int) -> Job:
    X = make(shape, n, d)
    return Job(lambda: cv.isodata(X, k), {}, np.equal, lambda fit: f"{len(fit.sizes)} clusters")


def scatter(n: int, d: int) -> Job:
    X, labels = make("blobs", n, d), np.arange(n) % 20

    def in_numpy() -> np.ndarray:
        return sum(np.cov(X[labels == c].T, ddof=0) * np.sum(labels == c) for c in range(20))

    return Job(lambda: cv.scatter(X, labels).within, {"NumPy": in_numpy}, np.allclose)


def estimator(name: str, n: int, d: int, k: int) -> Job:
    X = make("blobs", n, d)
    ours, theirs = peer(f"covey.estimators:{name}"), peer(f"sklearn.cluster:{name}")

    def error(labels: np.ndarray) -> float:
        return np.trace(cv.scatter(X, labels).within)

    peers = {"scikit-learn": lambda: theirs(k).fit_predict(X)}
    return Job(lambda: ours(k).fit_predict(X), peers, lambda a, b: error(a) <= error(b) * 1.003)


def predict(n: int, d: int, k: int) -> Job:
    X = make("blobs", n, d, "f4")
    theirs = peer("sklearn.cluster:KMeans")(k, max_iter=1, random_state=0).fit(X[: 10 * k])
    ours = cv.kmeans(X[: 10 * k], k, init=theirs.cluster_centers_, max_iter=0)
    return Job(
        lambda: ours.predict(X),
        {"scikit-learn": lambda: theirs.predict(X)},
        lambda a, b: np.mean(a == b) > 0.999,
    )


def score(name: str, n: int, d: int, dtype: str = "f8") -> Job:
    X = make("blobs", n, d, dtype)
    labels = cv.kmeans(X, 20, init="forgy", max_iter=2).labels
    inputs = (labels[::-1].copy(), labels) if name == "adjusted_rand" else (X, labels)
    peers = {"scikit-learn": lambda: peer(f"sklearn.metrics:{name}_score")(*inputs)}
    return Job(lambda: getattr(cv, name)(*inputs), peers, lambda a, b: np.isclose(a, b, rtol=1e-4))


def condorcet(n: int | None) -> Job:
    if n is None:
        table = np.loadtxt(outside("categorical/agaricus-lepiota.data"), str, delimiter=",")[:, 1:]
        peers = {
            "kmodes": lambda: peer("kmodes.kmodes:KModes")(10, random_state=0).fit_predict(table)
        }
    else:
        random, peers = np.random.default_rng(0), {}
        table = random.integers(6, size=(100, 20))[random.integers(100, size=n)]
        table = np.where(
            random.random(table.shape) < 0.1, random.integers(6, size=table.shape), table
        )
    # kmodes is another algorithm, so the two need only find related clusters.
    return Job(
        lambda: cv.condorcet(table),
        peers,
        lambda a, b: cv.adjusted_rand(a, b) > 0.3,
        lambda result: f"{len(result.sizes)} clusters",
    )


def lloyd_row(group: str, n: int, d: int, k: int, target: float = 2, *options: str) -> Row:
    return Row(
        " ".join([f"{group}/lloyd {n}x{d} k={k}", *options]),
        partial(lloyd, n, d, k, *options),
        target,
    )


ROWS = [
    lloyd_row("target", 1_000_000, 2, 100, 3),
    lloyd_row("target", 500_000, 16, 256, 3),
    lloyd_row("target", 200_000, 128, 256, 3),
    lloyd_row("target", 50_000, 768, 1000),
    lloyd_row("target", 1_000_000, 32, 8, 3),
    Row("target/seeding 500000x16 k=256", partial(seeding, 500_000, 16, 256), 10),
    Row("target/kmeans birch1 k=100", partial(default, "birch1", 0, 0, 100, "bkmeans:BKMeans"), 5),
    Row("target/kmeans iris k=3", partial(default, "iris", 0, 0, 3)),
    Row("target/silhouette 20000x16", partial(score, "silhouette", 20_000, 16), 10),
    Row("target/condorcet mushroom", partial(condorcet, None), 30),
    *(
        lloyd_row("wide", 100_003, columns_of(shape, 23), 77, 2, shape, dtype)
        for shape in SHAPES
        for dtype in ("f4", "f8")
    ),
    lloyd_row("wide", 500_000, 16, 256, 2, "blobs", "f8"),
    *(
        lloyd_row("wide", n, d, k, 2, "uniform", dtype)
        for n, d, k in [
            (500_000, 16, 256),
            (200_000, 128, 256),
            (50_000, 768, 1000),
            (1_000_000, 32, 8),
        ]
        for dtype in ("f4", "f8")
    ),
    lloyd_row("wide", 1000, 5, 7, 2, "blobs", "f8"),
    *(lloyd_row("dimension", 30_000, d, 100, 2, "uniform") for d in (1, 4, 16, 64, 256, 1024)),
    *(lloyd_row("dimension", 30_000, d, 100, 2, "uniform", "f8") for d in (64, 256, 1024)),
    # The default call does more than scikit-learn's, and should take no longer.
    *(
        Row(f"wide/kmeans {shape} {n}x{d} k={k}", partial(default, shape, n, d, k), 1)
        for shape, n, d, k in [
            ("blobs", 10_000, 2, 10),
            ("blobs", 10_000, 50, 50),
            ("blobs", 100_000, 10, 50),
            ("blobs", 300_000, 20, 3),
            ("blobs", 50_000, 128, 20),
            ("uniform", 10_000, 2, 100),
            ("uniform", 200_000, 3, 8),
            ("uniform", 20_000, 32, 20),
            ("pixels", 200_000, 3, 16),
            ("patches", 30_000, 64, 64),
            ("digits", 1797, 64, 10),
            ("birch1", 100_000, 2, 100),
        ]
    ),
    Row(
        "wide/kmeans uniform 5000x2 k=100 bkmeans",
        partial(default, "uniform", 5000, 2, 100, "bkmeans:BKMeans"),
    ),
    Row(
        "wide/kmeans uniform 5000x10 k=50 bkmeans",
        partial(default, "uniform", 5000, 10, 50, "bkmeans:BKMeans"),
    ),
    Row("wide/predict 500000x32 k=64", partial(predict, 500_000, 32, 64)),
    Row("wide/silhouette 5000x300 f4", partial(score, "silhouette", 5000, 300, "f4")),
    *(
        Row(f"wide/{name} 500000x16", partial(score, name, 500_000, 16))
        for name in ("calinski_harabasz", "davies_bouldin", "adjusted_rand")
    ),
    Row("wide/scatter 500000x16", partial(scatter, 500_000, 16)),
    *(
        Row(f"wide/{method} 50000x10 k=20", partial(single_moves, method, 50_000, 10, 20))
        for method in ("macqueen", "hartigan")
    ),
    *(
        Row(f"wide/choose_k {shape} {n}x{d}", partial(choose_k, shape, n, d))
        for shape, n, d in [("blobs", 300, 4), ("blobs", 100_000, 10), ("uniform", 20_000, 30)]
    ),
    *(
        Row(f"wide/isodata {shape} 40000x10", partial(isodata, shape, 40_000, 10, 20))
        for shape in ("blobs", "uniform")
    ),
    lloyd_row("size", 10_000_000, 2, 100),
    lloyd_row("size", 5_000_000, 16, 256),
    lloyd_row("size", 2_000_000, 128, 256),
    lloyd_row("size", 10_000_000, 32, 8),
    Row("size/kmeans blobs 3000000x10 k=50", partial(default, "blobs", 3_000_000, 10, 50), 1),
    Row("size/silhouette 60000x16", partial(score, "silhouette", 60_000, 16)),
    Row("wide/condorcet 1000000x20", partial(condorcet, 1_000_000)),
    Row("interface/estimator KMeans 100000x10", partial(estimator, "KMeans", 100_000, 10, 50), 1),
    *(
        Row(
            f"interface/estimator Agglomerative {n}x10",
            partial(estimator, "AgglomerativeClustering", n, 10, 50),
        )
        for n in (150, 5000)
    ),
]
