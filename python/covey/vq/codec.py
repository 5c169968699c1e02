"""Image compression with a codebook of pixel blocks."""

import math
import zlib
from typing import TYPE_CHECKING, Any

import numpy as np

from covey import _core
from covey._arguments import Execution, integer
from covey._result import Result, record
from covey._types import Array, Progress, Seed
from covey.vq.codebook import lbg
from covey.vq.encoded import MAX_BLOCK_SIDE, EncodedImage
from covey.vq.images import as_image, from_blocks, to_blocks

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _kind(channels: int, dtype: Any) -> str:
    return f"{channels} channel{'s' * (channels > 1)} of {dtype}"


def _channels(image: Array) -> int:
    return math.prod(image.shape[2:])


@record
class ImageCodec(Result):
    """`codewords` has shape (size, block height, block width, channels), in the images' dtype.

    >>> image = np.arange(64, dtype=np.uint8).reshape(8, 8)
    >>> codec = ImageCodec.train(image, size=4)
    >>> bool((codec.decode(codec.encode(image)) == image).all())
    True
    """

    codewords: Array

    @staticmethod
    def train(
        images: Any,
        size: int = 256,
        block: tuple[int, int] | int = (4, 4),
        *,
        refine: bool = True,
        seed: Seed = 0,
        threads: int | None = None,
        progress: Progress = False,
    ) -> "ImageCodec":
        """Learn the blocks of one image, or of a list of them: arrays, Pillow images or paths."""
        if np.shape(block) not in ((), (2,)):
            raise ValueError(f"block must be (height, width), not {block!r}")
        height, width = (
            integer("block", side, 1, MAX_BLOCK_SIDE) for side in np.broadcast_to(block, 2)
        )
        arrays = [
            as_image(image) for image in (images if isinstance(images, list | tuple) else [images])
        ]
        kinds = sorted({_kind(_channels(array), array.dtype) for array in arrays})
        if len(kinds) != 1:
            raise ValueError(
                f"images must be of one kind, and they have {' and '.join(kinds) or 'no image'}"
            )
        blocks = np.concatenate(
            [to_blocks(array, (height, width)) for array in arrays], dtype=np.float32
        )
        book = lbg(blocks, size, refine=refine, seed=seed, threads=threads, progress=progress)
        codewords = np.rint(book.vectors).astype(arrays[0].dtype)
        return ImageCodec(codewords.reshape(len(codewords), height, width, -1))

    @property
    def block(self) -> tuple[int, int]:
        return self.codewords.shape[1], self.codewords.shape[2]

    @property
    def fingerprint(self) -> int:
        """A checksum by which an encoded image knows its codebook."""
        values = self.codewords.astype("<u2").tobytes()
        return zlib.crc32(repr((self.codewords.shape, self.codewords.itemsize)).encode() + values)

    def __repr__(self) -> str:
        size, height, width, channels = self.codewords.shape
        kind = _kind(channels, self.codewords.dtype)
        return f"ImageCodec({size} blocks of {height} x {width}, {kind})"

    def encode(self, image: Any, *, threads: int | None = None) -> EncodedImage:
        """Replace each block by the number of its nearest codeword."""
        array = as_image(image)
        given, own = (
            _kind(_channels(array), array.dtype),
            _kind(self.codewords.shape[3], self.codewords.dtype),
        )
        if given != own:
            raise ValueError(f"the image has {given}, and the codebook is for {own}")
        words = self.codewords.reshape(len(self.codewords), -1).astype(np.float32)
        blocks = to_blocks(array, self.block)
        stored = (
            np.uint8 if blocks.dtype == np.uint8 else np.float32
        )  # the core widens bytes itself
        with Execution(threads) as execution:
            codes = _core.predict(np.ascontiguousarray(blocks, stored), words, execution)
        return EncodedImage(codes, array.shape, self.block, len(words), self.fingerprint)

    def decode(self, encoded: EncodedImage | bytes) -> Array:
        """The image that the codes stand for."""
        if isinstance(encoded, bytes):
            encoded = EncodedImage.from_bytes(encoded)
        if not isinstance(encoded, EncodedImage):
            raise TypeError(
                f"encoded must be an EncodedImage or its bytes, not {type(encoded).__name__}"
            )
        if (encoded.fingerprint, encoded.size, encoded.block) != (
            self.fingerprint,
            len(self.codewords),
            self.block,
        ):
            raise ValueError("this image was encoded with another codebook")
        return from_blocks(self.codewords[encoded.codes], self.block, encoded.shape)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the codewords, from dark to bright."""
        from covey._drawing.images import codebook

        return codebook(self.codewords, ax)
