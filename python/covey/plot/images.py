"""Codebooks and decoded images."""

import math
from typing import Any

import numpy as np

from covey._types import Array
from covey.plot import style
from covey.plot.style import Axes
from covey.vq.codec import ImageCodec
from covey.vq.images import as_image, from_blocks, psnr


def _rgba(pixels: Array) -> Array:
    """Pixels with channels last, from 0 to 1."""
    values, channels = pixels / np.iinfo(pixels.dtype).max, pixels.shape[-1]
    colour = values[..., :3] if channels > 2 else values[..., [0, 0, 0]]
    alpha = values[..., -1:] if channels % 2 == 0 else np.ones_like(values[..., :1])
    return np.concatenate([colour, alpha], axis=-1)


def codebook(codec: ImageCodec, ax: Axes | None) -> Axes:
    size, height, width, _ = codec.codewords.shape
    across = math.ceil(size**0.5)
    down = math.ceil(size / across)
    words = _rgba(codec.codewords)
    words = words[np.argsort(words[..., :3].mean(axis=(1, 2, 3)), kind="stable")]
    framed = np.pad(words, [(0, down * across - size), (0, 1), (0, 1), (0, 0)])
    ax = style.axes(ax, 6, 6.2)
    ax.imshow(
        from_blocks(
            framed, (height + 1, width + 1), (down * (height + 1), across * (width + 1), 4)
        ),
        interpolation="nearest",
    )
    ax.set_title(f"{size} codewords of {height} x {width} pixels", fontsize=11)
    ax.set_axis_off()
    return ax


def comparison(image: Any, restored: Any, ax: Axes | None = None) -> Axes:
    """Draw an image beside its decoded copy."""
    pair = as_image(image), as_image(restored, "restored")
    titles = "original", f"decoded: {psnr(*pair):.2f} dB"
    ax = style.axes(ax, 10, float(np.clip(0.6 + 4.9 * pair[0].shape[0] / pair[0].shape[1], 2, 9)))
    ax.set_axis_off()
    for left, pixels, title in zip((0, 0.51), pair, titles, strict=True):
        panel = ax.inset_axes((left, 0, 0.49, 0.94))
        panel.imshow(_rgba(np.atleast_3d(pixels)))
        panel.set_title(title, fontsize=11)
        panel.set_axis_off()
    return ax
