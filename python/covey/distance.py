"""Distances between rows."""

import math
from typing import Any

import numpy as np

from covey import _core
from covey._arguments import Execution
from covey._input.dataset import dataset, floats
from covey._input.metrics import Observations
from covey._types import Array, Data, Progress


def _output(out: Array | None, shape: tuple[int, ...], inputs: list[Array]) -> Array:
    dtype = inputs[0].dtype
    if out is None:
        _core.require_memory(float(math.prod(shape) * dtype.itemsize), "the distance matrix")
        return np.empty(shape, dtype)
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        raise TypeError(f"out must be a NumPy array of {dtype}")
    if out.shape != shape:
        raise ValueError(f"out must have shape {shape}, not {out.shape}")
    if not (out.flags.c_contiguous and out.flags.writeable and out.flags.aligned):
        raise ValueError("out must be C-ordered and writable")
    if any(np.may_share_memory(out, array) for array in inputs):
        raise ValueError("out must not overlap the input")
    return out


def pdist(
    X: Data,
    metric: str = "euclidean",
    *,
    p: float | None = None,
    out: Array | None = None,
    column_weights: Any = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Array:
    """The distances between all pairs of rows, condensed in SciPy's order.

    >>> pdist([[0, 0], [3, 4], [6, 8]]).tolist()
    [5.0, 10.0, 5.0]
    """
    observations = Observations(dataset(X), metric, p, column_weights)
    rows = observations.rows
    out = _output(out, (math.comb(len(rows), 2),), [rows])
    with Execution(threads, progress) as execution:
        return _core.pdist(rows, observations.metric, out, execution)


def cdist(
    A: Data,
    B: Data,
    metric: str = "euclidean",
    *,
    p: float | None = None,
    out: Array | None = None,
    column_weights: Any = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Array:
    """The distance from each row of A to each row of B.

    >>> cdist([[0, 0]], [[3, 4], [1, 1]], "cityblock").tolist()
    [[7.0, 2.0]]
    """
    observations = Observations(dataset(A, "A"), metric, p, column_weights)
    first, second = observations.beside(dataset(B, "B"))
    out = _output(out, (len(first), len(second)), [first, second])
    with Execution(threads, progress) as execution:
        return _core.cdist(first, second, observations.metric, out, execution)


def squareform(D: Data, *, threads: int | None = None) -> Array:
    """Condensed distances as a square matrix, or a square matrix in condensed form.

    >>> squareform([5]).tolist()
    [[0.0, 5.0], [5.0, 0.0]]
    """
    array = dataset(D, "D").floats(gaps=True)
    if array.ndim > 2:
        raise ValueError(f"D must be a vector or a square matrix; its shape is {array.shape}")
    with Execution(threads) as execution:
        return _core.squareform(array, execution)


def similarity_to_distance(S: Data) -> Array:
    """1 - S, for similarities of at most 1, square or condensed.

    >>> similarity_to_distance([1, 0.25]).tolist()
    [0.0, 0.75]
    """
    array = floats(S, "S")
    if array.size == 0:
        raise ValueError(f"S is empty: its shape is {array.shape}")
    rounding = 64 * np.finfo(array.dtype).eps
    bad = ~np.isfinite(array) | (array > 1 + rounding)
    if bad.any():
        index = np.argwhere(bad)[0]
        where = ", ".join(f"{axis} {i}" for axis, i in zip(("row", "column"), index, strict=False))
        raise ValueError(f"S is {array[tuple(index)]} at {where}; it must be finite and at most 1")
    distances: Array = np.maximum(1 - array, 0)
    return distances
