"""The clustered heat map."""

from itertools import pairwise
from typing import Literal

import numpy as np

from covey._drawing import style
from covey._drawing.style import Axes
from covey._drawing.trees import link_colours, links
from covey._errors import NotNumeric
from covey._input.dataset import dataset
from covey._messages import message
from covey._types import Array, Data, Names
from covey.distance import pdist, squareform
from covey.hierarchy.build import linkage
from covey.hierarchy.dendrogram import Dendrogram

_MOST_NAMES = 80
_MOST_ROWS = 1000  # about a picture's pixels; more are drawn as means of neighbouring rows
_MOST_LINKS = 3000


def _margin_tree(ax: Axes, tree: Dendrogram, labels: Array | None, sideways: bool) -> None:
    from matplotlib.collections import LineCollection

    n = tree.n_leaves
    x = np.zeros(2 * n - 1)
    x[tree.leaves()] = np.arange(n)
    brackets = links(tree, np.arange(n - 1), x)[-_MOST_LINKS:]
    colours = link_colours(tree, np.arange(n - 1), labels)[-_MOST_LINKS:]
    ax.add_collection(
        LineCollection(
            list(brackets[..., ::-1] if sideways else brackets), colors=colours, linewidths=0.8
        )
    )
    top = 1.02 * float(tree.heights.max(initial=0)) or 1
    ax.set(xlim=(top, 0), ylim=(n - 0.5, -0.5)) if sideways else ax.set(
        xlim=(-0.5, n - 0.5), ylim=(0, top)
    )
    ax.set_axis_off()


def _cluster_strip(ax: Axes, labels: Array) -> None:
    """The clusters of the rows, in drawing order, with their numbers where there is room."""
    starts = np.flatnonzero(np.diff(labels, prepend=-1, append=-1))
    colours = style.colours(labels.max() + 1)
    for start, stop in pairwise(starts.tolist()):
        ax.axhspan(start, stop, color=tuple(colours[labels[start]]), linewidth=0)
        if 50 * (stop - start) > len(labels):
            ax.text(
                0.5,
                (start + stop) / 2,
                str(labels[start]),
                ha="center",
                va="center",
                color="white",
                fontsize=8,
            )
    ax.set(xlim=(0, 1), ylim=(len(labels), 0))
    ax.set_axis_off()


def _ticks(names: Names, order: Array) -> tuple[range, list[str]]:
    shown = order if len(order) <= _MOST_NAMES else order[:0]
    return range(len(shown)), [style.shortened(names[i] if names else i) for i in shown]


def _tree_of_columns(values: Array, method: str, metric: str, p: float | None) -> Dendrogram:
    """A column that has no direction counts as unrelated to all others."""
    columns = values.T
    unrelated = {"cosine": 1, "correlation": 1, "angular": np.pi / 2}.get(metric)
    directed = np.ptp(columns, axis=1) > 0 if metric == "correlation" else columns.any(axis=1)
    try:
        if unrelated is None or directed.all():
            return linkage(columns, method, metric, p=p)
        distances = unrelated * (1 - np.eye(len(columns)))
        if directed.sum() > 1:
            distances[np.ix_(directed, directed)] = squareform(pdist(columns[directed], metric))
        return linkage(distances, method, "precomputed")
    except ValueError as error:
        raise ValueError(
            message("the columns cannot be clustered: taken as rows, {error}", error=error)
        ) from None


def _order(tree: Dendrogram | Literal[False], count: int, what: str) -> Array:
    if tree is False:
        return np.arange(count)
    if tree.n_leaves != count:
        raise ValueError(
            f"the tree of the {what} has {tree.n_leaves} leaves, and X has {count} {what}"
        )
    return tree.leaves()


def heatmap(
    X: Data,
    k: int | None = None,
    *,
    method: str = "ward",
    metric: str = "euclidean",
    p: float | None = None,
    row_tree: Dendrogram | Literal[False] | None = None,
    column_tree: Dendrogram | Literal[False] | None = None,
    cmap: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw X with rows and columns in tree order, both trees, and k clusters of rows in colour.

    Trees that are not given are built with `method`, `metric` and `p`. False in place of a
    tree keeps that axis in its own order.
    """
    data = dataset(X)
    try:
        values = data.points()
    except NotNumeric as error:
        cause = message("a heat map shows numbers only, and {cause}", cause=error.cause)
        raise NotNumeric(cause, advice="") from None
    if row_tree is None:
        row_tree = linkage(values, method, metric, p=p)
    if column_tree is None:
        column_tree = _tree_of_columns(values, method, metric, p)
    if row_tree is False and k is not None:
        raise ValueError("k needs a tree of the rows to cut, and row_tree is False")
    rows = _order(row_tree, len(values), "rows")
    columns = _order(column_tree, values.shape[1], "columns")
    cells = values[np.ix_(rows, columns)]
    if len(rows) > _MOST_ROWS:
        cells = np.array([part.mean(axis=0) for part in np.array_split(cells, _MOST_ROWS)])
    low, high = np.nanpercentile(cells, [1, 99])
    signed = low < 0 < high and max(-low, high) < 3 * min(-low, high)
    low, high = (-max(-low, high), max(-low, high)) if signed else (low, high)

    ax = style.axes(ax, 9, 8)
    ax.set_axis_off()
    main = ax.inset_axes((0.17, 0, 0.83, 0.85))
    extent = (-0.5, len(columns) - 0.5, len(rows) - 0.5, -0.5)
    image = main.imshow(
        cells,
        cmap or ("RdBu_r" if signed else "viridis"),
        vmin=low,
        vmax=high,
        aspect="auto",
        extent=extent,
        interpolation="nearest",
    )
    width, height = style.inches(ax)
    main.set_xticks(
        *_ticks(data.columns, columns),
        rotation=90,
        fontsize=style.font_to_fit(0.83 * width, len(columns)),
        **style.LITERAL,
    )
    main.set_yticks(
        *_ticks(data.names, rows),
        fontsize=style.font_to_fit(0.85 * height, len(rows)),
        **style.LITERAL,
    )
    main.set_ylabel(f"{len(rows):,} rows" if len(rows) > _MOST_NAMES else "")
    main.yaxis.set(ticks_position="right", label_position="right")
    main.tick_params(length=0)
    main.spines[:].set_visible(False)
    if row_tree is not False:
        labels = None if k is None else row_tree.cut(k)
        margin = ax.inset_axes((0, 0, 0.165 if labels is None else 0.14, 0.85))
        _margin_tree(margin, row_tree, labels, True)
        if labels is not None:
            _cluster_strip(ax.inset_axes((0.142, 0, 0.025, 0.85)), labels[rows])
    if column_tree is not False:
        _margin_tree(ax.inset_axes((0.17, 0.855, 0.83, 0.145)), column_tree, None, False)
    ax.figure.colorbar(
        image, ax.inset_axes((0.03, 0.87, 0.022, 0.125)), extend="both"
    ).ax.tick_params(labelsize=8)
    return ax
