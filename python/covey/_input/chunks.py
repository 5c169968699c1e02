"""Rows that are not all in memory: a large memory-mapped file, or a Dask array.

The core's loops ask for one `step` at a time. Each chunk runs the same C++ step as data in memory
does and returns its cells' means and weights. No chunk keeps state, so a lost one is simply redone.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np

from covey import _core
from covey._errors import RowError
from covey._input.arrays import is_dask, same_type
from covey._input.dataset import dataset, floats, points_for_centres, require_width, weights
from covey._input.options import KMeansOptions
from covey._types import Array, Data, Names
from covey.table import Table

T = TypeVar("T")
Step = tuple[Array, Array, float, Array, Array, Array]
Summary = tuple[Array, Array]

_CHUNK_BYTES = 2**24
_LARGE_FILE_BYTES = 2**28  # a smaller file is quicker to fit whole
_HEAD_ROWS = 64
_FAN_IN = 16  # partial results that one Dask task combines


def _on_chunk(
    function: Callable[..., T], dtype: Any, block: Array, weight: Array | None, start: int
) -> T:
    try:
        return function(floats(block).astype(dtype, copy=False), weights(weight), start)
    except RowError as error:
        raise error.moved(start) from None


def _extent(block: Array, *_: object) -> Array:
    return np.stack([block.min(axis=0), block.max(axis=0)])


def _join_extents(a: Array, b: Array) -> Array:
    return _extent(np.concatenate([a, b]))


def _step(centers: Array, threads: int, block: Array, weight: Array | None, _: int) -> Step:
    return _core.step(block, centers, weight, (threads, None))


def _join_steps(a: Step, b: Step) -> Step:
    total = a[1] + b[1]
    share = np.divide(b[1], total, out=np.zeros_like(total), where=total > 0)[:, None]
    means = np.where(share == 1, b[0], a[0] + share * (b[0] - a[0]))
    farthest = np.where((b[5] > a[5])[:, None], b[4], a[4])
    return means, total, a[2] + b[2], a[3] + b[3], farthest, np.maximum(a[5], b[5])


def _summarize(
    count: int, init: int, seed: int, threads: int, block: Array, weight: Array | None, start: int
) -> Summary:
    if weight is not None and not weight.any():
        return block[:0], weight[:0]
    options = KMeansOptions(init=init, seed=(seed + start) % 2**64)
    rows = _core.initial_centers(block, min(count, len(block)), options, weight, (threads, None))
    masses = _step(rows, threads, block, weight, start)[1]
    return rows[masses > 0], masses[masses > 0]


def _join_summaries(
    most: int, summarize: Callable[..., Summary], a: Summary, b: Summary
) -> Summary:
    joined = np.concatenate([a[0], b[0]]), np.concatenate([a[1], b[1]])
    return summarize(*joined, 0) if len(joined[0]) > most else joined


def _labels(centers: Array, threads: int, block: Array, *_: object) -> Array:
    if len(block) == 0:
        return np.empty(0, np.int64)
    return _nearest(block, centers, (threads, None))


def _label_block(label: Callable[..., Array], dtype: Any, block: Array, block_info: Any) -> Array:
    return _on_chunk(label, dtype, block, None, block_info[0]["array-location"][0][0])


def _sizes(centers: Array, threads: int, block: Array, *_: object) -> Array:
    return np.bincount(_labels(centers, threads, block), minlength=len(centers))


def _nearest(rows: Array, centers: Array, execution: "_core.Execution") -> Array:
    return _core.predict(*same_type(rows, centers), execution)


class Chunks:
    """A memory-mapped file, read in order, a bounded piece at a time."""

    def __init__(self, X: Any, sample_weight: Data, threads: int) -> None:
        self.rows = X[:, None] if X.ndim == 1 else X
        if self.rows.ndim != 2 or 0 in X.shape:
            raise ValueError(f"X must be 2-d and not empty; its shape is {X.shape}")
        self.shape = (int(self.rows.shape[0]), int(self.rows.shape[1]))
        self.dtype = floats(np.zeros(1, X.dtype)).dtype
        self.threads = threads
        self.weights = weights(sample_weight, self.shape[0])
        if self.weights is not None:
            _core.check_weights(self.weights)

    def widen_if_coarse(self) -> None:
        """Read float32 as float64 where a fit in memory would. The first rows mostly tell."""
        if self.dtype != np.float32:
            return
        head = floats(np.asarray(self.rows[:_HEAD_ROWS]))
        in_doubt = _core.needs_float64(head) or (head == head[0]).all()
        if in_doubt and _core.needs_float64(self.fold(_extent, _join_extents)):
            self.dtype = np.dtype(np.float64)

    def _weights(self, start: int, stop: int) -> Array | None:
        return None if self.weights is None else self.weights[start:stop]

    def _bounds(self) -> list[tuple[int, int]]:
        height = max(1, _CHUNK_BYTES // (8 * self.shape[1] + 24))
        return [(start, start + height) for start in range(0, self.shape[0], height)]

    def fold(self, function: Callable[..., T], join: Callable[[T, T], T]) -> T:
        """Join function(rows, weights, first row) over the chunks, in their order."""
        run = partial(_on_chunk, function, self.dtype)
        return reduce(
            join, (run(self.rows[a:b], self._weights(a, b), a) for a, b in self._bounds())
        )

    def labels(self, centers: Array) -> Any:
        labels = np.empty(self.shape[0], np.int64)
        for a, b in self._bounds():
            labels[a:b] = _on_chunk(
                partial(_labels, centers, self.threads), self.dtype, self.rows[a:b], None, a
            )
        return labels

    def step(self, centers: Array) -> Step:
        return self.fold(partial(_step, centers, self.threads), _join_steps)

    def sizes(self, centers: Array) -> Array:
        sizes: Array = self.fold(partial(_sizes, centers, self.threads), np.add)
        return sizes

    def summary(self, count: int, seed: int, init: int = 0) -> Summary:
        """A few weighted rows that stand for all of them, to choose a start from."""
        summarize = partial(_summarize, count, init, seed, self.threads)
        rows, masses = self.fold(summarize, partial(_join_summaries, _FAN_IN * count, summarize))
        return rows, masses


class DaskChunks(Chunks):
    """A Dask array, whose chunks stay on the workers."""

    def __init__(self, X: Any, sample_weight: Data, threads: int) -> None:
        if not hasattr(X, "chunks"):
            raise TypeError("X is a Dask data frame; pass X.to_dask_array(lengths=True)")
        X = X.copy().compute_chunk_sizes() if np.isnan(X.shape).any() else X
        weights_in_memory = sample_weight.compute() if is_dask(sample_weight) else sample_weight
        super().__init__(X, weights_in_memory, threads or 1)  # Dask runs a task on every core
        self.rows = self.rows.rechunk({1: -1}) if self.rows.numblocks[1] > 1 else self.rows
        self.blocks = self.rows.to_delayed().ravel()

    def fold(self, function: Callable[..., T], join: Callable[[T, T], T]) -> T:
        from dask import compute, delayed

        stops = np.cumsum(self.rows.chunks[0]).tolist()
        # Taken for pure, every step would get the same keys, and so the first step's sums.
        run = delayed(partial(_on_chunk, function, self.dtype), name="covey-chunk", pure=False)
        parts = [
            run(block, self._weights(start, stop), start)
            for block, start, stop in zip(self.blocks, [0, *stops], stops, strict=False)
            if stop > start
        ]
        while len(parts) > _FAN_IN:
            groups = (parts[i : i + _FAN_IN] for i in range(0, len(parts), _FAN_IN))
            parts = [delayed(reduce, pure=False)(join, group) for group in groups]
        results: tuple[T, ...] = compute(*parts)
        return reduce(join, results)

    def labels(self, centers: Array) -> Any:
        label = partial(_label_block, partial(_labels, centers, self.threads), self.dtype)
        return self.rows.map_blocks(label, drop_axis=1, meta=np.empty(0, np.int64))


def _is_mapped(X: Any) -> bool:
    while isinstance(X, np.ndarray) and not isinstance(X, np.memmap):
        X = X.base
    return isinstance(X, np.memmap)


def chunks_of(X: Data, sample_weight: Data, threads: int, streams: bool = True) -> Chunks | None:
    """Chunks if X should be streamed. If the method never `streams`, only if X must be."""
    X = X.data if isinstance(X, Table) else X
    if not isinstance(X, np.ndarray):
        return DaskChunks(X, sample_weight, threads) if is_dask(X) else None
    if X.size < _CHUNK_BYTES // 8 or not _is_mapped(X):
        return None
    size = X.size * (4 if X.dtype == np.float32 else 8)
    needed = 3 * size + 48 * len(X)  # the rows, a converted and a packed copy, and bookkeeping
    is_large = (streams and size > _LARGE_FILE_BYTES) or needed > _core.available_memory()
    return Chunks(X, sample_weight, threads) if is_large else None


class Training(NamedTuple):
    """The rows to fit centres to. Chunks hold their own weights."""

    rows: Array | Chunks
    weights: Array | None
    columns: Names
    names: Names


def rows_to_fit(X: Data, sample_weight: Data, threads: int, streams: bool = True) -> Training:
    if chunks := chunks_of(X, sample_weight, threads, streams):
        chunks.widen_if_coarse()
        table = X if isinstance(X, Table) else Table(chunks.rows)
        return Training(chunks, None, table.columns, table.names)
    data = dataset(X)
    rows = points_for_centres(data)
    return Training(rows, weights(sample_weight, len(rows)), data.columns, data.names)


def nearest(X: Data, centers: Array, columns: Names, execution: "_core.Execution") -> Any:
    """Each row's nearest centre: lazily for a Dask array."""
    width = centers.shape[1]
    chunks = chunks_of(X, None, execution[0])
    if chunks is None:
        return _nearest(dataset(X).new_points(width, columns), centers, execution)
    require_width(chunks.shape[1], width)
    return chunks.labels(centers)
