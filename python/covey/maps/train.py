"""Training a map."""

from typing import Any

import numpy as np

from covey import _core
from covey._arguments import Execution, choice, integer, number, optional_integer, seed_value
from covey._input.dataset import floats
from covey._messages import message, option
from covey._streaming.chunks import Chunks
from covey._streaming.rows import rows_to_fit
from covey._types import Data, Progress, Seed
from covey.maps.result import SOM

LATTICES = ("rectangular", "hexagonal")
KERNELS = ("gaussian", "bubble")
MODES = ("batch", "online")
STARTS = ("pca", "random")
_SUMMARY_ROWS = 256


def _span(name: str, value: Any) -> tuple[float, float] | None:
    if value is None:
        return None
    if np.shape(value) not in ((), (2,)):
        raise ValueError(f"{name} must be (start, end) or one constant, not {value!r}")
    start, end = (value, value) if np.ndim(value) == 0 else value
    return number(name, start), number(name, end)


def _rows_and_columns(shape: Any) -> tuple[int, int]:
    if np.shape(shape) not in ((), (2,)):
        raise ValueError(f"shape must be (rows, cols) or the length of a chain, not {shape!r}")
    rows, cols = (1, shape) if np.ndim(shape) == 0 else shape
    return integer("shape", rows), integer("shape", cols)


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
    hexagonal, seed = bool(choice("lattice", lattice, LATTICES)), seed_value(seed)
    given = None if isinstance(init, str) else floats(init, "init")
    options = (
        choice("kernel", kernel, KERNELS),
        choice("mode", mode, MODES),
        choice("init", init, STARTS) if given is None else 0,
        optional_integer("epochs", epochs, 0),
        _span("sigma", sigma),
        _span("learning_rate", learning_rate),
        number("tol", 0 if tol is None else tol),
        seed,
    )
    with Execution(threads, progress) as execution:
        is_batch = MODES[options[1]] == "batch"
        rows, weights, columns, _ = rows_to_fit(X, sample_weight, execution[0], is_batch)
        if isinstance(rows, Chunks) and not is_batch:
            raise ValueError(
                message(
                    "{online} takes one row at a time, so it cannot run on a Dask array or a "
                    "file larger than memory; use 'batch'",
                    online=option("mode", "online"),
                )
            )
        d = rows.shape[1]
        if given is None:
            sample, masses = (
                rows.summary(_SUMMARY_ROWS, seed) if isinstance(rows, Chunks) else (rows, weights)
            )
            shape = (
                _core.lattice_for(sample, masses, hexagonal, bool(toroidal), execution)
                if shape is None
                else shape
            )
            grid = (*_rows_and_columns(shape), hexagonal, bool(toroidal))
            start = _core.initial_units(sample, grid, options, masses, execution)
        else:
            shape = (
                shape if shape is not None else given.shape[:2] if given.ndim == 3 else len(given)
            )
            grid = (*_rows_and_columns(shape), hexagonal, bool(toroidal))
            if given.shape not in ((*grid[:2], d), (grid[0] * grid[1], d)):
                raise ValueError(f"init must have shape {(*grid[:2], d)}, not {given.shape}")
            start = given.reshape(-1, d).astype(rows.dtype, copy=False)
        units, epochs_run = _core.som(rows, grid, start, options, weights, execution)
    return SOM(
        units.reshape(*grid[:2], d),
        LATTICES[hexagonal],
        bool(toroidal),
        epochs_run,
        columns,
    )
