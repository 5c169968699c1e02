"""Training a map."""

from typing import Any, NamedTuple

import numpy as np

from covey import _core
from covey._arguments import Execution, Run, choice, integer, number, optional_integer, seed_value
from covey._input.dataset import floats
from covey._messages import message, option
from covey._streaming.chunks import Chunks
from covey._streaming.rows import rows_to_fit
from covey._types import Array, Data, Progress, Seed
from covey.maps.lattice import LATTICES, Lattice
from covey.maps.result import SOM


class _Decay(NamedTuple):
    start: float
    end: float


def _decay(name: str, value: Any) -> _Decay | None:
    if value is None:
        return None
    if np.shape(value) not in ((), (2,)):
        raise ValueError(f"{name} must be (start, end) or one constant, not {value!r}")
    start, end = (value, value) if np.ndim(value) == 0 else value
    return _Decay(number(name, start), number(name, end))


def _lattice_of(shape: Any, hexagonal: bool, toroidal: bool) -> Lattice:
    if np.shape(shape) not in ((), (2,)):
        raise ValueError(f"shape must be (rows, cols) or the length of a chain, not {shape!r}")
    rows, cols = (1, shape) if np.ndim(shape) == 0 else shape
    return Lattice(integer("shape", rows), integer("shape", cols), hexagonal, toroidal)


def _rows_to_start_from(
    rows: Array | Chunks, weights: Array | None, seed: int, execution: Run
) -> tuple[Array, Array | None]:
    if not isinstance(rows, Chunks):
        return rows, weights
    summary = _core.map_summary(rows, seed=seed, execution=execution)
    return summary["rows"], summary["weights"]


def _given_start(given: Array, grid: Lattice, rows: Array | Chunks) -> Array:
    width = rows.shape[1]
    if given.shape not in ((grid.rows, grid.cols, width), (grid.rows * grid.cols, width)):
        raise ValueError(f"init must have shape {(grid.rows, grid.cols, width)}, not {given.shape}")
    return given.reshape(-1, width).astype(rows.dtype, copy=False)


def som(
    X: Data,
    shape: int | tuple[int, int] | None = None,
    *,
    lattice: str = "rectangular",
    kernel: str = "gaussian",
    mode: str = "batch",
    init: Any = "pca",
    epochs: int | None = None,
    sigma: tuple[float, float] | float | None = None,
    learning_rate: tuple[float, float] | float | None = None,
    toroidal: bool = False,
    tol: float | None = None,
    sample_weight: Data = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: Progress = False,
) -> SOM:
    """Train Kohonen's self-organizing map.

    shape: (rows, cols), the length of a chain, or None to size it from the data.
    lattice: "rectangular" or "hexagonal". kernel: "gaussian" or "bubble".
    mode: "batch" or "online". init: "pca", "random" or the units' weights.
    sigma, learning_rate: (start, end). The batch map has no learning rate.
    epochs: passes over the data, the ordering and the fine-tuning phase together.
    tol: stop in fine-tuning once an epoch moves the map by less than this share of its spread.

    >>> som([[0, 0], [1, 1], [2, 2], [3, 3]], 4).weights.shape
    (1, 4, 2)
    """
    lattice = choice("lattice", lattice, LATTICES)
    hexagonal = lattice == "hexagonal"
    toroidal = bool(toroidal)
    kernel = choice("kernel", kernel, _core.NEIGHBOURHOODS)
    mode = choice("mode", mode, _core.SOM_MODES)
    init = choice("init", init, _core.SOM_STARTS) if isinstance(init, str) else floats(init, "init")
    seed = seed_value(seed)
    with Execution(threads, progress) as execution:
        is_batch = mode == "batch"
        rows, weights, columns, _ = rows_to_fit(X, sample_weight, execution.threads, is_batch)
        if isinstance(rows, Chunks) and not is_batch:
            raise ValueError(
                message(
                    "{online} takes one row at a time, so it cannot run on a Dask array or a "
                    "file larger than memory; use 'batch'",
                    online=option("mode", "online"),
                )
            )
        if isinstance(init, str):
            sample, masses = _rows_to_start_from(rows, weights, seed, execution)
            if shape is None:
                grid = Lattice(**_core.lattice_for(sample, masses, hexagonal, toroidal, execution))
            else:
                grid = _lattice_of(shape, hexagonal, toroidal)
            start = _core.initial_units(
                sample, grid, init=init, sample_weight=masses, seed=seed, execution=execution
            )
        else:
            shape_of_init = init.shape[:2] if init.ndim == 3 else len(init)
            grid = _lattice_of(shape_of_init if shape is None else shape, hexagonal, toroidal)
            start = _given_start(init, grid, rows)
        trained = _core.som(
            rows,
            grid,
            start=start,
            kernel=kernel,
            mode=mode,
            epochs=optional_integer("epochs", epochs, 0),
            sigma=_decay("sigma", sigma),
            learning_rate=_decay("learning_rate", learning_rate),
            tol=number("tol", 0 if tol is None else tol),
            sample_weight=weights,
            seed=seed,
            execution=execution,
        )
    return SOM(
        weights=trained["units"].reshape(grid.rows, grid.cols, -1),
        lattice=lattice,
        toroidal=toroidal,
        epochs=trained["epochs"],
        columns=columns,
    )
