"""The estimators that cut a tree."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

import covey as cv
from covey._input.chunks import nearest
from covey._input.frames import is_frame
from covey._types import Array, Data
from covey.estimators.base import Estimator

_ALIASES = {"l1": "cityblock", "l2": "euclidean"}
_BLOCK = 2**22  # distances held at once by predict


class _Tree(ClusterMixin, Estimator):  # type: ignore[misc]
    n_clusters: int | None
    distance_threshold: float | None
    metric: str

    def _grow(self, rows: Data, metric: str) -> cv.Dendrogram:
        raise NotImplementedError

    def _rows(self, X: Data, fitting: bool) -> Any:
        if self.metric == "gower" and is_frame(X):  # an array would lose the kinds of the columns
            return validate_data(self, X, reset=fitting, skip_check_array=True)
        return self._validated(X, fitting, **({"dtype": None} if self.metric == "gower" else {}))

    def fit(self, X: Data, y: Data = None) -> Self:
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError("exactly one of n_clusters and distance_threshold must be None")
        rows = self._rows(X, True)
        if (self.n_clusters or 0) > len(rows):
            raise ValueError(f"n_samples={len(rows)} should be >= n_clusters={self.n_clusters}")
        self.tree_ = tree = self._grow(rows, _ALIASES.get(self.metric, self.metric))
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
        self._fitted_rows = (
            None
            if self.metric == "precomputed"
            else rows.clone()
            if hasattr(rows, "clone")
            else rows.copy()
        )
        return self

    def predict(self, X: Data) -> Array:
        """The cluster of each row's nearest fitted row.

        With a precomputed metric, X holds the distances to the fitted rows.
        """
        check_is_fitted(self)
        rows, metric = self._rows(X, False), _ALIASES.get(self.metric, self.metric)
        if self._fitted_rows is None:
            neighbours = np.asarray_chkfinite(rows).argmin(axis=1)
        elif metric == "euclidean":
            neighbours = nearest(rows, self._fitted_rows, None, (self._threads() or 0, None))
        else:
            step = (
                len(rows) if metric == "gower" else 1 + _BLOCK // self.n_leaves_
            )  # ranges span all rows
            blocks = (rows[start : start + step] for start in range(0, len(rows), step))
            neighbours = np.concatenate(
                [
                    cv.cdist(block, self._fitted_rows, metric, threads=self._threads()).argmin(
                        axis=1
                    )
                    for block in blocks
                ]
            )
        labels: Array = self.labels_[neighbours]
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "gower"
        return tags


class AgglomerativeClustering(_Tree):
    """`covey.linkage` and a cut. The tree is `tree_`.

    The whole tree and its `distances_` are always computed, whatever the two options say.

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
        compute_full_tree: bool | str = "auto",
        compute_distances: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.metric, self.linkage = n_clusters, metric, linkage
        self.distance_threshold, self.n_jobs = distance_threshold, n_jobs
        self.compute_full_tree, self.compute_distances = compute_full_tree, compute_distances

    def _grow(self, rows: Data, metric: str) -> cv.Dendrogram:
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
