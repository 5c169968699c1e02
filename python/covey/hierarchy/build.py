"""Trees from observations or distances."""

from typing import Any

from covey import _core
from covey._arguments import Execution, choice, number
from covey._input.dataset import Dataset, dataset, weights
from covey._input.metrics import observations_or_distances
from covey._types import Array, Data, Names, Progress
from covey.hierarchy.dendrogram import Dendrogram


def _leaf_names(data: Dataset, linkage_matrix: Array) -> Names:
    names = data.names
    return names if names and len(names) == len(linkage_matrix) + 1 else None


def linkage(
    X: Data,
    method: str = "ward",
    metric: str | None = None,
    *,
    sample_weight: Data = None,
    p: float | None = None,
    column_weights: Any = None,
    gini_threshold: float = 0.3,
    threads: int | None = None,
    progress: Progress = False,
) -> Dendrogram:
    """The exact agglomerative tree, with heights on SciPy's scale.

    A 2-d X is observations and a 1-d X is condensed distances; metric="precomputed" takes a
    square or a condensed matrix. Methods: single, complete, average, weighted, centroid, median,
    ward and genie.

    >>> linkage([[0], [1], [3], [7]], "single").heights.tolist()
    [1.0, 2.0, 4.0]
    """
    method = choice("method", method, _core.LINKAGE_METHODS)
    data = dataset(X)
    array, chosen = observations_or_distances(data, metric, p, column_weights, threads)
    threshold = number("gini_threshold", gini_threshold)
    with Execution(threads, progress) as execution:
        Z = _core.linkage(
            array,
            method=method,
            metric=chosen,
            sample_weight=weights(sample_weight),
            gini_threshold=threshold,
            execution=execution,
        )
    return Dendrogram(Z, _leaf_names(data, Z), method)


def diana(
    X: Data,
    metric: str | None = None,
    *,
    p: float | None = None,
    column_weights: Any = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Dendrogram:
    """The divisive tree by splinter groups. X and metric are as for `linkage`.

    Heights are cluster diameters, and the tree's `coefficient` is the divisive coefficient.

    >>> diana([[0], [1], [3], [7]]).heights.tolist()
    [1.0, 3.0, 7.0]
    """
    data = dataset(X)
    array, chosen = observations_or_distances(data, metric, p, column_weights, threads)
    with Execution(threads, progress) as execution:
        Z = _core.diana(array, chosen, execution)
    return Dendrogram(Z, _leaf_names(data, Z), "diana")
