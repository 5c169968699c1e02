"""The estimators that cut a tree."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

import covey as cv
from covey import _core
from covey._arguments import Execution
from covey._input.dataset import Dataset, dataset, refuse_distances
from covey._input.metrics import Metric, Observations, name_the_metric
from covey._types import Array, Data
from covey.estimators.base import Estimator

_ALIASES = {"l1": "cityblock", "l2": "euclidean"}
_ROUNDING = 1e-4  # of a diagonal that went through float32 or print, against the largest distance


def _is_one_triangle(D: Array) -> bool:
    """Whether D is square, with only zeros or NaN on one side of its diagonal."""
    if D.shape != (len(D), len(D)):
        return False
    above = any(np.nan_to_num(row[i + 1 :]).any() for i, row in enumerate(D))
    below = any(np.nan_to_num(row[:i]).any() for i, row in enumerate(D))
    return above != below


class _Tree(ClusterMixin, Estimator):  # type: ignore[misc]
    n_clusters: int | None
    distance_threshold: float | None
    metric: str

    def _grow(self, rows: Data, metric: str) -> cv.Dendrogram:
        raise NotImplementedError

    def _data(self, X: Data, fitting: bool) -> Dataset:
        if self.metric == "gower":
            return self._opened(X, fitting)
        return dataset(self._validated(X, fitting))

    def fit(self, X: Data, y: Data = None) -> Self:
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError("exactly one of n_clusters and distance_threshold must be None")
        data, metric = self._data(X, True), _ALIASES.get(self.metric, self.metric)
        if (self.n_clusters or 0) > data.shape[0]:
            raise ValueError(f"n_samples={data.shape[0]} should be >= n_clusters={self.n_clusters}")
        if self.metric == "euclidean" and data.shape[0] > 2:  # the default, so perhaps not meant
            refuse_distances(data, name_the_metric("l2"))
        self.tree_ = tree = self._grow(data, metric)
        # scikit-learn merges below the threshold, not at it.
        below = (
            None
            if self.distance_threshold is None
            else np.nextafter(self.distance_threshold, -np.inf)
        )
        self.labels_ = tree.cut(self.n_clusters, height=below)
        self.n_clusters_, self.n_leaves_ = int(self.labels_.max()) + 1, tree.n_leaves
        self.children_, self.distances_, self.n_connected_components_ = (
            tree.children,
            tree.heights,
            1,
        )
        self._fitted = None if metric == "precomputed" else deepcopy(Observations(data, metric))
        self._fitted_on_triangle = metric == "precomputed" and _is_one_triangle(data.floats())
        return self

    def _distances(self, data: Dataset) -> Array:
        """Each row's distances to all fitted rows. One triangle is mirrored, as in the fit."""
        D = data.floats()
        if D.shape[1] != self.n_leaves_:
            return D  # the core says what is wrong
        if _is_one_triangle(D) and np.nan_to_num(D.diagonal()).max() <= _ROUNDING * np.nanmax(D):
            return cv.squareform(cv.squareform(D))
        if self._fitted_on_triangle:
            # No row is at distance 0 from two clusters, so such zeros stand for the blank half.
            for i, row in enumerate(D):
                if len(set(self.labels_[row == 0].tolist())) > 1:
                    raise ValueError(
                        f"row {i} of X is at distance 0 from several clusters, like a row of one "
                        "triangle. Pass each row's distances to all fitted rows"
                    )
        return D

    def predict(self, X: Data) -> Array:
        """The nearest cluster, as the linkage measures it. A fitted row keeps its label.

        With a precomputed metric, X holds the distances to the fitted rows, or is one
        triangle of the fitted matrix.
        """
        data = self._data(X, False)
        fitted, rows = self._fitted.beside(data) if self._fitted else (None, self._distances(data))
        metric = self._fitted.metric if self._fitted else Metric()
        method = self.tree_.method if self.tree_.method in _core.LINKAGE_METHODS else "average"
        with Execution(self._threads()) as execution:
            return _core.nearest_cluster(
                fitted=fitted,
                Z=self.tree_.matrix,
                labels=self.labels_,
                X=rows,
                method=method,
                metric=metric,
                execution=execution,
            )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "gower"
        return tags


class AgglomerativeClustering(_Tree):
    """`covey.linkage` and a cut. The tree is `tree_`.

    The whole tree and its `distances_` are always computed, whatever the two options say, and
    nothing is cached in `memory`.

    >>> AgglomerativeClustering(2).fit_predict([[0], [1], [10]]).tolist()
    [0, 0, 1]
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str = "euclidean",
        linkage: str = "ward",
        distance_threshold: float | None = None,
        memory: Any = None,
        connectivity: Any = None,
        compute_full_tree: bool | str = "auto",
        compute_distances: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.metric, self.linkage = n_clusters, metric, linkage
        self.distance_threshold, self.n_jobs = distance_threshold, n_jobs
        self.compute_full_tree, self.compute_distances = compute_full_tree, compute_distances
        self.memory, self.connectivity = memory, connectivity

    def _grow(self, rows: Data, metric: str) -> cv.Dendrogram:
        if self.connectivity is not None:
            raise ValueError("connectivity must be None: covey merges any two clusters")
        return cv.linkage(rows, self.linkage, metric, threads=self._threads())


class DivisiveClustering(_Tree):
    """`covey.diana` and a cut. The tree is `tree_`."""

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str = "euclidean",
        distance_threshold: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.metric = n_clusters, metric
        self.distance_threshold, self.n_jobs = distance_threshold, n_jobs

    def _grow(self, rows: Data, metric: str) -> cv.Dendrogram:
        return cv.diana(rows, metric, threads=self._threads())
