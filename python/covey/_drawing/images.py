"""Pixels, and the codewords of an image codec."""

import math

import numpy as np

from covey._drawing import style
from covey._drawing.style import Axes
from covey._types import Array


def rgba(pixels: Array) -> Array:
    """Pixels with channels last, from 0 to 1."""
    values, channels = pixels / np.iinfo(pixels.dtype).max, pixels.shape[-1]
    colour = values[..., :3] if channels > 2 else values[..., [0, 0, 0]]
    alpha = values[..., -1:] if channels % 2 == 0 else np.ones_like(values[..., :1])
    return np.concatenate([colour, alpha], axis=-1)


def codebook(codewords: Array, ax: Axes | None) -> Axes:
    size, height, width, _ = codewords.shape
    across = math.ceil(size**0.5)
    down = math.ceil(size / across)
    words = rgba(codewords)
    words = words[np.argsort(words[..., :3].mean(axis=(1, 2, 3)), kind="stable")]
    framed = np.pad(words, [(0, down * across - size), (0, 1), (0, 1), (0, 0)])
    grid = framed.reshape(down, across, height + 1, width + 1, 4).swapaxes(1, 2)
    ax = style.axes(ax, 6, 6.2)
    ax.imshow(grid.reshape(down * (height + 1), across * (width + 1), 4), interpolation="nearest")
    ax.set_title(f"{size} codewords of {height} x {width} pixels", fontsize=11)
    ax.set_axis_off()
    return ax
