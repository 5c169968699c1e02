"""Metrics, and inputs that may be observations or distances."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from covey import _core
from covey._arguments import Execution, choice, number
from covey._input.arrays import same_type, two_dimensional
from covey._input.dataset import Dataset, refuse_distances
from covey._input.gower import GowerCoding, gower_weights
from covey._messages import Message, message, option
from covey._types import Array, Names


class Metric(NamedTuple):
    kind: str = "euclidean"
    p: float = 2.0
    columns: tuple[str, ...] = ()
    column_weights: tuple[float, ...] = ()


_EUCLIDEAN = Metric()


@cache
def name_the_metric(euclidean: str) -> Message:
    """Advice for a matrix that could be distances or observations."""
    return message(
        "Pass {precomputed} if it holds distances, or {euclidean} if its rows are observations",
        precomputed=option("metric", "precomputed"),
        euclidean=option("metric", euclidean),
    )


def _only_for(name: str, owner: str, given: str) -> ValueError:
    return ValueError(
        message(
            "{name} applies to {owner} only, not to {given}",
            name=name,
            owner=option("metric", owner),
            given=repr(given),
        )
    )


class Observations:
    """A table as the matrix and the metric that the core takes."""

    def __init__(
        self, data: Dataset, metric: str, p: float | None = None, column_weights: Any = None
    ) -> None:
        is_alias = isinstance(metric, str) and metric.lower() == "manhattan"
        kind = choice("metric", "cityblock" if is_alias else metric, _core.METRICS)
        if p is not None and kind != "minkowski":
            raise _only_for("p", "minkowski", metric)
        if column_weights is not None and kind != "gower":
            raise _only_for("column_weights", "gower", metric)
        self.columns = data.columns
        self._coding = GowerCoding(data) if kind == "gower" else None
        if self._coding:
            self.rows = self._coding.rows
            self.metric = Metric(
                kind, 2.0, self._coding.kinds, gower_weights(column_weights, data.columns)
            )
        else:
            self.rows = two_dimensional(data.floats(), data.name)
            self.metric = Metric(kind, 2.0 if p is None else number("p", p))

    def beside(self, other: Dataset) -> tuple[Array, Array]:
        """These rows and another table's, on one coding and of one dtype."""
        other = other.aligned(self.columns)
        if not self._coding:
            return same_type(self.rows, two_dimensional(other.floats(), other.name))
        if other.width != self.rows.shape[1]:
            raise ValueError(f"{other.name} has {other.width} columns, not {self.rows.shape[1]}")
        return same_type(self.rows, self._coding.code(other))


def condensed(D: Dataset, threads: int | None = None, items: Names = None) -> Array:
    """Distances, square or condensed, in condensed form; in the order of `items` if D has them."""
    rows, columns = D.names, D.columns
    labels = rows if rows and columns and sorted(rows) == sorted(columns) else None
    array = D.aligned(labels).floats(gaps=True)
    if array.ndim == 1 and array.size:
        return array
    with Execution(threads) as execution:
        distances = _core.squareform(two_dimensional(array, D.name), execution)
        if labels and items and labels != items and sorted(labels) == sorted(items):
            position = {label: i for i, label in enumerate(labels)}
            order = [position[item] for item in items]
            square = _core.squareform(distances, execution)[np.ix_(order, order)]
            distances = _core.squareform(square, execution)
    return distances


def observations_or_distances(
    data: Dataset, metric: str | None, p: float | None, column_weights: Any, threads: int | None
) -> tuple[Array, Metric]:
    """A 2-d array of observations or a 1-d array of condensed distances, and the metric."""
    has_options = p is not None or column_weights is not None
    if len(data.shape) == 1 and metric != "precomputed":
        if metric not in (
            None,
            "euclidean",
        ):  # SciPy's default, which its users pass with distances
            raise ValueError(
                f"a 1-d X is condensed distances, to which metric={metric!r} does not apply; "
                "for observations of one variable, pass a single column"
            )
        if data.is_series:
            raise ValueError(
                "X is ambiguous: a 1-d X is condensed distances, but a Series is usually one "
                "variable. Pass X.to_frame() for observations, or metric='precomputed'"
            )
        metric = "precomputed"
    if metric == "precomputed":
        if has_options:
            raise ValueError("p and column_weights do not apply to precomputed distances")
        return condensed(data, threads), _EUCLIDEAN
    if metric is None:
        refuse_distances(data, name_the_metric("euclidean"))
        if not has_options:
            return two_dimensional(data.floats(), data.name), _EUCLIDEAN
    observations = Observations(data, "euclidean" if metric is None else metric, p, column_weights)
    return observations.rows, observations.metric
