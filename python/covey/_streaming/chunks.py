"""A memory-mapped file as chunks of rows."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from covey import _core
from covey._input.dataset import floats, weights
from covey._streaming import steps
from covey._types import Array, Data

T = TypeVar("T")

_CHUNK_BYTES = 2**24
_LARGE_FILE_BYTES = 2**28  # a smaller file is quicker to fit whole
_HEAD_ROWS = 64
FAN_IN = 16  # partial results that are combined at once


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
        if in_doubt and _core.needs_float64(self.fold(steps.extent_of, steps.join_extents)):
            self.dtype = np.dtype(np.float64)

    def _weights(self, start: int, stop: int) -> Array | None:
        return None if self.weights is None else self.weights[start:stop]

    def _bounds(self) -> list[tuple[int, int]]:
        height = max(1, _CHUNK_BYTES // (8 * self.shape[1] + 24))
        return [(start, start + height) for start in range(0, self.shape[0], height)]

    def fold(self, function: Callable[..., T], join: Callable[[T, T], T]) -> T:
        """Join function(rows, weights, first row) over the chunks, in their order."""
        run = partial(steps.on_chunk, function, self.dtype)
        return reduce(
            join, (run(self.rows[a:b], self._weights(a, b), a) for a, b in self._bounds())
        )

    def labels(self, centers: Array) -> Any:
        labels = np.empty(self.shape[0], np.int64)
        for a, b in self._bounds():
            labels[a:b] = steps.on_chunk(
                partial(steps.labels_of, centers, self.threads), self.dtype, self.rows[a:b], None, a
            )
        return labels

    def step(self, centers: Array) -> "_core.Step":
        return self.fold(partial(steps.step_of, centers, self.threads), steps.join_steps)

    def sizes(self, centers: Array) -> Array:
        sizes: Array = self.fold(partial(steps.sizes_of, centers, self.threads), np.add)
        return sizes

    def summary(self, count: int, seeding: str, seed: int) -> "_core.Summary":
        """A few weighted rows that stand for all of them, to choose a start from."""
        summarize = partial(steps.summary_of, count, seeding, seed, self.threads)
        join = partial(steps.join_summaries, FAN_IN * count, summarize)
        summary: _core.Summary = self.fold(summarize, join)
        return summary


def _is_mapped(X: Any) -> bool:
    while isinstance(X, np.ndarray) and not isinstance(X, np.memmap):
        X = X.base
    return isinstance(X, np.memmap)


def is_large_file(X: Array, streams: bool) -> bool:
    """Whether X should be read in chunks. If the method never `streams`, whether it must be."""
    if X.size < _CHUNK_BYTES // 8 or not _is_mapped(X):
        return False
    size = X.size * (4 if X.dtype == np.float32 else 8)
    needed = 3 * size + 48 * len(X)  # the rows, a converted and a packed copy, and bookkeeping
    return (streams and size > _LARGE_FILE_BYTES) or needed > _core.available_memory()
