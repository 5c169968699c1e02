"""Numeric arrays: passed through if the core can read them, else converted once."""

from numbers import Number
from typing import Any

import numpy as np

from covey._input.frames import aligned, column_names, is_frame, library
from covey._types import Array, Data, Names
from covey.table import Table

_EXACT_INTEGERS = 2**53
_FLOAT64, _FLOAT32 = np.dtype(np.float64), np.dtype(np.float32)
_LARGE_OFFSET = 64  # in widths of the data


class NotNumeric(TypeError, ValueError):
    """Text where numbers are needed: a bad type of column, or a bad value in one."""


def is_missing(value: Any) -> bool:
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, float | np.floating) and bool(value != value)


def is_number(value: object) -> bool:
    return isinstance(value, Number | np.bool_) and not isinstance(value, complex)


def _can_mask(X: object) -> bool:
    return hasattr(X, "mask") and isinstance(X, np.ma.MaskedArray)  # spares importing numpy.ma


def is_masked(X: Data) -> bool:
    return _can_mask(X) and bool(np.ma.is_masked(X))


def plain_array(X: Data, name: str) -> Array:
    """X as an array of its own dtype. Masked cells become missing ones."""
    if isinstance(X, Table):
        X = X.data
    if type(X) is np.ndarray:
        return X
    if library(X) == "dask":
        raise TypeError(
            f"{name} is a Dask collection, and this function needs all rows in one place: pass "
            f"{name}.compute(). kmeans, forgy, lbg and the batch som take Dask arrays"
        )
    if library(X) == "scipy":
        raise TypeError(f"{name} is a sparse matrix; pass {name}.toarray()")
    if isinstance(X, list | tuple) and X and _can_mask(X[0]):
        X = np.ma.stack(X)
    if is_masked(X):
        filled: Array = np.ma.filled(X.astype(X.dtype if X.dtype.kind == "f" else object), np.nan)
        return filled
    try:
        array = np.asarray(X.to_numpy() if is_frame(X) else X)
    except ValueError:
        lengths = [np.size(row) if np.isscalar(row) else len(row) for row in X]
        row = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
        where = (
            "" if row is None else f": row {row} has {lengths[row]} values, row 0 has {lengths[0]}"
        )
        raise ValueError(f"{name} is ragged{where}") from None
    if array.ndim == 0:
        raise TypeError(f"{name} must be an array, nested lists or a table, not {type(X).__name__}")
    # NumPy turns the numbers in a list into text if they have text beside them.
    return (
        np.array(X, object) if array.dtype.kind in "US" and isinstance(X, list | tuple) else array
    )


def _place(index: tuple[int, ...], columns: Names) -> str:
    place = ", ".join(f"{axis} {i}" for axis, i in zip(("row", "column"), index, strict=False))
    return f"{place} ({columns[index[1]]!r})" if columns and len(index) == 2 else place


def _from_objects(cells: Array, name: str, columns: Names) -> Array:
    if all(issubclass(kind, float | int | np.floating) for kind in set(map(type, cells.flat))):
        return cells.astype(np.float64)
    values = np.empty(cells.shape)
    for index, cell in np.ndenumerate(cells):
        if is_missing(cell) or is_number(cell):
            values[index] = np.nan if is_missing(cell) else cell
            continue
        what = f"the text {str(cell)!r}" if isinstance(cell, str | bytes) else repr(cell)
        raise NotNumeric(
            f"{name} has {what} at {_place(index, columns)}. "
            "Leave that column out, or build a tree on mixed columns with metric='gower'"
        )
    return values


def _check_exact(integers: Array, name: str) -> None:
    largest = max(int(integers.max()), -int(integers.min()))
    if largest > _EXACT_INTEGERS:
        raise ValueError(
            f"{name} has integers up to {largest}, and float64 is exact only to 2**53: "
            "subtract an offset, or accept rounding with .astype(float)"
        )


def _check_columns(X: Data, array: Array, name: str) -> None:
    """The core looks for NaN too, but it knows neither the columns' names nor their types."""
    if (gaps := np.isnan(array)).any():
        place = _place(tuple(np.argwhere(gaps)[0]), column_names(X))
        raise ValueError(
            f"{name} has NaN at {place}, a missing value. "
            "Fill it in, leave its row or column out, or build a tree with metric='gower'"
        )
    for column in X.columns if is_frame(X) else ():
        if (values := X[column].to_numpy()).dtype.kind in "iu":
            _check_exact(values, f"column {column!r} of {name}")


def floats(X: Data, name: str = "X") -> Array:
    """X as a C-ordered array of float32 if it is one, else of float64."""
    if type(X) is np.ndarray and (X.dtype is _FLOAT64 or X.dtype is _FLOAT32) and X.ndim:
        flags = X.flags
        if flags.c_contiguous and flags.aligned:
            return X
    array = plain_array(X, name)
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind in "OUST":
        array = _from_objects(array, name, column_names(X))
    elif kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    elif kind in "iu" and size == 8 and array.size:
        _check_exact(array, name)
    array = np.ascontiguousarray(array, np.float32 if (kind, size) == ("f", 4) else np.float64)
    if column_names(X) and array.size and not max(array.max(), -array.min()) < _EXACT_INTEGERS:
        _check_columns(X, array, name)
    return array if array.flags.aligned else array.copy()


def two_dimensional(array: Array, name: str) -> Array:
    if array.size == 0:
        raise ValueError(f"{name} is empty: its shape is {array.shape}")
    if array.ndim != 2:
        raise ValueError(f"{name} must be 2-d, one row per observation; its shape is {array.shape}")
    return array


def points(X: Data, name: str = "X") -> Array:
    """A matrix of observations. A 1-d input is one variable."""
    array = floats(X, name)
    return two_dimensional(array[:, None] if array.ndim == 1 else array, name)


def points_for_centres(X: Data) -> Array:
    """Observations, in float64 if float32 centres would be too coarse for their spread."""
    rows = points(X)
    if rows.dtype == np.float32:
        sample = rows[:: 1 + len(rows) // 64]
        with np.errstate(all="ignore"):
            if 0 < _LARGE_OFFSET * np.ptp(sample, axis=0).max() < np.abs(sample[0]).max():
                return rows.astype(np.float64)
    return rows


def new_points(X: Data, width: int, columns: Names) -> Array:
    """Rows for a fitted model, in the order of its columns."""
    array = floats(aligned(X, columns))
    if array.ndim == 1 and (width == 1 or len(array) == width):
        array = array.reshape(-1, width)
    if two_dimensional(array, "X").shape[1] != width:
        raise ValueError(f"X has {array.shape[1]} columns, and the model was fitted on {width}")
    return array


def same_type(rows: Array, centers: Array) -> tuple[Array, Array]:
    dtype = np.promote_types(rows.dtype, centers.dtype)
    return rows.astype(dtype, copy=False), centers.astype(dtype, copy=False)


def weights(sample_weight: Data, rows: int | None = None) -> Array | None:
    if sample_weight is None:
        return None
    array = floats(sample_weight, "sample_weight").astype(np.float64, copy=False)
    if array.ndim != 1 or array.size == 0 or rows not in (None, len(array)):
        raise ValueError(f"sample_weight must have one entry per row; its shape is {array.shape}")
    return array
