"""Data frames and series of any library. This is the only module that imports narwhals."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from covey._errors import NotNumeric
from covey._input.arrays import plain_array
from covey._input.columns import Column, array_column, coded, factorized
from covey._types import Array, Names

_NESTED = (nw.Array, nw.List, nw.Struct)
_WIDER_THAN_NUMPY = (nw.Int128, nw.UInt128)


class Frame:
    """A frame, or a series as a frame of one column."""

    def __init__(self, frame: Any, columns: tuple[str, ...], is_series: bool = False) -> None:
        self._frame, self.columns, self.is_series = frame, columns, is_series
        self.shape: tuple[int, ...] = (len(frame),) if is_series else frame.shape

    @property
    def row_names(self) -> Names:
        index = nw.maybe_get_index(self._frame)
        if index is None or (getattr(index, "start", None), getattr(index, "step", None)) == (0, 1):
            return None
        return tuple(map(str, index.tolist()))

    def take(self, positions: list[int]) -> "Frame":
        return Frame(self._frame[:, positions], tuple(self.columns[j] for j in positions))

    def cells(self) -> Array:
        """The values of a series, each in its own type."""
        return np.array(self._frame[:, 0].to_list(), object)

    def numbers(self) -> Array | None:
        """All values at once, if the columns are plain numbers and NumPy has one type for them."""
        kinds = set(self._frame.schema.values())
        if not all(_is_numpy_integer(kind) or kind.is_float() for kind in kinds):
            return None
        array: Array = self._frame.to_numpy()
        return array.reshape(self.shape) if array.dtype.kind in "iuf" else None

    def column(self, position: int, categorical: bool) -> Column:
        """With `categorical`, numbers and times are levels too."""
        series = self._frame[:, position]
        if hasattr(getattr(series.to_native(), "dtype", None), "pyarrow_dtype"):
            import pyarrow  # pandas hides the order of an Arrow dictionary

            series = nw.from_native(pyarrow.chunked_array(series.to_arrow()), series_only=True)
        kind = series.dtype
        if kind in _NESTED:
            raise _several_values(self.columns[position])
        if kind in (nw.Categorical, nw.Enum):
            return _categories(series)
        if not categorical and (kind.is_float() or kind in (nw.Datetime, nw.Duration)):
            values = (series.cast(nw.Float64) if kind.is_float() else series).to_numpy()
            return array_column(values, categorical)
        if _is_numpy_integer(kind) and not series.null_count():
            return array_column(series.to_numpy(), categorical)
        try:
            return _factorized(series)
        except TypeError as error:  # lists and arrays in a column of objects have no hash
            raise _several_values(self.columns[position]) from error

    def like(self, original: Any, values: Array) -> Any:
        """A frame like the `original` that this one was made from, but with these values."""
        library = self._frame.implementation
        if library.is_pandas_like():
            return type(original)(
                values, index=original.index, columns=original.columns, copy=False
            )
        frame = nw.from_numpy(values, self._frame.columns, backend=library).to_native()
        return frame.rename_columns(list(self.columns)) if library.is_pyarrow() else frame


def _is_numpy_integer(kind: Any) -> bool:
    return kind.is_integer() and kind not in _WIDER_THAN_NUMPY


def _several_values(column: str) -> NotNumeric:
    return NotNumeric(
        f"column {column!r} holds several values in a cell",
        "Give each value a column of its own, or leave that column out",
    )


def _factorized(series: Any) -> Column:
    if not series.implementation.is_pandas_like():
        return factorized(series.to_list())
    codes, levels = series.to_native().factorize()  # many times quicker than a Python dictionary
    return coded(codes, levels.tolist())


def _categories(series: Any) -> Column:
    column = _factorized(series)
    if not nw.is_ordered_categorical(series):
        return column._replace(kind="category")
    order = series.cat.get_categories() if series.dtype == nw.Categorical else None
    levels = list(series.dtype.categories) if order is None else order.to_list()
    rank = {level: i for i, level in enumerate(levels)}
    return coded(
        column.mapped([rank[level] for level in column.levels or ()], -1), levels, "ordered"
    )


def _in_native_byte_order(X: Any) -> Any:
    """A pandas frame or series, which pandas itself cannot work on in the other order."""

    def is_swapped(kind: Any) -> bool:
        return isinstance(kind, np.dtype) and not kind.isnative

    if X.ndim == 1:
        return X.astype(X.dtype.newbyteorder("=")) if is_swapped(X.dtype) else X
    kinds = X.dtypes
    if not any(map(is_swapped, kinds.tolist())):
        return X
    return X.astype(
        {label: kind.newbyteorder("=") for label, kind in kinds.items() if is_swapped(kind)}
    )


def _for_narwhals(X: Any) -> tuple[Any, Any]:
    """X in a form that narwhals takes, and its own column labels where they may have changed."""
    pandas = nw.dependencies.get_pandas()
    if pandas and isinstance(X, pandas.Categorical | pandas.CategoricalIndex):
        return pandas.Series(X), None
    if nw.dependencies.is_pandas_like_series(X):
        return _in_native_byte_order(X), None
    if nw.dependencies.is_pandas_like_dataframe(X):
        labels = X.columns
        if not labels.is_unique or labels.nlevels > 1:
            X = X.set_axis(range(len(labels)), axis=1)
        return _in_native_byte_order(X), labels
    if nw.dependencies.is_pyarrow_table(X):
        return X.rename_columns([str(j) for j in range(X.num_columns)]), X.column_names
    return X, None


def _vectors(series: Any, name: str) -> Array:
    """A series with a vector in each cell, as a matrix."""
    if series.null_count():
        raise ValueError(f"{name} has no vector at row {series.is_null().arg_true()[0]}")
    cells = series.to_numpy()
    return plain_array(list(cells) if cells.dtype == object else cells, name)


def open_frame(X: Any, name: str) -> Frame | Array | None:
    """A matrix for a series of vectors, and None if X is no frame or series."""
    X, labels = _for_narwhals(X)
    wrapped = nw.from_native(X, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame):
        raise TypeError(
            f"{name} is a lazy frame, whose rows are not computed yet: pass {name}.collect()"
        )
    if isinstance(wrapped, nw.Series):
        if wrapped.dtype in (nw.Array, nw.List):
            return _vectors(wrapped, name)
        return Frame(wrapped.alias("values").to_frame(), ("values",), is_series=True)
    if not isinstance(wrapped, nw.DataFrame):
        return None
    return Frame(wrapped, tuple(map(str, wrapped.columns if labels is None else labels)))
