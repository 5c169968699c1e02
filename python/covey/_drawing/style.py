"""The look that all pictures share."""

from typing import TYPE_CHECKING, Any

import numpy as np

from covey._extras import need
from covey._types import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
else:
    Axes = Any

matplotlib = need("matplotlib", "plot")

INK = "#333333"
FAINT = "#9a9a9a"
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Text properties under which a name with dollar signs stays a name."""

_LONGEST_NAME = 40


def axes(ax: Axes | None, width: float = 6.4, height: float = 4.6) -> Axes:
    if ax is None:
        _, ax = need("matplotlib.pyplot", "plot").subplots(
            figsize=(width, height), layout="constrained"
        )
    assert ax is not None
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def colours(count: int) -> Array:
    """A different colour for each cluster, as RGB rows."""
    paired = np.array(matplotlib.colormaps["tab20"].colors)
    order = [
        0,
        2,
        4,
        6,
        8,
        10,
        12,
        16,
        18,
        1,
        3,
        5,
        7,
        9,
        11,
        13,
        17,
        19,
    ]  # grey is for what has no cluster
    step = np.arange(max(0, count - len(order)))
    more = np.column_stack([step * 0.618034 % 1, 0.55 + step % 2 * 0.3, 0.55 + step % 3 * 0.17])
    return np.concatenate([paired[order], matplotlib.colors.hsv_to_rgb(more)])[:count]


def shortened(name: object) -> str:
    text = " ".join(str(name).split())
    return (
        text
        if len(text) <= _LONGEST_NAME
        else text[: _LONGEST_NAME - 1] + "\N{HORIZONTAL ELLIPSIS}"
    )


def inches(ax: Axes) -> tuple[float, float]:
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def font_to_fit(length: float, count: int) -> float:
    """The size at which `count` lines of text fit side by side in `length` inches."""
    return float(np.clip(62 * length / count, 3, 10))


def legend(ax: Axes, names: list[str], swatches: Array, title: str | None = None) -> None:
    from matplotlib.patches import Patch

    box = ax.legend(
        [Patch(color=tuple(colour)) for colour in swatches],
        names,
        title=title,
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
        fontsize=9,
        handlelength=1,
    )
    for text in box.get_texts():
        text.set(**LITERAL)
