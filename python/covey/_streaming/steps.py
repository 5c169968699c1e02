"""The work on one chunk of rows, and how the results of two chunks join.

The core's loops ask for one step at a time. Each chunk runs the same C++ step as data in memory
does and returns its cells' means and weights. No chunk keeps state, so a lost one is simply redone.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from covey import _core
from covey._arguments import Run
from covey._errors import CellError
from covey._input.arrays import same_type
from covey._input.dataset import floats, weights
from covey._types import Array

T = TypeVar("T")


def on_chunk(
    function: Callable[..., T], dtype: Any, block: Array, weight: Array | None, start: int
) -> T:
    try:
        return function(floats(block).astype(dtype, copy=False), weights(weight), start)
    except CellError as error:
        raise error.moved(start) from None


def extent_of(block: Array, *_: object) -> Array:
    return np.stack([block.min(axis=0), block.max(axis=0)])


def join_extents(a: Array, b: Array) -> Array:
    return extent_of(np.concatenate([a, b]))


def step_of(
    centers: Array, threads: int, block: Array, weight: Array | None, _: int
) -> "_core.Step":
    return _core.step(block, centers, sample_weight=weight, execution=Run(threads))


def join_steps(a: "_core.Step", b: "_core.Step") -> "_core.Step":
    total = a["weights"] + b["weights"]
    share = np.divide(b["weights"], total, out=np.zeros_like(total), where=total > 0)[:, None]
    blended = a["means"] + share * (b["means"] - a["means"])
    return {
        "means": np.where(share == 1, b["means"], blended),
        "weights": total,
        "error": a["error"] + b["error"],
        "errors": a["errors"] + b["errors"],
        "farthest": np.where((b["reach"] > a["reach"])[:, None], b["farthest"], a["farthest"]),
        "reach": np.maximum(a["reach"], b["reach"]),
    }


def summary_of(
    count: int,
    seeding: str,
    seed: int,
    threads: int,
    block: Array,
    weight: Array | None,
    start: int,
) -> "_core.Summary":
    return _core.summarize(
        block,
        sample_weight=weight,
        count=count,
        seeding=seeding,
        seed=(seed + start) % 2**64,
        execution=Run(threads),
    )


def join_summaries(
    most: int, summarize: Callable[..., "_core.Summary"], a: "_core.Summary", b: "_core.Summary"
) -> "_core.Summary":
    rows = np.concatenate([a["rows"], b["rows"]])
    masses = np.concatenate([a["weights"], b["weights"]])
    return summarize(rows, masses, 0) if len(rows) > most else {"rows": rows, "weights": masses}


def labels_of(centers: Array, threads: int, block: Array, *_: object) -> Array:
    if len(block) == 0:
        return np.empty(0, np.int64)
    return nearest_centres(block, centers, Run(threads))


def sizes_of(centers: Array, threads: int, block: Array, *_: object) -> Array:
    return np.bincount(labels_of(centers, threads, block), minlength=len(centers))


def nearest_centres(rows: Array, centers: Array, execution: Run) -> Array:
    return _core.predict(*same_type(rows, centers), execution)
