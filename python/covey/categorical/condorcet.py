"""Categorical records, clustered by vote."""

import numpy as np

from covey import _core
from covey._arguments import Execution, integer, number, optional_integer
from covey._input.columns import Column, Value
from covey._input.dataset import Dataset, dataset
from covey._result import Result, brief, record
from covey._types import Array, Data, Names, Progress
from covey.categorical.ranges import Edges, find_ranges, in_ranges


def _ranged(
    data: Dataset,
    columns: list[Column],
    edges: tuple[Edges | None, ...],
    fitted: tuple[tuple[Value, ...], ...] | None = None,
) -> list[Column]:
    """The columns with their measurements in ranges, which must be the `fitted` levels if given."""
    result = list(columns)
    for j, own in enumerate(edges):
        if own is None or not columns[j].levels:
            continue
        ranged = in_ranges(columns[j], own)
        if ranged is None or (fitted and ranged.levels != fitted[j]):
            raise TypeError(f"{data.label(j)} must hold the same kind of measurement as in the fit")
        result[j] = ranged
    return result


@record
class CondorcetPartition(Result):
    """`score` is the sum of the votes over all pairs of records within clusters.

    `records` holds the fitted table as positions in each column's `levels`, -1 for missing.
    `edges` holds, for each column of measurements, where its ranges meet; None for other columns.
    The edges of dates are in seconds since 1970, and those of other times in seconds.
    """

    labels: Array
    score: int
    mode_codes: Array
    n_passes: int
    converged: bool
    records: Array
    levels: tuple[tuple[Value, ...], ...]
    columns: Names = None
    names: Names = None
    edges: tuple[Edges | None, ...] = ()

    @property
    def sizes(self) -> Array:
        return np.bincount(self.labels)

    @property
    def modes(self) -> Array:
        """Each cluster's commonest value in each column; None where it has no value."""
        pairs = zip(self.levels, self.mode_codes.T, strict=True)
        return np.column_stack(
            [np.array([*levels, None], object)[codes] for levels, codes in pairs]
        )

    def __repr__(self) -> str:
        sizes = self.sizes
        return f"CondorcetPartition(k={len(sizes)}, score={self.score}, sizes={brief(sizes)})"

    def predict(self, table: Data) -> Array:
        """The cluster that each new record scores highest with. It opens no new cluster."""
        data = dataset(table).aligned(self.columns)
        columns = data.new_categories(len(self.levels), self.columns)
        columns = _ranged(data, columns, self.edges, self.levels)
        codes = [
            column.recoded({level: code for code, level in enumerate(levels)}, len(levels), -1)
            for column, levels in zip(columns, self.levels, strict=True)
        ]
        with Execution() as execution:
            return _core.condorcet_predict(
                self.records, self.labels, np.column_stack(codes).astype(np.int32), execution
            )


def condorcet(
    table: Data,
    *,
    max_passes: int = 20,
    max_clusters: int | None = None,
    tol: float = 0,
    n_bins: int | None = 3,
    threads: int | None = None,
    progress: Progress = False,
) -> CondorcetPartition:
    """Cluster categorical records by vote, finding the number of clusters.

    A field votes +1 where two records agree and -1 where they differ; None and NaN cast no vote.
    Passes end at `max_passes`, when less than the share `tol` of the records move, or when none do.
    A column of measurements is first cut into `n_bins` ranges by k-means, and a column of names is
    an error. None takes every distinct value as a category. Measurements are numbers or times that
    have fractions or over 20 different values, but a bare matrix of integers holds codes.

    >>> condorcet([["a", "x"], ["b", "y"], ["a", "x"]]).labels.tolist()
    [0, 1, 0]
    """
    max_passes = integer("max_passes", max_passes)
    max_clusters = optional_integer("max_clusters", max_clusters)
    tol = number("tol", tol)
    data = dataset(table, "table")
    columns = data.categories()
    edges = () if n_bins is None else find_ranges(data, columns, integer("n_bins", n_bins))
    columns = _ranged(data, columns, edges)
    records = np.ascontiguousarray(np.array([column.values for column in columns]).T)
    with Execution(threads, progress) as execution:
        fit = _core.condorcet(
            records, max_passes=max_passes, max_clusters=max_clusters, tol=tol, execution=execution
        )
    levels = tuple(column.plain_levels for column in columns)
    return CondorcetPartition(
        **fit, records=records, levels=levels, columns=data.columns, names=data.names, edges=edges
    )
