"""Flat clusterings: the rows by cluster, and the error against k."""

from collections.abc import Callable

import numpy as np

from covey import _core
from covey._drawing import style
from covey._drawing.protocols import Clusters, ErrorCurve
from covey._drawing.style import Axes
from covey._input.dataset import dataset
from covey._types import Array, Data, Names

_MOST_DOTS = 50_000
_MOST_NAMED = 20


def plane(ax: Axes, rows: Array, columns: Names) -> Callable[[Array], Array]:
    """Label the axes, and return the map from rows to the plane that shows them best."""
    names = [style.shortened(name) for name in columns or ("column 0", "column 1")]
    if rows.shape[1] <= 2:
        ax.set_xlabel(names[0], **style.LITERAL)
        ax.set_ylabel(names[1] if rows.shape[1] == 2 else "", **style.LITERAL)
        return lambda points: np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
    pca = _core.principal_axes(rows, count=2)
    shares = pca["variances"] / (pca["total_variance"] or 1)
    for number, axis in enumerate((ax.xaxis, ax.yaxis)):
        axis.set_label_text(f"principal component {number + 1} ({shares[number]:.0%} of variance)")
    return lambda points: (points - pca["mean"]) @ pca["axes"].T


def sample(count: int) -> Array:
    """The rows to draw, shuffled so that no cluster hides the others."""
    return np.random.default_rng(0).choice(count, min(count, _MOST_DOTS), replace=False)


def dots(ax: Axes, places: Array, colours: Array | str) -> None:
    size = float(np.clip(6000 / len(places), 1.5, 28))
    ax.scatter(
        places[:, 0],
        places[:, 1],
        size,
        colours,
        linewidths=0,
        alpha=0.8,
        rasterized=len(places) > 5000,
    )


def clusters(partition: Clusters, X: Data, ax: Axes | None) -> Axes:
    k, width = partition.centers.shape
    rows = dataset(X).new_points(width, partition.columns)
    rows = rows[sample(len(rows))]
    ax, labels = style.axes(ax, 7), partition.predict(rows)
    project = plane(ax, rows, partition.columns)
    places, centres = project(rows), project(partition.centers)
    if width == 1:
        places[:, 1], centres[:, 1] = labels, np.arange(k)
        ax.set(ylabel="cluster", yticks=range(0, k, 1 + k // _MOST_NAMED))
    dots(ax, places, style.colours(k)[labels])
    ax.scatter(
        centres[:, 0],
        centres[:, 1],
        110 if k <= _MOST_NAMED else 25,
        style.INK,
        marker="X",
        edgecolors="white",
        linewidths=0.8,
    )
    if k <= _MOST_NAMED:
        style.legend(
            ax,
            [f"{c} ({size:,})" for c, size in enumerate(partition.sizes)],
            style.colours(k),
            "cluster (rows)",
        )
    return ax


def error_curve(choice: ErrorCurve, ax: Axes | None) -> Axes:
    ax, ks, colours = style.axes(ax, 7, 4.8), choice.ks.tolist(), style.colours(4)
    dot = 5 if len(ks) <= 30 else 3
    lines = ax.plot(ks, choice.sse, "o-", color=tuple(colours[0]), markersize=dot, label="error")
    lines += ax.plot(
        choice.knee,
        choice.sse[ks.index(choice.knee)],
        "o",
        markersize=13,
        fillstyle="none",
        color=tuple(colours[0]),
        label=f"knee: k = {choice.knee}",
    )
    other, name = ax.twinx(), choice.score_name.replace("_", "-")
    lines += other.plot(
        ks, choice.scores, "s-", color=tuple(colours[1]), markersize=dot - 1, label=name
    )
    if name == "separation":
        known = choice.scores[np.isfinite(choice.scores)]
        other.set_yscale("symlog", linthresh=10)
        other.set_yticks(
            [-10, -5, 0, 5, 10, 100, 1000], ["-10", "-5", "0", "5", "10", "100", "1000"]
        )
        other.set_ylim(known.min(initial=-2) - 1, 1.2 * known.max(initial=10))
        other.axhspan(
            other.get_ylim()[0],
            _core.likely_valley,
            color=tuple(colours[1]),
            alpha=0.1,
            linewidth=0,
        )
        name = "least separation (shaded: no valley)"
    other.set_ylabel(name, color=tuple(0.85 * colours[1]))
    other.spines["top"].set_visible(False)
    best = f"best: k = {choice.best}"
    lines.append(
        ax.axvline(choice.best, color=style.FAINT, linestyle="--", linewidth=1, label=best)
    )
    ax.set_xlabel("\n".join(["number of clusters k", *choice.remarks]))
    ax.set_ylabel("sum of squared errors", color=tuple(colours[0]))
    if 0 < 100 * choice.sse.min() < choice.sse.max():  # or the knee would lie flat on the axis
        ax.set_yscale("log")
    else:
        ax.set_ylim(0, None)
    ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    ax.legend(handles=lines, frameon=False, ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax
