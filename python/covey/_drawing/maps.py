"""Self-organizing maps."""

import math
from typing import Any

import numpy as np

from covey._arguments import choice
from covey._drawing import style
from covey._drawing.partitions import dots, plane, sample
from covey._drawing.protocols import Map
from covey._drawing.style import Axes
from covey._input.dataset import dataset, label_codes
from covey._types import Array, Data

KINDS = ("umatrix", "hits", "components", "labels", "projection")
_MOST_PLANES = 36
_MOST_NUMBERS = 400


def _cells(ax: Axes, som: Map, **paint: Any) -> Any:
    from matplotlib.collections import PolyCollection

    sides, radius, turn = (
        (6, 3**-0.5, np.pi / 6) if som.lattice == "hexagonal" else (4, 0.5**0.5, np.pi / 4)
    )
    angles = turn + 2 * np.pi * np.arange(sides) / sides
    corners = som.positions[:, None] + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    cells = PolyCollection(
        list(corners), edgecolors="white", linewidths=0.5 if len(corners) < 1000 else 0, **paint
    )
    ax.add_collection(cells)
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    ax.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]), aspect="equal")
    ax.set_axis_off()
    return cells


def _shaded(ax: Axes, som: Map, values: Array, title: str, cmap: str, size: float = 11) -> None:
    cells = _cells(ax, som, array=values.ravel(), cmap=cmap)
    wide = som.shape[1] > 3 * som.shape[0]
    bar = ax.inset_axes((0, -0.5, 1, 0.25) if wide else (1.03, 0, 0.04, 1))
    ax.figure.colorbar(cells, bar, orientation="horizontal" if wide else "vertical").ax.tick_params(
        labelsize=size - 2
    )
    ax.set_title(title, fontsize=size, **style.LITERAL)


def _hits(ax: Axes, som: Map, X: Data) -> None:
    hits = som.hits(X).ravel()
    _shaded(ax, som, hits, "rows per unit", "Blues")
    ax.collections[0].set_edgecolor("#dddddd")
    size = min(9, 70 * style.inches(ax)[0] / som.shape[1] / max(2.5, len(str(hits.max()))))
    for (x, y), count in (
        zip(som.positions, hits, strict=True) if len(hits) <= _MOST_NUMBERS else ()
    ):
        colour = "white" if count > 0.6 * hits.max() else style.INK
        ax.text(x, y, str(count or ""), ha="center", va="center", fontsize=size, color=colour)


def _components(ax: Axes, som: Map) -> None:
    count = min(_MOST_PLANES, som.weights.shape[2])
    across = math.ceil(count**0.5)
    down = math.ceil(count / across)
    ax.set_axis_off()
    if count < som.weights.shape[2]:
        ax.set_title(f"the first {count} of {som.weights.shape[2]} columns")
    for j in range(count):
        panel = ax.inset_axes(
            (j % across / across, 1 - (j // across + 0.97) / down, 0.76 / across, 0.8 / down)
        )
        name = style.shortened(som.columns[j]) if som.columns else f"column {j}"
        _shaded(panel, som, som.weights[..., j], name, "viridis", 11 - across * 0.8)


def _labels(ax: Axes, som: Map, X: Data) -> None:
    som.unit_labels  # noqa: B018 - says what to do if there are none
    colours = style.colours(len(som.classes))
    faces = colours[som.unit_codes]
    if X is not None:
        faces = np.where(som.hits(X).reshape(-1, 1) > 0, faces, 0.7 + 0.3 * faces)
    _cells(ax, som, facecolors=faces)
    ax.set_title("class of each unit" + " (pale: no rows)" * (X is not None), fontsize=11)
    style.legend(ax, [style.shortened(name) for name in som.classes[:30]], colours[:30])


def _projection(ax: Axes, som: Map, X: Data, y: Data) -> None:
    from matplotlib.collections import LineCollection

    rows = dataset(X).new_points(som.weights.shape[2], som.columns)
    drawn, project = sample(len(rows)), plane(ax, rows, som.columns)
    if y is None:
        dots(ax, project(rows[drawn]), style.FAINT)
    else:
        codes, _, names = label_codes(y, "y", len(rows))
        colours = style.colours(len(names or ()))
        dots(ax, project(rows[drawn]), colours[codes[drawn]])
        style.legend(ax, [style.shortened(name) for name in names or ()][:30], colours[:30])
    units, places, cols = project(som.units), som.positions, som.shape[1]
    edges = []
    for step in {1, cols - 1, cols, cols + 1} - {0}:
        touching = np.flatnonzero(np.linalg.norm(places[step:] - places[:-step], axis=1) < 1.01)
        edges += list(np.stack([units[touching], units[touching + step]], axis=1))
    ax.add_collection(LineCollection(edges, colors=style.INK, linewidths=0.6))
    ax.scatter(units[:, 0], units[:, 1], 6, style.INK, linewidths=0)


def draw(som: Map, kind: str, X: Data, y: Data, ax: Axes | None) -> Axes:
    kind = choice("kind", kind, KINDS)
    if X is None and (kind in ("hits", "projection") or (kind == "labels" and y is not None)):
        raise ValueError(f"the {kind} plot needs the rows X")
    ax = style.axes(ax, *((9, 7) if kind == "components" else (6.4, 5)))
    if kind == "umatrix":
        _shaded(ax, som, som.umatrix(), "U-matrix: mean distance to neighbours", "magma_r")
    elif kind == "hits":
        _hits(ax, som, X)
    elif kind == "components":
        _components(ax, som)
    elif kind == "labels":
        _labels(ax, som if y is None else som.label_units(X, y), X)
    else:
        _projection(ax, som, X, y)
    return ax
