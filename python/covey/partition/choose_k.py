"""Choosing the number of clusters."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from covey import _core
from covey._arguments import Execution, choice, integer, seed_value
from covey._input.dataset import dataset, points_for_centres, weights
from covey._result import Result, brief, record
from covey._types import Array, Data, Progress, Seed
from covey.partition.result import Partition

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@record
class KChoice(Result):
    """One partition, error and score for each of `ks`. A score is NaN where it is undefined.

    clustered: whether the data has more structure than one cloud would.
    groups: how many groups clear valleys separate; 1 if there is no valley. It can lie outside
        `ks`. It is None in a choice that covey 0.1 saved.
    """

    best: int
    knee: int
    criterion: str
    scores: Array
    partitions: tuple[Partition, ...]
    clustered: bool
    groups: int | None

    @property
    def score_name(self) -> str:
        """What `scores` holds."""
        if self.criterion == "auto" and self.groups is not None:
            return "separation"
        return "sharpness" if self.criterion in ("auto", "knee") else self.criterion

    @property
    def remarks(self) -> tuple[str, ...]:
        """What a reader of `best` should know."""
        first, last = self.ks[[0, -1]]
        if not self.clustered:
            return ("not clustered: one cloud explains the data",)
        remarks = []
        if self.groups == 1:
            remarks.append("the data is not one cloud, but no clear valley divides it")
        if self.groups and self.groups > 1 and self.groups != self.best:
            remarks.append(f"clear valleys separate {self.groups} groups")
        if self.best == last and self.partition.sse > 0:
            remarks.append("the best k is at the end of the range: a larger one may be better")
        elif self.best == first and first > 2:
            remarks.append("the best k is at the end of the range: a smaller one may be better")
        return tuple(remarks)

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
        head = f"best={self.best} by {self.criterion}, knee={self.knee}, ks={brief(self.ks)}"
        return "\n  ".join([f"KChoice({head})", *self.remarks])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the error and the scores against k, with the best k marked."""
        from covey._drawing.partitions import error_curve

        return error_curve(self, ax)


def choose_k(
    X: Data,
    ks: Iterable[int] | None = None,
    *,
    criterion: str = "auto",
    sample_weight: Data = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: Progress = False,
) -> KChoice:
    """Run k-means for each k and pick one. A k above the number of distinct rows is left out.

    ks: None searches upward from 1 until well past the best k, and at most to 256.
    criterion: "auto" (the groups that valleys separate; else the knee of the error curve, or 1 for
        one cloud), "knee", "silhouette" (quadratic in the rows), "calinski_harabasz" or "gap".

    >>> choose_k([0, 1, 2, 50, 51, 52, 90, 91, 92]).best
    3
    """
    if not isinstance(ks, Iterable | None):
        raise TypeError(f"ks must be several integers, such as range(1, 11), not {ks!r}")
    name = criterion.replace("-", "_") if isinstance(criterion, str) else criterion
    criterion = choice("criterion", name, _core.CRITERIA)
    tried = None if ks is None else [integer("each of ks", k) for k in ks]
    data = dataset(X)
    with Execution(threads, progress) as execution:
        found = _core.choose_k(
            points_for_centres(data),
            ks=tried,
            criterion=criterion,
            sample_weight=weights(sample_weight),
            seed=seed_value(seed),
            execution=execution,
        )
    return KChoice(
        best=found["best"],
        knee=found["knee"],
        criterion=criterion,
        scores=found["scores"],
        partitions=tuple(
            Partition(**fit, columns=data.columns, names=data.names) for fit in found["partitions"]
        ),
        clustered=found["clustered"],
        groups=found["groups"],
    )
