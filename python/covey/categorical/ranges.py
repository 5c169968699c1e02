"""Measurements as categories. No two are ever equal, so they are cut into ranges."""

from datetime import time, timedelta
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from covey._input.columns import Column, as_seconds, coded, is_number
from covey._input.dataset import Dataset
from covey._messages import LEAVE_COLUMN_OUT, Message, message
from covey._types import Array
from covey.vq.codebook import lbg

Edges = tuple[float, ...]
Unit = Literal["number", "date", "duration", "time of day"]

_MOST_CODES = 20  # more different whole numbers than this are measurements
_FEWEST_NAMES = 20  # in a shorter table, words can all differ by chance
_FARTHEST = 2.0**30  # times a typical value: far enough to stand apart, near enough to square


class _Measure(NamedTuple):
    """A number for each level of a column. Times are in seconds."""

    values: Array
    unit: Unit


def _measure(column: Column) -> _Measure | None:
    """None unless the levels are all numbers or all times."""
    levels = column.levels or ()
    if all(map(is_number, levels)):
        return _Measure(np.array([float(level) for level in levels]), "number")
    seconds = []
    for level in levels:
        seconds.append(as_seconds(level))
        if seconds[-1] is None:
            return None
    if isinstance(levels[0], timedelta | np.timedelta64):
        return _Measure(np.array(seconds), "duration")
    return _Measure(np.array(seconds), "time of day" if isinstance(levels[0], time) else "date")


def _are_measurements(values: Array) -> bool:
    return len(values) > _MOST_CODES or bool((values != np.floor(values)).any())


def _holds_codes(data: Dataset, columns: list[Column]) -> bool:
    """A bare matrix of integers is how categories are passed as codes."""
    if data.columns is not None or data.is_series:
        return False
    kinds = {kind for column in columns for kind in map(type, column.levels or ())}
    return np.timedelta64 not in kinds and all(issubclass(kind, int | np.integer) for kind in kinds)


def _refuse_names(column: Column, label: str) -> None:
    levels, present = column.levels or (), np.count_nonzero(column.values >= 0)
    if present >= _FEWEST_NAMES and len(levels) > 0.9 * present:
        raise ValueError(
            message(
                "{column} has {values} different values in {rows} rows, so it would vote "
                "against every pair. {leave}, or take it as it is with {no_ranges}",
                column=label,
                values=len(levels),
                rows=present,
                leave=LEAVE_COLUMN_OUT,
                no_ranges=Message("n_bins=None", "--n-bins 0"),
            )
        )


def _edges(values: Array, rows: Array, count: int) -> Edges:
    """Halfway between the centres that k-means finds, for values that occur in so many rows."""
    # k-means squares its input, so bring it near 1 by a power of two, which rounds nothing.
    sizes = np.sort(np.abs(values[np.isfinite(values) & (values != 0)]))
    exponent = int(np.frexp(sizes[(len(sizes) - 1) // 2])[1])
    with np.errstate(over="ignore"):
        scaled = np.ldexp(values, -exponent).clip(-_FARTHEST, _FARTHEST)
    distinct, positions = np.unique(scaled, return_inverse=True)
    book = lbg(distinct, count, sample_weight=np.bincount(positions, rows))
    centres = np.sort(book.vectors.ravel())
    with np.errstate(over="ignore"):
        edges = np.ldexp((centres[:-1] + centres[1:]) / 2, exponent)
    return tuple(np.nan_to_num(edges).tolist())


def find_ranges(data: Dataset, columns: list[Column], count: int) -> tuple[Edges | None, ...]:
    """For each column of measurements, the inner edges of `count` ranges that k-means finds."""
    if _holds_codes(data, columns):
        return (None,) * len(columns)
    found: list[Edges | None] = []
    for j, column in enumerate(columns):
        measure = _measure(column)
        if measure is None:
            _refuse_names(column, data.label(j))
        if measure and column.kind == "unknown" and _are_measurements(measure.values):
            found.append(_edges(measure.values, np.bincount(column.values + 1)[1:], count))
        else:
            found.append(None)
    return tuple(found)


def _time_text(seconds: float, unit: Unit) -> str:
    if unit == "date":
        return str(np.datetime64(round(seconds), "s"))
    return "-" * (seconds < 0) + str(timedelta(seconds=round(abs(seconds))))


def _edge_texts(edges: Edges, unit: Unit) -> list[str]:
    """As short as tells the edges apart."""
    if unit != "number":
        texts = [_time_text(edge, unit) for edge in edges]
        if len(set(texts)) == len(edges):
            return texts
    digits = next((n for n in range(4, 17) if len({f"{x:.{n}g}" for x in edges}) == len(edges)), 17)
    return [f"{edge:.{digits}g}" + " s" * (unit != "number") for edge in edges]


def _range_names(edges: Edges, unit: Unit) -> list[str]:
    shown = _edge_texts(edges, unit)
    if not shown:
        return ["any"]
    inner = [f"{low} to {high}" for low, high in pairwise(shown)]
    return [f"up to {shown[0]}", *inner, f"over {shown[-1]}"]


def in_ranges(column: Column, edges: Edges) -> Column | None:
    """The column with its ranges as levels. None if it holds no measurements."""
    measure = _measure(column)
    if measure is None:
        return None
    codes = column.mapped(np.searchsorted(edges, measure.values).tolist(), -1)
    return coded(codes, _range_names(edges, measure.unit), "ordered")
