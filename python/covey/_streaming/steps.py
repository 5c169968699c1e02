"""The work on one chunk of rows, and how the results of two chunks join.

The core's loops ask for one step at a time. Each chunk runs the same C++ step as data in memory
does and returns its cells' means and weights. No chunk keeps state, so a lost one is simply redone.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from covey import _core
from covey._errors import RowError
from covey._input.arrays import same_type
from covey._input.dataset import floats, weights
from covey._input.options import KMeansOptions
from covey._types import Array

T = TypeVar("T")
Step = tuple[Array, Array, float, Array, Array, Array]
Summary = tuple[Array, Array]


def on_chunk(
    function: Callable[..., T], dtype: Any, block: Array, weight: Array | None, start: int
) -> T:
    try:
        return function(floats(block).astype(dtype, copy=False), weights(weight), start)
    except RowError as error:
        raise error.moved(start) from None


def extent_of(block: Array, *_: object) -> Array:
    return np.stack([block.min(axis=0), block.max(axis=0)])


def join_extents(a: Array, b: Array) -> Array:
    return extent_of(np.concatenate([a, b]))


def step_of(centers: Array, threads: int, block: Array, weight: Array | None, _: int) -> Step:
    return _core.step(block, centers, weight, (threads, None))


def join_steps(a: Step, b: Step) -> Step:
    total = a[1] + b[1]
    share = np.divide(b[1], total, out=np.zeros_like(total), where=total > 0)[:, None]
    means = np.where(share == 1, b[0], a[0] + share * (b[0] - a[0]))
    farthest = np.where((b[5] > a[5])[:, None], b[4], a[4])
    return means, total, a[2] + b[2], a[3] + b[3], farthest, np.maximum(a[5], b[5])


def summary_of(
    count: int, init: int, seed: int, threads: int, block: Array, weight: Array | None, start: int
) -> Summary:
    if weight is not None and not weight.any():
        return block[:0], weight[:0]
    options = KMeansOptions(init=init, seed=(seed + start) % 2**64)
    rows = _core.initial_centers(block, min(count, len(block)), options, weight, (threads, None))
    masses = step_of(rows, threads, block, weight, start)[1]
    return rows[masses > 0], masses[masses > 0]


def join_summaries(most: int, summarize: Callable[..., Summary], a: Summary, b: Summary) -> Summary:
    joined = np.concatenate([a[0], b[0]]), np.concatenate([a[1], b[1]])
    return summarize(*joined, 0) if len(joined[0]) > most else joined


def labels_of(centers: Array, threads: int, block: Array, *_: object) -> Array:
    if len(block) == 0:
        return np.empty(0, np.int64)
    return nearest_centres(block, centers, (threads, None))


def sizes_of(centers: Array, threads: int, block: Array, *_: object) -> Array:
    return np.bincount(labels_of(centers, threads, block), minlength=len(centers))


def nearest_centres(rows: Array, centers: Array, execution: "_core.Execution") -> Array:
    return _core.predict(*same_type(rows, centers), execution)
