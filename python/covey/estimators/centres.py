"""The estimators whose model is a set of centres."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning

import covey as cv
from covey import _core
from covey._input.arrays import same_type, weights
from covey._input.chunks import nearest
from covey._types import Array, Data
from covey.estimators.base import Estimator

_FEW_ROWS = 100


class _Centres(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    def _centres(self, rows: Array, sample_weight: Array | None) -> Array | cv.Partition:
        raise NotImplementedError

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        rows = distinct = self._validated(X, True, order="C")
        given = masses = weights(sample_weight, len(rows))
        if len(rows) <= _FEW_ROWS and np.isfinite(rows).all():
            # Few rows leave many optima. In this form a weight and a repeat reach the same one.
            _core.check_weights(np.ones(1) if given is None else given)
            distinct, inverse = np.unique(rows, axis=0, return_inverse=True)
            masses = np.bincount(inverse.ravel(), given).astype(float)
            distinct, masses = distinct[masses > 0], masses[masses > 0]
        self._rows_seen = len(rows)
        found = self._centres(distinct, masses)
        self.cluster_centers_ = np.array(getattr(found, "centers", found))
        self._n_features_out = len(self.cluster_centers_)
        if isinstance(found, cv.Partition) and distinct is rows:
            self.labels_, self.inertia_ = np.array(found.labels), found.sse
        else:
            self.labels_, self.inertia_ = self._nearest(rows), self._error(rows, given)
        return self

    def _nearest(self, rows: Array) -> Any:
        return nearest(rows, self.cluster_centers_, None, (self._threads() or 0, None))

    def _error(self, rows: Array, masses: Array | None) -> float:
        return _core.step(
            *same_type(rows, self.cluster_centers_), masses, (self._threads() or 0, None)
        )[2]

    def fit_predict(self, X: Data, y: Data = None, sample_weight: Data = None) -> Any:
        return self.fit(X, sample_weight=sample_weight).labels_

    def predict(self, X: Data) -> Any:
        """Each row's nearest centre."""
        return self._nearest(self._validated(X, False))

    def transform(self, X: Data) -> Array:
        """Each row's distance to every centre."""
        return cv.cdist(self._validated(X, False), self.cluster_centers_, threads=self._threads())

    def score(self, X: Data, y: Data = None, sample_weight: Data = None) -> float:
        """Minus the sum of squared distances to the nearest centres."""
        return -self._error(self._validated(X, False, order="C"), weights(sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _reachable(self, k: int, rows: Array) -> int:
        """Like scikit-learn, refuse too few rows; of a few merged rows, warn if too few differ."""
        if k > self._rows_seen:
            raise ValueError(f"n_samples={self._rows_seen} should be >= n_clusters={k}")
        if k > len(rows):
            warnings.warn(
                f"only {len(rows)} rows differ, for n_clusters={k}",
                ConvergenceWarning,
                stacklevel=4,
            )
        return min(k, len(rows))


class KMeans(ClusterMixin, _Centres):  # type: ignore[misc]
    """`covey.kmeans`. It refines unless `init` gives the centres or `refine` is False.

    verbose, copy_x and algorithm are taken for scikit-learn's sake and change nothing.

    >>> KMeans(2).fit([[0], [1], [10], [11]]).inertia_
    1.0
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float | None = None,
        method: str = "lloyd",
        refine: bool | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
        copy_x: bool = True,
        algorithm: str = "lloyd",
    ) -> None:
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol, self.method, self.refine = max_iter, tol, method, refine
        self.random_state, self.n_jobs = random_state, n_jobs
        self.verbose, self.copy_x, self.algorithm = verbose, copy_x, algorithm

    def _centres(self, rows: Array, sample_weight: Array | None) -> cv.Partition:
        named = isinstance(self.init, str)
        partition = cv.kmeans(
            rows,
            self._reachable(self.n_clusters, rows),
            method=self.method,
            init="forgy" if named and self.init == "random" else self.init,
            refine=named if self.refine is None else self.refine,
            n_init=1 if self.n_init == "auto" else int(self.n_init),
            max_iter=self.max_iter,
            tol=self.tol,
            sample_weight=sample_weight,
            seed=self._seed(),
            threads=self._threads(),
        )
        self.n_iter_ = partition.n_iter
        return partition


class Isodata(ClusterMixin, _Centres):  # type: ignore[misc]
    """`covey.isodata`, from `n_clusters` clusters to `n_clusters_`."""

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        min_size: float | None = None,
        max_std: float | None = None,
        min_distance: float | None = None,
        max_merges: int | None = None,
        max_iter: int = 100,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.min_size, self.max_std = n_clusters, min_size, max_std
        self.min_distance, self.max_merges, self.max_iter = min_distance, max_merges, max_iter
        self.random_state, self.n_jobs = random_state, n_jobs

    def _centres(self, rows: Array, sample_weight: Array | None) -> cv.Partition:
        limits = {
            name: getattr(self, name)
            for name in ("min_size", "max_std", "min_distance", "max_merges", "max_iter")
        }
        k = self._reachable(self.n_clusters, rows)
        result = cv.isodata(
            rows,
            k,
            **limits,
            sample_weight=sample_weight,
            seed=self._seed(),
            threads=self._threads(),
        )
        self.n_iter_, self.n_clusters_, self.history_ = (
            result.n_iter,
            len(result.centers),
            result.history,
        )
        return result


class LBG(ClusterMixin, _Centres):  # type: ignore[misc]
    """`covey.lbg`. The result is `codebook_`."""

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        refine: bool = True,
        tol: float = 1e-4,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.refine, self.tol = n_clusters, refine, tol
        self.random_state, self.n_jobs = random_state, n_jobs

    def _centres(self, rows: Array, sample_weight: Array | None) -> Array:
        self.codebook_ = cv.lbg(
            rows,
            self.n_clusters,
            refine=self.refine,
            tol=self.tol,
            sample_weight=sample_weight,
            seed=self._seed(),
            threads=self._threads(),
        )
        return self.codebook_.vectors


class SelfOrganizingMap(_Centres):
    """`covey.som`. The map is `som_`; a label is a unit's number, and some may go unused."""

    def __init__(
        self,
        shape: Any = None,
        *,
        lattice: str = "rectangular",
        kernel: str = "gaussian",
        mode: str = "batch",
        init: Any = "pca",
        epochs: int | None = None,
        sigma: Any = None,
        learning_rate: Any = None,
        toroidal: bool = False,
        tol: float | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.shape, self.lattice, self.kernel, self.mode = shape, lattice, kernel, mode
        self.init, self.epochs, self.sigma, self.learning_rate = init, epochs, sigma, learning_rate
        self.toroidal, self.tol, self.random_state, self.n_jobs = (
            toroidal,
            tol,
            random_state,
            n_jobs,
        )

    def _centres(self, rows: Array, sample_weight: Array | None) -> Array:
        options = {
            name: value
            for name, value in self.get_params().items()
            if name not in ("random_state", "n_jobs")
        }
        self.som_ = cv.som(
            rows, **options, sample_weight=sample_weight, seed=self._seed(), threads=self._threads()
        )
        return self.som_.units
