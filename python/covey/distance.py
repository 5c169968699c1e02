"""Distances between rows, and preparing data for them."""

import math
from typing import Any

import numpy as np

from covey import _core
from covey._input.arguments import Execution, choice
from covey._input.dataset import Dataset, dataset, floats
from covey._input.metrics import Observations
from covey._result import Result, record
from covey._types import Array, Data, Names, Progress
from covey.table import Table

SCALINGS = ("zscore", "range", "robust")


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


@record
class Scaler(Result):
    """A fitted standardization: column j becomes (x - center[j]) / scale[j]."""

    center: Array
    scale: Array
    columns: Names = None

    @staticmethod
    def fit(X: Data, method: str = "zscore", *, threads: int | None = None) -> "Scaler":
        data = dataset(X)
        with Execution(threads) as execution:
            scales = _core.column_scales(
                data.points(), choice("method", method, SCALINGS), execution
            )
        return Scaler(*scales, data.columns)

    def transform(self, X: Data, *, threads: int | None = None) -> Array:
        rows = dataset(X).new_points(len(self.center), self.columns)
        with Execution(threads) as execution:
            return _core.standardize(rows, self.center, self.scale, execution)

    def inverse(self, X: Data) -> Array:
        """Standardized rows, such as centres, in the original units."""
        array = dataset(X).aligned(self.columns).floats()
        if array.shape[-1] != len(self.center) and (array.ndim, len(self.center)) != (1, 1):
            raise ValueError(f"X has {array.shape[-1]} columns, and the scaler {len(self.center)}")
        original: Array = array * self.scale + self.center
        return original

    def __repr__(self) -> str:
        return f"Scaler({len(self.center)} columns)"


def standardize(X: Data, method: str = "zscore", *, threads: int | None = None) -> Any:
    """Put the columns on one scale. A constant column becomes 0.

    "zscore": mean 0 and population standard deviation 1. "range": from 0 to 1.
    "robust": median 0 and interquartile range 1.
    A Table or a data frame comes back as one, with its names; anything else as an array.

    >>> standardize([[1, 7], [3, 7]]).tolist()
    [[-1.0, 0.0], [1.0, 0.0]]
    """
    data = dataset(X)
    rows = Dataset(data.points(), data.name)
    scaled = Scaler.fit(rows, method, threads=threads).transform(rows, threads=threads)
    if isinstance(X, Table):
        return Table(scaled, X.target, X.columns, X.names, X.description, X.notes)
    if isinstance(data.cells, np.ndarray) or data.is_series:
        return scaled.reshape(data.shape)
    return data.cells.like(X, scaled)
