"""Numeric arrays: passed through if the core can read them, else converted once."""

from typing import Any

import numpy as np

from covey._errors import NotNumeric
from covey._input.columns import is_missing, is_number, require_exact
from covey._messages import Message, argument, message
from covey._types import Array, Names

_FLOAT64, _FLOAT32 = np.dtype(np.float64), np.dtype(np.float32)


def is_dask(X: object) -> bool:
    return hasattr(type(X), "__dask_graph__")


def _can_mask(X: object) -> bool:
    return hasattr(X, "mask") and isinstance(X, np.ma.MaskedArray)  # spares importing numpy.ma


def is_masked(X: Any) -> bool:
    return _can_mask(X) and bool(np.ma.is_masked(X))


def plain_array(X: Any, name: str) -> Array:
    """X as an array of its own dtype. Masked cells become missing ones."""
    if hasattr(type(X), "toarray"):
        raise TypeError(f"{name} is a sparse matrix; pass {name}.toarray()")
    if isinstance(X, list | tuple) and X and _can_mask(X[0]):
        X = np.ma.stack(X)
    if is_masked(X):
        filled: Array = np.ma.filled(X.astype(X.dtype if X.dtype.kind == "f" else object), np.nan)
        return filled
    try:
        array = np.asarray(X)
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


def place(index: tuple[int, ...], columns: Names) -> Message:
    """Where a cell is. The command omits a named column's position, which is not the file's."""
    text = ", ".join(f"{axis} {i}" for axis, i in zip(("row", "column"), index, strict=False))
    if not columns or len(index) != 2:
        return Message(text)
    column = columns[index[1]]
    return Message(f"{text} ({column!r})", f"row {index[0]}, column {column!r}")


def empty(name: str, shape: tuple[int, ...]) -> ValueError:
    return ValueError(
        message("{data} is empty: its shape is {shape}", data=argument(name), shape=shape)
    )


def not_numeric(cell: object, index: tuple[int, ...], name: str, columns: Names) -> NotNumeric:
    what = f"the text {str(cell)!r}" if isinstance(cell, str | bytes) else repr(cell)
    return NotNumeric(
        message(
            "{data} has {what} at {where}",
            data=argument(name),
            what=what,
            where=place(index, columns),
        )
    )


def _from_objects(cells: Array, name: str, columns: Names) -> Array:
    kinds = set(map(type, cells.flat))
    if any(issubclass(kind, int | np.integer) for kind in kinds):
        whole = (abs(int(cell)) for cell in cells.flat if isinstance(cell, int | np.integer))
        require_exact(max(whole), name)
    if all(issubclass(kind, float | int | np.floating) for kind in kinds):
        return cells.astype(np.float64)
    values = np.empty(cells.shape)
    for index, cell in np.ndenumerate(cells):
        if not (is_missing(cell) or is_number(cell)):
            raise not_numeric(cell, index, name, columns)
        values[index] = np.nan if is_missing(cell) else cell
    return values


def as_floats(array: Array, name: str, columns: Names = None) -> Array:
    """A C-ordered array of float32 if it is one, else of float64."""
    if array.dtype is _FLOAT64 or array.dtype is _FLOAT32:
        flags = array.flags
        if flags.c_contiguous and flags.aligned:
            return array
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind in "OUST":
        array = _from_objects(array, name, columns)
    elif kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    elif kind in "iu" and size == 8 and array.size:
        require_exact(max(int(array.max()), -int(array.min())), name)
    array = np.ascontiguousarray(array, np.float32 if (kind, size) == ("f", 4) else np.float64)
    return array if array.flags.aligned else array.copy()


def two_dimensional(array: Array, name: str) -> Array:
    if array.size == 0:
        raise empty(name, array.shape)
    if array.ndim != 2:
        raise ValueError(f"{name} must be 2-d, one row per observation; its shape is {array.shape}")
    return array


def same_type(rows: Array, centers: Array) -> tuple[Array, Array]:
    dtype = np.promote_types(rows.dtype, centers.dtype)
    return rows.astype(dtype, copy=False), centers.astype(dtype, copy=False)
