"""Putting columns on one scale."""

from typing import Any

import numpy as np

from covey import _core
from covey._arguments import Execution, choice
from covey._input.dataset import Dataset, dataset
from covey._result import Result, record
from covey._types import Array, Data, Names
from covey.tables.table import Table


@record
class Scaler(Result):
    """A fitted standardization: column j becomes (x - center[j]) / scale[j]."""

    center: Array
    scale: Array
    columns: Names = None

    @staticmethod
    def fit(X: Data, method: str = "zscore", *, threads: int | None = None) -> "Scaler":
        data = dataset(X)
        with Execution(threads) as execution:
            scales = _core.column_scales(
                data.points(), choice("method", method, _core.SCALINGS), execution
            )
        return Scaler(**scales, columns=data.columns)

    def transform(self, X: Data, *, threads: int | None = None) -> Array:
        rows = dataset(X).new_points(len(self.center), self.columns)
        with Execution(threads) as execution:
            return _core.standardize(rows, self.center, self.scale, execution)

    def inverse(self, X: Data) -> Array:
        """Standardized rows, such as centres, in the original units."""
        array = dataset(X).aligned(self.columns).floats()
        if array.shape[-1] != len(self.center) and (array.ndim, len(self.center)) != (1, 1):
            raise ValueError(f"X has {array.shape[-1]} columns, and the scaler {len(self.center)}")
        original: Array = array * self.scale + self.center
        return original

    def __repr__(self) -> str:
        return f"Scaler({len(self.center)} columns)"


def standardize(X: Data, method: str = "zscore", *, threads: int | None = None) -> Any:
    """Put the columns on one scale. A constant column becomes 0.

    "zscore": mean 0 and population standard deviation 1. "range": from 0 to 1.
    "robust": median 0 and interquartile range 1.
    A Table or a data frame comes back as one, with its names; anything else as an array.

    >>> standardize([[1, 7], [3, 7]]).tolist()
    [[-1.0, 0.0], [1.0, 0.0]]
    """
    data = dataset(X)
    rows = Dataset(data.points(), data.name)
    scaled = Scaler.fit(rows, method, threads=threads).transform(rows, threads=threads)
    if isinstance(X, Table):
        return Table(scaled, X.target, X.columns, X.names, X.description, X.notes)
    if isinstance(data.cells, np.ndarray) or data.is_series:
        return scaled.reshape(data.shape)
    return data.cells.like(X, scaled)
