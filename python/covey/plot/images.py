"""Decoded images."""

from typing import Any

import numpy as np

from covey._drawing import style
from covey._drawing.images import rgba
from covey._drawing.style import Axes
from covey.vq.images import as_image, psnr


def comparison(image: Any, restored: Any, ax: Axes | None = None) -> Axes:
    """Draw an image beside its decoded copy."""
    pair = as_image(image), as_image(restored, "restored")
    titles = "original", f"decoded: {psnr(*pair):.2f} dB"
    ax = style.axes(ax, 10, float(np.clip(0.6 + 4.9 * pair[0].shape[0] / pair[0].shape[1], 2, 9)))
    ax.set_axis_off()
    for left, pixels, title in zip((0, 0.51), pair, titles, strict=True):
        panel = ax.inset_axes((left, 0, 0.49, 0.94))
        panel.imshow(rgba(np.atleast_3d(pixels)))
        panel.set_title(title, fontsize=11)
        panel.set_axis_off()
    return ax
