"""CSV and its relatives, read by pandas once the layout is known."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from covey._extras import need
from covey._types import Array
from covey.io import cells, layout
from covey.io.sheet import Sheet

_SAMPLE_LINES, _SAMPLE_CELLS = 300, 20_000
_LONG_NUMBER = re.compile(r"(\d[.,]?){16}|\d[eE][+-]?\d")


@dataclass
class Dialect:
    """What the caller has settled. None is found from the file."""

    sep: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int | None = None
    missing: tuple[str, ...] = ()


class _Reader:
    def __init__(self, utf8: bytes, dialect: Dialect) -> None:
        self.utf8, self.dialect, self.notes = utf8, dialect, list[str]()
        self.skip = dialect.skip or 0
        sample = list(islice(filter(str.strip, self._text()), _SAMPLE_LINES))
        self.sep = dialect.sep or (layout.find_separator(sample[:60]) if sample else ",")
        rows = list(islice(self._lines(), _SAMPLE_LINES))
        if not rows:
            raise ValueError("the file has no rows")
        if (dialect.sep, dialect.skip) == (None, None) and layout.may_be_one_column(rows, self.sep):
            raise ValueError(
                "this may be one column with decimal commas, or a title above two columns; "
                "say which with sep=';' or skip=1"
            )
        title = layout.skip_title(rows) if dialect.skip is None else 0
        self.title = "\n".join(" ".join(filter(None, row.cells)) for row in rows[:title])
        if title:
            self.notes.append(
                f"skipped {title} line{'s' * (title > 1)} above the table: {self.title[:60]!r}"
            )
        rows = rows[title:]
        self.headers = self._take_headers(rows)
        if not rows:
            raise ValueError("the file has a header and no rows")
        self.first_line = rows[0].first
        self.width = max(len(self.headers or ()), *(len(row.cells) for row in rows))
        self.sample = rows[: max(3, _SAMPLE_CELLS // self.width)]

    def _text(self) -> Iterator[str]:
        lines = io.TextIOWrapper(io.BytesIO(self.utf8), "utf-8")
        return ("\n" if number < self.skip else line for number, line in enumerate(lines))

    def _lines(self) -> Iterator[layout.Line]:
        return layout.split(self._text(), self.sep)

    def _body(self) -> Iterator[layout.Line]:
        return (line for line in self._lines() if line.first >= self.first_line)

    def _take_headers(self, rows: list[layout.Line]) -> list[str] | None:
        if rows[0].cells[0].startswith("#") and len(rows) > 1:  # as numpy.savetxt writes it
            first = rows[0].cells
            first[:1] = (
                []
                if first[0] == "#" and len(first) > len(rows[1].cells)
                else [first[0].removeprefix("# ")]
            )
        if len(rows) > 1 and all(len(row.cells) == len(rows[0].cells) + 1 for row in rows[1:]):
            firsts = [row.cells[0] for row in rows[1:]]
            are_names = all(map(cells.is_word, firsts)) or firsts[:2] == ["1", "2"]
            if all(map(cells.is_word, rows[0].cells)) and are_names:  # as R writes it
                rows[0].cells.insert(0, "")
        if layout.has_header(rows) if self.dialect.header is None else self.dialect.header:
            return rows.pop(0).cells
        self.notes.append("no header: the first line is a row")
        return None

    def _check_widths(self) -> None:
        first = self.headers or self.sample[0].cells
        for line in self._body():
            count = layout.filled(line.cells)
            if len(line.cells) < layout.filled(first) or count > len(first):
                raise ValueError(
                    f"the rows are ragged: line {line.first} has {count} cell{'s' * (count > 1)} "
                    f"where {layout.filled(first)} are expected: {self.sep.join(line.cells)[:60]!r}"
                )

    def _frame(self, as_text: set[int]) -> Any:
        pandas = need("pandas", "io")
        spellings = {form(word) for word in cells.MISSING for form in (str, str.upper)} | {"NaN"}
        long_numbers = any(_LONG_NUMBER.search(cell) for row in self.sample for cell in row.cells)
        source = io.BytesIO(self.utf8)
        for _ in range(self.first_line - 1):
            source.readline()
        try:
            return pandas.read_csv(
                source,
                sep=r"\s+" if self.sep == layout.WHITESPACE else self.sep,
                header=None,
                names=range(self.width),
                index_col=False,
                dtype=dict.fromkeys(as_text, object),
                decimal="," if self.decimal == "," and self.sep != "," else ".",
                skipinitialspace=True,
                keep_default_na=False,
                na_values={
                    j: [""] if j in as_text else [*spellings, *self.dialect.missing]
                    for j in range(self.width)
                },
                float_precision="round_trip" if long_numbers else None,
            )
        except pandas.errors.ParserError as error:
            self._check_widths()
            raise ValueError(f"the file is malformed: {str(error).strip()}") from None

    def _typed(self, series: Any, label: str) -> Array:
        """A column that pandas could not read as plain numbers."""
        codes, distinct = series.factorize()
        texts = [str(cell).strip() for cell in distinct]
        given = {word.casefold() for word in self.dialect.missing}
        present = [
            text for text in texts if not cells.is_missing(text) and text.casefold() not in given
        ]

        def spread(values: list[Any], missing: Any, dtype: Any) -> Array:
            column: Array = np.array([*values, missing], dtype)[codes]
            return column

        if present and {text.casefold() for text in present} <= {"true", "false"}:
            return spread(
                [{"true": True, "false": False}.get(text.casefold()) for text in texts],
                None,
                object,
            )
        probe = present[:200]
        if 2 * sum(map(cells.is_number, probe)) > len(probe) and not any(
            map(cells.is_padded, probe)
        ):
            mark = self.decimal or cells.decimal_mark(present, self.sep) or "."
            numbers = {text: cells.to_number(text, mark) for text in present}
            odd = [text for text, number in numbers.items() if number is None]
            units = sorted({cells.unit(text) for text in present} - {""})
            if not odd and len(units) < 2:
                self.notes += [f"read column {label} without its {units[0]} sign"] if units else []
                return spread([numbers.get(text, np.nan) for text in texts], np.nan, float)
            cause = f"has {odd[0]!r}" if odd else f"mixes {' and '.join(units)}"
            self.notes.append(
                f"check: column {label} is mostly numbers but {cause}, so it is text; "
                "missing= names other spellings of no value"
            )
            return spread(
                [
                    numbers[text]
                    if numbers.get(text) is not None and len(units) < 2
                    else text
                    if text in numbers
                    else None
                    for text in texts
                ],
                None,
                object,
            )
        absent = cells.MISSING | given
        return spread([None if text.casefold() in absent else text for text in texts], None, object)

    def read(self) -> Sheet:
        sampled = [
            [row.cells[j] for row in self.sample if j < len(row.cells)] for j in range(self.width)
        ]
        numeric = [column for column in sampled if not any(map(cells.is_word, column))]
        self.decimal = self.dialect.decimal or cells.decimal_mark(
            (c for column in numeric for c in column), self.sep
        )
        if self.decimal == ",":
            self.notes.append("read commas as decimal marks")
        as_text = {
            j
            for j, column in enumerate(sampled)
            if any(cells.is_padded(c) or cells.is_word(c) for c in column)
        }
        frame = self._frame(set(range(self.width)) if self.decimal == self.sep else as_text)
        if mixed := {j for j in frame if frame[j].dtype.kind not in "if"} - as_text:
            frame = self._frame(
                set(range(self.width)) if self.decimal == self.sep else as_text | mixed
            )

        unnamed = [
            j for j in frame if not (self.headers and j < len(self.headers) and self.headers[j])
        ]
        kept = [j for j in frame if j not in unnamed or any(sampled[j]) or frame[j].notna().any()]
        frame = frame[kept]
        blank = frame.isna()
        if blank[kept[-1]].any() or kept[-1] >= len(self.headers or self.sample[0].cells):
            self._check_widths()
        if (empty := blank.all(axis=1)).any():
            self.notes.append(f"skipped {empty.sum()} empty row{'s' * int(empty.sum() > 1)}")
            frame = frame[~empty]
        if frame.empty:
            raise ValueError("the file has no rows")

        sheet = Sheet(
            [],
            self.headers and [[*self.headers, *[""] * self.width][j] for j in kept],
            self.notes,
            self.title,
        )
        for position, j in enumerate(kept):
            is_numeric = frame[j].dtype.kind in "if"
            sheet.columns.append(
                frame[j].to_numpy() if is_numeric else self._typed(frame[j], sheet.label(position))
            )
        sheet.drop_total()
        return sheet


def read_delimited(utf8: bytes, dialect: Dialect) -> Sheet:
    try:
        return _Reader(
            utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in utf8 else utf8, dialect
        ).read()
    except csv.Error as error:
        raise ValueError(f"the file is not a table of text: {error}") from None
