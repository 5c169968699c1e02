"""Monothetic divisive clustering: a tree of yes-or-no questions."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from covey import _core
from covey._arguments import Execution
from covey._input.columns import Column, Value
from covey._input.dataset import dataset
from covey._result import Result, brief, record
from covey._types import Array, Data, Names, Progress
from covey.hierarchy.dendrogram import Dendrogram

if TYPE_CHECKING:
    from matplotlib.axes import Axes


# The columns of a result's `nodes` and `fills`, which saved files hold in this order.
_NODE_FIELDS = ("column", "step", "size", "if_first", "if_second")
_FILL_FIELDS = ("donor", "opposite", "majority")


class Split(NamedTuple):
    """`size` rows divided at depth `step` by `column`: its name if it has one, else its number."""

    column: str | int
    step: int
    size: int


def _folded(level: Value) -> Value:
    return level.strip().casefold() if isinstance(level, str) else level


def _two_levels(column: Column, label: object) -> tuple[Value, ...]:
    levels = column.plain_levels
    used = [levels[code] for code in np.flatnonzero(np.bincount(column.values + 1)[1:])]
    distinct = {_folded(level): level for level in reversed(used)}
    if len(distinct) > 2:
        raise ValueError(
            f"mona needs two-valued columns, and column {label!r} "
            f"has {len(distinct)} values: {brief(used)}"
        )
    return tuple(
        distinct[key] for key in sorted(distinct, key=lambda key: (isinstance(key, str), key))
    )


def _bits(columns: list[Column], levels: tuple[tuple[Value, ...], ...], names: Names) -> Array:
    bits = np.empty((len(columns), len(columns[0].values)), np.int8)
    for j, (column, pair) in enumerate(zip(columns, levels, strict=True)):
        known = [_folded(level) for level in pair]
        codes = {v: known.index(_folded(v)) for v in column.plain_levels if _folded(v) in known}
        bits[j] = column.recoded(codes, 2 if len(pair) == 2 else 0, -1)
        if bits[j].max() > 1:
            row = int(bits[j].argmax())
            value, label = column.plain_levels[column.values[row]], names[j] if names else j
            raise ValueError(
                f"row {row} has {value!r} in column {label!r}, not one of {brief(pair)}"
            )
    return np.ascontiguousarray(bits.T)


def _by_name(table: Array, fields: tuple[str, ...]) -> dict[str, Array]:
    if table.shape[1:] != (len(fields),):
        raise ValueError("a table of the model has the wrong width")
    return dict(zip(fields, np.ascontiguousarray(table.T), strict=True))


def follow_rules(bits: Array, nodes: Array, fills: Array) -> Array:
    """The group that each row of coded bits reaches. A damaged model is a ValueError."""
    return _core.mona_predict(
        bits, splits=_by_name(nodes, _NODE_FIELDS), fills=_by_name(fills, _FILL_FIELDS)
    )


@record
class Mona(Result):
    """`labels` are the groups that no column can split. `tree.cut(k)` gives coarser ones.

    Each row of `nodes` is a split's column, step and size, then for each of the column's two
    `levels` the next split, or -1 - label. `fills` says how missing values are filled in.
    """

    labels: Array
    tree: Dendrogram
    nodes: Array
    fills: Array
    levels: tuple[tuple[Value, ...], ...]
    columns: Names = None

    @property
    def splits(self) -> tuple[Split, ...]:
        """Every split, each before those of its parts."""
        names = self.columns or range(len(self.levels))
        return tuple(
            Split(names[column], step, size) for column, step, size, *_ in self.nodes.tolist()
        )

    def predict(self, B: Data) -> Array:
        """The group that the rules lead each new row to."""
        columns = dataset(B, "B").new_categories(len(self.levels), self.columns)
        return follow_rules(_bits(columns, self.levels, self.columns), self.nodes, self.fills)

    def _lines(self, max_depth: int | None) -> Iterator[str]:
        sizes, nodes = np.bincount(self.labels), self.nodes.tolist()
        stack = [(0, 1), (0, 0)] if nodes else []
        while stack:
            node, side = stack.pop()
            column, step, _, *following = nodes[node]
            name = self.columns[column] if self.columns else f"column {column}"
            line, target = (
                f"{'  ' * (step - 1)}{name} = {self.levels[column][side]}",
                following[side],
            )
            if target < 0:
                size = int(sizes[~target])
                yield f"{line}: cluster {~target} ({size} row{'s' * (size > 1)})"
                continue
            yield f"{line} ({nodes[target][2]} rows)"
            if max_depth is None or step < max_depth:
                stack += [(target, 1), (target, 0)]

    def rules(self, max_depth: int | None = None) -> str:
        """The splits as indented text."""
        return "\n".join(self._lines(max_depth))

    def plot(
        self, k: int | None = None, ax: "Axes | None" = None, *, height: float | None = None
    ) -> "Axes":
        """Draw the top of the tree, with the column of each split."""
        from covey._drawing.trees import dendrogram

        # The splits are the tree's last merges, from the deepest step up.
        order = np.argsort(-self.nodes[:, 1], kind="stable")
        first, splits = len(self.labels) - 1 - len(order), self.splits
        names = [splits[i].column if self.columns else f"column {splits[i].column}" for i in order]
        return dendrogram(
            self.tree, k, height, min(16, len(order) + 1), ax, dict(enumerate(names, first))
        )

    def __repr__(self) -> str:
        lines = list(islice(self._lines(None), 33))
        shown = lines if len(lines) < 33 else [*self._lines(3), "..."]
        return "\n".join([f"Mona({len(self.labels)} rows, {len(self.nodes) + 1} clusters)", *shown])


def mona(B: Data, *, threads: int | None = None, progress: Progress = False) -> Mona:
    """Split again and again by the column that is most associated with the others.

    Each column has at most two values, such as 0 and 1 or "yes" and "no". A missing value is
    filled in from the most associated column.

    >>> print(mona([[0, 0], [0, 1], [1, 1]]).rules())
    column 0 = 0 (2 rows)
      column 1 = 0: cluster 0 (1 row)
      column 1 = 1: cluster 1 (1 row)
    column 0 = 1: cluster 2 (1 row)
    """
    data = dataset(B, "B")
    names, columns = data.columns, data.categories()
    levels = tuple(
        _two_levels(column, names[j] if names else j) for j, column in enumerate(columns)
    )
    with Execution(threads, progress) as execution:
        found = _core.mona(_bits(columns, levels, names), execution)
    return Mona(
        labels=found["labels"],
        tree=Dendrogram(found["linkage"], data.names, "mona"),
        nodes=np.column_stack([found["splits"][field] for field in _NODE_FIELDS]),
        fills=np.column_stack([found["fills"][field] for field in _FILL_FIELDS]),
        levels=levels,
        columns=names,
    )
