"""The estimator for categorical records."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

import covey as cv
from covey._types import Array, Data
from covey.estimators.base import Estimator


class Condorcet(ClusterMixin, Estimator):  # type: ignore[misc]
    """`covey.condorcet`. The result is `partition_`.

    No two measurements are ever equal, so a column of them is first cut into `n_bins` ranges by
    k-means. None leaves every column as it is.

    >>> Condorcet().fit_predict([["a", "x"], ["b", "y"], ["a", "x"]]).tolist()
    [0, 1, 0]
    """

    def __init__(
        self,
        *,
        max_passes: int = 20,
        max_clusters: int | None = None,
        tol: float = 0,
        n_bins: int | None = 3,
    ) -> None:
        self.max_passes, self.max_clusters = max_passes, max_clusters
        self.tol, self.n_bins = tol, n_bins

    def fit(self, X: Data, y: Data = None) -> Self:
        self.partition_ = result = cv.condorcet(self._opened(X, True), **self.get_params())
        self.labels_, self.cluster_centers_ = np.array(result.labels), result.modes
        self.n_clusters_, self.n_iter_ = len(result.sizes), result.n_passes
        return self

    def predict(self, X: Data) -> Array:
        """The cluster that each record scores highest with."""
        data = self._opened(X, False)
        return self.partition_.predict(data)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
