"""The names on tables and data frames, without importing pandas or Polars."""

from collections import Counter
from dataclasses import replace

import numpy as np

from covey._result import brief
from covey._types import Data, Names
from covey.table import Table


def library(X: object) -> str:
    """The package that defines the type of X, or the nearest of its bases that covey knows."""
    if type(X) is np.ndarray:
        return "numpy"
    for cls in type(X).__mro__:
        package = cls.__module__.partition(".")[0]
        if package in ("numpy", "pandas", "polars", "dask", "scipy"):
            return package
    return ""


def is_frame(X: object) -> bool:
    return library(X) in ("pandas", "polars") and hasattr(X, "columns")


def is_series(X: object) -> bool:
    return library(X) in ("pandas", "polars") and type(X).__name__ == "Series"


def column_names(X: Data) -> Names:
    if isinstance(X, Table):
        return X.columns
    return tuple(map(str, X.columns)) if is_frame(X) else None


def row_names(X: Data) -> Names:
    if isinstance(X, Table):
        return X.names
    if library(X) != "pandas" or not hasattr(X, "iloc"):
        return None
    counts_rows = type(X.index).__name__ == "RangeIndex" and (X.index.start, X.index.step) == (0, 1)
    return None if counts_rows else tuple(map(str, X.index.tolist()))


def aligned(X: Data, expected: Names, name: str = "X") -> Data:
    """X with the expected columns in their order, if both sides have names."""
    if expected and len(expected) > 1 and is_series(X) and {*expected} <= {*(row_names(X) or ())}:
        X = X.to_frame().T.infer_objects()  # one row of a frame
    given = column_names(X)
    if expected is None or given is None or given == expected:
        return X
    if missing := [column for column in expected if column not in given]:
        raise ValueError(f"{name} lacks the columns {brief(missing)}; it has {brief(given)}")
    counts = Counter(given) | Counter(expected)
    if repeated := [column for column in expected if counts[column] > 1]:
        raise ValueError(f"cannot match the columns of {name}: {repeated[0]!r} names more than one")
    positions = [given.index(column) for column in expected]
    if isinstance(X, Table):
        return replace(X, data=X.data[:, positions], columns=expected)
    return X.iloc[:, positions] if library(X) == "pandas" else X[:, positions]
