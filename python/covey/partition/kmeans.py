"""k-means."""

from typing import Any

import numpy as np

from covey import _core
from covey._arguments import Execution, choice, integer, optional_number, seed_value
from covey._input.dataset import dataset
from covey._messages import message, option
from covey._streaming.chunks import Chunks
from covey._streaming.rows import rows_to_fit
from covey._types import Array, Data, Names, Progress, Seed
from covey.partition.result import Partition


def given_start(init: Data, k: int, rows: Array | Chunks, columns: Names) -> Array:
    start = dataset(init, "init").aligned(columns).floats()
    shape = (k, rows.shape[1])
    if start.shape != shape and (start.shape, shape[1]) != ((k,), 1):
        raise ValueError(f"init must have shape {shape}, one row per centre, not {start.shape}")
    return start.reshape(shape).astype(rows.dtype, copy=False)


def _refuse_single_moves(method: str) -> None:
    if method != "lloyd":
        raise ValueError(
            message(
                "{method} moves one row at a time, so it cannot run on a Dask array or a file "
                "larger than memory; use 'lloyd'",
                method=option("method", method),
            )
        )


def kmeans(
    X: Data,
    k: int,
    *,
    method: str = "lloyd",
    init: Any = None,
    refine: bool | None = None,
    n_init: int = 1,
    max_iter: int = 300,
    tol: float | None = None,
    sample_weight: Data = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: Progress = False,
) -> Partition:
    """k clusters with the least sum of squared distances to their centres that it can find.

    method: "lloyd", "macqueen" (centres move after each row), "hartigan" (sweeps of improving
        single moves) or "exchange" (always the best single move).
    init: "k-means++", "forgy", "random-partition" or k centres.
    refine: relocate centres to leave local optima. None means on unless `init` is given.
    tol: stop once moving the centres lowers the error by at most this share. 0 runs until no
        label changes. None means 0, or 1e-6 with refinement.

    >>> kmeans([0, 1, 10, 11], 2).sse
    1.0
    """
    k = integer("k", k)
    if not (refine is None or isinstance(refine, bool | np.bool_)):
        raise TypeError(f"refine must be True, False or None, not {refine!r}")
    method = choice("method", method, _core.KMEANS_METHODS)
    seeding = choice("init", init, _core.SEEDINGS) if isinstance(init, str) else None
    with Execution(threads, progress) as execution:
        rows, weights, columns, names = rows_to_fit(
            X, sample_weight, execution.threads, streams=method == "lloyd"
        )
        if isinstance(rows, Chunks):
            _refuse_single_moves(method)
        fit = _core.kmeans(
            rows,
            k,
            start=None if init is None or seeding else given_start(init, k, rows, columns),
            method=method,
            init=seeding,
            refine=refine,
            n_init=integer("n_init", n_init),
            max_iter=integer("max_iter", max_iter, 0),
            tol=optional_number("tol", tol),
            sample_weight=weights,
            seed=seed_value(seed),
            execution=execution,
        )
        if isinstance(rows, Chunks):
            fit["labels"] = rows.labels(fit["centers"])
            fit["sizes"] = rows.sizes(fit["centers"])
    return Partition(**fit, columns=columns, names=names)


def forgy(
    X: Data,
    k: int,
    *,
    n_init: int = 1,
    max_iter: int = 300,
    sample_weight: Data = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: Progress = False,
) -> Partition:
    """The textbook algorithm: k random rows, then Lloyd's iteration until no label changes.

    >>> forgy([0, 1, 10, 11], 2).sizes.tolist()
    [2, 2]
    """
    return kmeans(
        X,
        k,
        init="forgy",
        n_init=n_init,
        max_iter=max_iter,
        sample_weight=sample_weight,
        seed=seed,
        threads=threads,
        progress=progress,
    )
