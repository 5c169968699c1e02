"""Linde-Buzo-Gray codebooks."""

from typing import Any

import numpy as np

from covey import _core
from covey._arguments import Execution, integer, number, seed_value
from covey._result import Result, record
from covey._streaming.rows import nearest, rows_to_fit
from covey._types import Array, Data, Names, Progress, Seed


@record
class Codebook(Result):
    """`history` holds (size, distortion) for each level of splitting."""

    vectors: Array
    history: tuple[tuple[int, float], ...]
    columns: Names = None

    @property
    def distortion(self) -> float:
        """The mean squared error per component on the training rows."""
        return self.history[-1][1]

    def __repr__(self) -> str:
        size, width = self.vectors.shape
        return f"Codebook({size} vectors of {width}, distortion={self.distortion:.6g})"

    def encode(self, X: Data, *, threads: int | None = None) -> Any:
        """The number of each row's nearest vector."""
        with Execution(threads) as execution:
            return nearest(X, self.vectors, self.columns, execution)

    predict = encode

    def decode(self, codes: Data) -> Array:
        """The vectors with these numbers."""
        numbers = np.asarray(codes)
        if numbers.dtype.kind not in "iu":
            raise TypeError(f"codes must be integers, not {numbers.dtype}")
        outside = numbers[(numbers < 0) | (numbers >= len(self.vectors))]
        if outside.size:
            raise ValueError(f"codes must be from 0 to {len(self.vectors) - 1}, not {outside[0]}")
        vectors: Array = self.vectors.take(numbers, axis=0)
        return vectors


def lbg(
    X: Data,
    size: int,
    *,
    refine: bool = True,
    tol: float = 1e-4,
    sample_weight: Data = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: Progress = False,
) -> Codebook:
    """A codebook of `size` vectors by repeated splitting; a smaller, exact one if X has fewer.

    refine: also relocate useless codewords. False is the textbook algorithm.
    tol: a level ends once moving the codewords lowers the distortion by at most this share.

    >>> sorted(lbg([0, 2, 10, 12], 2).vectors.ravel().tolist())
    [1.0, 11.0]
    """
    size = integer("size", size)
    tol = number("tol", tol)
    with Execution(threads, progress) as execution:
        rows, weights, columns, _ = rows_to_fit(X, sample_weight, execution.threads)
        book = _core.lbg(
            rows,
            size,
            refine=bool(refine),
            tol=tol,
            sample_weight=weights,
            seed=seed_value(seed),
            execution=execution,
        )
    history = tuple((level["size"], level["distortion"]) for level in book["history"])
    return Codebook(book["vectors"], history, columns)
