"""The silhouettes of a flat clustering."""

import numpy as np

from covey._drawing import style
from covey._drawing.style import Axes
from covey._input.dataset import label_codes
from covey._types import Data
from covey.stats.scores import silhouette_samples


def silhouette(
    X: Data,
    labels: Data,
    metric: str | None = None,
    ax: Axes | None = None,
    *,
    p: float | None = None,
    column_weights: Data = None,
) -> Axes:
    """Draw every row's silhouette, sorted within its cluster, and their mean."""
    values = silhouette_samples(X, labels, metric, p=p, column_weights=column_weights)
    codes, _, names = label_codes(labels, "labels")
    assert names is not None
    ax, gap, start, middles = style.axes(ax), max(1, len(values) // 60), 0, []
    for code, colour in enumerate(style.colours(len(names))):
        own = np.sort(values[codes == code])[::-1]
        edges = np.unique(np.linspace(0, len(own), 500).astype(int))
        ax.stairs(
            own[edges[:-1]], start + edges, orientation="horizontal", fill=True, color=tuple(colour)
        )
        middles.append(start + len(own) / 2)
        start += len(own) + gap
    texts = [
        f"{style.shortened(name)} ({size:,})"
        for name, size in zip(names, np.bincount(codes), strict=True)
    ]
    ax.set_yticks(
        middles, texts, fontsize=style.font_to_fit(style.inches(ax)[1], len(names)), **style.LITERAL
    )
    ax.axvline(values.mean(), color=style.INK, linestyle="--", linewidth=1)
    ax.annotate(
        f"mean {values.mean():.2f}",
        (values.mean(), 1),
        xycoords=("data", "axes fraction"),
        ha="center",
        va="bottom",
    )
    ax.set(
        xlabel="silhouette",
        ylabel="cluster (rows)",
        xlim=(min(0, values.min() - 0.02), 1),
        ylim=(start, -gap),
    )
    ax.tick_params(axis="y", length=0)
    return ax
