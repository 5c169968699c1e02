"""The remarks and summary rows that people put under a table."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from covey._types import Array
from covey.tables import cells

MOST_ROWS = 12
_SUMMARY = re.compile(r"(?i)((grand |sub)?totals?|sum|means?|average|avg|median|min|max)\W?")

_TOTALS: list[Callable[[Array], Any]] = [np.sum, np.mean]
_FIGURES: dict[str, Callable[[Array], Any]] = {
    **dict.fromkeys(("mean", "means", "average", "avg"), np.mean),
    "median": np.median,
    "min": np.min,
    "max": np.max,
}


def _label(row: Sequence[str]) -> str:
    return re.sub(r"\W", "", row[0]).lower()


def may_be_a_name(row: Sequence[str]) -> bool:
    return _label(row) in ("min", "max")


def is_remark(row: Sequence[str]) -> bool:
    return len(row) > 1 and cells.is_word(row[0]) and not any(row[1:])


def has_summary_label(row: Sequence[str]) -> bool:
    return _SUMMARY.fullmatch(row[0]) is not None


def length(last_rows: Sequence[Sequence[str]], remarks: bool) -> int:
    """How many of the last rows may be a footer."""
    count = 0
    for row in reversed(last_rows):
        if not (
            (remarks and is_remark(row)) or has_summary_label(row) or (count == 0 and not row[0])
        ):
            break
        count += 1
    return count


def summarizes(row: Sequence[str], columns: Sequence[Array], decimal: str) -> bool:
    """Whether the row's numbers follow from the columns: most if it says so, else all as sums."""
    label = _label(row)
    # A row of totals often has means where a sum would make no sense.
    figures = [_FIGURES[label]] if label in _FIGURES else _TOTALS[: 1 + bool(label)]
    agreements = []
    for text, column in zip(row[1:], columns[1:], strict=True):
        value = (
            cells.to_number(text, ".")
            if cells.to_number(text, decimal) is None
            else cells.to_number(text, decimal)
        )
        if (
            value is not None
            and column.dtype.kind in "if"
            and len(known := column[~np.isnan(column)]) > 1
        ):
            agreements.append(
                any(np.isclose(value, figure(known), rtol=0.005) for figure in figures)
            )
    if may_be_a_name(row):
        return bool(agreements) and all(agreements)
    if row[0]:
        return bool(agreements) and 3 * sum(agreements) >= 2 * len(agreements)
    return len(agreements) > 1 and all(agreements) and cells.is_word(str(columns[0][0]))
