"""A finished tree."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from covey import _core
from covey._arguments import Execution, integer, number
from covey._input.dataset import dataset, floats
from covey._input.metrics import condensed
from covey._result import Result, record
from covey._types import Array, Data, Names, Progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@record
class Dendrogram(Result):
    """A binary tree over n leaves. Merge i makes node n + i.

    `np.asarray(tree)` is SciPy's linkage matrix, and SciPy's functions take the tree as it is.
    Indexing, `len` and `shape` are those of that matrix.
    """

    matrix: Array
    names: Names = None
    method: str | None = None

    @staticmethod
    def from_scipy(Z: Data, names: Iterable[object] | None = None) -> "Dendrogram":
        """A tree from a linkage matrix, which is checked and copied."""
        matrix = np.array(floats(Z, "Z"), np.float64)
        if matrix.ndim != 2:
            raise ValueError(f"Z must be a matrix of 4 columns; its shape is {matrix.shape}")
        _core.check_linkage(matrix)
        labels = None if names is None else tuple(map(str, names))
        if labels is not None and len(labels) != len(matrix) + 1:
            raise ValueError(f"there are {len(labels)} names for {len(matrix) + 1} leaves")
        return Dendrogram(matrix, labels)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        # Older SciPy refuses a matrix that it may not write to.
        return np.asarray(self.matrix, dtype) if copy is False else np.array(self.matrix, dtype)

    def __getitem__(self, index: Any) -> Any:
        return self.matrix[index]

    def __len__(self) -> int:
        return len(self.matrix)

    def __bool__(self) -> bool:
        return True  # even with one leaf, and so no merge

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.matrix.shape)

    def __repr__(self) -> str:
        method = f", method={self.method!r}" if self.method else ""
        return (
            f"Dendrogram({self.n_leaves} leaves{method}, height={self.heights.max(initial=0):.6g})"
        )

    @property
    def n_leaves(self) -> int:
        return len(self.matrix) + 1

    @property
    def heights(self) -> Array:
        return self.matrix[:, 2]

    @property
    def children(self) -> Array:
        """The two nodes that each merge joins."""
        return self.matrix[:, :2].astype(np.int64)

    @property
    def sizes(self) -> Array:
        """The number of leaves below each merge."""
        return self.matrix[:, 3].astype(np.int64)

    @property
    def coefficient(self) -> float:
        """The divisive coefficient of a `diana` tree, the agglomerative one of a `linkage` tree."""
        return _core.structure_coefficient(self.matrix)

    def cut(self, k: int | None = None, *, height: float | None = None) -> Array:
        """Labels for exactly k clusters, or for the merges at or below a height.

        Clusters are numbered in the order of their first rows.

        >>> Dendrogram.from_scipy([[0, 2, 1, 2], [1, 3, 5, 3]]).cut(2).tolist()
        [0, 1, 0]
        """
        if (k is None) == (height is None):
            raise ValueError("give either k or height")
        if k is not None:
            return _core.cut(self.matrix, integer("k", k))
        return _core.cut_at_height(self.matrix, number("height", height, -np.inf))

    def leaves(self) -> Array:
        """The leaves from left to right."""
        return _core.leaves(self.matrix)

    def cophenetic(self, *, threads: int | None = None) -> Array:
        """The height at which each pair of leaves joins, in condensed form."""
        with Execution(threads) as execution:
            return _core.cophenetic(self.matrix, execution)

    def cophenetic_correlation(self, D: Data, *, threads: int | None = None) -> float:
        """How well the tree keeps the distances D, square or condensed: Pearson's r."""
        with Execution(threads) as execution:
            return _core.cophenetic_correlation(
                self.matrix, condensed(dataset(D, "D"), threads, self.names), execution
            )

    def optimal_order(
        self, D: Data, *, threads: int | None = None, progress: Progress = False
    ) -> "Dendrogram":
        """The same tree, turned so that the distances D between neighbours have the least sum."""
        with Execution(threads, progress) as execution:
            matrix = _core.optimal_order(
                self.matrix, condensed(dataset(D, "D"), threads, self.names), execution
            )
        return Dendrogram(matrix, self.names, self.method)

    def to_newick(self) -> str:
        """Newick text. A branch's length is the difference of the heights at its ends."""
        from covey.hierarchy.newick import newick

        return newick(self.matrix, self.names)

    def plot(
        self,
        k: int | None = None,
        ax: "Axes | None" = None,
        *,
        height: float | None = None,
        max_leaves: int = 160,
    ) -> "Axes":
        """Draw the tree, coloured by a cut at k or at a height.

        A tree with more than `max_leaves` leaves is drawn from the top, with leaf counts.
        """
        from covey._drawing.trees import dendrogram

        return dendrogram(self, k, height, integer("max_leaves", max_leaves, 2), ax)
