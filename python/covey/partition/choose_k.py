"""Choosing the number of clusters."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from covey import _core
from covey._input.arguments import Execution, choice, integer, seed_value
from covey._input.arrays import points_for_centres, weights
from covey._input.frames import column_names, row_names
from covey._result import Result, brief, record
from covey._types import Array, Data, Progress, Seed
from covey.partition.result import Partition

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CRITERIA = ("auto", "knee", "silhouette", "calinski_harabasz", "gap")


@record
class KChoice(Result):
    """One partition, error and score for each of `ks`. A score is NaN where it is undefined."""

    best: int
    knee: int
    criterion: str
    scores: Array
    partitions: tuple[Partition, ...]

    @property
    def ks(self) -> Array:
        return np.array([len(partition.centers) for partition in self.partitions])

    @property
    def sse(self) -> Array:
        return np.array([partition.sse for partition in self.partitions])

    @property
    def partition(self) -> Partition:
        """The partition into `best` clusters."""
        return self.partitions[int(np.searchsorted(self.ks, self.best))]

    def predict(self, X: Data, *, threads: int | None = None) -> Any:
        return self.partition.predict(X, threads=threads)

    def __repr__(self) -> str:
        return (
            f"KChoice(best={self.best} by {self.criterion}, knee={self.knee}, ks={brief(self.ks)})"
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the error against k, with the knee and the best k marked."""
        from covey.plot.partitions import error_curve

        return error_curve(self, ax)


def choose_k(
    X: Data,
    ks: Iterable[int] = range(1, 11),
    *,
    criterion: str = "auto",
    sample_weight: Data = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: Progress = False,
) -> KChoice:
    """Run k-means for each k and pick one. A k above the number of distinct rows is left out.

    criterion: "auto" (the knee of the error curve, or 1 if the gap statistic finds no clusters
    there), "knee", "silhouette" (quadratic in the rows), "calinski_harabasz" or "gap".

    >>> choose_k([0, 1, 2, 50, 51, 52, 90, 91, 92], range(1, 6)).best
    3
    """
    if not isinstance(ks, Iterable):
        raise TypeError(f"ks must be several integers, such as range(1, 11), not {ks!r}")
    name = criterion.replace("-", "_") if isinstance(criterion, str) else criterion
    kind, tried = choice("criterion", name, CRITERIA), [integer("each of ks", k) for k in ks]
    with Execution(threads, progress) as execution:
        best, knee, scores, fits = _core.choose_k(
            points_for_centres(X), tried, kind, weights(sample_weight), seed_value(seed), execution
        )
    names = column_names(X), row_names(X)
    return KChoice(
        best, knee, CRITERIA[kind], scores, tuple(Partition(*fit, *names) for fit in fits)
    )
