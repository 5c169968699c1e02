"""Metrics, and inputs that may be observations or distances."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from covey import _core
from covey._input.arguments import Execution, choice, number
from covey._input.arrays import floats, two_dimensional
from covey._input.columns import Column, Value, columns_of
from covey._input.frames import aligned, column_names, is_series, row_names
from covey._types import Array, Data, Names

METRICS = (
    *("euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "canberra"),
    *("cosine", "angular", "correlation", "hamming", "jaccard", "gower"),
)
_NUMERIC, _CATEGORY, _PRESENCE = range(3)


class Metric(NamedTuple):
    kind: int = 0
    p: float = 2.0
    columns: tuple[int, ...] = ()
    column_weights: tuple[float, ...] = ()


_EUCLIDEAN = Metric()


def _gower_column(parts: list[Column], label: object) -> tuple[int, list[Array]]:
    """The kind of a column, and its values in each table on one coding."""
    coded = [part for part in parts if part.levels]
    if not coded:
        return _NUMERIC, [part.values for part in parts]
    if any(part.levels is None and not np.isnan(part.values).all() for part in parts):
        raise TypeError(f"column {label!r} holds numbers in one table and categories in the other")
    if any(part.ordered for part in coded):
        order = next(part.levels for part in coded if part.ordered) or ()
        if any(
            part.levels != order if part.ordered else not {*(part.levels or ())} <= {*order}
            for part in coded
        ):
            raise ValueError(f"column {label!r} has other ordered categories in the two tables")
        kind, levels = _NUMERIC, order
    elif all(part.is_boolean for part in coded):
        kind, levels = _PRESENCE, (False, True)
    else:
        kind = _CATEGORY
        levels = tuple(dict.fromkeys(level for part in coded for level in part.levels or ()))
    codes: dict[Value, int] = {level: code for code, level in enumerate(levels)}
    return kind, [part.recoded(codes, 0, np.nan) if part.levels else part.values for part in parts]


def _column_weights(given: Any, columns: Names) -> tuple[float, ...]:
    if given is None:
        return ()
    if isinstance(given, Mapping) or hasattr(given, "to_dict"):
        by_name = {str(column): weight for column, weight in given.items()}
        if unknown := [column for column in by_name if column not in (columns or ())]:
            raise ValueError(f"column_weights names {unknown[0]!r}, which is no column")
        given = [by_name.get(column, 1) for column in columns or ()]
    return tuple(number("each of column_weights", weight) for weight in given)


def _gower(
    tables: dict[str, Data], column_weights: Any
) -> tuple[list[Array], tuple[int, ...], tuple[float, ...]]:
    names = column_names(next(iter(tables.values())))
    weights = _column_weights(column_weights, names)
    if all(isinstance(X, np.ndarray) and X.dtype.kind in "fiu" for X in tables.values()):
        return [two_dimensional(floats(X, name), name) for name, X in tables.items()], (), weights
    parts = [columns_of(X, name) for name, X in tables.items()]
    if len(parts[0]) != len(parts[-1]):
        raise ValueError(f"A has {len(parts[0])} columns and B has {len(parts[-1])}")
    coded = [
        _gower_column(list(same), names[j] if names else j)
        for j, same in enumerate(zip(*parts, strict=True))
    ]
    arrays = [np.column_stack([values[t] for _, values in coded]) for t in range(len(parts))]
    return arrays, tuple(kind for kind, _ in coded), weights


def observations(
    tables: dict[str, Data], metric: str, p: float | None, column_weights: Any
) -> tuple[list[Array], Metric]:
    """The tables as matrices of one dtype, and the metric as the core takes it."""
    is_alias = isinstance(metric, str) and metric.lower() == "manhattan"
    kind = choice("metric", "cityblock" if is_alias else metric, METRICS)
    if p is not None and METRICS[kind] != "minkowski":
        raise ValueError(f"p applies to metric='minkowski' only, not to {metric!r}")
    if column_weights is not None and METRICS[kind] != "gower":
        raise ValueError(f"column_weights applies to metric='gower' only, not to {metric!r}")
    if len(tables) == 2:
        tables["B"] = aligned(tables["B"], column_names(tables["A"]), "B")
    if METRICS[kind] == "gower":
        arrays, kinds, weights = _gower(tables, column_weights)
        chosen = Metric(kind, 2.0, kinds, weights)
    else:
        arrays = [two_dimensional(floats(X, name), name) for name, X in tables.items()]
        chosen = Metric(kind, 2.0 if p is None else number("p", p))
    if arrays[0].dtype != arrays[-1].dtype:
        arrays = [array.astype(np.float64, copy=False) for array in arrays]
    return arrays, chosen


def condensed(D: Data, name: str = "D", threads: int | None = None, items: Names = None) -> Array:
    """Distances, square or condensed, in condensed form; in the order of `items` if D has them."""
    labels = _same_labels(D)
    array = floats(aligned(D, labels, name), name)
    if labels and items and labels != items and sorted(labels) == sorted(items):
        position = {label: i for i, label in enumerate(labels)}
        order = [position[item] for item in items]
        array = array[np.ix_(order, order)]
    if array.ndim == 1 and array.size:
        return array
    with Execution(threads) as execution:
        return _core.squareform(two_dimensional(array, name), execution)


def _same_labels(D: Data) -> Names:
    """The row names of a distance table, if its columns have the same ones in some order."""
    rows, columns = row_names(D), column_names(D)
    return rows if rows and columns and sorted(rows) == sorted(columns) else None


def _looks_like_distances(X: Array) -> bool:
    if len(X) != X.shape[1] or len(X) < 2:
        return False
    tolerance = abs(float(X[0].max())) * 1e-4  # it may have been through float32, or print
    if not np.all(np.abs(np.diagonal(X)) <= tolerance) or X.min() < -tolerance:
        return False
    return all(np.abs(X[i] - X[:, i]).max() <= tolerance for i in range(len(X)))


def observations_or_distances(
    X: Data, metric: str | None, p: float | None, column_weights: Any, threads: int | None
) -> tuple[Array, Metric]:
    """A 2-d array of observations or a 1-d array of condensed distances, and the metric."""
    if metric == "precomputed":
        if p is not None or column_weights is not None:
            raise ValueError("p and column_weights do not apply to precomputed distances")
        return condensed(X, "X", threads), Metric()
    if metric is None:
        given, X = X, floats(X)
        if X.ndim == 1 and is_series(given):
            raise ValueError(
                "X is ambiguous: a 1-d X is condensed distances, but a Series is usually one "
                "variable. Pass X.to_frame() for observations, or metric='precomputed'"
            )
        if X.ndim == 1:
            return observations_or_distances(X, "precomputed", p, column_weights, threads)
        if _looks_like_distances(two_dimensional(X, "X")):
            raise ValueError(
                "X is ambiguous: it is square, symmetric and non-negative with a zero diagonal. "
                "Pass metric='precomputed' if it holds distances, or metric='euclidean' if its "
                "rows are observations"
            )
        if p is None and column_weights is None:
            return X, _EUCLIDEAN
    elif getattr(X, "ndim", 2) == 1:
        if metric == "euclidean":  # SciPy's default, which its users pass along with distances
            return observations_or_distances(X, None, p, column_weights, threads)
        raise ValueError(
            f"a 1-d X is condensed distances, to which metric={metric!r} does not apply; "
            "for observations of one variable, pass a single column"
        )
    (array,), chosen = observations(
        {"X": X}, "euclidean" if metric is None else metric, p, column_weights
    )
    return array, chosen
