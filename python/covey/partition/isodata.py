"""ISODATA: k-means that changes its number of clusters."""

from covey import _core
from covey._arguments import Execution, integer, optional_integer, optional_number, seed_value
from covey._input.dataset import dataset, points_for_centres, weights
from covey._result import Result, record
from covey._types import Data, Progress, Seed
from covey.partition.kmeans import given_start, kmeans
from covey.partition.result import Partition


@record
class IsodataStep(Result):
    """The clusters that one iteration settled on after its discards, and what it did to them."""

    clusters: int
    sse: float
    discarded: int
    split: int
    merged: int

    def __repr__(self) -> str:
        return (
            f"{self.clusters} clusters, sse {self.sse:.6g}: "
            f"discarded {self.discarded}, split {self.split}, merged {self.merged}"
        )


@record
class IsodataPartition(Partition):
    """A Partition with each iteration's `history` and the thresholds that were in force."""

    history: tuple[IsodataStep, ...] = ()
    min_size: float = 0
    max_std: float = 0
    min_distance: float = 0


def isodata(
    X: Data,
    k: int,
    *,
    min_size: float | None = None,
    max_std: float | None = None,
    min_distance: float | None = None,
    max_merges: int | None = None,
    init: Data = None,
    max_iter: int = 100,
    sample_weight: Data = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: Progress = False,
) -> IsodataPartition:
    """Start from k clusters; discard small ones, split wide ones and merge close ones.

    min_size: a cluster with fewer rows is discarded.
    max_std: a cluster with a larger standard deviation in any column is split.
    min_distance: centres that are closer are merged, at most `max_merges` pairs at a time.
    Thresholds that are left out keep the groups that clear valleys separate, or else the k
    clusters that were asked for. `init` is as for `kmeans`.

    >>> len(isodata([0, 1, 2, 50, 51, 52, 90, 91, 92], 1).centers)
    3
    """
    data = dataset(X)
    rows, columns, k = points_for_centres(data), data.columns, integer("k", k)
    if isinstance(init, str):
        init = kmeans(
            rows, k, init=init, max_iter=0, sample_weight=sample_weight, seed=seed
        ).centers
    with Execution(threads, progress) as execution:
        found = _core.isodata(
            rows,
            k,
            start=None if init is None else given_start(init, k, rows, columns),
            min_size=optional_number("min_size", min_size),
            max_std=optional_number("max_std", max_std),
            min_distance=optional_number("min_distance", min_distance),
            max_merges=optional_integer("max_merges", max_merges, 0),
            max_iter=integer("max_iter", max_iter),
            sample_weight=weights(sample_weight),
            seed=seed_value(seed),
            execution=execution,
        )
    return IsodataPartition(
        **found["partition"],
        columns=columns,
        names=data.names,
        history=tuple(IsodataStep(**step) for step in found["history"]),
        min_size=found["min_size"],
        max_std=found["max_std"],
        min_distance=found["min_distance"],
    )
