"""Images as arrays of shape (height, width) or (height, width, channels), of 8 or 16 bits."""

import io
import math
import os
import re
from typing import Any

import numpy as np

from covey._arguments import number
from covey._extras import need
from covey._files import Path, replacing
from covey._input.arrays import is_masked
from covey._types import Array

MAX_PIXELS = 2**28

# Formats that hold every image exactly; that are expected to be lossy; that Pillow cannot read.
_EXACT, _LOSSY, _FOR_PRINT = ("PNG", "TIFF"), ("JPEG", "MPO", "AVIF"), ("PDF", "EPS")


def read_image(path: Path) -> Array:
    """An image file, upright, with a palette resolved and transparency kept as a channel."""
    pillow = need("PIL.Image", "io")
    try:
        with pillow.open(path) as image:
            return _from_pillow(image)
    except (FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except (OSError, SyntaxError, pillow.DecompressionBombError) as error:
        raise ValueError(f"{os.fspath(path)} cannot be read as an image: {error}") from None


def _from_pillow(image: Any) -> Array:
    if len(image.getbands()) > 1 and any(
        re.search(";16[BLN]", str(tile[3])) for tile in getattr(image, "tile", None) or ()
    ):
        raise ValueError(
            "Pillow would read this 16-bit colour image as 8 bits; pass it as an array"
        )
    image = need("PIL.ImageOps", "io").exif_transpose(image)
    if image.mode.startswith("I") or image.mode == "F":
        values = np.asarray(image)
        if not np.array_equal(values, values.clip(0, 65535).astype(np.uint16)):
            raise ValueError("the image has values that are not whole numbers from 0 to 65535")
        return values.astype(np.uint16)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    return np.asarray(image.convert(mode + "A" * image.has_transparency_data))


def _channels(image: Array) -> Array:
    """Red, green, blue and alpha, so that two ways to store one picture compare equal."""
    pixels = np.atleast_3d(image)
    opaque = np.full_like(pixels[..., :1], np.iinfo(image.dtype).max)
    colour = pixels[..., :3] if pixels.shape[2] > 2 else pixels[..., [0, 0, 0]]
    return np.dstack([colour, pixels[..., -1:] if pixels.shape[2] % 2 == 0 else opaque])


def _holds(kind: str, encoded: io.BytesIO, image: Array) -> bool:
    """Whether the file gives the image back. Pillow silently drops what a format cannot hold."""
    if kind in _EXACT:
        return True
    if kind in _FOR_PRINT or kind in _LOSSY:
        has_alpha = image.shape[2:] in ((2,), (4,))
        return image.dtype == np.uint8 and (kind == "AVIF" or not has_alpha)
    with need("PIL.Image", "io").open(encoded) as stored:
        back = _from_pillow(stored)
    return back.dtype == image.dtype and np.array_equal(_channels(back), _channels(image))


def image_bytes(image: Array, name: str) -> bytes:
    """An image in the file format of the name's ending."""
    pillow = need("PIL.Image", "io")
    kind = pillow.registered_extensions().get("." + name.rpartition(".")[2].lower())
    if kind not in pillow.SAVE:
        raise ValueError(f"{name} must end like an image file, such as .png")
    image = image[:, :, 0] if image.shape[2:] == (1,) else image
    if image.dtype == np.uint16 and image.ndim == 3:
        raise ValueError("Pillow cannot write colour images of 16 bits")
    encoded = io.BytesIO()
    options: dict[str, dict[str, Any]] = {
        "WEBP": {"lossless": True, "exact": True},
        "ICO": {"sizes": [image.shape[1::-1]]},
    }
    try:
        pillow.fromarray(image).save(encoded, kind, **options.get(kind, {}))
        is_whole = _holds(kind, encoded, image)
    except (OSError, ValueError, SyntaxError, pillow.DecompressionBombError):
        is_whole = False
    if not is_whole:
        raise ValueError(
            f"{name}: {kind} cannot hold this image's size, depth, colours or transparency; "
            "use .png or .tif"
        )
    return encoded.getvalue()


def write_image(image: Array, path: Path) -> None:
    """Write an image in the format of the path's ending."""
    with replacing(path) as file:
        file.write(image_bytes(as_image(image), os.fspath(path)))


def _pixels(image: Any, name: str) -> Array:
    if isinstance(image, str | os.PathLike):
        return read_image(image)
    if is_masked(image):
        raise ValueError(f"{name} has masked pixels; fill them in")
    return _from_pillow(image) if hasattr(image, "getbands") else np.asarray(image)


def as_image(image: Any, name: str = "image") -> Array:
    array = _pixels(image, name)
    if array.dtype.kind != "u" or array.dtype.itemsize > 2:
        raise TypeError(f"{name} must be of uint8 or uint16, not {array.dtype}")
    if array.ndim not in (2, 3) or array.size == 0 or math.prod(array.shape[2:]) > 4:
        raise ValueError(
            f"{name} must be (height, width) or (height, width, 1 to 4), not {array.shape}"
        )
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise ValueError(f"{name} has more than the limit of {MAX_PIXELS} pixels")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def to_blocks(image: Array, block: tuple[int, int]) -> Array:
    """One row per block. The last row and column of pixels are repeated to fill the edge blocks."""
    pixels = np.atleast_3d(image)
    pixels = np.pad(
        pixels, [(0, -len(pixels) % block[0]), (0, -pixels.shape[1] % block[1]), (0, 0)], "edge"
    )
    tiles = pixels.reshape(len(pixels) // block[0], block[0], pixels.shape[1] // block[1], -1)
    return tiles.swapaxes(1, 2).reshape(-1, block[0] * tiles.shape[3])


def from_blocks(blocks: Array, block: tuple[int, int], shape: tuple[int, ...]) -> Array:
    down, across = -(-shape[0] // block[0]), -(-shape[1] // block[1])
    tiles = blocks.reshape(down, across, block[0], -1).swapaxes(1, 2)
    pixels = tiles.reshape(down * block[0], across * block[1], -1)
    return np.ascontiguousarray(pixels[: shape[0], : shape[1]]).reshape(shape)


def psnr(image: Any, restored: Any, *, peak: float | None = None) -> float:
    """The peak signal-to-noise ratio in decibels; infinite if the images are equal.

    peak: the largest possible value. It is needed unless `image` is of uint8 or uint16.

    >>> round(psnr(np.uint8([[0, 0]]), np.uint8([[1, 1]])), 2)
    48.13
    """
    first, second = _pixels(image, "image"), _pixels(restored, "restored")
    if first.shape != second.shape or first.size == 0:
        raise ValueError(f"image has shape {first.shape} and restored has {second.shape}")
    if peak is None and (first.dtype.kind != "u" or first.dtype.itemsize > 2):
        raise ValueError(
            f"an image of {first.dtype} has no fixed range: give peak, such as 255 or 1"
        )
    top = np.iinfo(first.dtype).max if peak is None else number("peak", peak, 1e-300)
    error = float(np.mean(np.square(np.subtract(first, second, dtype=np.float64))))
    if not math.isfinite(error):
        raise ValueError("the images must hold finite values")
    return 20 * math.log10(top) - 10 * math.log10(error) if error else math.inf
