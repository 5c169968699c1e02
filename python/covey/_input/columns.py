"""Tables whose columns need not be numbers."""

import re
from typing import Any, NamedTuple

import numpy as np

from covey import _core
from covey._input.arrays import is_missing, is_number, plain_array, two_dimensional
from covey._input.frames import aligned, is_frame, library
from covey._types import Array, Data, Names

Value = str | int | float | bool

_ISO_DATE = re.compile(r"\d{4}-(0\d|1[0-2])-[0-3]\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")


class Column(NamedTuple):
    """Numbers, with NaN for missing; or codes of `levels`, with -1 for missing."""

    values: Array
    levels: tuple[Value, ...] | None = None
    ordered: bool = False

    @property
    def is_boolean(self) -> bool:
        return bool(self.levels) and all(isinstance(level, bool) for level in self.levels or ())

    def recoded(self, numbers: dict[Value, Any], otherwise: float, missing: float) -> Array:
        """Each value's entry in `numbers`."""
        table = [numbers.get(level, otherwise) for level in self.levels or ()]
        result: Array = np.array([*table, missing])[self.values]
        return result


def _plain(value: Any) -> Value:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float) else str(value)


def _without_missing(codes: Array, levels: list[Any], ordered: bool = False) -> Column:
    present = np.array([not is_missing(level) for level in levels], bool)
    if not present.all():
        codes = np.append(np.where(present, np.cumsum(present) - 1, -1), -1)[codes]
        levels = [level for level, kept in zip(levels, present, strict=True) if kept]
    return Column(codes.astype(np.int32, copy=False), tuple(map(_plain, levels)), ordered)


def factorized(values: Array) -> Column:
    """Codes in the order of first appearance."""
    if values.dtype.kind in "OT":
        cells = values.tolist()
        numbers = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells))
        return _without_missing(codes, list(numbers))
    if values.dtype.kind == "f":
        values = values.astype(np.float64) + 0.0  # one zero
    raw = np.ascontiguousarray(values).view(np.uint8).reshape(len(values), -1)
    codes, firsts = _core.factorize(
        raw.view(np.uint32) if raw.shape[1] % 4 == 0 else raw.astype(np.uint32)
    )
    return _without_missing(codes, values[firsts].tolist())


def _seconds(times: Array) -> Array:
    """From a fixed start, so that two tables agree."""
    seconds: Array = (times - np.zeros((), times.dtype)) / np.timedelta64(1, "s")
    return seconds


def _column(series: Any, categorical: bool) -> Column:
    if library(series) == "pandas":
        if hasattr(series, "cat"):
            levels = series.cat.categories.tolist()
            return _without_missing(series.cat.codes.to_numpy(), levels, series.cat.ordered)
        if series.dtype.kind in "iuf" and not categorical:
            return Column(series.to_numpy(np.float64, na_value=np.nan))
        if series.dtype.kind in "mM" and not categorical:
            return Column(_seconds(series.to_numpy(series.dtype.base)))
        codes, levels = series.factorize()
        column = _without_missing(codes, levels.tolist())
    elif library(series) == "polars" and type(series.dtype).__name__ == "Enum":
        codes = series.to_physical().cast(int).fill_null(-1).to_numpy()
        return _without_missing(codes, series.dtype.categories.to_list(), ordered=True)
    else:
        values = series.to_numpy() if library(series) == "polars" else series
        if values.dtype.kind in "mM" and not categorical:
            return Column(_seconds(values))
        if values.dtype.kind in "iuf" and not categorical:
            return Column(values.astype(np.float64))
        column = factorized(values)
    levels = column.levels or ()
    if categorical or column.is_boolean:
        return column
    if all(map(is_number, levels)):
        return Column(column.recoded({level: float(level) for level in levels}, 0, np.nan))
    if all(_ISO_DATE.fullmatch(str(level)) for level in levels):
        times = np.array([str(level) for level in levels], "datetime64[us]")
        return Column(column.recoded(dict(zip(levels, _seconds(times), strict=True)), 0, np.nan))
    return column


def columns_of(X: Data, name: str = "X", *, categorical: bool = False) -> list[Column]:
    """The columns of a table. With `categorical`, numbers are categories too."""
    if not is_frame(X):
        array = plain_array(X, name)
        array = two_dimensional(array[:, None] if array.ndim == 1 else array, name)
        return [_column(column, categorical) for column in array.T]
    if 0 in X.shape:
        raise ValueError(f"{name} is empty: its shape is {X.shape}")
    every = [series for _, series in X.items()] if library(X) == "pandas" else X.get_columns()
    return [_column(series, categorical) for series in every]


def fitted_columns(X: Data, width: int, names: Names) -> list[Column]:
    """The categorical columns of new rows for a fitted model, in the order of its own."""
    columns = columns_of(aligned(X, names), categorical=True)
    if len(columns) != width:
        raise ValueError(f"X has {len(columns)} columns, and the model was fitted on {width}")
    return columns


def label_codes(labels: Data, name: str, rows: int | None = None) -> Column:
    """Any labels as codes, in the order of the sorted labels where they can be sorted."""
    array = plain_array(getattr(labels, "labels", labels), name)
    if array.ndim != 1 or array.size == 0 or rows not in (None, len(array)):
        expected = "" if rows is None else f" for each of {rows} rows"
        raise ValueError(f"{name} must hold one label{expected}; its shape is {array.shape}")
    column = factorized(array)
    if column.values.min() < 0:
        raise ValueError(f"{name} is missing at row {column.values.argmin()}")
    levels = tuple(sorted(column.levels or (), key=lambda level: (isinstance(level, str), level)))
    ranks = {level: rank for rank, level in enumerate(levels)}
    return Column(column.recoded(ranks, 0, 0), levels)
