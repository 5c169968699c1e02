"""Measurements as categories. No two are ever equal, so they are cut into ranges."""

from itertools import pairwise

import numpy as np

from covey._input.columns import EXACT_INTEGERS, Column, coded, is_number, measured
from covey._input.dataset import Dataset
from covey._messages import LEAVE_COLUMN_OUT, Message, message
from covey.vq.codebook import lbg

Edges = tuple[float, ...]

_MOST_CODES = 20  # more different whole numbers than this are measurements, unless they count up
_FEWEST_NAMES = 20  # in a shorter table, words can all differ by chance


def _numbers(column: Column) -> list[float]:
    """The distinct values, if they are plain numbers that float64 can hold."""
    levels = column.levels or ()
    if column.kind != "unknown" or not all(map(is_number, levels)):
        return []
    return [float(x) for x in levels] if all(abs(x) <= EXACT_INTEGERS for x in levels) else []


def _has_fractions(numbers: list[float]) -> bool:
    return not all(map(float.is_integer, numbers))


def _is_whole_measure(numbers: list[float]) -> bool:
    if len(numbers) <= _MOST_CODES:
        return False
    counts_up = min(numbers) in (0, 1) and max(numbers) - min(numbers) + 1 == len(numbers)
    return not counts_up


def _refuse_names(column: Column, label: str) -> None:
    levels, present = column.levels or (), np.count_nonzero(column.values >= 0)
    if present >= _FEWEST_NAMES and len(levels) > 0.9 * present and not is_number(levels[0]):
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


def find_ranges(data: Dataset, columns: list[Column], count: int) -> tuple[Edges | None, ...]:
    """For each column of measurements, the inner edges of `count` ranges that k-means finds."""
    numbers = [_numbers(column) for column in columns]
    # A bare matrix of whole numbers is how categories are passed as codes.
    holds_codes = data.columns is None and not any(map(_has_fractions, numbers))
    found: list[Edges | None] = []
    for j, (column, distinct) in enumerate(zip(columns, numbers, strict=True)):
        _refuse_names(column, data.label(j))
        if _has_fractions(distinct) or (not holds_codes and _is_whole_measure(distinct)):
            rows = np.bincount(column.values + 1)[1:]
            order = np.argsort(distinct)
            book = lbg(np.array(distinct)[order], count, sample_weight=rows[order])
            centres = sorted(book.vectors.ravel().tolist())
            found.append(tuple((low + high) / 2 for low, high in pairwise(centres)))
        else:
            found.append(None)
    return tuple(found)


def in_ranges(column: Column, edges: Edges | None, label: str) -> Column:
    """The column with its ranges as levels; as it is if it has no edges."""
    if edges is None:
        return column
    numbers = measured(column._replace(kind="unknown"), label)
    if numbers.kind != "number":
        raise TypeError(f"{label} held numbers in the fit, and must do so now")
    codes = np.where(np.isnan(numbers.values), -1, np.searchsorted(edges, numbers.values))
    # As few digits as tell the edges apart.
    digits = next((n for n in range(4, 17) if len({f"{x:.{n}g}" for x in edges}) == len(edges)), 17)
    shown = [f"{edge:.{digits}g}" for edge in edges]
    if not shown:
        return coded(codes, ["any"], "ordered")
    inner = [f"{low} to {high}" for low, high in pairwise(shown)]
    return coded(codes, [f"up to {shown[0]}", *inner, f"over {shown[-1]}"], "ordered")
