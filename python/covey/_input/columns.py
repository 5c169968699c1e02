"""One column of a table: numbers, times or categories."""

import re
from datetime import UTC, date, datetime, time, timedelta
from numbers import Number
from typing import Any, Literal, NamedTuple

import numpy as np

from covey import _core
from covey._messages import argument, message
from covey._types import Array

Value = str | int | float | bool
Kind = Literal["number", "time", "boolean", "category", "ordered", "unknown"]

EXACT_INTEGERS = 2**53
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?")


class Column(NamedTuple):
    """Numbers, with NaN for missing; or codes of `levels`, with -1 for missing.

    The kind is "unknown" where only the levels themselves can tell it: see `measured`.
    """

    values: Array
    kind: Kind
    levels: tuple[Any, ...] | None = None

    @property
    def plain_levels(self) -> tuple[Value, ...]:
        """The levels in types that a saved result can hold."""
        plain = (
            level.item() if isinstance(level, np.generic) else level for level in self.levels or ()
        )
        return tuple(
            level if isinstance(level, str | int | float) else str(level) for level in plain
        )

    @property
    def is_blank(self) -> bool:
        """Whether every cell is missing."""
        return bool((np.isnan(self.values) if self.levels is None else self.values < 0).all())

    def mapped(self, table: list[Any], missing: float) -> Array:
        """For each row, its level's entry in `table`."""
        result: Array = np.array([*table, missing])[self.values]
        return result

    def recoded(self, numbers: dict[Value, Any], otherwise: float, missing: float) -> Array:
        """For each row, its value's entry in `numbers`."""
        return self.mapped([numbers.get(level, otherwise) for level in self.plain_levels], missing)


def is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas' NA is neither equal nor unequal
        return True


def is_number(value: object) -> bool:
    return isinstance(value, Number | np.bool_) and not isinstance(value, complex | np.timedelta64)


def require_exact(largest: int, name: str) -> None:
    if largest > EXACT_INTEGERS:
        raise ValueError(
            message(
                "{data} has integers up to {largest}, and float64 is exact only to 2**53: "
                "subtract an offset, or accept rounding with .astype(float)",
                data=argument(name),
                largest=largest,
            )
        )


def coded(codes: Array, levels: list[Any], kind: Kind = "unknown") -> Column:
    """A column of these codes, without the levels that stand for no value."""
    present = np.array([not is_missing(level) for level in levels], bool)
    if not present.all():
        codes = np.append(np.where(present, np.cumsum(present) - 1, -1), -1)[codes]
        levels = [level for level, kept in zip(levels, present, strict=True) if kept]
    return Column(codes.astype(np.int32, copy=False), kind, tuple(levels))


def factorized(values: Array | list[Any]) -> Column:
    """Codes in the order of first appearance."""
    if isinstance(values, list) or values.dtype.kind in "OT":
        cells = values if isinstance(values, list) else values.tolist()
        numbers = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells))
        return coded(codes, list(numbers))
    if values.dtype.kind == "f":
        values = values.astype(np.float64) + 0.0  # one zero
    raw = np.ascontiguousarray(values).view(np.uint8).reshape(len(values), -1)
    words = raw.view(np.uint32) if raw.shape[1] % 4 == 0 else raw.astype(np.uint32)
    found = _core.factorize(words)
    codes, firsts = found["codes"], found["firsts"]
    if values.dtype.kind in "mM":  # tolist would turn nanoseconds into integers
        return coded(codes, list(values[firsts]))
    return coded(codes, values[firsts].tolist())


def seconds(times: Array) -> Array:
    """From a fixed start, so that two tables agree."""
    if np.datetime_data(times.dtype)[0] in "YM":  # these have no fixed length
        times = times.astype(f"{times.dtype.kind}8[s]")
    elapsed: Array = (times - np.zeros((), times.dtype)) / np.timedelta64(1, "s")
    return elapsed


def as_seconds(value: Any) -> float | None:
    """None for what is no date, time of day, period or duration."""
    if isinstance(value, str) and _ISO_DATE.fullmatch(value):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            return None
    match getattr(value, "start_time", value):  # a pandas Period counts from its start
        case datetime() as moment:
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        case date() as day:
            return datetime.combine(day, time(), UTC).timestamp()
        case time() as clock:
            return as_seconds(datetime.combine(date(1970, 1, 1), clock))
        case timedelta() as duration:
            return duration.total_seconds()
        case np.datetime64() | np.timedelta64():
            return float(seconds(np.asarray(value)))
    return None


def measured(column: Column, name: str) -> Column:
    """The column with its kind found from its levels, and as numbers if it holds any measure."""
    if column.kind != "unknown":
        return column
    levels = column.levels or ()
    if levels and all(isinstance(level, bool | np.bool_) for level in levels):
        return column._replace(kind="boolean")
    if all(map(is_number, levels)):
        whole = [abs(int(level)) for level in levels if isinstance(level, int | np.integer)]
        require_exact(max(whole, default=0), name)
        return Column(column.mapped([float(level) for level in levels], np.nan), "number")
    times = []
    for level in levels:
        times.append(as_seconds(level))
        if times[-1] is None:
            return column._replace(kind="category")
    return Column(column.mapped(times, np.nan), "time")


def array_column(values: Array, categorical: bool) -> Column:
    """With `categorical`, numbers and times are levels too."""
    if categorical or values.dtype.kind not in "iufmM":
        return factorized(values)
    if values.dtype.kind in "mM":
        return Column(seconds(values), "time")
    if values.dtype.kind in "iu" and max(int(values.max()), -int(values.min())) > EXACT_INTEGERS:
        return factorized(values)  # measured() refuses it by name
    return Column(values.astype(np.float64), "number")
