"""A Dask array as chunks of rows."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from covey._input.arrays import is_dask
from covey._streaming import steps
from covey._streaming.chunks import FAN_IN, Chunks
from covey._types import Array, Data

T = TypeVar("T")


def _label_block(label: Callable[..., Array], dtype: Any, block: Array, block_info: Any) -> Array:
    return steps.on_chunk(label, dtype, block, None, block_info[0]["array-location"][0][0])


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
        run = delayed(partial(steps.on_chunk, function, self.dtype), name="covey-chunk", pure=False)
        parts = [
            run(block, self._weights(start, stop), start)
            for block, start, stop in zip(self.blocks, [0, *stops], stops, strict=False)
            if stop > start
        ]
        while len(parts) > FAN_IN:
            groups = (parts[i : i + FAN_IN] for i in range(0, len(parts), FAN_IN))
            parts = [delayed(reduce, pure=False)(join, group) for group in groups]
        results: tuple[T, ...] = compute(*parts)
        return reduce(join, results)

    def labels(self, centers: Array) -> Any:
        label = partial(_label_block, partial(steps.labels_of, centers, self.threads), self.dtype)
        return self.rows.map_blocks(label, drop_axis=1, meta=np.empty(0, np.int64))
