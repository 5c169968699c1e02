"""The one conversion of a caller's data: every function opens its X here, once."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from covey import _core
from covey._errors import NotNumeric
from covey._input.arrays import (
    as_floats,
    empty,
    is_dask,
    not_numeric,
    place,
    plain_array,
    two_dimensional,
)
from covey._input.columns import EXACT_INTEGERS, Column, array_column, is_number, measured
from covey._messages import argument, message, option
from covey._result import Result, brief
from covey._types import Array, Data, Names
from covey.tables.table import Table

if TYPE_CHECKING:
    from covey._input.frames import Frame

_NEEDS_OBSERVATIONS = message(
    "This method needs observations; if {data} holds distances, build a tree with {precomputed}. "
    "If its rows are observations, add a constant column",
    data=argument("X"),
    precomputed=option("metric", "precomputed"),
)


class Dataset:
    """Values with the names of their columns and rows. `name` is the argument's, for messages."""

    __slots__ = ("_names", "cells", "columns", "name")

    def __init__(
        self, cells: "Array | Frame", name: str, columns: Names = None, names: Names = None
    ) -> None:
        self.cells, self.name, self.columns, self._names = cells, name, columns, names

    @property
    def shape(self) -> tuple[int, ...]:
        return self.cells.shape

    @property
    def names(self) -> Names:
        return self._names if isinstance(self.cells, np.ndarray) else self.cells.row_names

    @property
    def is_series(self) -> bool:
        return not isinstance(self.cells, np.ndarray) and self.cells.is_series

    def label(self, position: int) -> str:
        """A column, for a message."""
        return f"column {self.columns[position] if self.columns else position!r}"

    def aligned(self, expected: Names) -> "Dataset":
        """With the expected columns in their order, if both sides have names."""
        cells, given = self.cells, self.columns
        if expected is None or given == expected:
            return self
        if not isinstance(cells, np.ndarray) and cells.is_series and len(expected) > 1:
            if not {*expected} <= {*(self.names or ())}:
                return self
            return Dataset(cells.cells()[None], self.name, self.names).aligned(expected)  # one row
        if given is None:
            return self
        position_of = {column: j for j, column in enumerate(given)}
        if missing := [column for column in expected if column not in position_of]:
            raise ValueError(
                message(
                    "{data} lacks the columns {missing}; it has {given}",
                    data=argument(self.name),
                    missing=brief(missing),
                    given=brief(given),
                )
            )
        counts = Counter(given) | Counter(expected)
        if repeated := [column for column in expected if counts[column] > 1]:
            raise ValueError(
                f"cannot match the columns of {self.name}: {repeated[0]!r} names more than one"
            )
        positions = [position_of[column] for column in expected]
        taken = cells[:, positions] if isinstance(cells, np.ndarray) else cells.take(positions)
        return Dataset(taken, self.name, expected, self._names)

    def floats(self, *, gaps: bool = False) -> Array:
        """A C-ordered array of float32 if that is the type, else of float64.

        The core refuses NaN too, but cannot name its column. With `gaps` it is left to the core.
        """
        cells = self.cells
        array = cells if isinstance(cells, np.ndarray) else self._frame_numbers(cells)
        array = as_floats(array, self.name, self.columns)
        if self.columns and not gaps and array.size and np.isnan(array.max()):
            where = place(tuple(np.argwhere(np.isnan(array))[0]), self.columns)
            raise ValueError(
                message(
                    "{data} has NaN at {where}, a missing value. "
                    "Fill it in, leave its row or column out, or build a tree with {gower}",
                    data=argument(self.name),
                    where=where,
                    gower=option("metric", "gower"),
                )
            )
        return array

    def points(self) -> Array:
        """A matrix of observations. A 1-d input is one variable."""
        array = self.floats()
        return two_dimensional(array[:, None] if array.ndim == 1 else array, self.name)

    def new_points(self, width: int, columns: Names) -> Array:
        """Rows for a fitted model, in the order of its columns."""
        array = self.aligned(columns).floats()
        if array.ndim == 1 and (width == 1 or len(array) == width):
            array = array.reshape(-1, width)
        require_width(two_dimensional(array, self.name).shape[1], width)
        return array

    @property
    def width(self) -> int:
        """The number of columns of a table, which must not be empty. A 1-d input has one."""
        if 0 in self.shape:
            raise empty(self.name, self.shape)
        if len(self.shape) > 2:
            raise ValueError(
                f"{self.name} must be 2-d, one row per observation; its shape is {self.shape}"
            )
        return self.shape[1] if len(self.shape) == 2 else 1

    def column(self, position: int, *, categorical: bool = False) -> Column:
        """With `categorical`, numbers and times are levels too."""
        cells = self.cells
        if isinstance(cells, np.ndarray):
            column = array_column(cells[:, position] if cells.ndim == 2 else cells, categorical)
        else:
            column = cells.column(position, categorical)
        return column if categorical else measured(column, f"{self.label(position)} of {self.name}")

    def categories(self) -> list[Column]:
        """Every column, with each distinct value as a level."""
        return [self.column(j, categorical=True) for j in range(self.width)]

    def new_categories(self, width: int, columns: Names) -> list[Column]:
        """The same for a fitted model, in the order of its columns."""
        aligned = self.aligned(columns)
        require_width(aligned.width, width)
        return aligned.categories()

    def _frame_numbers(self, frame: "Frame") -> Array:
        if 0 in frame.shape:
            return np.empty(frame.shape)
        array = frame.numbers()
        # A float beside huge integers has rounded them, and only their own column shows it.
        if array is not None and not (np.abs([array.min(), array.max()]) >= EXACT_INTEGERS).any():
            return array
        numbers = [self._numbers_in(j) for j in range(self.width)]
        is_float32 = array is not None and array.dtype == np.float32
        return np.stack(numbers, 1, dtype=np.float32 if is_float32 else None).reshape(frame.shape)

    def _numbers_in(self, position: int) -> Array:
        column = self.column(position)
        if column.kind == "time":
            raise NotNumeric(
                message(
                    "{data} has dates or durations in {column}",
                    data=argument(self.name),
                    column=self.label(position),
                )
            )
        if column.levels is None:
            return column.values
        numeric = column.mapped([is_number(level) for level in column.levels], True)
        if not numeric.all():
            row = int(numeric.argmin())
            cell = column.levels[column.values[row]]
            raise not_numeric(cell, (row, position), self.name, self.columns)
        return column.mapped(
            [float(level) if is_number(level) else 0 for level in column.levels], np.nan
        )


