"""The estimators whose model is a set of centres."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

import covey as cv
from covey import _core
from covey._arguments import Run
from covey._errors import TooFewDistinctRows
from covey._input.arrays import same_type
from covey._input.dataset import weights
from covey._streaming.rows import nearest
from covey._types import Array, Data
from covey.estimators.base import Estimator

Fitted = TypeVar("Fitted", bound=cv.Partition)


def _weights(sample_weight: Data, rows: Array) -> Array | None:
    """One number stands for every row."""
    if isinstance(sample_weight, int | float | np.number):
        sample_weight = np.full(len(rows), sample_weight)
    return weights(sample_weight, len(rows))


def _with_enough_rows(fit: Callable[[int], Fitted], k: int, rows: Array) -> Fitted:
    """Like scikit-learn: too few rows are an error, but too few different ones only a warning."""
    if isinstance(k, int | np.integer) and k > len(rows):
        raise ValueError(f"n_samples={len(rows)} should be >= n_clusters={k}")
    try:
        return fit(k)
    except TooFewDistinctRows as error:
        message = f"only {error.distinct} distinct rows were found, for n_clusters={k}"
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return fit(error.distinct)


class _Centres(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    def _centres(self, rows: Array, sample_weight: Array | None) -> Array | cv.Partition:
        raise NotImplementedError

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        rows = self._validated(X, True, order="C")
        given = _weights(sample_weight, rows)
        found = self._centres(rows, given)
        self.cluster_centers_ = np.array(getattr(found, "centers", found))
        self._n_features_out = len(self.cluster_centers_)
        if isinstance(found, cv.Partition):
            self.labels_, self.inertia_ = np.array(found.labels), found.sse
        else:
            self.labels_, self.inertia_ = self._nearest(rows), self._error(rows, given)
        return self

    def _nearest(self, rows: Array) -> Any:
        return nearest(rows, self.cluster_centers_, None, Run(self._threads() or 0))

    def _error(self, rows: Array, masses: Array | None) -> float:
        return _core.step(
            *same_type(rows, self.cluster_centers_), masses, Run(self._threads() or 0)
        )["error"]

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
        rows = self._validated(X, False, order="C")
        return -self._error(rows, _weights(sample_weight, rows))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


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
        is_random = callable(self.init) or (isinstance(self.init, str) and self.init == "random")
        runs = (10 if is_random else 1) if self.n_init == "auto" else int(self.n_init)

        def run(k: int, init: Any, n_init: int) -> cv.Partition:
            return cv.kmeans(
                rows,
                k,
                method=self.method,
                init=init,
                refine=isinstance(self.init, str) if self.refine is None else self.refine,
                n_init=n_init,
                max_iter=self.max_iter,
                tol=self.tol,
                sample_weight=sample_weight,
                seed=self._seed(),
                threads=self._threads(),
            )

        def fit(k: int) -> cv.Partition:
            if callable(self.init):
                random = check_random_state(self.random_state)
                starts = (self.init(rows, k, random_state=random) for _ in range(runs))
                return min((run(k, start, 1) for start in starts), key=lambda fit: fit.sse)
            if isinstance(self.init, str):
                return run(k, "forgy" if is_random else self.init, runs)
            return run(k, self.init if k == self.n_clusters else self.init[:k], 1)

        partition = _with_enough_rows(fit, self.n_clusters, rows)
        self.n_iter_ = partition.n_iter
        # Spare centres repeat the others, and so get no row.
        centers = np.resize(partition.centers, (self.n_clusters, rows.shape[1]))
        return replace(partition, centers=centers)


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
        options: dict[str, Any] = {
            "sample_weight": sample_weight,
            "seed": self._seed(),
            "threads": self._threads(),
        }
        result = _with_enough_rows(
            lambda k: cv.isodata(rows, k, **limits | options), self.n_clusters, rows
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
