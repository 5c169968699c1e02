"""The course format: a title, `d n classes`, a Fortran format, then fixed-width rows."""

import math
import re
from typing import NamedTuple

import numpy as np

from covey.tables.sheet import Sheet

MAX_FIELDS = 100_000
_HEAD = re.compile(
    rb"(?P<title>.{0,2000}?)^[ \t]*(?P<d>\d{1,9})[ \t,]+(?P<n>\d{1,9})(?:[ \t,]+\d+)?[ \t]*\n"
    rb"\s*(?P<format>\([ \d(]*[FEDGIX][^\n]*\))[ \t]*(?:\n|\Z)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_ITEM = re.compile(r"(\d{0,6})(?:([FEDGI])(\d{1,3})(?:\.(\d{1,2}))?|([X(/]))|([),])")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([ED][+-]?\d+)?", re.IGNORECASE)


class Field(NamedTuple):
    kind: str  # a letter of the format, or / for the next line
    width: int = 1
    decimals: int = 0


def _unix_lines(raw: bytes) -> bytes:
    return raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def is_course_format(raw: bytes) -> bool:
    return _HEAD.match(_unix_lines(raw[:4096])) is not None


def _fields(layout: str) -> list[Field]:
    text, position = "".join(layout.upper().split()), 0
    unreadable = ValueError(
        f"cannot read the Fortran format {layout}: it may use F, E, D, G, I, X and /"
    )
    groups: list[tuple[int, list[Field]]] = [(1, [])]
    while position < len(text):
        item = _ITEM.match(text, position)
        if not item or (item[6] == ")" and len(groups) == 1):
            raise unreadable
        position, count = item.end(), int(item[1] or 1)
        if item[5] == "(":
            groups.append((count, []))
        elif item[6] != ",":
            single = Field(
                item[2] or item[5], int(item[3] or 1), int(item[4] or 0) * (item[2] != "I")
            )
            count, repeated = groups.pop() if item[6] else (count, [single])
            if len(groups[-1][1]) + count * len(repeated) > MAX_FIELDS:
                raise ValueError(f"the Fortran format has more than {MAX_FIELDS} fields")
            groups[-1][1].extend(repeated * count)
    if len(groups) != 1:
        raise unreadable
    return groups[0][1]


def _value(cell: str, field: Field, line: int) -> float:
    if not _NUMBER.fullmatch(cell) or (field.kind == "I" and not cell.lstrip("+-").isdecimal()):
        found = repr(cell) if cell else "nothing"
        raise ValueError(f"line {line} has {found} where the format has {field.kind}{field.width}")
    value = float(cell.upper().replace("D", "E"))
    if not math.isfinite(value):
        raise ValueError(f"line {line} has {cell}, which overflows")
    return value if "." in cell else value / 10.0**field.decimals  # Fortran's implied point


def _row(text: str, fields: list[Field], line: int) -> list[float]:
    cells, position = [], 0
    for field in fields:
        cells.append(text[position : position + field.width].strip())
        position += field.width
    wanted = [field for field in fields if field.kind != "X"]
    cells = [cell for cell, field in zip(cells, fields, strict=True) if field.kind != "X"]
    # A row that was retyped has lost its columns, but blanks still separate all its values.
    if (
        len(words := text.split()) == len(wanted)
        and words != cells
        and all(map(_NUMBER.fullmatch, words))
    ):
        cells = words
    elif text[position:].strip():
        raise ValueError(
            f"line {line} goes on past the end of the format: {text[position:].strip()!r}"
        )
    return [_value(cell, field, line) for cell, field in zip(cells, wanted, strict=True)]


def read_course(raw: bytes) -> Sheet:
    raw = _unix_lines(raw).rstrip(b"\x1a")
    head = _HEAD.match(raw)
    assert head is not None
    d, n = int(head["d"]), int(head["n"])
    records: list[list[Field]] = [[]]
    for field in _fields(head["format"].decode(errors="replace")):
        records.append([]) if field.kind == "/" else records[-1].append(field)
    width = sum(field.kind != "X" for record in records for field in record)
    if width not in (d, d + 1) or d == 0 or n == 0:
        raise ValueError(
            f"the header says {n} rows of {d} features, and the format has {width} fields"
        )
    text = raw[head.end() :].decode(errors="replace").split("\n")
    first = raw.count(b"\n", 0, head.end()) + 1
    lines = [(line, number) for number, line in enumerate(text, first) if line.strip()]
    if len(lines) != n * len(records):
        raise ValueError(
            f"the header says {n} rows, and the file has {len(lines) / len(records):g}"
        )
    values = [
        x
        for i, (line, number) in enumerate(lines)
        for x in _row(line, records[i % len(records)], number)
    ]
    columns = list(np.reshape(values, (n, width)).T)
    if width > d and (np.abs(columns[d]) < 2**53).all() and (columns[d] % 1 == 0).all():
        columns[d] = columns[d].astype(np.int64)
    title = head["title"].decode("utf-8-sig", errors="replace").strip()
    return Sheet(columns, description=title, target=d if width > d else None)
