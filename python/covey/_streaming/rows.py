"""The choice between streaming rows and holding them in memory, to fit or to predict."""

from typing import Any, NamedTuple

import numpy as np

from covey._arguments import Run
from covey._input.arrays import is_dask
from covey._input.dataset import dataset, points_for_centres, require_width, weights
from covey._streaming import steps
from covey._streaming.chunks import Chunks, is_large_file
from covey._streaming.dask_chunks import DaskChunks
from covey._types import Array, Data, Names
from covey.tables.table import Table


def chunks_of(X: Data, sample_weight: Data, threads: int, streams: bool = True) -> Chunks | None:
    """Chunks if X should be streamed. If the method never `streams`, only if X must be."""
    X = X.data if isinstance(X, Table) else X
    if not isinstance(X, np.ndarray):
        return DaskChunks(X, sample_weight, threads) if is_dask(X) else None
    return Chunks(X, sample_weight, threads) if is_large_file(X, streams) else None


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


def nearest(X: Data, centers: Array, columns: Names, execution: Run) -> Any:
    """Each row's nearest centre: lazily for a Dask array."""
    width = centers.shape[1]
    chunks = chunks_of(X, None, execution.threads)
    if chunks is None:
        return steps.nearest_centres(dataset(X).new_points(width, columns), centers, execution)
    require_width(chunks.shape[1], width)
    return chunks.labels(centers)
