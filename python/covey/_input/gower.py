"""Mixed tables, coded as the numbers that Gower's metric takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from covey._arguments import number
from covey._input.columns import Column, Value
from covey._input.dataset import Dataset
from covey._types import Array, Names


class GowerCoding:
    """How the columns of one table are compared. It codes that table and any later one alike."""

    def __init__(self, data: Dataset) -> None:
        cells = data.cells
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
            self.rows = data.floats(gaps=True).reshape(len(cells), data.width)
            self._columns = [Column(self.rows[:0, 0], "number")] * data.width
            self._blank = np.isnan(np.fmax.reduce(self.rows, axis=0))
            return
        columns = [data.column(j) for j in range(data.width)]
        self._blank = np.array([column.is_blank for column in columns])
        # Only the kinds and levels are kept: a fitted model holds this object.
        self._columns = [column._replace(values=column.values[:0].copy()) for column in columns]
        self.rows = np.column_stack(
            [_coded(column, column, data.label(j)) for j, column in enumerate(columns)]
        )

    @property
    def kinds(self) -> tuple[str, ...]:
        special = {"category": "category", "boolean": "presence"}
        return tuple(special.get(column.kind, "numeric") for column in self._columns)

    def code(self, data: Dataset) -> Array:
        """Other rows with the same columns. A cell's code never depends on the other cells."""
        cells = data.cells
        all_numbers = all(column.kind == "number" for column in self._columns)
        if all_numbers and isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
            return data.floats(gaps=True).reshape(len(cells), data.width)
        rows = np.full((data.shape[0], data.width), np.nan)
        # Where this table has no value, nothing in the other can be compared.
        for j in np.flatnonzero(~self._blank).tolist():
            own = self._columns[j]
            column = data.column(j, categorical=own.levels is not None)
            rows[:, j] = _coded(column, own, data.label(j))
        return rows


def _coded(column: Column, own: Column, label: str) -> Array:
    """A column's values as numbers on the coding of `own`."""
    if column.is_blank:  # it has no kind to disagree with
        return np.full(len(column.values), np.nan)
    if own.levels is None:
        if column.kind != own.kind:
            raise TypeError(
                f"{label} is a {own.kind} in one table and a {column.kind} in the other"
            )
        return column.values
    known = (False, True) if own.kind == "boolean" else own.plain_levels
    codes: dict[Value, int] = {level: code for code, level in enumerate(known)}
    if own.kind == "category":
        return column.recoded(codes, len(codes), np.nan)
    if column.kind == "ordered" and column.levels != own.levels:
        raise ValueError(f"{label} has other ordered categories in the two tables")
    if strange := [level for level in column.plain_levels if level not in codes]:
        raise ValueError(f"{label} has {strange[0]!r}, which is not among its other table's values")
    return column.recoded(codes, 0, np.nan)


def gower_weights(given: Any, columns: Names) -> tuple[float, ...]:
    if given is None:
        return ()
    if isinstance(given, Mapping) or hasattr(given, "to_dict"):
        by_name = {str(column): weight for column, weight in given.items()}
        if unknown := [column for column in by_name if column not in (columns or ())]:
            raise ValueError(f"column_weights names {unknown[0]!r}, which is no column")
        given = [by_name.get(column, 1) for column in columns or ()]
    return tuple(number("each of column_weights", weight) for weight in given)
