"""k-means."""

from typing import Any

import numpy as np

from covey import _core
from covey._arguments import Execution, choice, integer, optional_number, seed_value
from covey._input.dataset import dataset
from covey._input.options import KMeansOptions
from covey._messages import message, option
from covey._streaming.chunks import Chunks
from covey._streaming.rows import rows_to_fit
from covey._types import Array, Data, Names, Progress, Seed
from covey.partition.result import Partition

METHODS = ("lloyd", "macqueen", "hartigan", "exchange")
STARTS = ("k-means++", "forgy", "random-partition")


def given_start(init: Data, k: int, rows: Array | Chunks, columns: Names) -> Array:
    start = dataset(init, "init").aligned(columns).floats()
    shape = (k, rows.shape[1])
    if start.shape != shape and (start.shape, shape[1]) != ((k,), 1):
        raise ValueError(f"init must have shape {shape}, one row per centre, not {start.shape}")
    return start.reshape(shape).astype(rows.dtype, copy=False)


def _fit_chunks(
    chunks: Chunks,
    k: int,
    start: Array | None,
    options: KMeansOptions,
    execution: "_core.Execution",
) -> "_core.Partition":
    method, init, refine, n_init, max_iter, tol, seed = options
    if METHODS[method] != "lloyd":
        raise ValueError(
            message(
                "{method} moves one row at a time, so it cannot run on a Dask array "
                "or a file larger than memory; use 'lloyd'",
                method=option("method", METHODS[method]),
            )
        )
    if start is not None:
        centers, *figures = _core.kmeans_of_chunks(chunks, start, options, execution)
    else:
        refine = init is None if refine is None else refine
        fits = []
        for run in range(n_init):
            # Seeding and refinement work on a summary; the iterations after them see every row.
            rows, masses = chunks.summary(max(4 * k, 64), seed + run, init or 0)
            seeding = KMeansOptions(
                init=init, refine=refine, max_iter=max_iter * refine, seed=(seed + run) % 2**64
            )
            start = _core.kmeans(rows, k, None, seeding, masses, (execution[0], None))[1]
            polish = options._replace(refine=False, tol=1e-6 * refine if tol is None else tol)
            fits.append(_core.kmeans_of_chunks(chunks, start, polish, execution))
        centers, *figures = min(fits, key=lambda fit: fit[1])
    sse, n_iter, converged = figures
    return chunks.labels(centers), centers, sse, chunks.sizes(centers), int(n_iter), bool(converged)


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
    options = KMeansOptions(
        choice("method", method, METHODS),
        choice("init", init, STARTS) if isinstance(init, str) else None,
        refine,
        integer("n_init", n_init),
        integer("max_iter", max_iter, 0),
        optional_number("tol", tol),
        seed_value(seed),
    )
    with Execution(threads, progress) as execution:
        rows, weights, columns, names = rows_to_fit(
            X, sample_weight, execution[0], METHODS[options.method] == "lloyd"
        )
        start = (
            None if init is None or isinstance(init, str) else given_start(init, k, rows, columns)
        )
        if isinstance(rows, Chunks):
            fit = _fit_chunks(rows, k, start, options, execution)
        else:
            fit = _core.kmeans(rows, k, start, options, weights, execution)
    return Partition(*fit, columns, names)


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
