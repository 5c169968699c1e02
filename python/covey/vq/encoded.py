"""An encoded image and its file format, which docs/files.md describes."""

import struct
import zlib

import numpy as np

from covey._result import Result, record
from covey._types import Array
from covey.vq.images import MAX_PIXELS

MAGIC = b"COVEYVQ"
VERSION = 1
MAX_BLOCK_SIDE = 256
_HEADER = struct.Struct("<7sBIIBHHII")


def _bits_per_code(size: int) -> int:
    return (size - 1).bit_length()


@record
class EncodedImage(Result):
    """One code per block, row by row, for the codebook of `size` blocks with this fingerprint."""

    codes: Array
    shape: tuple[int, ...]
    block: tuple[int, int]
    size: int
    fingerprint: int

    @property
    def bits_per_pixel(self) -> float:
        """Of the packed codes, without the codebook and a file's 33 bytes of framing."""
        return len(self.codes) * _bits_per_code(self.size) / (self.shape[0] * self.shape[1])

    def __repr__(self) -> str:
        shape = " x ".join(map(str, self.shape))
        return f"EncodedImage({shape}, {self.bits_per_pixel:.3g} bits per pixel)"

    def to_bytes(self) -> bytes:
        height, width, channels = (*self.shape, 0)[:3]
        header = _HEADER.pack(
            MAGIC, VERSION, height, width, channels, *self.block, self.size, self.fingerprint
        )
        words = self.codes.astype("<u4").view(np.uint8).reshape(-1, 4)
        bits = np.unpackbits(words, axis=1, bitorder="little")[:, : _bits_per_code(self.size)]
        body = header + np.packbits(bits, bitorder="little").tobytes()
        return body + zlib.crc32(body).to_bytes(4, "little")

    @staticmethod
    def from_bytes(data: bytes) -> "EncodedImage":
        if not data.startswith(MAGIC):
            raise ValueError("this is not an image that covey encoded")
        if len(data) > len(MAGIC) and data[len(MAGIC)] > VERSION:
            raise ValueError(
                f"the encoded image has format version {data[len(MAGIC)]}: upgrade covey"
            )
        damaged = ValueError("the encoded image is damaged or cut short")
        if len(data) < _HEADER.size + 4 or zlib.crc32(data[:-4]) != int.from_bytes(
            data[-4:], "little"
        ):
            raise damaged
        _, _, height, width, channels, down, across, size, fingerprint = _HEADER.unpack_from(data)
        if not (0 < height * width <= MAX_PIXELS and min(down, across, size) > 0 and channels <= 4):
            raise damaged
        count, depth = -(-height // down) * -(-width // across), _bits_per_code(size)
        packed = np.frombuffer(data, np.uint8)[_HEADER.size : -4]
        if len(packed) != -(-count * depth // 8):
            raise damaged
        bits = np.unpackbits(packed, count=count * depth, bitorder="little").reshape(count, depth)
        codes = np.zeros(count, np.int64)
        for position in range(depth):
            codes |= bits[:, position].astype(np.int64) << position
        if codes.max() >= size:
            raise damaged
        shape = (height, width, channels) if channels else (height, width)
        return EncodedImage(codes, shape, (down, across), size, fingerprint)
