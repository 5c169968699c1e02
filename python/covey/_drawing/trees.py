"""Dendrograms."""

from collections.abc import Mapping

import numpy as np

from covey import _core
from covey._drawing import style
from covey._drawing.protocols import Tree
from covey._drawing.style import Axes
from covey._types import Array

_TRUNCATED_LEAVES = 40


def links(tree: Tree, merges: Array, x: Array) -> Array:
    """The brackets of these ascending merges, as four points each. Fills in their places in `x`."""
    n, children = tree.n_leaves, tree.children[merges]
    for merge, (left, right) in zip(merges.tolist(), children.tolist(), strict=True):
        x[n + merge] = (x[left] + x[right]) / 2
    y = np.zeros(2 * n - 1)
    y[n + merges] = tree.heights[merges]
    left, right, top = children[:, 0], children[:, 1], y[n + merges]
    return np.stack(
        [
            np.column_stack([x[left], x[left], x[right], x[right]]),
            np.column_stack([y[left], top, top, y[right]]),
        ],
        axis=2,
    )


def link_colours(tree: Tree, merges: Array, labels: Array | None) -> Array:
    """Each merge in the colour of its cluster, and those above the cut in ink."""
    colours = np.tile(style.matplotlib.colors.to_rgb(style.INK), (len(merges), 1))
    if labels is not None:
        first, in_order = (
            _core.first_positions(tree.matrix)[tree.n_leaves + merges],
            labels[tree.leaves()],
        )
        inside = in_order[first] == in_order[first + tree.sizes[merges] - 1]
        colours[inside] = style.colours(labels.max() + 1)[in_order[first[inside]]]
    return colours


def dendrogram(
    tree: Tree,
    k: int | None,
    height: float | None,
    max_leaves: int,
    ax: Axes | None,
    captions: Mapping[int, object] | None = None,
) -> Axes:
    from matplotlib.collections import LineCollection

    n = tree.n_leaves
    labels = None if k is None and height is None else tree.cut(k, height=height)
    clusters = 1 if labels is None else int(labels.max()) + 1
    shown = n if n <= max_leaves else min(max_leaves, max(_TRUNCATED_LEAVES, 2 * clusters))
    peaks, first = _core.peak_heights(tree.matrix), _core.first_positions(tree.matrix)
    by_height = np.argsort(peaks, kind="stable")
    merges = np.sort(by_height[n - shown :])
    tips = np.setdiff1d(tree.children[merges], n + merges) if n > 1 else np.zeros(1, int)
    tips = tips[np.argsort(first[tips])]
    x = np.zeros(2 * n - 1)
    x[tips] = np.arange(shown)

    ax = style.axes(ax, float(np.clip(1.5 + 0.16 * shown, 6 + 4 * bool(captions), 16)), 5)
    brackets, colours = links(tree, merges, x), link_colours(tree, merges, labels)
    ax.add_collection(
        LineCollection(list(brackets), colors=colours, linewidths=1.4 if shown < 80 else 1)
    )
    for merge in merges if captions else ():
        caption = style.shortened((captions or {}).get(merge, ""))
        ax.text(
            x[n + merge],
            tree.heights[merge],
            caption,
            ha="center",
            va="top",
            fontsize=7,
            bbox={"color": "white", "pad": 1},
            **style.LITERAL,
        )
    sizes = np.concatenate([np.ones(n, int), tree.sizes])[tips]
    texts = [
        f"({size:,})"
        if size > 1
        else style.shortened(tree.names[tip] if tree.names else "row " * (shown < n) + str(tip))
        for tip, size in zip(tips, sizes, strict=True)
    ]
    width = style.inches(ax)[0]
    upright = shown * max(map(len, texts)) < 9 * width
    ax.set_xticks(
        range(shown),
        texts,
        rotation=0 if upright else 90,
        fontsize=style.font_to_fit(width, shown),
        **style.LITERAL,
    )
    top = float(tree.heights.max(initial=0)) or 1.0
    if labels is not None:
        for text, colour in zip(
            ax.get_xticklabels(),
            style.colours(clusters)[labels[tree.leaves()[first[tips]]]],
            strict=True,
        ):
            text.set_color(tuple(0.8 * colour))
        steps = np.concatenate([[0], peaks[by_height], [1.06 * top]])
        line = (steps[n - clusters] + steps[n - clusters + 1]) / 2 if height is None else height
        ax.axhline(line, color=style.FAINT, linestyle="--", linewidth=1)
        ax.annotate(
            f" k = {clusters}",
            (1, line),
            xycoords=("axes fraction", "data"),
            va="center",
            color=style.INK,
        )
    if shown < n:
        ax.set_xlabel(f"the top {shown} branches of {n:,} leaves, with their numbers of leaves")
    ax.set(
        xlim=(-0.7, shown - 0.3),
        ylim=(0, 1.05 * top),
        ylabel=f"height ({tree.method})" if tree.method else "height",
    )
    ax.spines["bottom"].set_visible(False)
    ax.tick_params(axis="x", length=0)
    return ax
