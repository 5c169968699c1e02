"""Measures of a labelling. Labels may be of any type, or a result that has `.labels`."""

from typing import Any

import numpy as np

from covey import _core
from covey._arguments import Execution
from covey._input.dataset import Dataset, dataset, label_codes, labels_of
from covey._input.metrics import observations_or_distances
from covey._result import Result, record
from covey._types import Array, Data, Progress


def _codes(labels: Data, name: str = "labels") -> Array:
    """Integers from 0 to below the number of rows, which is what the core takes."""
    labels = labels_of(labels)
    is_integer = type(labels) is np.ndarray and labels.dtype.kind in "iu" and labels.ndim == 1
    if is_integer and labels.size and labels.min() >= 0 and labels.max() < labels.size:
        return np.ascontiguousarray(labels, np.int64)
    return label_codes(labels, name).values


@record
class Scatter(Result):
    """The scatter matrices W, B and T = W + B. The trace of W is the k-means error."""

    within: Array
    between: Array
    total: Array

    def __repr__(self) -> str:
        traces = (f"{name}={np.trace(matrix):.6g}" for name, matrix in vars(self).items())
        return f"Scatter(traces: {', '.join(traces)})"


def scatter(X: Data, labels: Data, *, threads: int | None = None) -> Scatter:
    """The within-cluster, between-cluster and total scatter matrices.

    >>> scatter([0, 2, 10, 12], [0, 0, 1, 1]).within.tolist()
    [[4.0]]
    """
    with Execution(threads) as execution:
        return Scatter(**_core.scatter(dataset(X).points(), _codes(labels), execution))


def silhouette_samples(
    X: Data,
    labels: Data,
    metric: str | None = None,
    *,
    p: float | None = None,
    column_weights: Any = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Array:
    """Each row's silhouette, from -1 to 1; 0 for a row on its own.

    X is as for `linkage`, except that a 1-d X with one value per label is one variable.

    >>> silhouette_samples([[0], [2], [10]], [0, 0, 1]).tolist()
    [0.8, 0.75, 0.0]
    """
    data, codes = dataset(X), _codes(labels)
    # Only three items have as many distances as labels.
    if metric != "precomputed" and len(codes) != 3 and data.shape == (len(codes),):
        data = Dataset(data.points(), data.name)
    array, chosen = observations_or_distances(data, metric, p, column_weights, threads)
    with Execution(threads, progress) as execution:
        return _core.silhouette_samples(array, codes, chosen, execution)


def silhouette(
    X: Data,
    labels: Data,
    metric: str | None = None,
    *,
    p: float | None = None,
    column_weights: Any = None,
    threads: int | None = None,
    progress: Progress = False,
) -> float:
    """The mean silhouette: exact, with no n x n matrix. Higher is better.

    >>> round(silhouette([[0], [2], [10]], [0, 0, 1]), 3)
    0.517
    """
    return float(
        silhouette_samples(
            X,
            labels,
            metric,
            p=p,
            column_weights=column_weights,
            threads=threads,
            progress=progress,
        ).mean()
    )


def calinski_harabasz(X: Data, labels: Data, *, threads: int | None = None) -> float:
    """Between-cluster over within-cluster variance. Higher is better.

    >>> calinski_harabasz([0, 2, 10, 12], [0, 0, 1, 1])
    50.0
    """
    with Execution(threads) as execution:
        return _core.calinski_harabasz(dataset(X).points(), _codes(labels), execution)


def davies_bouldin(X: Data, labels: Data, *, threads: int | None = None) -> float:
    """The mean over clusters of the worst ratio of two radii to their distance. Lower is better.

    >>> davies_bouldin([0, 2, 10, 12], [0, 0, 1, 1])
    0.2
    """
    with Execution(threads) as execution:
        return _core.davies_bouldin(dataset(X).points(), _codes(labels), execution)


def adjusted_rand(a: Data, b: Data) -> float:
    """The agreement of two labellings: 1 if they make the same clusters, about 0 by chance.

    >>> adjusted_rand([0, 0, 1], ["x", "x", "y"])
    1.0
    """
    first, second = _codes(a, "a"), _codes(b, "b")
    if len(first) != len(second):
        raise ValueError(f"a has {len(first)} labels and b has {len(second)}")
    return _core.adjusted_rand(first, second)