def dataset(X: Data, name: str = "X") -> Dataset:
    """Open an array, nested lists, a frame or series of any library, or a Table."""
    if type(X) is np.ndarray and X.ndim:
        return Dataset(X, name)
    if isinstance(X, Dataset):
        return X
    if isinstance(X, Table):
        return Dataset(dataset(X.data, name).cells, name, X.columns, X.names)
    if is_dask(X):
        raise TypeError(
            f"{name} is a Dask collection, and this function needs all rows in one place: pass "
            f"{name}.compute(). kmeans, forgy, lbg and the batch som take Dask arrays"
        )
    if not isinstance(X, list | tuple | range | np.ndarray | Result):
        from covey._input.frames import open_frame

        frame = open_frame(X, name)
        if isinstance(frame, np.ndarray):
            return Dataset(frame, name)
        if frame is not None:
            return Dataset(frame, name, None if frame.is_series else frame.columns)
    return Dataset(plain_array(X, name), name)


def floats(X: Data, name: str = "X") -> Array:
    return dataset(X, name).floats()


def require_width(given: int, fitted: int) -> None:
    if given != fitted:
        raise ValueError(
            message(
                "{data} has {given} columns, and the model was fitted on {fitted}",
                data=argument("X"),
                given=given,
                fitted=fitted,
            )
        )


def refuse_distances(data: Dataset, advice: str) -> None:
    """Refuse a matrix that was probably meant as distances."""
    shape = data.shape
    if shape == (shape[0],) * 2 and _core.looks_like_distances(data.floats(gaps=True)):
        raise ValueError(
            message(
                "{data} is ambiguous: it is square and non-negative with a zero diagonal, and "
                "symmetric or one triangle. {advice}",
                data=argument("X"),
                advice=advice,
            )
        )


def points_for_centres(data: Dataset) -> Array:
    """Observations, in float64 if float32 centres would be too coarse for their spread."""
    if data.shape[0] > 2:
        refuse_distances(
            data,
            _NEEDS_OBSERVATIONS,
        )
    rows = data.points()
    is_coarse = rows.dtype == np.float32 and _core.needs_float64(rows)
    return rows.astype(np.float64) if is_coarse else rows


def weights(sample_weight: Data, rows: int | None = None) -> Array | None:
    if sample_weight is None:
        return None
    array = floats(sample_weight, "sample_weight").astype(np.float64, copy=False)
    if array.ndim != 1 or array.size == 0 or rows not in (None, len(array)):
        raise ValueError(f"sample_weight must have one entry per row; its shape is {array.shape}")
    return array


def labels_of(labels: Any) -> Any:
    """A result's labels; anything else as it is."""
    return getattr(labels, "labels", labels) if isinstance(labels, Result) else labels


def label_codes(labels: Data, name: str, rows: int | None = None) -> Column:
    """Any labels as codes, in the order of the sorted labels where they can be sorted."""
    data = dataset(labels_of(labels), name)
    if len(data.shape) != 1 or data.shape[0] == 0 or rows not in (None, data.shape[0]):
        expected = "" if rows is None else f" for each of {rows} rows"
        raise ValueError(f"{name} must hold one label{expected}; its shape is {data.shape}")
    column = data.column(0, categorical=True)
    if column.values.min() < 0:
        raise ValueError(f"{name} is missing at row {column.values.argmin()}")
    plain = column.plain_levels
    used = {plain[code] for code in np.flatnonzero(np.bincount(column.values))}
    levels = tuple(sorted(used, key=lambda level: (isinstance(level, str), level)))
    ranks = {level: rank for rank, level in enumerate(levels)}
    return Column(column.recoded(ranks, 0, 0), "category", levels)
